//! The plain path: from one record's cells to its key and payload, whatever the format.

use std::ops::{Range, RangeInclusive};

use bytesize::ByteSize;

use super::choice::{Chooser, Refusal};
use super::key_writer::{InvalidKey, KeyWriter};
use super::payload::{self, Payloads};
use crate::error::{Error, listed, nearest, quoted};
use crate::format::Cells;
use crate::key::KeyError;
use crate::memory::KIB;
use crate::record::{ChunkError, InvalidRecord, ScanOutput, Target, append_range};
use crate::table::plan::{FilePlan, RowConsumer};
use crate::table::source::{Extractor, Record};

/// What a record may swell to without being measured first.
const UNMEASURED: usize = 256 * KIB;

pub struct RowEncoder<'a, 'o> {
    pub plan: &'a FilePlan,
    pub chunk: &'a [u8],
    pub output: &'a mut ScanOutput<'o>,
    pub keys: KeyWriter<'a>,
    pub payloads: Payloads,
    /// Whether some key's column has yet to be seen in any record.
    pub has_unseen_columns: bool,
    /// The numbers of cells at which a row needs no closer look.
    pub usual_widths: RangeInclusive<usize>,
    /// A longer record is measured before it is encoded.
    pub longest_unmeasured: usize,
    /// Present if some records may be left out.
    pub chooser: Option<Chooser<'a>>,
    extractor: Extractor,
}

impl<'a, 'o> RowEncoder<'a, 'o> {
    pub fn new(
        plan: &'a FilePlan,
        chunk: &'a [u8],
        output: &'a mut ScanOutput<'o>,
        plain: bool,
    ) -> Self {
        let copies = plan.keys.len() + plan.prefix.as_ref().map_or(0, Vec::len);
        Self {
            plan,
            chunk,
            keys: KeyWriter::new(plan, output.offset, plain),
            usual_widths: plan.widths.usual(),
            payloads: if plain {
                Payloads::default()
            } else {
                Payloads::new(plan, chunk, &mut output.target)
            },
            output,

            has_unseen_columns: true,
            longest_unmeasured: UNMEASURED / copies,
            chooser: Chooser::new(plan),
            extractor: Extractor::new(&plan.keys.extracts, plan.encoding),
        }
    }

    /// Whether the record at `span` is to be taken. If not, it has been counted or rejected.
    #[inline(always)]
    pub fn chooses(&mut self, span: Range<usize>, cells: &impl Cells) -> Result<bool, ChunkError> {
        if self.plan.checks.is_header(&self.chunk[span.clone()]) {
            self.plan.checks.drop_header(self.chunk, span, self.output);
            return Ok(false);
        }
        if self.chooser.is_none() { Ok(true) } else { self.ask_chooser(span, cells) }
    }

    #[inline(never)]
    fn ask_chooser(&mut self, span: Range<usize>, cells: &impl Cells) -> Result<bool, ChunkError> {
        let Self { plan, chunk, output, keys, extractor, chooser: Some(chooser), .. } = self else {
            return Ok(true);
        };
        let record = extractor.record(chunk, span.clone(), cells, plan.ends);
        if self.has_unseen_columns {
            self.has_unseen_columns = plan.seen.note(&record, &plan.sources);
        }
        match chooser.chooses(&record, keys, &mut output.deferred) {
            Ok(true) => return Ok(true),
            Ok(false) => {
                output.counts.records += 1;
                output.counts.left_out += 1;
            }
            Err(Refusal::Invalid(invalid)) => {
                reject(plan, chunk, span, output, || explain(plan, &record, invalid))?
            }
            Err(Refusal::Incomparable(error)) => return Err(ChunkError::new(span, error)),
        }
        Ok(false)
    }

    /// Puts the record at `span` into the output, or rejects it.
    #[inline(never)]
    pub fn take(&mut self, span: Range<usize>, cells: &impl Cells) -> Result<(), ChunkError> {
        let Self { plan, chunk, output, keys, extractor, .. } = self;
        let record = extractor.record(chunk, span, cells, plan.ends);
        if self.has_unseen_columns {
            self.has_unseen_columns = plan.seen.note(&record, &plan.sources);
        }
        if record.span.len() > self.longest_unmeasured {
            check_size(plan, &record)?;
        }
        match encode(plan, &record, keys, self.payloads, output) {
            Ok(rank) => {
                output.counts.ranks.add(rank);
                output.counts.records += 1;
                plan.checks.check_record(&record, output);
                Ok(())
            }
            // An export that quotes every cell does so in blank rows too.
            Err(_) if plan.consumer.is_some() && has_only_empty_cells(plan, record.text()) => {
                output.counts.dropped += 1;
                Ok(())
            }
            Err(invalid) => {
                reject(plan, chunk, record.span.clone(), output, || explain(plan, &record, invalid))
            }
        }
    }

    /// Fails if a banner of `len` bytes would be too large with its prefixes.
    pub fn check_banner(&self, len: usize) -> Result<(), ChunkError> {
        let size = payload::prefixed_len(self.plan, &self.chunk[..len]);
        check_limit(self.plan, size, 0..len)
    }

