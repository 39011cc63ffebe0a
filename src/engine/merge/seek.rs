//! Under `--assume-sorted`: jumping to the start of a window, and stopping at its end.
//!
//! This looks at first keys alone, and only to decide what is scanned. The scan leaves out
//! whatever else is not in the window.

use crate::engine::check::{KeyRange, Sequence};
use crate::engine::feed::{OpenInput, Position};
use crate::error::{Error, Result};
use crate::format::line::Line;
use crate::input::Cut;
use crate::memory::KIB;
use crate::record::{ChunkError, Item, Items, Window};

/// How much is read at each step of the bisection.
const PROBE: usize = 32 * KIB;

#[derive(Default)]
pub struct Seek {
    stage: Stage,
    sequence: Sequence,
    /// Of the latest chunk.
    keys: FirstKeys,
}

#[derive(Default, PartialEq)]
enum Stage {
    /// The first record is always scanned, so that a file whose times are misread is not passed
    /// over in silence.
    #[default]
    FirstRecord,
    Bisection,
    Reading,
    Ended,
}

impl Seek {
    /// The part of the next chunk that is to be scanned, if any. `position` moves past the rest.
    pub fn cut(
        &mut self,
        input: &mut OpenInput,
        window: &dyn Window,
        size: usize,
        position: &mut Position,
    ) -> Result<Option<Cut>> {
        match self.stage {
            Stage::FirstRecord => {
                self.stage = Stage::Bisection;
                let cut = input.cut(1)?;
                if let Cut::Chunk(chunk) = &cut {
                    let verified = self.verify(window, chunk);
                    verified.map_err(|fault| locate(input, fault, chunk, position))?;
                }
                return Ok(Some(cut));
            }
            Stage::Bisection => {
                self.stage = Stage::Reading;
                self.bisect(input, window, position)?;
            }
            Stage::Reading => {}
            Stage::Ended => return Ok(Some(Cut::End)),
        }
        let mut chunk = match input.cut(size)? {
            Cut::Chunk(chunk) => chunk,
            other => return Ok(Some(other)),
        };
        let verified = self.verify(window, &chunk);
        verified.map_err(|fault| locate(input, fault, &chunk, position))?;
        let list = &self.keys;
        let before = list.count_while(|key| key < window.keys().start().as_slice());
        let through = list.count_while(|key| key <= window.keys().end().as_slice()).max(before);
        // An invalid record after the last one before the window may be in it.
        let start = match before.checked_sub(1) {
            Some(_) if before == list.origins.len() => chunk.len(),
            Some(last) => list.origin(last),
            None => 0,
        };
        let end = if through < list.origins.len() { list.origin(through) } else { chunk.len() };
        self.keys.clear();
        if end < chunk.len() {
            self.stage = Stage::Ended;
        }

        position.lines += input.file.origin.line_ends.count(&chunk[..start]);
        if start == end {
            chunk.release();
            return Ok(None);
        }
        chunk.narrow(start..end);
        Ok(Some(Cut::Chunk(chunk)))
    }

    /// For an input that is read whole: the scan gives no keys for the records outside the window,
    /// so their order is checked here.
    pub fn check_order(&mut self, window: &dyn Window, chunk: &[u8]) -> Result<(), ChunkError> {
        let verified = self.verify(window, chunk);
        self.keys.clear();
        verified
    }

    fn verify(&mut self, window: &dyn Window, chunk: &[u8]) -> Result<(), ChunkError> {
        self.keys.scan(window, chunk);
        self.sequence.extend(self.keys.range())
    }

    /// Moves a plain file on to a record that is a little before the window.
    fn bisect(
        &mut self,
        input: &mut OpenInput,
        window: &dyn Window,
        position: &mut Position,
    ) -> Result<()> {
        // Whether the order is the wrong one altogether shows in what has been read already.
        let scanner = input.file.scanner.clone();
        let (head, is_complete) = input.source.peek(PROBE)?;
        let len = if is_complete { Some(head.len()) } else { scanner.last_end(head) };
        let head = head[..len.unwrap_or(0)].to_vec();
        let mut list = FirstKeys::of(window, &head);
        let verified = self.sequence.clone().extend(list.range());
        verified.map_err(|fault| locate(input, fault, &head, position))?;

        let Some(file) = input.source.plain_file()? else { return Ok(()) };
        let is_before = |key: &[u8]| key < window.keys().start().as_slice();
        if !list.list.starts.last().is_some_and(|&last| is_before(list.key(last))) {
            return Ok(());
        }

        let (mut low, mut high) = (file.rest.start, file.rest.end);
        let mut block = vec![0; PROBE];
        while high.saturating_sub(low) > 4 * PROBE as u64 {
            let middle = low.midpoint(high);
            file.read(&mut block, middle)?;
            match first_key(input, window, &block) {
                Some((start, key)) if is_before(&key) => low = middle + start as u64,
                _ => high = middle,
            }
        }
        position.unread = Some(file.lines_before(low, input.file.origin.line_ends));
        input.source.jump(&file, low)
    }
}

/// Where the whole records start in a `block` from anywhere, and the first key that they have.
fn first_key(input: &OpenInput, window: &dyn Window, block: &[u8]) -> Option<(usize, Vec<u8>)> {
    let (ends, scanner) = (input.file.origin.line_ends, &input.file.scanner);
    let start =
        Line::at(block, 0, ends).next_start(block, ends, |line| scanner.starts_record(line));
    let keys = FirstKeys::of(window, &block[start..][..scanner.last_end(&block[start..])?]);
    Some((start, keys.key(*keys.list.starts.first()?).to_vec()))
}

fn locate(input: &OpenInput, fault: ChunkError, bytes: &[u8], position: &Position) -> Error {
    input.file.locate(fault.text, bytes, position).cite_in(fault.error)
}

/// The first keys of those records that have one.
struct FirstKeys {
    list: Items,
    origins: Vec<u32>,
}

impl Default for FirstKeys {
    fn default() -> Self {
        Self { list: Items::with_origins(), origins: Vec::new() }
    }
}

impl FirstKeys {
    fn of(window: &dyn Window, records: &[u8]) -> Self {
        let mut keys = Self::default();
        keys.scan(window, records);
        keys
    }

    fn scan(&mut self, window: &dyn Window, records: &[u8]) {
        self.clear();
        window.scan_first_keys(records, &mut self.list);
        self.origins = self.list.origins.clone().unwrap_or_default();
    }

    /// Keeps little memory, since a merge may have very many inputs.
    fn clear(&mut self) {
        self.list.reset(4 * KIB);
        self.origins = Vec::new();
    }

    fn range(&mut self) -> Option<KeyRange<'_>> {
        KeyRange::of(&mut self.list, false)
    }

    fn key(&self, start: u32) -> &[u8] {
        Item::first(&self.list.bytes[start as usize..]).key()
    }

    fn origin(&self, index: usize) -> usize {
        self.origins[index] as usize
    }

    fn count_while(&self, is_before: impl Fn(&[u8]) -> bool) -> usize {
        self.list.starts.partition_point(|&start| is_before(self.key(start)))
    }
}
