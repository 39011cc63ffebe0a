//! What `invite` and `class` share: an optional count line, then one person a line.

use std::borrow::Cow;
use std::sync::Arc;

use crate::cpu::{Cpu, Kernel, Vectors};
use crate::error::{Error, Result, printable};
use crate::format::csv::{are_quotes_doubled, unescape};
use crate::format::lines::{Line, LineFeeds};
use crate::format::text::{is_space, trim, trim_by};
use crate::input::{LineEnds, Source};
use crate::record::{Fault, Harvest, Rejection, Scanner, Task, Tiering};
use crate::report::Report;

/// How one task reads a person's line.
pub trait Entry: Send + Sync + 'static {
    const TIERING: Option<Tiering> = None;
    /// Whether a count and all its two-word entries may stand on one line.
    const PASTES: bool = false;

    /// The fast path: harvests the lines from `at` to each of `line_feeds` for as long as they are
    /// clean, and returns how many it took.
    fn parse_clean(
        &self,
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        harvest: &mut Harvest,
        vectors: impl Vectors,
    ) -> usize;

    /// Harvests any form of line. `text` has been trimmed and is not blank.
    fn parse(&self, text: &[u8], origin: usize, harvest: &mut Harvest) -> Result<(), Complaint>;

    /// Called after each chunk.
    fn tally(&self, _harvest: &Harvest) {}

    fn report(&self, _report: &mut Report) {}
}

/// Makes the error for an invalid line, should it be needed.
pub type Complaint = Box<dyn FnOnce() -> Error>;

pub struct Roster<E> {
    entry: Arc<E>,
    cpu: Cpu,
}

impl<E: Entry> Roster<E> {
    pub fn new(entry: E, cpu: Cpu) -> Self {
        Self { entry: Arc::new(entry), cpu }
    }
}

impl<E: Entry> Task for Roster<E> {
    fn tiering(&self) -> Option<Tiering> {
        E::TIERING
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let ends = source.origin.line_ends;
        let mut dropped = 0;
        let (first, len) = loop {
            let line = source.peek_line()?;
            let (text, len) = (content(ends.text(line)), line.len());
            if len == 0 || !text.is_empty() {
                break (Opening::of::<E>(text), len);
            }
            source.consume(len);
            dropped += 1;
        };
        let (file, line) = (source.origin.name.clone(), source.line);
        let (mut count, mut pasted) = (None, false);
        match first {
            Opening::Count(digits) => {
                source.consume(len);
                count = Some(Count { digits, file, line });
            }
            Opening::CountAndWords => pasted = is_sole_line(source, len)?,
            Opening::Other => {}
        }
        let (entry, cpu) = (self.entry.clone(), self.cpu);
        Ok(Arc::new(RosterScanner { entry, cpu, ends, count, pasted, dropped }))
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
        self.entry.report(report);
        Ok(())
    }
}

/// The first line that is not blank.
enum Opening {
    Count(String),
    CountAndWords,
    Other,
}

impl Opening {
    fn of<E: Entry>(text: &[u8]) -> Self {
        match count_in(text) {
            Some(digits) => Self::Count(digits),
            None if E::PASTES && words(text).next().and_then(count_in).is_some() => {
                Self::CountAndWords
            }
            None => Self::Other,
        }
    }
}

/// Whether only blank lines follow the next `len` bytes.
fn is_sole_line(source: &mut Source, len: usize) -> Result<bool> {
    let mut ahead = 256;
    loop {
        let (bytes, complete) = source.peek(len + ahead)?;
        let blank = bytes[len..].iter().all(|&byte| is_separator(byte) || byte == b'\n');
        if !blank || complete || ahead > source.record_limit() {
            return Ok(blank);
        }
        ahead *= 2;
    }
}

/// A count stays text: it is only ever compared, and may have any number of digits.
struct Count {
    digits: String,
    file: String,
    line: u64,
}

/// The number that `text` is, without leading zeros.
fn count_in(text: &[u8]) -> Option<String> {
    let digits =
        trim(text.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(text));
    let significant =
        digits.iter().position(|&digit| digit != b'0').unwrap_or(digits.len().checked_sub(1)?);
    digits.iter().all(u8::is_ascii_digit).then(|| printable(&digits[significant..], 40))
}

pub struct RosterScanner<E> {
    entry: Arc<E>,
    cpu: Cpu,
    ends: LineEnds,
    count: Option<Count>,
    pasted: bool,
    /// Blank lines above the first record.
    dropped: u64,
}

impl<E: Entry> Scanner for RosterScanner<E> {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.ends.last_end(bytes)
    }

    fn scan(&self, chunk: &[u8], harvest: &mut Harvest) -> Result<(), Fault> {
        self.cpu.run(Lines { scanner: self, chunk, harvest })?;
        self.entry.tally(harvest);
        Ok(())
    }

    fn dropped_on_top(&self) -> u64 {
        self.dropped
    }

    fn close(&self, records: u64) -> Result<()> {
        match &self.count {
            Some(Count { digits, file, line }) if *digits != records.to_string() => {
                let cause =
                    format!("the count line says {digits} records, but the file has {records}");
                let remedy = "the file may be cut off or doubled; if it is whole, correct or delete the count";
                Err(Error::bad_input(cause).note(remedy).at(file, *line))
            }
            _ => Ok(()),
        }
    }
}

impl<E: Entry> RosterScanner<E> {
    /// Harvests the line at `start`, whatever its form, and returns where it ends.
    #[inline(never)]
    fn scan_line(&self, chunk: &[u8], start: usize, harvest: &mut Harvest) -> Result<usize, Fault> {
        let line = Line::at(chunk, start, self.ends);
        self.take_line(chunk, line, harvest).map(|()| line.end)
    }

