//! The start of a file, from which its format and header are decided.
//!
//! A [`Sample`] holds those bytes, and what the flags and the kind of file say about them. Under any
//! one syntax it yields [`Row`]s. A [`Profile`] sums up their widths, and a [`Kind`] says what a
//! cell looks like.

mod kinds;
mod known_files;
mod names;
mod profile;
mod row;
mod settings;

pub use kinds::{Kind, MAX_COLUMNS};
pub use known_files::Columns;
use known_files::KnownFile;
pub use names::{Names, missing_column};
pub use profile::{Profile, Width};
pub use row::{MAX_CELLS, Row, VALUE_START};
pub use settings::{Purpose, check_for_utf_16, line_ends};
use settings::{implied_format, leaves_shape_open};

use crate::error::{Error, Result};
use crate::format::csv::{self, Dialect};
use crate::format::{Format, Pattern};
pub use crate::format::{is_most, is_nearly_all};
use crate::input::{LineEnds, Origin, Source};
use crate::memory::KIB;
use crate::record::Location;
use crate::table::keys::Keys;
use crate::table::order::Order;

/// How much is looked at past the leading comments. It does not depend on the budget, so neither
/// does any decision.
const SIZE: usize = 64 * KIB;
/// The records that are enough to tell what a table holds.
pub const MAX_RECORDS: usize = 200;
/// How many lines other than comments may stand above a header.
pub const MAX_TITLES: usize = 100;

pub struct Sample<'a> {
    /// Whole lines.
    pub bytes: &'a [u8],
    pub ends: LineEnds,
    /// Where the leading comments, and blank lines among them, end; or the `--header-lines`.
    pub comments_end: usize,
    /// Whether this is the whole file.
    pub is_complete: bool,
    pub keys: &'a Keys,
    pub order: &'a Order,
    pub purpose: Purpose,
    pub known: Option<&'static KnownFile>,
    /// That of the flags, or else of the kind of file.
    pub format: Option<Format>,
    /// What comment lines start with, beside `#`.
    comments: Vec<String>,
    pub footer_start: Option<Pattern>,
    pub origin: Origin,
    pub has_bom: bool,
    first_line: u64,
}

impl<'a> Sample<'a> {
    pub fn take(source: &'a mut Source, keys: &'a Keys, purpose: Purpose) -> Result<Self> {
        let (order, origin) = (&keys.order, source.origin.clone());
        let mut sample = Self {
            bytes: b"",
            ends: origin.line_ends,
            comments_end: 0,
            is_complete: false,
            keys,
            order,
            purpose,
            known: None,
            format: implied_format(order),
            comments: order.comments.clone(),
            footer_start: keys.footer_start.as_ref().map(|it| it.reading(origin.encoding)),
            origin,
            has_bom: source.has_bom,
            first_line: source.line,
        };
        let known = known_files::recognise(source.peek(SIZE)?.0, sample.ends);
        if let Some(known) = known.filter(|_| !sample.is_raw()) {
            sample.adopt(known)?;
        }
        sample.comments_end = sample.find_comments_end(source)?;
        // It takes in the line that crosses its size, and at least a header and a row.
        let mut end = sample.comments_end;
        let mut lines = 0;
        while lines < 2 || end < sample.comments_end + SIZE {
            match source.peek_line_at(end)? {
                Some(line) if !line.is_empty() => end += line.len(),
                // The scan will refuse a line that is too long, unless it is in a footer.
                _ => break,
            }
            lines += 1;
        }
        let needs_a_line = !sample.is_raw() && !keys.are_whole_records();
        if end == 0 && needs_a_line && sample.footer_start.is_none() {
            source.peek_line()?;
        }
        (sample.bytes, sample.is_complete) = source.peek(end)?;
        check_for_utf_16(order, sample.bytes, sample.ends)
            .map_err(|why| sample.error_at(why.text.start, why.error))?;
        Ok(sample)
    }

