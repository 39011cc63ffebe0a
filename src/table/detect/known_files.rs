//! The kinds of file that say in their first lines what they are.

use crate::format::{Format, words};
use crate::input::LineEnds;

/// A kind of file, and the flags that it stands for.
pub struct KnownFile {
    pub name: &'static str,
    /// Given the file's first lines.
    recognise: fn(&[&[u8]]) -> bool,
    pub format: Option<Format>,
    pub comments: &'static [&'static str],
    /// The first cell of the comment line that names the columns.
    pub header_mark: Option<&'static str>,
    pub footer_start: Option<&'static str>,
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

/// The kind of the file that starts with `head`.
pub fn recognise(head: &[u8], ends: LineEnds) -> Option<&'static KnownFile> {
    let lines = ends.lines(head).map(|line| ends.text(line));
    let lines: Vec<_> =
        lines.filter(|line| !line.trim_ascii().is_empty()).take(FIRST_LINES).collect();
    if lines.is_empty() {
        return None;
    }
    KNOWN_FILES.iter().find(|known| (known.recognise)(&lines))
}

pub fn starts_with_any(line: &[u8], prefixes: &[impl AsRef<str>]) -> bool {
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
