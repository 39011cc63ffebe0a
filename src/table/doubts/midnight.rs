//! A log whose times have no date, and go back by hours: it has run into another day.

use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::{Cells, Format, Value, ValueKind};
use crate::record::{ChunkError, ScanOutput, Sign};
use crate::table::detect::{Layout, Sample};
use crate::table::source::KeySource;
use crate::time::DAY;

const MAX_RECORDS: usize = 20;
/// In seconds. Threads that write out of turn, and the end of summer time, go back by less.
const LONG_STEP: i32 = 6 * 3600;

/// Follows the times of one chunk.
#[derive(Clone, Copy)]
pub struct MidnightWatch {
    column: usize,
    /// The latest record that has a time: where it starts, and the time in seconds.
    latest: Option<(usize, i32)>,
}

impl MidnightWatch {
    /// For a log with a key of times without dates, whose first records follow the clock. In a
    /// shuffled one, a step back means nothing.
    pub fn new(sample: &Sample, layout: &Layout) -> Option<Self> {
        if layout.syntax.format() != Format::Log {
            return None;
        }
        let source = layout.sources.iter().find(|&&key| follows_the_clock(sample, layout, key))?;
        Some(Self { column: source.column()?, latest: None })
    }

    /// Takes the record at `start` in `chunk`.
    #[inline(never)]
    pub fn take(&mut self, chunk: &[u8], start: usize, cells: &impl Cells, out: &mut ScanOutput) {
        let Some(time) = undated_seconds(cells.value(chunk, self.column, &mut Vec::new())) else {
            return;
        };
        let limit = time + LONG_STEP;
        match self.latest.replace((start, time)) {
            Some((_, before)) if before > limit => out.doubt(Doubt::Midnight, start..start, why),
            Some(_) => {}
            None => {
                let why = ChunkError::new(start..start, why());
                out.signs.push(Sign::DoubtIfPast { limit, doubt: Doubt::Midnight, why });
            }
        }
    }

    /// Leaves the last time for the next chunk to be compared with.
    pub fn finish(self, out: &mut ScanOutput) {
        out.signs.extend(self.latest.map(|(start, time)| Sign::LastTime { time, start }));
    }
}

fn follows_the_clock(sample: &Sample, layout: &Layout, source: KeySource) -> bool {
    let rows = layout.records(sample).take(MAX_RECORDS);
    let times: Vec<_> = rows.filter_map(|row| row.with_value(source, undated_seconds)?).collect();
    let steps = times.windows(2).map(|pair| (pair[1] - pair[0]).rem_euclid(DAY));
    let count = steps.len();
    // Threads may write a little out of turn.
    count > 0 && 4 * steps.filter(|&step| step < LONG_STEP).count() >= 3 * count
}

fn undated_seconds(value: Value) -> Option<i32> {
    match value.kind {
        ValueKind::Time(time) => time.undated_seconds(),
        ValueKind::Text | ValueKind::JsonNumber => None,
    }
}

fn why() -> Error {
    Error::bad_input("the log seems to pass midnight here, but its times have no date")
        .note("its days count as one; to keep them apart, cut the file here, and sort each part")
}
