//! The bytes that go to the output for one record.

use super::key_writer::KeyWriter;
use crate::format::{Cells, Value};
use crate::key::{Encoder, text};
use crate::memory::{Buffer, Span};
use crate::record::{GroupName, Items, REFERENCE_LEN, Referrer, Target};
use crate::table::count::tier_value;
use crate::table::emit::Payload;
use crate::table::plan::FilePlan;
use crate::table::preamble::prefixed;
use crate::table::source::{KeySource, Record};

/// A tier's records are copied only once, so ranges pay later than references do.
const MIN_RANGE_LEN: usize = 112;

/// How the records of one chunk become payloads.
#[derive(Clone, Copy, Default)]
pub struct Payloads {
    /// Present if they are references.
    pub referrer: Option<Referrer>,
    /// Whether tiers get the records' ranges.
    pub are_ranges: bool,
    /// Whether a payload is its own key.
    pub are_keys: bool,
    /// Whether its key is a blank hash.
    pub have_blank_keys: bool,
}

impl Payloads {
    pub fn new(plan: &FilePlan, chunk: &[u8], target: &mut Target) -> Self {
        let mut payloads = Self {
            are_keys: plan.is_record_its_key(),
            have_blank_keys: plan.has_blank_keys(),
            ..Self::default()
        };
        if plan.prefers_references() {
            match target {
                Target::Items(items) => {
                    payloads.referrer =
                        items.start_referring(plan.prefix.as_deref().unwrap_or_default())
                }
                // A range cannot supply a prefix or a line end.
                Target::Tiers(_)
                    if plan.prefix.is_some() || !plan.missing_end(chunk).is_empty() => {}
                Target::Tiers(_) if plan.emit.reorders && plan.mean_len < MIN_RANGE_LEN => {}
                Target::Tiers(tiers) => payloads.are_ranges = tiers.start_referring(),
            }
        }
        payloads
    }

    /// The reference to `record`, if it is to have one.
    #[inline(always)]
    pub fn reference(
        self,
        plan: &FilePlan,
        record: &Record<impl Cells>,
    ) -> Option<[u8; REFERENCE_LEN]> {
        let reference = self.referrer?.to(record.span.clone())?;
        // The last record may lack its line end.
        (record.span.end < record.bytes.len() && plan.has_one_prefix(record.text()))
            .then_some(reference)
    }
}

/// Appends the item of a record that is its own key.
#[inline(always)]
pub fn write_own_key(plan: &FilePlan, record: &Record<impl Cells>, items: &mut Items) {
    let text = &record.bytes[record.find(KeySource::Record).unwrap_or_default()];
    let body = items.begin();
    // A key alone needs no end mark, but one with zeros would tie with a shorter one.
    let (key_len, payload_start) = if memchr::memchr3(0, 1, b'\r', text).is_some() {
        text::escape(
            record.value(KeySource::Record, &mut Vec::new()).text.bytes(),
            &mut items.bytes,
        );
        (items.bytes.len() - body, items.bytes.len() - body)
    } else {
        (text.len(), 0)
    };
    write_record(plan, record, 0, &mut items.bytes);
    items.finish(body, key_len, payload_start);
}

/// `rank` is that of the first key's tier.
#[inline(always)]
pub fn write(
    plan: &FilePlan,
    record: &Record<impl Cells>,
    rank: usize,
    keys: &mut KeyWriter,
    out: &mut Buffer,
) {
    match plan.emit.payload {
        Payload::Record => {}
        Payload::NamedRecord => write_names(plan, record, keys, out),
        Payload::Values => return write_values(plan, record, keys, out),
        Payload::Nothing => return,
    }
    write_record(plan, record, rank, out);
}

