//! The scanner of a plain list: one person a line, or all of them pasted onto one.

use std::marker::PhantomData;

use super::preamble::{ListPreamble, count_in};
use crate::cpu::{Cpu, Kernel, Vectors};
use crate::error::{Error, Result};
use crate::format::csv::unquoted;
use crate::format::line::{Line, LineFeeds};
use crate::input::{Boundaries, Encoding, LineEnds, NAME_THE_ENCODING, has_stray_bytes};
use crate::record::{ChunkError, InvalidRecord, ScanOutput, Scanner};
use crate::task::rules::{ListRules, read_line};
use crate::task::separators::{content, with_plain_spaces, words};

pub struct LineScanner<R> {
    pub rules: PhantomData<R>,
    pub cpu: Cpu,
    pub ends: LineEnds,
    pub encoding: Encoding,
    pub preamble: ListPreamble,
    pub is_pasted: bool,
    /// Added to the error for an invalid record, where the first line may be a title or a header.
    pub remedy: Option<String>,
}

impl<R: ListRules> Boundaries for LineScanner<R> {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.ends.last_end(bytes)
    }
}

impl<R: ListRules> Scanner for LineScanner<R> {
    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        self.cpu.run(Lines { scanner: self, chunk, output })
    }

    fn dropped_above(&self) -> u64 {
        self.preamble.dropped
    }

    fn close(&self, records: u64) -> Result<()> {
        self.preamble.verify(records)
    }
}

impl<R: ListRules> LineScanner<R> {
    /// Takes the line at `start`, whatever its form, and returns where it ends.
    #[inline(never)]
    fn scan_line(
        &self,
        chunk: &[u8],
        start: usize,
        output: &mut ScanOutput,
    ) -> Result<usize, ChunkError> {
        let line = Line::at(chunk, start, self.ends);
        self.take_line(chunk, line, output)?;
        Ok(line.end)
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
        if self.is_pasted {
            return self.scan_pasted(chunk, line, output);
        }
        if self.preamble.count.is_some() && count_in(text).is_some() {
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
        let encoding = self.encoding;
        match read_line::<R, _>(text, encoding, |name, tier| R::write(name, encoding, tier, output))
        {
            Ok(rank) => {
                output.counts.ranks.add(rank);
                output.counts.records += 1;
            }
            Err(_) if is_blank(text, encoding) => output.counts.dropped += 1,
            Err(why) => output.reject(record, || self.with_remedy(why(), text))?,
        }
        Ok(())
    }

    fn with_remedy(&self, mut error: Error, text: &[u8]) -> Error {
        if has_stray_bytes(&self.encoding.decode(text)) {
            error = error.note(NAME_THE_ENCODING);
        }
        if let Some(remedy) = &self.remedy {
            return error.note(remedy.clone());
        }
        if words(text).any(|word| unquoted(word).eq_ignore_ascii_case(b"name")) {
            return error.note(
                "a header has to come before the first record; pass joined files separately, or drop titles with --skip N",
            );
        }
        error
    }
}

/// Whether `text` has nothing but separators and unusual spaces.
fn is_blank(text: &[u8], encoding: Encoding) -> bool {
    with_plain_spaces(text, encoding).is_some_and(|spaced| content(&spaced).is_empty())
}

struct Lines<'a, 'o, R> {
    scanner: &'a LineScanner<R>,
    chunk: &'a [u8],
    output: &'a mut ScanOutput<'o>,
}

impl<R: ListRules> Kernel for Lines<'_, '_, R> {
    type Output = Result<(), ChunkError>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Self::Output {
        let Self { scanner, chunk, output } = self;
        let mut at = 0;
        let mut lines = 0;
        if scanner.ends == LineEnds::Lf
            && scanner.encoding.is_utf_8()
            && !scanner.is_pasted
            && !scanner.cpu.plain
        {
            let mut scratch = std::mem::take(output.scratch);
            let mut finder = LineFeeds::new(&mut scratch);
            for block in (0..chunk.len()).step_by(LineFeeds::BLOCK) {
                let mut line_feeds = finder.find(chunk, block, vectors);
                lines += line_feeds.len() as u64;
                while !line_feeds.is_empty() {
                    let (taken, rest) = line_feeds.split_at(vectors.apart(
                        #[inline(always)]
                        || R::scan_fast(chunk, at, line_feeds, output, vectors),
                    ));
                    output.counts.records += taken.len() as u64;
                    at = taken.last().map_or(at, |&line_feed| line_feed as usize + 1);
                    let [_, later @ ..] = rest else { break };
                    at = scanner.scan_line(chunk, at, output)?;
                    line_feeds = later;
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
