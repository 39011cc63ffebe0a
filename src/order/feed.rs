//! All the inputs as one stream of chunks, scanned in parallel.

use std::sync::Arc;

use super::ledger::{FileInfo, Ledger, OpenInput, Position, Scanned};
use crate::error::Result;
use crate::input::{Cut, Input, Opener, Source};
use crate::memory::Plan;
use crate::parallel;
use crate::record::{Fault, Harvest, Task, Tiering, Top};
use crate::report::Report;

/// How many chunks a thread may be ahead of the slowest.
const CHUNKS_IN_FLIGHT: usize = 8;

pub struct Feed<'a> {
    pub intake: Intake<'a>,
    pub ledger: Ledger<'a>,
    position: Position,
}

/// Opens the inputs one by one.
pub struct Intake<'a> {
    inputs: std::vec::IntoIter<Input<'a>>,
    opener: Opener,
    task: Box<dyn Task + 'a>,
    current: Option<OpenInput<'a>>,
    /// An outsize chunk that is waiting for the others to finish.
    held_back: Option<Step>,
    /// Whether the top is another shard's to write.
    top_elsewhere: bool,
}

type Step = Result<(Arc<FileInfo>, Cut)>;

/// A step with its chunk scanned and something kept of it; `None` at the end of the file.
type Outcome<R> = Result<(Arc<FileInfo>, Option<(Scanned, R)>)>;

/// A thread's harvest, and where it keeps what it has harvested.
pub struct Worker<K> {
    pub harvest: Harvest,
    pub keeper: K,
}

impl<'a> Feed<'a> {
    pub fn new(
        task: Box<dyn Task + 'a>,
        inputs: Vec<Input<'a>>,
        opener: Opener,
        ledger: Ledger<'a>,
    ) -> Self {
        let inputs = inputs.into_iter();
        let intake =
            Intake { inputs, opener, task, current: None, held_back: None, top_elsewhere: false };
        Self { intake, ledger, position: Position::default() }
    }

    /// Narrows the feed to the input at `index`, to be read as it would be among the rest.
    pub fn keep_shard(&mut self, index: usize) -> Result<()> {
        let intake = &mut self.intake;
        let mut inputs: Vec<_> = intake.inputs.by_ref().take(index + 1).collect();
        intake.inputs = inputs.split_off(index).into_iter();
        for earlier in inputs {
            if !intake.task.is_settled() {
                intake.open(earlier)?;
            }
        }
        intake.top_elsewhere = intake.task.top().is_some();
        Ok(())
    }

    pub fn tiering(&self) -> Option<Tiering> {
        self.intake.task.tiering()
    }

    pub fn top(&self) -> Top {
        self.intake.task.top().filter(|_| !self.intake.top_elsewhere).unwrap_or_default()
    }

    pub fn workers<K>(&self, lanes: usize, keeper: impl Fn(usize) -> K) -> Vec<Worker<K>> {
        let worker = |id| Worker {
            harvest: Harvest::new(lanes, self.ledger.is_rejecting()),
            keeper: keeper(id),
        };
        (0..self.intake.plan().threads).map(worker).collect()
    }

    /// Scans until the input ends, which gives `true`, or until `has_room` for so many more bytes
    /// says no. `keep` takes each harvest on its thread; `commit` gets the results in input order.
    pub fn scan<K: Send, R: Send>(
        &mut self,
        workers: &mut [Worker<K>],
        has_room: impl Fn(usize) -> bool + Sync,
        keep: impl Fn(&mut K, &mut Harvest) -> Result<R> + Sync,
        mut commit: impl FnMut(R) -> Result<(), Fault> + Send,
    ) -> Result<bool> {
        let Self { intake, ledger, position } = self;
        let plan = intake.plan();
        let work = |worker: &mut Worker<K>, step: Step| {
            let (file, cut) = step?;
            let scanned = file.scan(cut, &mut worker.harvest);
            let kept =
                scanned.as_ref().map(|_| keep(&mut worker.keeper, &mut worker.harvest)).transpose();
            worker.harvest.items.reset(8 * plan.chunk);
            Ok((file, scanned.zip(kept?)))
        };
        let mut account = |outcome: Outcome<R>| match outcome? {
            (file, None) => ledger.close(&file, std::mem::take(position)),
            (file, Some((mut scanned, kept))) => {
                // What was kept comes before any fault of the scan.
                scanned.fault = commit(kept).err().or(scanned.fault);
                ledger.enter(&file, position, scanned)
            }
        };
        loop {
            if let Some(step) = &intake.held_back {
                // It will stand in the input, in the harvest, and as key and payload in the store.
                if !has_room(4 * size(step)) {
                    return Ok(false);
                }
                intake
                    .held_back
                    .take()
                    .map_or(Ok(()), |step| account(work(&mut workers[0], step)))?;
            }
            let steps = std::iter::from_fn(|| if has_room(0) { intake.next_step() } else { None });
            parallel::ordered(workers, CHUNKS_IN_FLIGHT * plan.threads, steps, work, &mut account)?;
            if intake.held_back.is_none() {
                return Ok(intake.is_exhausted());
            }
        }
    }

    /// Declares the input read and valid. The rejects are committed here, ahead of the output.
    pub fn finish(&mut self) -> Result<()> {
        self.intake.task.finish(&mut self.ledger.report)?;
        self.ledger.commit_rejects()
    }

    pub fn into_report(self) -> Report {
        Report { bytes_in: self.intake.opener.bytes_read(), ..self.ledger.report }
    }
}

fn size(step: &Step) -> usize {
    match step {
        Ok((_, Cut::Chunk(chunk))) => chunk.len(),
        _ => 0,
    }
}

impl<'a> Intake<'a> {
    fn plan(&self) -> Plan {
        self.opener.budget.plan
    }

    fn open(&mut self, input: Input<'a>) -> Result<OpenInput<'a>> {
        let mut source = Source::open(&self.opener, input)?;
        match self.task.open(&mut source) {
            Ok(scanner) => Ok(OpenInput::new(source, scanner)),
            Err(error) => source.origin.check_length().and(Err(error)),
        }
    }

    pub fn open_next(&mut self) -> Result<Option<OpenInput<'a>>> {
        self.inputs.next().map(|input| self.open(input)).transpose()
    }

    pub fn is_exhausted(&self) -> bool {
        self.current.is_none() && self.inputs.len() == 0
    }

    /// `None` at the end, and when an outsize chunk has been held back.
    fn next_step(&mut self) -> Option<Step> {
        let step = self.cut_next().transpose()?;
        if matches!(step, Err(_) | Ok((_, Cut::TooLong(..)))) {
            (self.current, self.inputs) = (None, Vec::new().into_iter());
        }
        if size(&step) > self.plan().outsize() {
            self.held_back = Some(step);
            return None;
        }
        Some(step)
    }

    fn cut_next(&mut self) -> Result<Option<(Arc<FileInfo>, Cut)>> {
        if self.current.is_none() {
            self.current = self.open_next()?;
        }
        let size = self.plan().chunk;
        let Some(input) = &mut self.current else { return Ok(None) };
        let step = (input.file.clone(), input.cut(size)?);
        if matches!(step.1, Cut::End) {
            self.current = None;
        }
        Ok(Some(step))
    }
}
