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
    pub columns: Columns,
    /// Whether `#` lines may stand among the records.
    pub has_directives: bool,
    pub footer_start: Option<&'static str>,
}

/// Where the columns get their names.
#[derive(Clone, Copy)]
pub enum Columns {
    /// From a header, as in any table.
    Usual,
    /// From the comment that starts with this word.
    Marked(&'static str),
    /// They always have these.
    Fixed(&'static [&'static str]),
}

/// What a kind of file does not set.
const PLAIN: KnownFile = KnownFile {
    name: "",
    recognise: |_| false,
    format: Some(Format::Tsv),
    comments: &[],
    columns: Columns::Usual,
    has_directives: false,
    footer_start: None,
};

const KNOWN_FILES: [KnownFile; 6] = [
    KnownFile {
        name: "SAM",
        recognise: |lines| starts_with_any(lines[0], &["@HD\t", "@SQ\t"]),
        comments: &["@"],
        columns: Columns::Fixed(&SAM_COLUMNS),
        ..PLAIN
    },
    KnownFile {
        name: "GFF3",
        recognise: |lines| lines[0].starts_with(b"##gff-version"),
        has_directives: true,
        footer_start: Some("^##FASTA"),
        ..PLAIN
    },
    KnownFile { name: "BED", recognise: is_bed, format: None, comments: &BED_COMMENTS, ..PLAIN },
    KnownFile {
        name: "pairs",
        recognise: is_pairs,
        columns: Columns::Marked("#columns:"),
        ..PLAIN
    },
    KnownFile {
        name: "W3C log",
        recognise: |lines| has_comment(lines, "#Fields: "),
        format: Some(Format::Words),
        columns: Columns::Marked("#Fields:"),
        ..PLAIN
    },
    KnownFile {
        name: "Zeek log",
        recognise: |lines| has_comment(lines, "#fields\t"),
        columns: Columns::Marked("#fields"),
        footer_start: Some(r"^#close\b"),
        ..PLAIN
    },
];

const SAM_COLUMNS: [&str; 11] =
    ["QNAME", "FLAG", "RNAME", "POS", "MAPQ", "CIGAR", "RNEXT", "PNEXT", "TLEN", "SEQ", "QUAL"];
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

fn starts_with_any(line: &[u8], prefixes: &[impl AsRef<str>]) -> bool {
    prefixes.iter().any(|prefix| line.starts_with(prefix.as_ref().as_bytes()))
}

fn has_comment(lines: &[&[u8]], start: &str) -> bool {
    let mut comments = lines.iter().take_while(|line| line.starts_with(b"#"));
    comments.any(|line| line.starts_with(start.as_bytes()))
}

/// Hundreds of chromosomes may stand between its first line and its columns.
fn is_pairs(lines: &[&[u8]]) -> bool {
    let first_record = lines.iter().find(|line| !line.starts_with(b"#"));
    (lines[0].starts_with(b"## pairs format") || has_comment(lines, "#columns: "))
        && first_record.is_none_or(|record| record.contains(&b'\t'))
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
