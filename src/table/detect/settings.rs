//! How one file is to be read: the user's flags, and those that the file's first lines imply.

use super::known_files::{self, KnownFile, starts_with_any};
use crate::error::Result;
use crate::format::csv::Dialect;
use crate::format::{Format, Pattern};
use crate::input::LineEnds;
use crate::memory::Budget;
use crate::table::keys::Keys;

pub struct Settings {
    pub known: Option<&'static KnownFile>,
    pub format: Option<Format>,
    /// Whether the first record is a header.
    pub header: Option<bool>,
    /// What comment lines start with, beside `#`.
    pub comments: Vec<String>,
    pub footer_start: Option<Pattern>,
    quote: Option<u8>,
    escape: Option<u8>,
}

impl Settings {
    /// The user's flags win over what `head`, the start of the file, says.
    pub fn new(keys: &Keys, head: &[u8], ends: LineEnds, budget: &Budget) -> Result<Self> {
        let order = &keys.order;
        let mut settings = Self {
            known: None,
            format: order.format,
            header: order.header,
            comments: order.comments.clone(),
            footer_start: keys.footer_start.clone(),
            quote: order.quote,
            escape: order.escape,
        };
        if order.record_start.is_some() {
            settings.format.get_or_insert(Format::Words);
        }
        if order.quote.is_some() {
            settings.format.get_or_insert(Format::Csv);
        }
        if order.keys.is_empty() {
            settings.header.get_or_insert(false);
            if order.delimiter.is_none() && order.escape.is_none() {
                settings.format.get_or_insert(Format::Lines);
            }
        }
        if settings.format == Some(Format::Lines) {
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

    pub fn header_mark(&self) -> Option<&'static str> {
        self.known?.header_mark
    }

    pub fn is_comment(&self, line: &[u8]) -> bool {
        (line.starts_with(b"#") && self.format != Some(Format::Lines))
            || self.is_named_comment(line)
    }

    /// Unlike a `#` line, such a line is a comment whatever it holds.
    pub fn is_named_comment(&self, line: &[u8]) -> bool {
        starts_with_any(line, &self.comments) || (self.known.is_some() && line.starts_with(b"#"))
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
