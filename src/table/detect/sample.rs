//! The start of a file, from which its format and header are decided.

use super::row::Row;
use super::settings::Settings;
use crate::error::Result;
use crate::format::{Format, Syntax, csv};
use crate::input::{LineEnds, Source};
use crate::memory::{Budget, KIB};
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
}

impl<'a> Sample<'a> {
    pub fn take(source: &'a mut Source, keys: &'a Keys, budget: &Budget) -> Result<Self> {
        let ends = source.origin.line_ends;
        let settings = Settings::new(keys, source.peek(SIZE)?.0, ends, budget)?;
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
        if end == 0 && settings.footer_start.is_none() && settings.format != Some(Format::Lines) {
            source.peek_line()?;
        }
        let (bytes, is_complete) = source.peek(end)?;
        Ok(Self { bytes, ends, comments_end, is_complete, keys, settings })
    }

    /// Whether the whole file is blank lines.
    pub fn is_blank(&self) -> bool {
        self.is_complete && self.bytes.trim_ascii().is_empty()
    }

    /// Whether it starts as a JSON array of objects, or as an object that spans lines.
    pub fn is_json_document(&self) -> bool {
        let text = self.bytes.trim_ascii_start();
        let elements = text.strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
        let fields = elements.unwrap_or(text).strip_prefix(b"{");
        let goes_on = matches!(self.ends.first_line(text).trim_ascii_end(), [.., b'{' | b'[']);
        fields.is_some_and(|fields| fields.trim_ascii_start().starts_with(b"\""))
            && (elements.is_some() || goes_on)
    }

    /// The line end of the first line.
    pub fn line_end(&self) -> &'static [u8] {
        match self.ends.ending(self.ends.first_line(self.bytes)) {
            b"" if self.ends == LineEnds::Cr => b"\n",
            b"" => self.ends.usual(),
            // To sort, the CR of a CRLF is part of the line.
            b"\r\n" if self.settings.format == Some(Format::Lines) => b"\n",
            ending => ending,
        }
    }

    /// The separator that Excel's first line declares, and where that line ends.
    pub fn declaration(&self) -> Option<(u8, usize)> {
        if self.settings.format == Some(Format::Lines) {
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
        memchr::memchr(byte, self.bytes).is_some()
    }

    /// How many lines there are before `end`, counting one that has no line end.
    pub fn lines_before(&self, end: usize) -> u64 {
        self.ends.lines(&self.bytes[..end]).count() as u64
    }

    /// The line at `start`, without its line end.
    pub fn line_at(&self, start: usize) -> &'a [u8] {
        self.ends.text(self.ends.first_line(&self.bytes[start..]))
    }

    /// The rows from `start` on that are not blank. Each is one line, unless a quoted cell goes on.
    pub fn rows<'s>(
        &'s self,
        syntax: &'s Syntax,
        mut start: usize,
    ) -> impl Iterator<Item = Row<'s>> {
        let keeps_blank_lines = syntax.format() == Format::Lines;
        std::iter::from_fn(move || {
            loop {
                if !keeps_blank_lines {
                    start += blank_lines_len(&self.bytes[start..], self.ends);
                }
                if start == self.bytes.len() {
                    return None;
                }
                let row = Row::read(self, syntax, start);
                start = row.span.end;
                if !row.is_blank {
                    return Some(row);
                }
            }
        })
    }

    /// A sample's worth of the records from `start` on, up to any footer.
    pub fn records<'s>(
        &'s self,
        syntax: &'s Syntax,
        start: usize,
    ) -> impl Iterator<Item = Row<'s>> {
        // Finding each row's first line adds up, so it is done only where it matters.
        let may_have_footer = self.settings.footer_start.is_some();
        let is_separated = syntax.dialect().is_some();
        let mut is_enough = false;
        let is_wanted = move |row: &Row| {
            let was_enough = is_enough;
            is_enough = row.span.end >= start + SIZE;
            let is_footer = may_have_footer && self.settings.starts_footer(row.line());
            !was_enough && !is_footer
        };
        self.rows(syntax, start)
            .take_while(is_wanted)
            .filter(move |row| is_separated || syntax.starts_record(row.line()))
    }
}

/// The length of the blank lines that `bytes` begin with.
fn blank_lines_len(bytes: &[u8], ends: LineEnds) -> usize {
    let spaces = bytes.iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
    bytes[..spaces].iter().rposition(|&byte| ends.is_end(byte)).map_or(0, |last| last + 1)
}

fn find_comments_end(source: &mut Source, keys: &Keys, settings: &Settings) -> Result<usize> {
    let ends = source.origin.line_ends;
    let limit = source.record_limit();
    let keeps_blank_lines = settings.format == Some(Format::Lines);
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
            None => !keeps_blank_lines && line.trim_ascii().is_empty(),
        };
        if !is_above {
            break;
        }
        end += line.len();
        lines += 1;
    }
    Ok(end)
}
