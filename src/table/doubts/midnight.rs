//! A log whose times have no date, and go back by hours: it has run into another day.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::{Cells, Value, ValueKind};
use crate::record::{Doubts, ScanOutput};
use crate::table::detect::Layout;
use crate::table::sample::Sample;
use crate::table::source::KeySource;
use crate::time::DAY;

const MAX_RECORDS: usize = 20;
/// In seconds. Threads that write out of turn, and the end of summer time, go back by less.
const LONG_STEP: i32 = 6 * 3600;

/// Follows the times of one file. Each chunk starts with a clone.
#[derive(Clone)]
pub struct MidnightWatch {
    column: usize,
    /// The chunk's latest record that has a time: where it starts, and the time in seconds.
    latest: Option<(usize, i32)>,
    /// The last time in the chunks that have had their turn.
    before_chunk: Arc<AtomicI32>,
    doubts: Doubts,
}

impl MidnightWatch {
    /// For a log with a key of times without dates, whose first records follow the clock. In a
    /// shuffled one, a step back means nothing.
    pub fn new(sample: &Sample, layout: &Layout, doubts: &Doubts) -> Option<Self> {
        if !layout.syntax.is_log() {
            return None;
        }
        let source = layout.sources.iter().find(|&&key| follows_the_clock(sample, layout, key))?;
        let column = source.column()?;
        Some(Self { column, latest: None, before_chunk: Arc::default(), doubts: doubts.clone() })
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
                let Self { before_chunk, doubts, .. } = self.clone();
                out.in_turn(start, move |locate| {
                    if before_chunk.load(Relaxed) <= limit {
                        return Ok(());
                    }
                    doubts.raise(Doubt::Midnight, Some(&locate()), why())
                });
            }
        }
    }

    /// Leaves the last time for the next chunk to be compared with.
    pub fn finish(self, out: &mut ScanOutput) {
        let Some((start, time)) = self.latest else { return };
        out.in_turn(start, move |_| {
            self.before_chunk.store(time, Relaxed);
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
        .note("its days count as one; to keep them apart, cut the file here, and sort each part")
}