/// Appends the names of the record's folders and file. That of a listed tier is its rank.
#[inline(always)]
fn write_names(
    plan: &FilePlan,
    record: &Record<impl Cells>,
    keys: &mut KeyWriter,
    out: &mut Buffer,
) {
    for (key, encoder) in plan.encoders[..plan.emit.group_keys].iter().enumerate() {
        GroupName::append(out, |out| {
            if let Some(Ok(rank)) = encoder.tiers().map(|tiers| keys.rank(key, tiers, record)) {
                out.extend(&(rank as u32).to_le_bytes());
            } else if encoder.is_bucket() {
                write_bucket(encoder, record.value(plan.sources[key], &mut keys.scratch), out);
            } else {
                let value = record.value(plan.sources[key], &mut keys.scratch).text.bytes();
                out.extend(&value[..value.len().min(GroupName::MAX_LEN)]);
            }
            keys.group_ends[key]
        });
    }
}

/// No less than what [`write`] appends.
pub fn most_bytes(plan: &FilePlan, record: &Record<impl Cells>) -> usize {
    match plan.emit.payload {
        Payload::Record | Payload::NamedRecord => {
            let later_names = plan.emit.group_keys.saturating_sub(1);
            prefixed_len(plan, record.text())
                + later_names * record.span.len().min(GroupName::MAX_LEN)
        }
        Payload::Values => {
            let len = |&source| record.value(source, &mut Vec::new()).text.len();
            plan.sources.iter().map(len).sum()
        }
        Payload::Nothing => 0,
    }
}

/// No less than the length of `text` with the prefix before each of its lines.
pub fn prefixed_len(plan: &FilePlan, text: &[u8]) -> usize {
    let prefixes = |prefix: &Vec<u8>| (plan.ends.count(text) as usize + 1) * prefix.len();
    text.len() + plan.prefix.as_ref().map_or(0, prefixes)
}

#[inline(always)]
pub fn write_record(plan: &FilePlan, record: &Record<impl Cells>, rank: usize, out: &mut Buffer) {
    if plan.labels.is_none() && plan.prefix.is_none() {
        out.extend_span::<96>(Span::new(record.bytes, record.span.clone()));
    } else {
        write_changed(plan, record, rank, out);
    }
    if record.span.end == record.bytes.len() {
        out.extend(plan.missing_end(record.text()));
    }
}

#[inline(never)]
fn write_changed(plan: &FilePlan, record: &Record<impl Cells>, rank: usize, out: &mut Buffer) {
    let first = &plan.encoders[0];
    let mut relabelled = None;
    if let Some((labels, tiers)) = plan.labels.as_ref().zip(first.tiers()) {
        let start = out.len();
        labels.write(record, first.rank(tiers, rank), out);
        if plan.prefix.is_some() {
            relabelled = Some(out[start..].to_vec());
            out.truncate(start);
        }
    }
    if let Some(prefix) = &plan.prefix {
        for part in prefixed(relabelled.as_deref().unwrap_or(record.text()), prefix, plan.ends) {
            out.extend(part);
        }
    }
}

#[inline(never)]
fn write_values(
    plan: &FilePlan,
    record: &Record<impl Cells>,
    keys: &mut KeyWriter,
    out: &mut Buffer,
) {
    for (key, encoder) in plan.encoders[..plan.keys.ordering].iter().enumerate() {
        let start = out.len();
        out.extend(&[0; 4]);
        match encoder.tiers().map(|tiers| keys.rank(key, tiers, record)) {
            Some(Ok(rank)) => out.extend(tier_value(encoder, rank)),
            _ if encoder.is_bucket() => {
                write_bucket(encoder, record.value(plan.sources[key], &mut keys.scratch), out)
            }
            _ => out.extend(record.value(plan.sources[key], &mut keys.scratch).text.bytes()),
        }
        let len = (out.len() - start - 4) as u32;
        out[start..][..4].copy_from_slice(&len.to_le_bytes());
    }
}

/// Appends the name of the bucket that holds `value`.
#[inline(never)]
fn write_bucket(encoder: &Encoder, value: Value, out: &mut Buffer) {
    // The end of `out` serves to make the key in.
    let start = out.len();
    let mut key = [0; 16];
    // Only a mark of a missing value can fail here, where its escapes are decoded.
    let is_read = encoder.encode(value, out).is_ok();
    key[..out.len() - start].copy_from_slice(&out[start..]);
    out.truncate(start);
    if is_read {
        encoder.write_bucket(&key, out);
    }
}