    fn take_line(&self, chunk: &[u8], line: Line, harvest: &mut Harvest) -> Result<(), Fault> {
        let text = content(&chunk[line.text()]);
        if text.is_empty() {
            harvest.findings.dropped += 1;
            return Ok(());
        }
        if self.pasted {
            return self.scan_pasted(chunk, line, harvest);
        }
        if self.count.is_some() && count_in(text).is_some() {
            let error = Error::bad_input("a second count line, as if two files had been joined");
            return Err(Fault::new(line.whole(), error.note("pass the files separately")));
        }
        // A one-column export quotes the whole line.
        let text = unquoted(text);
        let missing_end = if line.has_end() { &b""[..] } else { b"\n" };
        self.take(content(&text), Rejection { chunk, record: line.whole(), missing_end }, harvest)
    }

    fn scan_pasted(&self, chunk: &[u8], line: Line, harvest: &mut Harvest) -> Result<(), Fault> {
        let mut words = words(&chunk[line.text()]);
        let count = words.next().and_then(count_in).unwrap_or_default();
        let found = words.clone().count();
        if found % 2 == 1 || count != (found / 2).to_string() {
            let cause =
                format!("this sole line starts with the count {count}, but {found} words follow");
            let remedy =
                "a pasted list needs two words a person; otherwise put each person on a line";
            return Err(Fault::new(line.whole(), Error::bad_input(cause).note(remedy)));
        }
        let offset = |word: &[u8]| word.as_ptr().addr() - chunk.as_ptr().addr();
        while let (Some(name), Some(title)) = (words.next(), words.next()) {
            let record = offset(name)..offset(title) + title.len();
            self.take(
                &chunk[record.clone()],
                Rejection { chunk, record, missing_end: b"\n" },
                harvest,
            )?;
        }
        Ok(())
    }

    fn take(&self, text: &[u8], record: Rejection, harvest: &mut Harvest) -> Result<(), Fault> {
        match self.entry.parse(text, record.record.start, harvest) {
            Ok(()) => harvest.findings.records += 1,
            Err(complaint) => harvest.reject(record, complaint)?,
        }
        Ok(())
    }
}

struct Lines<'a, E> {
    scanner: &'a RosterScanner<E>,
    chunk: &'a [u8],
    harvest: &'a mut Harvest,
}

impl<E: Entry> Kernel for Lines<'_, E> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Self::Output {
        let Self { scanner, chunk, harvest } = self;
        let (mut at, mut lines) = (0, 0);
        if scanner.ends == LineEnds::Lf && !scanner.pasted && !scanner.cpu.plain {
            let mut finder = LineFeeds::new();
            for block in (0..chunk.len()).step_by(LineFeeds::BLOCK) {
                let mut line_feeds = finder.find(chunk, block, vectors);
                lines += line_feeds.len() as u64;
                while !line_feeds.is_empty() {
                    let (clean, rest) = line_feeds.split_at(
                        scanner.entry.parse_clean(chunk, at, line_feeds, harvest, vectors),
                    );
                    harvest.findings.records += clean.len() as u64;
                    at = clean.last().map_or(at, |&line_feed| line_feed as usize + 1);
                    let [_, later @ ..] = rest else { break };
                    (at, line_feeds) = (scanner.scan_line(chunk, at, harvest)?, later);
                }
            }
        }
        while at < chunk.len() {
            at = scanner.scan_line(chunk, at, harvest)?;
            lines += 1;
        }
        harvest.findings.lines = Some(lines);
        Ok(())
    }
}

/// What may stand between a name and the rest, and around both.
#[inline(always)]
pub fn is_separator(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b',' | b';')
}

/// True of most bytes that need no trimming or unquoting at either end of a name, and of no other.
#[inline(always)]
pub fn is_plain_edge(byte: u8) -> bool {
    byte > b',' && byte != b';'
}

/// `text` without the spaces and empty cells around it.
pub fn content(mut text: &[u8]) -> &[u8] {
    loop {
        text = trim_by(text, is_separator);
        match text {
            [rest @ .., before, b'"', b'"'] if is_separator(*before) => text = rest,
            b"\"\"" => return b"",
            _ => return text,
        }
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(|&byte| is_separator(byte)).filter(|word| !word.is_empty())
}

/// The value of `text` if it is one quoted cell, else `text` as typed.
pub fn unquoted(text: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inner @ .., b'"'] = text else { return text.into() };
    let inner = trim(inner);
    if !inner.contains(&b'"') {
        return inner.into();
    }
    if !are_quotes_doubled(inner) {
        return text.into();
    }
    let mut value = Vec::new();
    unescape(inner, &mut value);
    value.into()
}

/// A word at the end of eight bytes, matched in any letter case by one comparison.
#[derive(Clone, Copy)]
pub struct Word {
    pub bytes: u64,
    /// The bits that count: not those before the word, nor a letter's case.
    pub mask: u64,
}

impl Word {
    pub const fn new(word: &[u8]) -> Self {
        let (mut this, mut at) = (Self { bytes: 0, mask: 0 }, 0);
        while at < word.len() {
            this = this.then(word[at]);
            at += 1;
        }
        this
    }

    pub const fn then(self, byte: u8) -> Self {
        let mask = if byte.is_ascii_alphabetic() { !0x20 } else { 0xff };
        Self {
            bytes: self.bytes >> 8 | ((byte & mask) as u64) << 56,
            mask: self.mask >> 8 | (mask as u64) << 56,
        }
    }

    /// Zero if `bytes`, read little-endian, end with the word.
    #[inline(always)]
    pub fn mismatch(self, bytes: u64) -> u64 {
        bytes & self.mask ^ self.bytes
    }
}
