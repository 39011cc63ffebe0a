//! What `invite` and `class` share: an optional count line, then one person a line.

mod count;
pub mod typed;

use std::marker::PhantomData;
use std::sync::Arc;

use count::{Count, Opening, count_in, is_sole_line};
use typed::{content, words};

use crate::cpu::{Cpu, Kernel, Vectors};
use crate::error::{Error, Result};
use crate::format::csv::{Dialect, choose_line_ends, declared_separator, unquoted};
use crate::format::line::{Line, LineFeeds};
use crate::format::text::decode;
use crate::input::{LineEnds, Source};
use crate::record::{ChunkError, InvalidRecord, ScanOutput, Scanner, Task, Tiering};
use crate::report::TierLabels;

/// How one task reads a person's line.
pub trait Entry: Send + Sync + 'static {
    /// The labels of its tiers, if these are the whole order.
    const TIERS: &[&str] = &[];
    /// Whether a count and all its two-word entries may stand on one line.
    const PASTES: bool = false;

    /// The fast path: takes the lines from `at` to each of `line_feeds` for as long as they are
    /// clean, and returns how many it took.
    fn parse_fast(
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        output: &mut ScanOutput,
        vectors: impl Vectors,
    ) -> usize;

    /// Takes any form of line. `text` has been trimmed and is not blank.
    fn parse(text: &[u8], output: &mut ScanOutput) -> Result<(), LazyError>;
}

/// Makes the error for an invalid line, should it be needed.
pub type LazyError = Box<dyn FnOnce() -> Error>;

/// The remedy for a line that may be no entry at all.
pub const NOT_A_LIST: &str = "drop a heading with --skip; for other columns, use tiersort sort";

/// The columns of a table that the user has named.
#[derive(Clone, Debug, Default)]
pub struct ListColumns {
    pub name: Option<String>,
    /// That of the titles or the classes.
    pub tier: Option<String>,
}

pub struct ListTask<E> {
    entry: PhantomData<E>,
    cpu: Cpu,
}

impl<E: Entry> ListTask<E> {
    pub fn new(
        _: &ListColumns,
        _: &crate::input::Opener,
        _: &crate::record::Doubts,
        cpu: Cpu,
    ) -> Result<Self> {
        Ok(Self { entry: PhantomData, cpu })
    }
}

impl<E: Entry> Task for ListTask<E> {
    fn tiering(&self) -> Option<Tiering> {
        (!E::TIERS.is_empty()).then_some(Tiering { count: E::TIERS.len(), decides: true })
    }

    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>> {
        if E::TIERS.is_empty() { None } else { Some(Arc::new(E::TIERS)) }
    }

    fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        choose_line_ends(head, is_complete, &Dialect::USUAL)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let ends = source.origin.line_ends;
        let mut dropped = 0;
        let (first, len) = loop {
            let line = source.peek_line()?;
            let (text, len) = (content(ends.text(line)), line.len());
            if len == 0 || !(text.is_empty() || declared_separator(ends.text(line)).is_some()) {
                break (Opening::of(text, E::PASTES), len);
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
        let (entry, cpu) = (PhantomData::<E>, self.cpu);
        Ok(Arc::new(ListScanner { entry, cpu, ends, count, pasted, dropped }))
    }
}

impl TierLabels for &[&str] {
    fn len(&self) -> usize {
        <[_]>::len(self)
    }

    fn label(&self, rank: usize) -> String {
        self[rank].into()
    }
}

pub struct ListScanner<E> {
    entry: PhantomData<E>,
    cpu: Cpu,
    ends: LineEnds,
    count: Option<Count>,
    pasted: bool,
    /// Blank lines, and Excel's `sep=;`, above the first record.
    dropped: u64,
}

impl<E: Entry> Scanner for ListScanner<E> {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.ends.last_end(bytes)
    }

    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        self.cpu.run(Lines { scanner: self, chunk, output })
    }

    fn dropped_above(&self) -> u64 {
        self.dropped
    }

    fn close(&self, records: u64) -> Result<()> {
        self.count.as_ref().map_or(Ok(()), |count| count.verify(records))
    }
}

