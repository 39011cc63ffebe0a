//! How one file is to be read: the user's flags, and those that the file's first lines imply.

use super::known_files::{self, Columns, KnownFile};
use crate::error::{Error, Result};
use crate::format::csv::{self, Dialect};
use crate::format::{Format, Pattern};
use crate::input::{Encoding, LineEnds, line_of_utf_16};
use crate::memory::Budget;
use crate::record::ChunkError;
use crate::table::keys::Keys;
use crate::table::order::Order;

/// What a job does with the records, as far as that bears on what it may assume.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Arrange,
    /// The first line stays first, and is written once, whatever it is.
    KeepFirst,
    /// The input is cut into parts, in its own order.
    Cut,
    Inspect,
}

impl Purpose {
    /// Whether the user gets to see the format, so that the likeliest is better than lines.
    pub fn names_the_format(self) -> bool {
        matches!(self, Self::Cut | Self::Inspect)
    }

    /// Whether a first line that may be a header can be taken for a record.
    pub fn takes_first_line_as_it_comes(self) -> bool {
        matches!(self, Self::KeepFirst | Self::Inspect)
    }
}

pub struct Settings {
    pub purpose: Purpose,
    pub known: Option<&'static KnownFile>,
    pub format: Option<Format>,
    /// Whether the first record is a header.
    pub header: Option<bool>,
    /// What comment lines start with, beside `#`.
    pub comments: Vec<String>,
    pub record_start: Option<Pattern>,
    pub footer_start: Option<Pattern>,
    encoding: Encoding,
    quote: Option<u8>,
    escape: Option<u8>,
}

impl Settings {
    /// The user's flags win over what `head`, the start of the file, says.
    pub fn new(
        keys: &Keys,
        head: &[u8],
        ends: LineEnds,
        encoding: Encoding,
        budget: &Budget,
    ) -> Result<Self> {
        let order = &keys.order;
        let mut settings = Self {
            purpose: Purpose::default(),
            known: None,
            format: implied_format(order),
            header: order.header,
            comments: order.comments.clone(),
            record_start: keys.record_start.as_ref().map(|pattern| pattern.reading(encoding)),
            footer_start: keys.footer_start.as_ref().map(|pattern| pattern.reading(encoding)),
            encoding,
            quote: order.quote,
            // A quote that escapes itself changes nothing, and keeps a backslash from being tried.
            escape: order.escape.or(encoding.hides(b'\\').then_some(order.quote.unwrap_or(b'"'))),
        };
        if settings.is_raw() {
            return Ok(settings);
        }
        if let Some(known) = known_files::recognise(head, ends) {
            settings.adopt(known, order.delimiter.is_some(), budget)?;
        }
        Ok(settings)
    }

    fn adopt(
        &mut self,
        known: &'static KnownFile,
        has_delimiter: bool,
        budget: &Budget,
    ) -> Result<()> {
        self.known = Some(known);
        if !has_delimiter {
            self.format = self.format.or(known.format);
        }
        // With --header, the user has called the first of these lines a header.
        if self.header != Some(true) {
            self.comments.extend(known.comments.iter().map(|&prefix| prefix.into()));
        }
        if let (None, Some(pattern)) = (&self.footer_start, known.footer_start) {
            self.footer_start = Some(Pattern::new(pattern, "--footer-start", budget)?);
        }
        Ok(())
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
            self.encoding.encode(prefix).is_some_and(|prefix| line.starts_with(&prefix))
        };
        self.comments.iter().any(starts_with) || (self.known.is_some() && line.starts_with(b"#"))
    }

    pub fn starts_footer(&self, line: &[u8]) -> bool {
        self.footer_start.as_ref().is_some_and(|pattern| pattern.is_match(line))
    }

    /// With quoted cells.
    pub fn csv(&self, separator: u8) -> Dialect {
        Dialect::csv(separator).with_marks(self.quote, self.escape)
    }

    /// With no quoting.
    pub fn tsv(&self, separator: u8) -> Dialect {
        Dialect::tsv(separator).with_marks(None, self.escape)
    }
}

/// Whether there is no key, and no flag that makes cells.
pub fn leaves_shape_open(order: &Order) -> bool {
    order.keys.is_empty() && order.delimiter.is_none() && order.escape.is_none()
}

/// The format that the flags give, or leave no choice of.
fn implied_format(order: &Order) -> Option<Format> {
    // File names may look like anything.
    let is_names = order.zero_terminated && leaves_shape_open(order);
    order
        .format
        .or(order.record_start.as_ref().map(|_| Format::Words))
        .or(order.quote.map(|_| Format::Csv))
        .or(is_names.then_some(Format::Lines))
}

/// Which bytes end the lines of a file that starts with `head`, or `is_complete` with it.
pub fn line_ends(order: &Order, head: &[u8], is_complete: bool) -> LineEnds {
    if order.zero_terminated {
        return LineEnds::Nul;
    }
    // An editor may have added an LF to a table whose lines end in CR.
    let body = LineEnds::Lf.text(head);
    let is_table = !implied_format(order).map_or(leaves_shape_open(order), Format::is_raw);
    if is_table && is_complete && LineEnds::without_quotes(body, true) == LineEnds::Cr {
        return LineEnds::Cr;
    }
    let dialects = match order.delimiter {
        _ if order.format == Some(Format::Tsv) && order.escape.is_some() => vec![Dialect::TSV],
        Some(separator) => vec![Dialect::csv(separator)],
        None => Dialect::USUAL.into(),
    };
    let with_marks = |dialect: Dialect| dialect.with_marks(order.quote, order.escape);
    let dialects: Vec<_> = dialects.into_iter().map(with_marks).collect();
    csv::choose_line_ends(head, is_complete, &dialects)
}

/// Fails at the first of `lines` that is UTF-16, unless the flags give NUL bytes a meaning.
pub fn check_for_utf_16(order: &Order, lines: &[u8], ends: LineEnds) -> Result<(), ChunkError> {
    if order.zero_terminated || order.delimiter == Some(0) || order.format == Some(Format::Lines) {
        return Ok(());
    }
    let Some(line) = line_of_utf_16(lines, ends) else { return Ok(()) };
    let error = Error::bad_input("this line has NUL bytes, as UTF-16 does")
        .note("if files of two encodings were joined, pass them separately")
        .note(
            "if all of it is UTF-16, add --encoding utf-16le, or utf-16be if it starts with a NUL",
        );
    Err(ChunkError::new(line, error))
}
