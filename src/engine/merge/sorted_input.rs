//! One open input of a merge: scanned, verified to be in order, and paid for from the budget.

use std::sync::Mutex;

use super::read_buffer::{SortedSource, SourceState};
use super::seek::Seek;
use crate::engine::Engine;
use crate::engine::check::{KeyRange, Sequence};
use crate::engine::feed::{Accounting, OpenInput, Position};
use crate::engine::store::spill::{Extent, SpillWriter};
use crate::error::Result;
use crate::memory::{Budget, Buffer, Plan, Reservation};
use crate::parallel::lock;
use crate::record::{Items, Target};

/// What the inputs that are open together share.
pub struct Group<'g, 'a> {
    engine: &'g Engine,
    input_count: usize,
    state: Mutex<GroupState<'g, 'a>>,
    /// Locked while a huge record is read, since its size is known only afterwards.
    huge_record: Mutex<()>,
}

struct GroupState<'g, 'a> {
    accounting: &'g mut Accounting<'a>,
    /// The rejects of later inputs wait here, since they are written in input order.
    spill: SpillWriter,
    rejects: Vec<(usize, Extent)>,
    largest_item: usize,
}

impl<'g, 'a> Group<'g, 'a> {
    pub fn new(engine: &'g Engine, accounting: &'g mut Accounting<'a>, input_count: usize) -> Self {
        let state = GroupState {
            accounting,
            spill: engine.spill.writer(),
            rejects: Vec::new(),
            largest_item: 0,
        };
        Self { engine, input_count, state: Mutex::new(state), huge_record: Mutex::new(()) }
    }

    pub fn largest_item(&self) -> usize {
        lock(&self.state).largest_item
    }

    /// Writes the rejects that were waiting, and returns the size of the largest item.
    pub fn finish(self) -> Result<usize> {
        let state = &mut *lock(&self.state);
        state.rejects.sort_by_key(|(number, _)| *number);
        let mut buffer = Buffer::new();
        for (_, extent) in &state.rejects {
            self.engine.monitor.check()?;
            buffer.clear();
            extent.append_to(&mut buffer)?;
            state.accounting.write_rejects(&buffer)?;
        }
        Ok(state.largest_item)
    }
}

pub struct SortedInput<'a> {
    input: OpenInput<'a>,
    /// Its place in its group.
    number: usize,
    position: Position,
    sequence: Sequence,
    seek: Seek,
    /// The size of the latest items, as a multiple of their records' size.
    growth: usize,
    buffers: Reservation,
    /// Whether the budget ran out as this input was opened or read.
    pub has_overdrawn: bool,
    /// Whether it has read a huge record, whose key and buffers it may still hold.
    pub has_read_huge: bool,
}

impl<'a> SortedInput<'a> {
    pub fn new(input: OpenInput<'a>, number: usize, budget: &Budget) -> Self {
        let mut this = Self {
            input,
            number,
            position: Position::default(),
            sequence: Sequence::default(),
            seek: Seek::default(),
            growth: 4,
            buffers: budget.reserve("this file's buffers"),
            has_overdrawn: false,
            has_read_huge: false,
        };
        this.reserve_buffers(&budget.plan, 0);
        this.has_overdrawn = budget.is_overdrawn();
        this
    }

    /// Pays for the source's buffer, and for the merge's with its index. Beside the `longest`
    /// record in the merge's buffer, there is a key to compare with the next.
    fn reserve_buffers(&mut self, plan: &Plan, longest: usize) {
        let usual = 2 * plan.merge_buffer;
        self.buffers.resize(usual.max(self.input.source.buffer_size()) + usual.max(2 * longest));
    }

    /// Appends the items of the next chunk, whatever the state of the budget.
    pub fn read_alone(&mut self, group: &Group, list: &mut Items) -> Result<SourceState> {
        self.scan(group.engine.budget.plan.chunk, group, list)
    }

    /// Whether the next record becomes larger than `plan` lets several be at once.
    fn is_next_huge(&mut self, mut len: usize, plan: &Plan) -> Result<bool> {
        while len <= plan.outsize() {
            let (bytes, is_complete) = self.input.source.peek(len)?;
            let scanner = &self.input.file.scanner;
            if is_complete || scanner.last_end(bytes).is_some() {
                return Ok(scanner.swells_past(bytes, plan.outsize()).is_some());
            }
            len *= 2;
        }
        Ok(true)
    }

    /// Appends the items of about `size` bytes of records.
    fn scan(&mut self, size: usize, group: &Group, list: &mut Items) -> Result<SourceState> {
        let plan = group.engine.budget.plan;
        let file = &self.input.file.clone();
        let window = file.scanner.window();
        let cut = match window.filter(|window| window.may_seek()) {
            Some(window) => self.seek.cut(&mut self.input, window, size, &mut self.position)?,
            None => Some(self.input.cut(size)?),
        };
        let Some(cut) = cut else { return Ok(SourceState::Open) };
        let len_before = list.bytes.len();
        let Some(mut scanned) = file.scan(cut, |_| Target::Items(list), &mut Vec::new(), None)
        else {
            self.sequence = Sequence::default();
            let mut state = lock(&group.state);
            state.accounting.close(file, std::mem::take(&mut self.position))?;
            return Ok(SourceState::Ended);
        };
        if let Err(error) = self.sequence.extend(KeyRange::of(list, false)) {
            scanned.error = Some(error);
        }
        if let Some(window) = window.filter(|window| !window.may_seek() && !scanned.is_footer)
            && let Err(disorder) = self.seek.check_order(window, &scanned.chunk)
            && scanned.error.as_ref().is_none_or(|error| disorder.text.start < error.text.start)
        {
            scanned.error = Some(disorder);
        }
        let largest_item = std::mem::take(&mut list.outliers).largest_item;
        self.reserve_buffers(&plan, largest_item);
        self.has_read_huge |= largest_item > plan.outsize();
        self.growth = (list.bytes.len() - len_before).div_ceil(scanned.chunk.len().max(1)).max(2);

        let state = &mut *lock(&group.state);
        state.largest_item = state.largest_item.max(largest_item);
        if self.number > 0 && scanned.counts.rejected > 0 {
            state.spill.append(&[&std::mem::take(&mut scanned.rejects)])?;
            state.rejects.push((self.number, state.spill.end_extent()?));
        }
        state.accounting.enter(file, &mut self.position, scanned)?;
        Ok(SourceState::Open)
    }
}

impl SortedSource for (&mut SortedInput<'_>, &Group<'_, '_>) {
    fn read(&mut self, wanted: usize, list: &mut Items) -> Result<SourceState> {
        let (input, group) = self;
        let budget = &group.engine.budget;
        let is_over_budget = || group.input_count > 1 && budget.is_overdrawn();
        group.engine.monitor.check()?;
        // Any long record that it read before has been merged.
        input.reserve_buffers(&budget.plan, 0);
        if is_over_budget() {
            return Ok(SourceState::OverBudget);
        }
        let size = wanted.div_ceil(input.growth).min(budget.plan.chunk);
        let is_huge = input.is_next_huge(size, &budget.plan)?;
        let _turn = is_huge.then(|| lock(&group.huge_record));
        let state = if is_huge && is_over_budget() {
            SourceState::OverBudget
        } else {
            input.scan(size, group, list)?
        };
        input.has_overdrawn |= budget.is_overdrawn();
        Ok(state)
    }
}
