//! How one file is to be read: the user's flags, and those that the file's first lines imply.

use crate::error::Result;
use crate::format::csv::Dialect;
use crate::format::{Format, Pattern, words};
use crate::input::LineEnds;
use crate::memory::Budget;
use crate::table::keys::Keys;

/// A kind of file that says what it is, and the flags that it stands for.
pub struct KnownFile {
    pub name: &'static str,
    /// Given the file's first lines.
    recognise: fn(&[&[u8]]) -> bool,
    format: Option<Format>,
    comments: &'static [&'static str],
    /// The first cell of the comment line that names the columns.
    pub header_mark: Option<&'static str>,
    footer_start: Option<&'static str>,
}

const KNOWN_FILES: [KnownFile; 5] = [
    KnownFile {
        name: "SAM",
        recognise: |lines| starts_with_any(lines[0], &["@HD\t", "@SQ\t"]),
        format: Some(Format::Tsv),
        comments: &["@"],
        header_mark: None,
        footer_start: None,
    },
    KnownFile {
        name: "GFF3",
        recognise: |lines| lines[0].starts_with(b"##gff-version"),
        format: Some(Format::Tsv),
        comments: &[],
        header_mark: None,
        footer_start: Some("^##FASTA"),
    },
    KnownFile {
        name: "BED",
        recognise: is_bed,
        format: None,
        comments: &BED_COMMENTS,
        header_mark: None,
        footer_start: None,
    },
    KnownFile {
        name: "W3C log",
        recognise: |lines| has_comment(lines, "#Fields: "),
        format: Some(Format::Words),
        comments: &[],
        header_mark: Some("#Fields:"),
        footer_start: None,
    },
    KnownFile {
        name: "Zeek log",
        recognise: |lines| has_comment(lines, "#fields\t"),
        format: Some(Format::Tsv),
        comments: &[],
        header_mark: Some("#fields"),
        footer_start: Some(r"^#close\b"),
    },
];

const BED_COMMENTS: [&str; 4] = ["track ", "track\t", "browser ", "browser\t"];
/// How many lines that are not blank a file has in which to say what it is.
const FIRST_LINES: usize = 200;

fn starts_with_any(line: &[u8], prefixes: &[impl AsRef<str>]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix.as_ref().as_bytes()))
}

fn has_comment(lines: &[&[u8]], start: &str) -> bool {
    let mut comments = lines.iter().take_while(|line| line.starts_with(b"#"));
    comments.any(|line| line.starts_with(start.as_bytes()))
}

fn is_bed(lines: &[&[u8]]) -> bool {
    let is_track = |line: &&[u8]| starts_with_any(line, &BED_COMMENTS);
    let above = lines.iter().take_while(|line| is_track(line) || line.starts_with(b"#")).count();
    let has_positions = |line: &&[u8]| {
        let is_integer =
            |word: &std::ops::Range<usize>| line[word.clone()].iter().all(u8::is_ascii_digit);
        words(line, 0..line.len()).skip(1).take(2).filter(is_integer).count() == 2
    };
    // A table may have a column called "track".
    let has_settings = |line: &&[u8]| line.contains(&b'=') || line.starts_with(b"browser ");
    lines[..above].iter().any(|line| is_track(line) && has_settings(line))
        && lines.get(above).is_some_and(has_positions)
}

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
        let lines = ends.lines(head).map(|line| ends.text(line));
        let lines: Vec<_> =
            lines.filter(|line| !line.trim_ascii().is_empty()).take(FIRST_LINES).collect();
        if !lines.is_empty()
            && let Some(known) = KNOWN_FILES.iter().find(|known| (known.recognise)(&lines))
        {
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