impl<E: Entry> ListScanner<E> {
    /// Takes the line at `start`, whatever its form, and returns where it ends.
    #[inline(never)]
    fn scan_line(
        &self,
        chunk: &[u8],
        start: usize,
        output: &mut ScanOutput,
    ) -> Result<usize, ChunkError> {
        let line = Line::at(chunk, start, self.ends);
        self.take_line(chunk, line, output).map(|()| line.end)
    }

    fn take_line(
        &self,
        chunk: &[u8],
        line: Line,
        output: &mut ScanOutput,
    ) -> Result<(), ChunkError> {
        let text = content(&chunk[line.text()]);
        if text.is_empty() {
            output.counts.dropped += 1;
            return Ok(());
        }
        if self.pasted {
            return self.scan_pasted(chunk, line, output);
        }
        if self.count.is_some() && count_in(text).is_some() {
            let error = Error::bad_input("a second count line, as if two files had been joined");
            return Err(ChunkError::new(line.whole(), error.note("pass the files separately")));
        }
        // A one-column export quotes the whole line.
        let text = unquoted(text);
        let missing_end = if line.has_end() { &b""[..] } else { b"\n" };
        self.take(
            content(&text),
            InvalidRecord { chunk, record: line.whole(), missing_end },
            output,
        )
    }

    fn scan_pasted(
        &self,
        chunk: &[u8],
        line: Line,
        output: &mut ScanOutput,
    ) -> Result<(), ChunkError> {
        let mut words = words(&chunk[line.text()]);
        let count = words.next().and_then(count_in).unwrap_or_default();
        let found = words.clone().count();
        if found % 2 == 1 || count != (found / 2).to_string() {
            let cause =
                format!("this sole line starts with the count {count}, but {found} words follow");
            let remedy =
                "a pasted list needs two words a person; otherwise put each person on a line";
            return Err(ChunkError::new(line.whole(), Error::bad_input(cause).note(remedy)));
        }
        let offset = |word: &[u8]| word.as_ptr().addr() - chunk.as_ptr().addr();
        while let (Some(name), Some(title)) = (words.next(), words.next()) {
            let record = offset(name)..offset(title) + title.len();
            self.take(
                &chunk[record.clone()],
                InvalidRecord { chunk, record, missing_end: b"\n" },
                output,
            )?;
        }
        Ok(())
    }

    fn take(
        &self,
        text: &[u8],
        record: InvalidRecord,
        output: &mut ScanOutput,
    ) -> Result<(), ChunkError> {
        match E::parse(text, output) {
            Ok(()) => output.counts.records += 1,
            Err(complaint) => output.reject(record, || with_hint(complaint(), text))?,
        }
        Ok(())
    }
}

/// Names a character that looks like a space, and would make the complaint a riddle.
fn with_hint(error: Error, text: &[u8]) -> Error {
    if decode(text).contains('\u{a0}') {
        error.note("the line has a no-break space, which parts no words; make it a plain one")
    } else {
        error
    }
}

struct Lines<'a, 'o, E> {
    scanner: &'a ListScanner<E>,
    chunk: &'a [u8],
    output: &'a mut ScanOutput<'o>,
}

impl<E: Entry> Kernel for Lines<'_, '_, E> {
    type Output = Result<(), ChunkError>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Self::Output {
        let Self { scanner, chunk, output } = self;
        let (mut at, mut lines) = (0, 0);
        if scanner.ends == LineEnds::Lf && !scanner.pasted && !scanner.cpu.plain {
            let mut scratch = std::mem::take(output.scratch);
            let mut finder = LineFeeds::new(&mut scratch);
            for block in (0..chunk.len()).step_by(LineFeeds::BLOCK) {
                let mut line_feeds = finder.find(chunk, block, vectors);
                lines += line_feeds.len() as u64;
                while !line_feeds.is_empty() {
                    let (clean, rest) = line_feeds.split_at(vectors.apart(
                        #[inline(always)]
                        || E::parse_fast(chunk, at, line_feeds, output, vectors),
                    ));
                    output.counts.records += clean.len() as u64;
                    at = clean.last().map_or(at, |&line_feed| line_feed as usize + 1);
                    let [_, later @ ..] = rest else { break };
                    (at, line_feeds) = (scanner.scan_line(chunk, at, output)?, later);
                }
            }
            *output.scratch = scratch;
        }
        while at < chunk.len() {
            at = scanner.scan_line(chunk, at, output)?;
            lines += 1;
        }
        output.counts.lines = Some(lines);
        Ok(())
    }
}
