//! The loop over the records of a format that has no separator: lines, words, logs and JSON Lines.

use std::ops::Range;

use super::encoder::RowEncoder;
use super::fast_records::{self, TakeLines};
use super::{fast_lines, fast_rows};
use crate::cpu::{AHEAD, CACHE_LINE, prefetch};
use crate::format::{Cells, Next, RecordFormat, RecordReader, Wanted};
use crate::input::LineEnds;
use crate::key::number::{ShortNumber, WriteNumber};
use crate::memory::Span;
use crate::record::ChunkError;
use crate::table::doubts::MidnightWatch;

/// On longer lines, a loop of their own gains nothing.
const MAX_MEAN_LEN: usize = 512;
/// The plain path has to meet each tier and each shape of time once in a chunk.
const FIRST_DECLINES: u64 = 32;

/// Takes the records from `start` on. It is compiled once for each format, so that nothing is
/// dispatched for each record.
#[inline(never)]
pub fn scan_records(
    format: &impl RecordFormat,
    wanted: Wanted,
    mut start: usize,
    encoder: &mut RowEncoder,
) -> Result<(), ChunkError> {
    let (chunk, ends) = (encoder.chunk, wanted.ends);
    let mut reader = format.reader(wanted);
    reader.decode_names(encoder.plan.encoding);
    let has_fast_path = fast_rows::is_possible(encoder);
    let plan = encoder.plan;
    let mut midnight = plan.clock_column.map(|column| MidnightWatch::new(column, &plan.seen));
    // As many for each record, since a count that varies would be mispredicted.
    let prefetched_lines = encoder.plan.mean_len.min(AHEAD) * 5 / 4 / CACHE_LINE + 1;
    let count_lines = |lines: Range<usize>| ends.count(&chunk[lines]);
    let mut lines = encoder.output.counts.lines.unwrap_or_else(|| count_lines(0..start));
    // Of plain lines, only the last is left by now.
    let has_own_keys = ends == LineEnds::Lf && start == 0 && fast_lines::may_take_rows(encoder);
    let may_take_lines = has_fast_path
        && ends == LineEnds::Lf
        && plan.mean_len < MAX_MEAN_LEN
        && plan.prefix.is_none()
        && encoder.chooser.is_none()
        && midnight.is_none();
    // A line that is declined is read twice, so that has to stay the exception.
    let mut declines_left = FIRST_DECLINES;
    let write_number = |form: ShortNumber, text: Span, out: &mut [u8; 16]| {
        wanted.cpu.run(WriteNumber(form, text, out))
    };
    while start < chunk.len() {
        if may_take_lines
            && declines_left > 0
            && let Some(reader) = reader.fast()
        {
            let before = encoder.output.counts.records;
            start = wanted.cpu.run(TakeLines { encoder, reader, start });
            let taken = encoder.output.counts.records - before;
            lines += taken;
            declines_left = declines_left + taken - 1;
        }
        for line in 0..prefetched_lines {
            prefetch(chunk, start + AHEAD + line * CACHE_LINE);
        }
        start = match reader.read(chunk, start)? {
            Next::Record { end } => {
                lines += if reader.is_one_line(end) && end < chunk.len() {
                    1
                } else {
                    count_lines(start..end)
                };
                if encoder.chooses(start..end, &reader)? {
                    let taken = if has_fast_path {
                        fast_records::take(encoder, start..end, &reader, write_number)
                    } else if has_own_keys
                        && reader.is_one_line(end)
                        && !plan.checks.may_doubt(reader.width())
                    {
                        fast_lines::take_line(encoder, start..end)
                    } else {
                        None
                    };
                    if taken.is_none() {
                        encoder.take(start..end, &reader)?;
                    }
                }
                while let Some((doubt, why)) = reader.take_doubt() {
                    encoder.output.doubt(doubt, start..start, || why);
                }
                if let Some(midnight) = &mut midnight {
                    midnight.take(chunk, start, &reader, encoder.output);
                }
                end
            }
            Next::Blank { end } => {
                lines += count_lines(start..end);
                encoder.output.counts.dropped += 1;
                end
            }
            Next::Invalid { end, why } => {
                lines += count_lines(start..end);
                encoder.reject(start..end, || why)?;
                end
            }
        };
    }
    encoder.output.counts.lines = Some(lines);
    if let Some(midnight) = midnight {
        midnight.finish(encoder.output);
    }
    Ok(())
}