    pub fn reject(
        &mut self,
        span: Range<usize>,
        why: impl FnOnce() -> Error,
    ) -> Result<(), ChunkError> {
        reject(self.plan, self.chunk, span, self.output, why)
    }
}

/// Gives the rank of the first key's tier, or 0 if it lists none.
#[inline(always)]
fn encode(
    plan: &FilePlan,
    record: &Record<impl Cells>,
    keys: &mut KeyWriter,
    payloads: Payloads,
    output: &mut ScanOutput,
) -> Result<usize, InvalidKey> {
    if let Some(consumer) = &plan.consumer {
        let rank = with_values(&**consumer, record, |values| consumer.take(values, output));
        return rank.ok_or(InvalidKey { key: 0, error: KeyError::Malformed });
    }
    let rank = keys.first_rank(record)?;
    match &mut output.target {
        Target::Tiers(tiers) if payloads.are_ranges => {
            append_range(record.span.clone(), &mut tiers.buffers[rank])
        }
        Target::Tiers(tiers) => payload::write_record(plan, record, rank, &mut tiers.buffers[rank]),
        Target::Items(items) if payloads.are_keys => {
            payload::write_own_key(plan, record, items);
            items.note_origin(record.span.start);
        }
        Target::Items(items) => {
            let body = items.begin();
            if let Err(invalid) = keys.write(record, rank, &mut items.bytes, &mut output.deferred) {
                items.abandon(body);
                return Err(invalid);
            }
            let key_len = items.bytes.len() - body;
            match payloads.reference(plan, record) {
                Some(reference) => items.bytes.extend_first(reference, reference.len()),
                None => payload::write(plan, record, rank, keys, &mut items.bytes),
            }
            items.finish(body, key_len, key_len);
            items.note_origin(record.span.start);
        }
    }
    Ok(rank)
}

fn has_only_empty_cells(plan: &FilePlan, row: &[u8]) -> bool {
    plan.syntax.dialect().is_some_and(|dialect| dialect.are_empty_cells(row))
}

/// Gives `look` the values that `consumer` takes.
#[inline(never)]
fn with_values<T>(
    consumer: &dyn RowConsumer,
    record: &Record<impl Cells>,
    look: impl FnOnce([&[u8]; 2]) -> T,
) -> T {
    let [first, second] = consumer.columns();
    let Record { cells, bytes, .. } = *record;
    look([
        cells.value(bytes, first, &mut Vec::new()).text.bytes(),
        cells.value(bytes, second, &mut Vec::new()).text.bytes(),
    ])
}

/// Many keys on one long cell, or a file's name on very many lines, could outgrow any budget.
#[cold]
fn check_size(plan: &FilePlan, record: &Record<impl Cells>) -> Result<(), ChunkError> {
    let mut size = payload::most_bytes(plan, record);
    let mut scratch = Vec::new();
    for (encoder, &source) in plan.encoders.iter().zip(&plan.sources) {
        let value = record.value(source, &mut scratch).text.bytes();
        size += encoder.key_len_at_most(value);
        if !plan.encoding.is_utf_8() {
            // The decoded copy is held beside the key.
            size += value.len();
        }
    }
    check_limit(plan, size, record.span.clone())
}

fn check_limit(plan: &FilePlan, size: usize, record: Range<usize>) -> Result<(), ChunkError> {
    if size <= plan.max_item {
        return Ok(());
    }
    let [size, limit] = [size, plan.max_item].map(|bytes| ByteSize(bytes as u64));
    let error = Error::bad_input(format!(
        "with its keys the record could take {size}; the limit is {limit}"
    ))
    .note("raise --memory, or give fewer keys on its long cells");
    Err(ChunkError::new(record, error))
}

#[cold]
fn reject(
    plan: &FilePlan,
    chunk: &[u8],
    record: Range<usize>,
    output: &mut ScanOutput,
    why: impl FnOnce() -> Error,
) -> Result<(), ChunkError> {
    let missing_end = plan.missing_end(&chunk[record.clone()]);
    output.reject(InvalidRecord { chunk, record, missing_end }, why)
}

#[cold]
fn explain(plan: &FilePlan, record: &Record<impl Cells>, invalid: InvalidKey) -> Error {
    if let Some(consumer) = &plan.consumer {
        return with_values(&**consumer, record, |values| consumer.explain(values));
    }
    let column = &plan.keys.columns[invalid.key];
    let source = plan.sources[invalid.key];
    let is_missing = record.find(source).is_none();
    let place =
        if is_missing { format!("of the missing {column}") } else { format!("in {column}") };
    let mut scratch = Vec::new();
    let value = record.value(source, &mut scratch).text.bytes();
    let error = plan.encoders[invalid.key].explain(invalid.error, value, &place);

    let line = plan.ends.text(record.text());
    let names = plan.syntax.cell_names(line);
    if is_missing && !names.is_empty() {
        let mut note = format!("this record has {}", listed(names.iter(), names.len(), 40));
        if let Some(meant) = nearest(column.name.as_bytes(), names.iter()) {
            note += &format!("; did you mean {}?", quoted(meant));
        }
        return error.note(note);
    }
    error.notes(plan.syntax.remedy(record.text()))
}
