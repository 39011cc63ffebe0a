//! Opening the inputs one by one, and cutting them into chunks.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::file::{FileInfo, OpenInput};
use crate::error::Result;
use crate::input::{Cut, Input, Opener, ReadAhead, Source};
use crate::record::{Preamble, Task};

pub type Step = Result<(Arc<FileInfo>, Cut)>;

pub struct Inputs<'a> {
    pub task: Box<dyn Task + 'a>,
    unopened: std::vec::IntoIter<Input<'a>>,
    opened: usize,
    /// How many inputs a shard has passed over.
    skipped: usize,
    opener: Opener,
    is_rejecting: bool,
    current: Option<OpenInput<'a>>,
    ahead: Option<ReadAhead>,
    /// An outsize chunk that is waiting for the others to finish, and its swollen length.
    held_back: Option<(Step, usize)>,
    /// Whether the preamble is another shard's to write.
    preamble_elsewhere: bool,
}

impl<'a> Inputs<'a> {
    pub fn new(
        task: Box<dyn Task + 'a>,
        inputs: Vec<Input<'a>>,
        opener: Opener,
        is_rejecting: bool,
    ) -> Self {
        Self {
            task,
            unopened: inputs.into_iter(),
            opened: 0,
            skipped: 0,
            opener,
            is_rejecting,
            current: None,
            ahead: None,
            held_back: None,
            preamble_elsewhere: false,
        }
    }

    /// Keeps the input at `index` alone, to be read as it would be among the rest.
    pub fn keep_shard(&mut self, index: usize) -> Result<()> {
        let mut earlier: Vec<_> = self.unopened.by_ref().take(index + 1).collect();
        self.unopened = earlier.split_off(index).into_iter();
        for input in earlier {
            if !self.task.is_settled() {
                self.open(input)?;
            } else {
                self.skipped += 1;
            }
        }
        self.preamble_elsewhere = self.task.preamble().is_some();
        Ok(())
    }

    pub fn preamble(&self) -> Preamble {
        match self.task.preamble() {
            Some(preamble) if !self.preamble_elsewhere => preamble,
            _ => Preamble::default(),
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.opener.bytes_read()
    }

    fn open(&mut self, input: Input<'a>) -> Result<OpenInput<'a>> {
        let input = match &mut self.ahead {
            Some(ahead) => ahead.take_turn(self.opened, input),
            None => input,
        };
        let line_ends = |head: &[u8], is_complete| self.task.line_ends(head, is_complete);
        let mut source = Source::open_with(&self.opener, input, line_ends)?;
        source.origin.number = self.opened + self.skipped;
        self.opened += 1;
        match self.task.open(&mut source) {
            Ok(scanner) => Ok(OpenInput::new(source, scanner, self.is_rejecting)),
            Err(error) => source.origin.check_not_truncated().and(Err(error)),
        }
    }

    pub fn open_next(&mut self) -> Result<Option<OpenInput<'a>>> {
        self.unopened.next().map(|input| self.open(input)).transpose()
    }

    /// Opens the first input that has anything in it, after which the preamble is known.
    pub fn open_first(&mut self) -> Result<()> {
        while self.task.preamble().is_none() && self.unopened.len() > 0 {
            self.advance()?;
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        if self.opened == 0 {
            self.ahead = ReadAhead::new(&self.opener, self.unopened.as_slice());
        }
        self.current = self.open_next()?;
        Ok(())
    }

    pub fn chunks_taken(&self) -> u64 {
        self.opener.chunks_taken.load(Relaxed)
    }

    pub fn is_exhausted(&self) -> bool {
        self.current.is_none() && self.unopened.len() == 0
    }

    pub fn held_back_len(&self) -> Option<usize> {
        self.held_back.as_ref().map(|(_, len)| *len)
    }

    pub fn take_held_back(&mut self) -> Option<Step> {
        self.held_back.take().map(|(step, _)| step)
    }

    /// `None` at the end, and when an outsize chunk has been held back.
    pub fn next_step(&mut self) -> Option<Step> {
        let step = self.cut_next().transpose()?;
        if matches!(step, Err(_) | Ok((_, Cut::TooLong(..)))) {
            self.current = None;
            self.unopened = Vec::new().into_iter();
        }
        if self.is_exhausted() {
            self.ahead = None;
        }
        if let Ok((file, Cut::Chunk(chunk))) = &step
            && let Some(len) = file.scanner.swells_past(chunk, self.opener.budget.plan.outsize())
        {
            self.held_back = Some((step, len));
            return None;
        }
        Some(step)
    }

    fn cut_next(&mut self) -> Result<Option<(Arc<FileInfo>, Cut)>> {
        if self.current.is_none() {
            self.advance()?;
        }
        let Some(input) = &mut self.current else { return Ok(None) };
        let file = input.file.clone();
        let plan = self.opener.budget.plan;
        // Threads take turns at a decoder, which idles while the next one wakes. Where memory
        // allows, longer turns make that rarer.
        let is_longer = !file.origin.layers.is_empty() && plan.outsize() >= 8 * plan.chunk;
        let cut = input.cut(if is_longer { 2 * plan.chunk } else { plan.chunk })?;
        if matches!(cut, Cut::End) {
            self.current = None;
        }
        Ok(Some((file, cut)))
    }
}
