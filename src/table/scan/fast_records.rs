//! The fast path for a record of a log, of JSON Lines or of words, whose keys are short.

use std::convert::Infallible;
use std::ops::Range;

use super::encoder::RowEncoder;
use super::fast_key::NumberWriter;
use super::short_item::ShortItem;
use crate::cpu::{AHEAD, BLOCK, CACHE_LINE, Kernel, Vectors, prefetch};
use crate::format::{Cells, FastReader};
use crate::key::number::ShortNumber;
use crate::memory::Span;
use crate::record::{ScanOutput, Target, append_range};
use crate::table::emit::Payload;

/// Takes lines from `start` on, until one needs more care. Gives where that starts.
pub struct TakeLines<'s, 'e, 'o, R> {
    pub encoder: &'s mut RowEncoder<'e, 'o>,
    pub reader: &'s mut R,
    pub start: usize,
}

impl<R: FastReader> Kernel for TakeLines<'_, '_, '_, R> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = usize;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> usize {
        let mut start = self.start;
        self.take(&mut start, vectors);
        start
    }
}

impl<R: FastReader> TakeLines<'_, '_, '_, R> {
    /// Moves `start` past each line that it takes.
    #[inline(always)]
    fn take(self, start: &mut usize, vectors: impl Vectors) -> Option<Infallible> {
        let Self { encoder, reader, .. } = self;
        let RowEncoder { plan, chunk, has_unseen_columns, longest_unmeasured, payloads, .. } =
            *encoder;
        let ScanOutput { target: Target::Items(items), counts, .. } = encoder.output else {
            return None;
        };
        if has_unseen_columns || longest_unmeasured < BLOCK {
            return None;
        }
        // Copies can stay in registers.
        let (items, keys) = (&mut **items, &encoder.keys.fast[..plan.keys.ordering]);
        let (group_keys, has_payloads) =
            (plan.emit.group_keys, plan.emit.payload == Payload::Record);
        let (scratch, has_checks) = (&mut encoder.keys.scratch, !plan.checks.is_empty());
        // The last line is left to the caller.
        let body = &chunk[..chunk.len() - 1];
        loop {
            let span = *start..reader.read_line(body, *start, vectors)?;
            let is_long = R::MAY_BE_LONG && span.len() > longest_unmeasured;
            let is_doubtful = || {
                plan.checks.is_header(&body[span.clone()]) || plan.checks.may_doubt(reader.width())
            };
            if is_long || (has_checks && is_doubtful()) {
                return None;
            }
            let mut item = ShortItem::new(items)?;
            let rank = item.add_keys(
                keys,
                group_keys,
                #[inline(always)]
                |key, space| {
                    key.write_from(
                        body,
                        reader,
                        scratch,
                        space,
                        #[inline(always)]
                        |form: ShortNumber, text: Span, out: &mut [u8; 16]| {
                            form.write(text, out, vectors)
                        },
                    )
                },
            )?;
            let len = if has_payloads { span.len() } else { 0 };
            let size = match payloads.referrer {
                Some(referrer) => item.with_reference(referrer, span.clone())?,
                None if R::MAY_BE_LONG => item.with_copy::<128>(body, span.start, len)?,
                None => item.with_copy::<BLOCK>(body, span.start, len)?,
            };
            items.advance(size);
            items.note_origin(span.start);
            counts.ranks.add(rank);
            counts.records += 1;
            prefetch(chunk, span.start + AHEAD);
            if R::MAY_BE_LONG {
                for line in 1..plan.mean_len / CACHE_LINE + 2 {
                    prefetch(chunk, span.start + AHEAD + line * CACHE_LINE);
                }
            }
            *start = span.end;
        }
    }
}

/// `None` if the record is left for [`RowEncoder::take`].
#[inline(always)]
pub fn take(
    encoder: &mut RowEncoder,
    span: Range<usize>,
    cells: &impl Cells,
    write_number: impl NumberWriter,
) -> Option<()> {
    let RowEncoder { plan, chunk, output, keys, payloads, .. } = encoder;
    let record = Span::new(chunk, span.clone());
    // The last record may lack its line end.
    let is_unusual = span.end == chunk.len() || record.len() > encoder.longest_unmeasured;
    if is_unusual
        || encoder.has_unseen_columns
        || !plan.has_one_prefix(record.bytes())
        || plan.checks.may_doubt(cells.width())
    {
        return None;
    }
    let scratch = &mut keys.scratch;
    let rank = match &mut output.target {
        Target::Tiers(tiers) => {
            let rank = keys.fast.first()?.cached_rank(chunk, cells)?;
            let buffer = tiers.buffers.get_mut(rank)?;
            if payloads.are_ranges {
                append_range(span, buffer);
            } else {
                if let Some(prefix) = &plan.prefix {
                    buffer.extend(prefix);
                }
                buffer.extend_span::<128>(record);
            }
            rank
        }
        Target::Items(items) => {
            let mut item = ShortItem::new(items)?;
            let rank = item.add_keys(
                &keys.fast[..plan.keys.ordering],
                plan.emit.group_keys,
                #[inline(always)]
                |key, space| key.write_from(chunk, cells, scratch, space, write_number),
            )?;
            let len = if plan.emit.payload == Payload::Record { record.len() } else { 0 };
            let size = match (payloads.referrer, &plan.prefix) {
                (Some(referrer), _) => item.with_reference(referrer, span.clone())?,
                (None, Some(prefix)) => item.with_prefixed_copy(prefix, record.bytes())?,
                (None, None) => item.with_copy::<128>(chunk, span.start, len)?,
            };
            items.advance(size);
            items.note_origin(span.start);
            rank
        }
    };
    output.counts.ranks.add(rank);
    output.counts.records += 1;
    Some(())
}
