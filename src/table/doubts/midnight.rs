//! A log whose times have no date, and go back by hours: it has run into another day.

use std::sync::Arc;

use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::{Cells, Value, ValueKind};
use crate::record::{ScanOutput, allowable};
use crate::table::detect::Layout;
use crate::table::sample::Sample;
use crate::table::seen_columns::SeenColumns;
use crate::table::source::KeySource;
use crate::time::DAY;

const MAX_RECORDS: usize = 20;
/// In seconds. Threads that write out of turn, and the end of summer time, go back by less.
const LONG_STEP: i32 = 6 * 3600;

/// Follows the times of one chunk.
pub struct MidnightWatch<'a> {
    column: usize,
    /// The chunk's latest record that has a time: where it starts, and the time in seconds.
    latest: Option<(usize, i32)>,
    seen: &'a Arc<SeenColumns>,
}

impl<'a> MidnightWatch<'a> {
    /// The column to watch: that of a log's times without dates, if its first records follow the
    /// clock. In a shuffled log, a step back means nothing.
    pub fn column(sample: &Sample, layout: &Layout) -> Option<usize> {
        let mut sources = layout.sources.iter().filter(|_| layout.syntax.is_log());
        sources.find(|&&key| follows_the_clock(sample, layout, key))?.column()
    }

    pub fn new(column: usize, seen: &'a Arc<SeenColumns>) -> Self {
        Self { column, latest: None, seen }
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
                let seen = self.seen.clone();
                out.in_turn(start, move |locate| {
                    let at = locate();
                    match seen.times.replace_clock(at.file_number, time) {
                        Some(before) if before > limit => {
                            Err(allowable(Doubt::Midnight, at.cite_in(why())))
                        }
                        _ => Ok(()),
                    }
                });
            }
        }
    }

    /// Leaves the last time for the next chunk to be compared with.
    pub fn finish(self, out: &mut ScanOutput) {
        let Some((start, time)) = self.latest else { return };
        let seen = self.seen.clone();
        out.in_turn(start, move |locate| {
            seen.times.replace_clock(locate().file_number, time);
            Ok(())
        });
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
        .note("as it stands, its days count as one; to keep them apart, cut the file here")
}