    /// The user's flags win over what the file says of itself.
    fn adopt(&mut self, known: &'static KnownFile) -> Result<()> {
        self.known = Some(known);
        self.format = self.format.or(known.format.filter(|_| self.order.delimiter.is_none()));
        // With --header, the user has called the first of these lines a header.
        if self.order.header != Some(true) {
            self.comments.extend(known.comments.iter().map(|&prefix| prefix.into()));
        }
        if let (None, Some(pattern)) = (&self.footer_start, known.footer_start) {
            self.footer_start = Some(Pattern::new(pattern, "--footer-start", &self.keys.budget)?);
        }
        Ok(())
    }

    fn find_comments_end(&self, source: &mut Source) -> Result<usize> {
        let limit = source.record_limit();
        let mut end = 0;
        let mut lines = 0;
        // Past the limit, it is for the layout to say whether these lines were all preamble.
        while end <= limit
            && let Some(line) = source.peek_line_at(end)?.filter(|line| !line.is_empty())
        {
            let is_above = match self.order.header_lines {
                Some(count) => lines < count,
                None if self.is_comment(line) => !self.starts_known_footer(self.ends.text(line)),
                None => !self.is_raw() && line.trim_ascii().is_empty(),
            };
            if !is_above {
                break;
            }
            end += line.len();
            lines += 1;
        }
        Ok(end)
    }

    /// Whether every line is a record as it stands.
    pub fn is_raw(&self) -> bool {
        self.format.is_some_and(Format::is_raw)
    }

