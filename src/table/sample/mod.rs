//! The start of a file, from which its format and header are decided.
//!
//! A [`Sample`] holds those bytes, and the `Settings` that the flags and the kind of file give. Under
//! any one syntax it yields [`Row`]s. A [`Profile`] sums up their widths, and [`RowKinds`] says what
//! their cells look like.

mod known_files;
mod names;
mod profile;
mod row;
mod settings;

pub use known_files::Columns;
pub use names::{Names, missing_column};
pub use profile::{Kind, MAX_COLUMNS, MAX_RECORDS, MAX_TITLES, Profile, RowKinds, Width};
pub use row::{MAX_CELLS, Row, VALUE_START};
pub use settings::{Purpose, check_for_utf_16, line_ends};
use settings::{Settings, leaves_shape_open};

use crate::error::Result;
use crate::format::{Format, csv};
pub use crate::format::{is_most, is_nearly_all};
use crate::input::{LineEnds, Origin, Source};
use crate::memory::{Budget, KIB};
use crate::record::Location;
use crate::table::keys::Keys;

/// How much is looked at past the leading comments. It does not depend on the budget, so neither
/// does any decision.
const SIZE: usize = 64 * KIB;

pub struct Sample<'a> {
    /// Whole lines.
    pub bytes: &'a [u8],
    pub ends: LineEnds,
    /// Where the leading comments, and blank lines among them, end; or the `--header-lines`.
    pub comments_end: usize,
    /// Whether this is the whole file.
    pub is_complete: bool,
    pub keys: &'a Keys,
    pub settings: Settings,
    pub origin: Origin,
    pub has_bom: bool,
    first_line: u64,
}

impl<'a> Sample<'a> {
    pub fn take(source: &'a mut Source, keys: &'a Keys, budget: &Budget) -> Result<Self> {
        let ends = source.origin.line_ends;
        let encoding = source.origin.encoding;
        let settings = Settings::new(keys, source.peek(SIZE)?.0, ends, encoding, budget)?;
        let comments_end = find_comments_end(source, keys, &settings)?;
        // It takes in the line that crosses its size, and at least a header and a row.
        let mut end = comments_end;
        let mut lines = 0;
        while lines < 2 || end < comments_end + SIZE {
            match source.peek_line_at(end)? {
                Some(line) if !line.is_empty() => end += line.len(),
                // The scan will refuse a line that is too long, unless it is in a footer.
                _ => break,
            }
            lines += 1;
        }
        if end == 0
            && settings.footer_start.is_none()
            && !settings.is_raw()
            && !keys.are_whole_records()
        {
            source.peek_line()?;
        }
        let (origin, has_bom, first_line) = (source.origin.clone(), source.has_bom, source.line);
        let (bytes, is_complete) = source.peek(end)?;
        let sample = Self {
            bytes,
            ends,
            comments_end,
            is_complete,
            keys,
            settings,
            origin,
            has_bom,
            first_line,
        };
        match check_for_utf_16(&keys.order, bytes, ends) {
            Ok(()) => Ok(sample),
            Err(why) => Err(sample.locate(why.text.start).cite_in(why.error)),
        }
    }

    /// Whether nothing but its shape tells what a record is.
    pub fn goes_by_shape(&self) -> bool {
        leaves_shape_open(&self.keys.order)
            && self.settings.format.is_none()
            && self.settings.known.is_none()
            && self.declaration().is_none()
    }

    /// From here on, it is as if `--format lines` had been given.
    pub fn take_as_lines(&mut self) {
        self.settings.format = Some(Format::Lines);
        if self.keys.order.header_lines.is_none() {
            let comments =
                self.ends.lines(self.bytes).take_while(|line| self.settings.is_comment(line));
            self.comments_end = comments.map(<[u8]>::len).sum();
        }
    }

    /// The line at `start`, for a message.
    pub fn locate(&self, start: usize) -> Location {
        let line = self.first_line + self.ends.count(&self.bytes[..start]);
        Location::new(&self.origin, line, self.ends.first_line(&self.bytes[start..]))
    }

    /// Whether the file has nothing in it that any reader would keep.
    pub fn is_empty(&self) -> bool {
        self.is_blank() && (self.bytes.is_empty() || !self.settings.is_raw())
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
            b"\r\n" if self.settings.is_raw() => b"\n",
            ending => ending,
        }
    }

    /// The separator that Excel's first line declares, and where that line ends.
    pub fn declaration(&self) -> Option<(u8, usize)> {
        if self.settings.is_raw() {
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
        self.keys.order.delimiter.or(self.declaration().map(|(separator, _)| separator))
    }

    /// Whether the user or the kind of file has said where the preamble ends.
    pub fn has_given_preamble(&self) -> bool {
        self.keys.order.header_lines.is_some() || self.settings.known.is_some()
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

fn find_comments_end(source: &mut Source, keys: &Keys, settings: &Settings) -> Result<usize> {
    let ends = source.origin.line_ends;
    let limit = source.record_limit();
    let mut end = 0;
    let mut lines = 0;
    // Past the limit, it is for the layout to say whether these lines were all preamble.
    while end <= limit
        && let Some(line) = source.peek_line_at(end)?.filter(|line| !line.is_empty())
    {
        let is_above = match keys.order.header_lines {
            Some(count) => lines < count,
            None if settings.is_comment(line) => {
                settings.known.is_none() || !settings.starts_footer(ends.text(line))
            }
            None => !settings.is_raw() && line.trim_ascii().is_empty(),
        };
        if !is_above {
            break;
        }
        end += line.len();
        lines += 1;
    }
    Ok(end)
}

pub fn is_year(value: &[u8]) -> bool {
    matches!(value, [b'1', b'8' | b'9', rest @ ..] | [b'2', b'0', rest @ ..]
        if rest.len() == 2 && rest.iter().all(u8::is_ascii_digit))
}
