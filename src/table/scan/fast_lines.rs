//! The fast path for lines and rows that are their own keys, as in a sort without `-k`, or
//! that need none, as in a shuffle.

use std::ops::Range;

use super::encoder::RowEncoder;
use super::payload::Payloads;
use crate::cpu::{CACHE_LINE, Cpu, Kernel, Vectors, prefetch};
use crate::format::Format;
use crate::format::csv::{Dialect, Row, Rows};
use crate::format::line::LineFeeds;
use crate::input::LineEnds;
use crate::memory::Span;
use crate::record::{HASH_LEN, Items, ScanCounts, ScanOutput, Target};

/// Takes the lines at the start of the chunk that need no closer look, counts them, and
/// says where they end.
pub fn take(encoder: &mut RowEncoder, cpu: Cpu) -> usize {
    let plan = encoder.plan;
    let is_possible = (encoder.payloads.are_keys || encoder.payloads.have_blank_keys)
        && encoder.chooser.is_none()
        && plan.syntax.format() == Format::Lines
        && plan.ends == LineEnds::Lf;
    if !is_possible {
        return 0;
    }
    let end = cpu.run(OwnKeys(encoder));
    let counts = &mut encoder.output.counts;
    counts.lines = Some(counts.records);
    end
}

struct OwnKeys<'s, 'e, 'o>(&'s mut RowEncoder<'e, 'o>);

impl Kernel for OwnKeys<'_, '_, '_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> usize {
        let RowEncoder { plan, chunk, longest_unmeasured, payloads, .. } = *self.0;
        let ScanOutput { target: Target::Items(items), counts, scratch, .. } = self.0.output else {
            return 0;
        };
        let mut line_feeds = LineFeeds::new(scratch);
        let mut start = 0;
        // The plain path takes the last line, and so sees the chunk's column and its end.
        let body = &chunk[..chunk.len().saturating_sub(1)];
        for (number, block) in body.chunks(LineFeeds::BLOCK).enumerate() {
            if payloads.are_keys && needs_escapes(block) {
                break;
            }
            for &line_feed in line_feeds.find(body, number * LineFeeds::BLOCK, vectors) {
                let line = Span::new(chunk, start..line_feed as usize + 1);
                if line.len() > longest_unmeasured || plan.checks.is_header(line.bytes()) {
                    return start;
                }
                prefetch(chunk, start + LineFeeds::BLOCK);
                prefetch(chunk, start + LineFeeds::BLOCK + CACHE_LINE);
                push(line, start, payloads, items, counts);
                start += line.len();
            }
        }
        start
    }
}

/// Whether [`take_rows`] and [`take_line`] may take those records of the chunk that are one line each.
pub fn may_take_rows(encoder: &RowEncoder) -> bool {
    encoder.payloads.have_blank_keys
        || (encoder.payloads.are_keys && encoder.chooser.is_none() && !needs_escapes(encoder.chunk))
}

/// Takes rows until one needs more care, and returns that one.
#[inline(never)]
pub fn take_rows<'r>(
    rows: &mut Rows<'r>,
    dialect: Dialect,
    encoder: &mut RowEncoder,
) -> Option<Row<'r>> {
    let RowEncoder { plan, chunk, longest_unmeasured, payloads, ref usual_widths, .. } = *encoder;
    let ScanOutput { target: Target::Items(items), counts, .. } = encoder.output else {
        return rows.next();
    };
    rows.find(|row| {
        let line = Span::new(chunk, row.start..row.end);
        let needs_care = line.len() > longest_unmeasured
            || row.end == chunk.len()
            || !usual_widths.contains(&row.cell_ends.len())
            || dialect.may_start_blank_row(chunk[row.start])
            || plan.checks.is_header(line.bytes());
        if !needs_care {
            push(line, row.start, payloads, items, counts);
        }
        needs_care
    })
}

/// Takes a record of any other format that is one line. `None` if it needs more care.
#[inline(always)]
pub fn take_line(encoder: &mut RowEncoder, span: Range<usize>) -> Option<()> {
    let RowEncoder { chunk, longest_unmeasured, payloads, has_unseen_columns, .. } = *encoder;
    let ScanOutput { target: Target::Items(items), counts, .. } = encoder.output else {
        return None;
    };
    let needs_care =
        span.len() > longest_unmeasured || span.end == chunk.len() || has_unseen_columns;
    (!needs_care).then(|| push(Span::new(chunk, span.clone()), span.start, payloads, items, counts))
}

/// Whether it has a 0 or a 1, which a key has to escape. This compiles to quicker code than memchr's.
#[inline(always)]
fn needs_escapes(text: &[u8]) -> bool {
    text.iter().copied().fold(u8::MAX, u8::min) < 2
}

/// `line` is at `start` in its chunk, and ends in an LF.
#[inline(always)]
fn push(line: Span, start: usize, payloads: Payloads, items: &mut Items, counts: &mut ScanCounts) {
    if payloads.are_keys {
        items.push_own_key(line, line.len() - 1 - usize::from(line.bytes().ends_with(b"\r\n")));
    } else {
        let key_start = items.begin();
        items.bytes.extend_first([0; HASH_LEN], HASH_LEN);
        match payloads.referrer.and_then(|referrer| referrer.to(start..start + line.len())) {
            Some(reference) => items.bytes.extend_first(reference, reference.len()),
            None => items.bytes.extend_span::<64>(line),
        }
        items.finish(key_start, HASH_LEN, HASH_LEN);
    }
    items.note_origin(start);
    counts.ranks.add(0);
    counts.records += 1;
}