    /// What the comment that names the columns starts with.
    pub fn header_mark(&self) -> Option<&'static str> {
        if let Columns::Marked(mark) = self.known?.columns { Some(mark) } else { None }
    }

    pub fn is_comment(&self, line: &[u8]) -> bool {
        (line.starts_with(b"#") && !self.is_raw()) || self.is_named_comment(line)
    }

    /// Unlike a `#` line, such a line is a comment whatever it holds.
    pub fn is_named_comment(&self, line: &[u8]) -> bool {
        let starts_with = |prefix: &String| {
            self.origin.encoding.encode(prefix).is_some_and(|prefix| line.starts_with(&prefix))
        };
        self.comments.iter().any(starts_with) || (self.known.is_some() && line.starts_with(b"#"))
    }

    pub fn starts_footer(&self, line: &[u8]) -> bool {
        self.footer_start.as_ref().is_some_and(|pattern| pattern.is_match(line))
    }

    /// In a known file, a line such as `##FASTA` is no comment.
    pub fn starts_known_footer(&self, line: &[u8]) -> bool {
        self.known.is_some() && self.starts_footer(line)
    }

    pub fn record_start(&self) -> Option<Pattern> {
        self.keys.record_start.as_ref().map(|pattern| pattern.reading(self.origin.encoding))
    }

    /// `dialect` with the quote and the escape of the flags.
    pub fn with_marks(&self, dialect: Dialect) -> Dialect {
        let Order { quote, escape, .. } = *self.order;
        // A quote that escapes itself changes nothing, and keeps a backslash from being tried.
        let harmless = self.origin.encoding.hides(b'\\').then_some(quote.unwrap_or(b'"'));
        dialect.with_marks(quote.filter(|_| dialect.quoting), escape.or(harmless))
    }

    /// Whether nothing but its shape tells what a record is.
    pub fn goes_by_shape(&self) -> bool {
        leaves_shape_open(self.order)
            && self.format.is_none()
            && self.known.is_none()
            && self.declaration().is_none()
    }

    /// From here on, it is as if `--format lines` had been given.
    pub fn take_as_lines(&mut self) {
        self.format = Some(Format::Lines);
        if self.order.header_lines.is_none() {
            let comments = self.ends.lines(self.bytes).take_while(|line| self.is_comment(line));
            self.comments_end = comments.map(<[u8]>::len).sum();
        }
    }

    /// The line at `start`, for a message.
    pub fn locate(&self, start: usize) -> Location {
        let line = self.first_line + self.ends.count(&self.bytes[..start]);
        Location::new(&self.origin, line, self.ends.first_line(&self.bytes[start..]))
    }

    pub fn error_at(&self, start: usize, error: Error) -> Error {
        self.locate(start).cite_in(error)
    }

    /// The error for bad input in the line at `start`.
    pub fn bad_line(
        &self,
        start: usize,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Error {
        self.error_at(start, Error::bad_input(cause).note(remedy))
    }

    /// Whether the file has nothing in it that any reader would keep.
    pub fn is_empty(&self) -> bool {
        self.is_blank() && (self.bytes.is_empty() || !self.is_raw())
    }

    /// Whether the whole file is blank lines.
    pub fn is_blank(&self) -> bool {
        self.is_complete && self.bytes.trim_ascii().is_empty()
    }

    /// Whether it starts as a JSON array, or as an object that spans lines.
    pub fn is_json_document(&self) -> bool {
        let text = self.bytes.trim_ascii();
        let first = self.ends.first_line(text).trim_ascii_end();
        let start: Vec<_> =
            text.iter().filter(|byte| !byte.is_ascii_whitespace()).take(3).collect();
        match (first, &start[..]) {
            // There is an array on each line.
            ([.., b']'], _) if first.len() < text.len() => false,
            (_, [b'[', b'{', b'"']) | ([.., b'{' | b'['], [b'{', b'"', ..]) => true,
            (b"[", [_, b'"' | b'[' | b'-' | b'0'..=b'9', ..]) => true,
            _ => false,
        }
    }

    /// The line end of the first line.
    pub fn line_end(&self) -> &'static [u8] {
        match self.ends.ending(self.ends.first_line(self.bytes)) {
            b"" if self.ends == LineEnds::Cr => b"\n",
            b"" => self.ends.usual(),
            // As `sort` has it.
            b"\r\n" if self.is_raw() => b"\n",
            ending => ending,
        }
    }

    /// The separator that Excel's first line declares, and where that line ends.
    pub fn declaration(&self) -> Option<(u8, usize)> {
        if self.is_raw() {
            return None;
        }
        let line = self.ends.first_line(self.bytes);
        Some((csv::declared_separator(self.ends.text(line))?, line.len()))
    }

    /// Where titles, comments and the header may begin.
    pub fn start(&self) -> usize {
        self.declaration().map_or(0, |(_, end)| end)
    }

    /// Where titles and the header may begin.
    pub fn after_comments(&self) -> usize {
        self.start().max(self.comments_end)
    }

    /// The separator that the user or the file has named.
    pub fn given_separator(&self) -> Option<u8> {
        self.order.delimiter.or(self.declaration().map(|(separator, _)| separator))
    }

    /// Whether the user or the kind of file has said where the preamble ends.
    pub fn has_given_preamble(&self) -> bool {
        self.order.header_lines.is_some() || self.known.is_some()
    }

    /// Whether `byte` occurs at all. Asking is far cheaper than a pass over the rows.
    pub fn has(&self, byte: u8) -> bool {
        memchr::memchr(byte, self.bytes).is_some() && !self.has_only_halves(byte)
    }

    /// Whether `byte` can be half a character, and is never a whole one here.
    pub fn has_only_halves(&self, byte: u8) -> bool {
        let encoding = self.origin.encoding;
        encoding.hides(byte) && !encoding.decode(self.bytes).contains(&byte)
    }

    /// How many lines there are before `end`, counting one that has no line end.
    pub fn lines_before(&self, end: usize) -> u64 {
        self.ends.lines(&self.bytes[..end]).count() as u64
    }

    /// The line at `start`, without its line end.
    pub fn line_at(&self, start: usize) -> &'a [u8] {
        self.ends.text(self.ends.first_line(&self.bytes[start..]))
    }
}

pub fn is_year(value: &[u8]) -> bool {
    matches!(value, [b'1', b'8' | b'9', rest @ ..] | [b'2', b'0', rest @ ..]
        if rest.len() == 2 && rest.iter().all(u8::is_ascii_digit))
}
