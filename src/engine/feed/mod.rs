//! All the inputs as one stream of chunks, scanned in parallel.
//!
//! [`Inputs`] opens the files and cuts their chunks. Each thread scans a chunk into its [`Collector`],
//! and [`Accounting`] then takes the results in input order: line numbers, rejects, errors and footers.

mod accounting;
mod file;
mod footers;
mod inputs;
mod numbering;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use accounting::{Accounting, MaxRejects};
use file::{FileInfo, ScannedChunk};
pub use file::{OpenInput, Position};
pub use footers::Footers;
use inputs::{Inputs, Step};
pub use numbering::Numbering;

use super::Engine;
use crate::error::Result;
use crate::input::{Chunk, Input, Opener};
use crate::monitor::Monitor;
use crate::parallel;
use crate::record::{ChunkError, Items, Preamble, Target, Task, Tiering};
use crate::report::Report;

/// How many chunks a thread may be ahead of the slowest.
const CHUNKS_IN_FLIGHT: usize = 8;

pub struct Feed<'a> {
    pub inputs: Inputs<'a>,
    pub accounting: Accounting<'a>,
    pub numbering: Option<Numbering>,
    position: Position,
}

/// Where one thread puts the records that it scans.
///
/// For each chunk, [`Feed::scan`] has the scanner fill [`Self::target`] and then calls
/// [`Self::collect`] on the same thread, even if the scan stopped at an error. An error from
/// `collect` ends the job.
pub trait Collector: Send {
    type Collected: Send;

    fn target(&mut self, chunk: &Chunk) -> Target<'_>;

    /// Takes in what the target has gained from `chunk`, and readies it for the next chunk.
    fn collect(&mut self, chunk: &Chunk) -> Result<Self::Collected>;
}

/// Collects each chunk's items with a function.
struct ItemCollector<'f, T> {
    items: Items,
    take: &'f (dyn Fn(&Chunk, &mut Items) -> T + Sync),
    kept_capacity: usize,
}

impl<T: Send> Collector for ItemCollector<'_, T> {
    type Collected = T;

    fn target(&mut self, _: &Chunk) -> Target<'_> {
        Target::Items(&mut self.items)
    }

    fn collect(&mut self, chunk: &Chunk) -> Result<T> {
        let taken = (self.take)(chunk, &mut self.items);
        self.items.reset(self.kept_capacity);
        Ok(taken)
    }
}

/// Why a scan ends within a chunk.
pub enum Stop {
    Fault(ChunkError),
    /// The record that starts here is the last to be read. Nothing after it counts.
    After(usize),
}

/// A step with its chunk scanned and collected; `None` at the end of the file.
type Outcome<R> = Result<(Arc<FileInfo>, Option<(ScannedChunk, R)>)>;

impl<'a> Feed<'a> {
    pub fn new(
        task: Box<dyn Task + 'a>,
        inputs: Vec<Input<'a>>,
        opener: Opener,
        accounting: Accounting<'a>,
    ) -> Self {
        let inputs = Inputs::new(task, inputs, opener, accounting.is_rejecting());
        Self { inputs, accounting, numbering: None, position: Position::default() }
    }

    pub fn tiering(&self) -> Option<Tiering> {
        self.inputs.task.tiering()
    }

    pub fn preamble(&self) -> Preamble {
        self.inputs.preamble()
    }

    /// Scans on one thread per collector until the input ends, which gives `true`, or until
    /// `has_space` for so many more bytes says no. `commit` gets what was collected, in input order,
    /// and may stop the scan at one of its records.
    pub fn scan<C: Collector>(
        &mut self,
        monitor: &Monitor,
        collectors: &mut [C],
        has_space: impl Fn(usize) -> bool + Sync,
        mut commit: impl FnMut(C::Collected) -> Result<Option<Stop>> + Send,
    ) -> Result<bool> {
        let Self { inputs, accounting, numbering, position } = self;
        let mut with_turn = |step: Step| {
            let turn = numbering.as_mut().zip(step.as_ref().ok());
            (turn.and_then(|(numbering, (_, cut))| numbering.turn_of(cut)), step)
        };
        let in_flight = CHUNKS_IN_FLIGHT * collectors.len();
        let mut workers: Vec<_> =
            collectors.iter_mut().map(|collector| (collector, Vec::new())).collect();
        let work = |(collector, scratch): &mut (&mut C, Vec<u32>), (turn, step): (_, Step)| {
            let (file, cut) = step?;
            let Some(scanned) = file.scan(cut, |chunk| collector.target(chunk), scratch, turn)
            else {
                return Ok((file, None));
            };
            let collected = collector.collect(&scanned.chunk)?;
            Ok((file, Some((scanned, collected))))
        };
        let has_stopped = AtomicBool::new(false);
        let mut account = |outcome: Outcome<C::Collected>| {
            if has_stopped.load(Relaxed) {
                return Ok(());
            }
            monitor.check()?;
            let (file, chunk) = outcome?;
            let Some((mut scanned, collected)) = chunk else {
                return accounting.close(&file, std::mem::take(position));
            };
            // What was collected comes before any error of the scan.
            match commit(collected)? {
                Some(Stop::Fault(error)) => scanned.error = Some(error),
                Some(Stop::After(start)) => {
                    has_stopped.store(true, Relaxed);
                    file.end_with(start, &mut scanned);
                    accounting.doubts.forget_files_after(file.origin.number);
                }
                None => {}
            }
            accounting.enter(&file, position, scanned)
        };
        loop {
            // It will stand in the input, in the target, and as key and payload in the store.
            if inputs.held_back_len().is_some_and(|len| !has_space(4 * len)) {
                return Ok(false);
            }
            if let Some(step) = inputs.take_held_back() {
                account(work(&mut workers[0], with_turn(step)))?;
            }
            let goes_on = || !has_stopped.load(Relaxed) && has_space(0);
            let steps = std::iter::from_fn(|| if goes_on() { inputs.next_step() } else { None });
            parallel::ordered(
                &mut workers,
                in_flight,
                steps.map(&mut with_turn),
                work,
                &mut account,
            )?;
            if has_stopped.load(Relaxed) || inputs.held_back_len().is_none() {
                return Ok(inputs.is_exhausted());
            }
        }
    }

    /// Like [`Self::scan`], to the end. Each thread scans into a list that `new_list` makes, and gives `take` the
    /// items of each chunk.
    pub fn scan_items<T: Send>(
        &mut self,
        engine: &Engine,
        new_list: fn() -> Items,
        take: &(dyn Fn(&Chunk, &mut Items) -> T + Sync),
        commit: impl FnMut(T) -> Result<Option<Stop>> + Send,
    ) -> Result<()> {
        let plan = engine.budget.plan;
        let collector =
            |_| ItemCollector { items: new_list(), take, kept_capacity: plan.scan_buffer() };
        let mut collectors: Vec<_> = (0..plan.threads).map(collector).collect();
        self.scan(&engine.monitor, &mut collectors, |_| true, commit).map(drop)
    }

    /// Declares the input read and valid. The rejects are committed here, ahead of the output.
    pub fn finish(&mut self) -> Result<()> {
        self.accounting.finish(&mut *self.inputs.task)
    }

    /// Like [`Self::finish`], where the rest of the input is not wanted.
    pub fn finish_early(&mut self) -> Result<()> {
        self.accounting.footers = Footers::Ignored;
        self.inputs.task.stop_early();
        self.finish()
    }

    pub fn into_report(self) -> Report {
        Report { bytes_in: self.inputs.bytes_read(), ..self.accounting.report }
    }
}
