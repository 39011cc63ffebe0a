//! Under `--assume-sorted`: jumping to the start of a window, and stopping at its end.
//!
//! This looks at first keys alone, and only to decide what is scanned. The scan leaves out
//! whatever else is not in the window.

use crate::engine::check::{KeyRange, Sequence, out_of_order};
use crate::engine::feed::{OpenInput, Position};
use crate::error::{Error, Result};
use crate::format::line::Line;
use crate::input::{Cut, PlainFile};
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
    /// Where the next chunk starts in its file, after a bisection.
    offset: u64,
    /// The furthest probe that began in the window, and the lines above the rest of its file.
    expected: Option<(PlainFile, Probe, u64)>,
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

/// Whole records from somewhere in a file.
#[derive(Clone)]
struct Probe {
    offset: u64,
    bytes: Vec<u8>,
    first_key: Vec<u8>,
    last_key: Vec<u8>,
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
            self.end_at(self.offset + end as u64, input)?;
        }
        self.offset += chunk.len() as u64;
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

    /// Fails if a probe has met a record of the window past `end`.
    fn end_at(&mut self, end: u64, input: &OpenInput) -> Result<()> {
        self.stage = Stage::Ended;
        match self.expected.take() {
            Some((file, probe, lines)) if probe.offset > end => {
                Err(locate_in_probe(input, &file, &probe, out_of_order(0), lines))
            }
            _ => Ok(()),
        }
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
        let Some(mut low) = list.into_probe(file.rest.start, &head) else { return Ok(()) };
        self.offset = file.rest.start;
        if low.last_key >= *window.keys().start() {
            return Ok(());
        }
        let lines = position.lines;
        let (mut high, mut above) = (file.rest.end, None::<Probe>);
        while high.saturating_sub(low.offset) > 4 * PROBE as u64 {
            let middle = low.offset.midpoint(high);
            let mut block = vec![0; PROBE];
            file.read(&mut block, middle)?;
            let Some(probe) = read_probe(input, window, &block, middle, &file, lines)? else {
                high = middle;
                continue;
            };
            for (earlier, later) in [(&low, Some(&probe)), (&probe, above.as_ref())] {
                if let Some(later) = later.filter(|later| later.first_key < earlier.last_key) {
                    return Err(locate_in_probe(input, &file, later, out_of_order(0), lines));
                }
            }
            if probe.first_key < *window.keys().start() {
                low = probe;
                continue;
            }
            if probe.first_key <= *window.keys().end() {
                self.expected.get_or_insert_with(|| (file.clone(), probe.clone(), lines));
            }
            (high, above) = (middle, Some(probe));
        }
        self.offset = low.offset;
        position.unread = Some(file.lines_before(low.offset, input.file.origin.line_ends));
        input.source.jump(&file, low.offset)
    }
}

/// The whole records in a `block` from anywhere, which is at `offset`. `None` if none has a key.
fn read_probe(
    input: &OpenInput,
    window: &dyn Window,
    block: &[u8],
    offset: u64,
    file: &PlainFile,
    lines: u64,
) -> Result<Option<Probe>> {
    let (ends, scanner) = (input.file.origin.line_ends, &input.file.scanner);
    let start =
        Line::at(block, 0, ends).next_start(block, ends, |line| scanner.starts_record(line));
    let Some(len) = scanner.last_end(&block[start..]) else { return Ok(None) };
    let records = &block[start..][..len];
    let mut list = FirstKeys::of(window, records);
    let verified = Sequence::default().extend(list.range());
    let Some(probe) = list.into_probe(offset + start as u64, records) else { return Ok(None) };
    verified.map_err(|fault| locate_in_probe(input, file, &probe, fault, lines))?;
    Ok(Some(probe))
}

fn locate(input: &OpenInput, fault: ChunkError, bytes: &[u8], position: &Position) -> Error {
    input.file.locate(fault.text, bytes, position).cite_in(fault.error)
}

/// So many `lines` of records are above the rest of `file`.
fn locate_in_probe(
    input: &OpenInput,
    file: &PlainFile,
    probe: &Probe,
    fault: ChunkError,
    lines: u64,
) -> Error {
    let unread = Some(file.lines_before(probe.offset, input.file.origin.line_ends));
    locate(input, fault, &probe.bytes, &Position { lines, unread, ..Position::default() })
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

    fn into_probe(self, offset: u64, records: &[u8]) -> Option<Probe> {
        let [first_key, last_key] = [self.list.starts.first()?, self.list.starts.last()?]
            .map(|&start| self.key(start).to_vec());
        Some(Probe { offset, bytes: records.to_vec(), first_key, last_key })
    }
}
