//! The one error type, and how users' text is shown in it.

use std::fmt::{self, Write};
use std::io;
use std::path::Path;

/// The result of a tiersort call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// [`check`](crate::check) or [`merge`](crate::merge) met a record out of order.
    OutOfOrder,
    /// The call is wrong: a key, an option, or a combination of them.
    Usage,
    /// The input is wrong, or cannot be made to fit in memory. Running again won't help.
    BadInput,
    /// The system failed: a path that cannot be opened, a full disk, a file that shrank.
    System,
    /// Whoever was reading the output has stopped.
    ClosedPipe,
    /// The job was stopped through its [`Monitor`](crate::Monitor). No output was committed.
    Cancelled,
}

/// Why a job stopped. Displays as `FILE:LINE: cause`, then the offending text and a remedy.
///
/// A failure of the system has the I/O error as its [`source`](std::error::Error::source). The
/// alternate form, `{:#}`, shows that too, for callers that do not print sources themselves.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    cause: String,
    /// Further lines of the message.
    notes: Vec<String>,
    warnings: Vec<String>,
    source: Option<io::Error>,
}

impl Error {
    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The input or output at fault, as the message shows it.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The physical line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// After [`ErrorKind::ClosedPipe`]: the warnings that the job's report would have had.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    pub(crate) fn with_warnings(mut self, warnings: Vec<String>) -> Self {
        self.0.warnings = warnings;
        self
    }

    /// The line, the cause and the remedy, for a note in another message about the same file.
    pub(crate) fn in_one_line(&self) -> String {
        let remedy = self.0.notes.iter().find(|note| !note.starts_with('|'));
        let remedy = remedy.map_or(String::new(), |remedy| format!("; {remedy}"));
        format!("line {}: {}{remedy}", self.line().unwrap_or(1), self.0.cause)
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details {
            kind,
            file: None,
            line: None,
            cause,
            notes: vec![],
            warnings: vec![],
            source: None,
        }))
    }

    pub(crate) fn usage(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, cause)
    }

    pub(crate) fn bad_input(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, cause)
    }

    /// A failure to do `action` to `file`. One of our own errors that travelled through a `Read`
    /// comes out as it went in.
    pub(crate) fn io(action: &str, file: &str, error: io::Error) -> Self {
        error
            .downcast::<Self>()
            .unwrap_or_else(|error| {
                let mut this = Self::new(ErrorKind::System, format!("cannot {action}"));
                this.0.source = Some(error);
                this
            })
            .in_file(file)
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    pub(crate) fn at(mut self, file: &str, line: u64) -> Self {
        self.0.line = Some(line);
        self.in_file(file)
    }

    /// Shows the offending text, ahead of any notes.
    pub(crate) fn showing(mut self, text: &[u8]) -> Self {
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        self.0.notes.insert(0, format!("| {}", printable(text, 160)));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Drops each part of a note, between semicolons, that names one of `flags`.
    pub(crate) fn drop_advice_on(&mut self, flags: &[&str]) {
        for note in &mut self.0.notes {
            let is_kept = |part: &&str| !flags.iter().any(|flag| part.contains(flag));
            *note = note.split("; ").filter(is_kept).collect::<Vec<_>>().join("; ");
        }
        self.0.notes.retain(|note| !note.is_empty());
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            _ => {}
        }
        f.write_str(&self.0.cause)?;
        if let Some(source) = self.0.source.as_ref().filter(|_| f.alternate()) {
            write!(f, ": {source}")?;
        }
        for note in &self.0.notes {
            write!(f, "\n  {note}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|error| error as _)
    }
}

/// Users' text, safe for a terminal: at most about `limit` characters, controls escaped.
pub(crate) fn printable(text: &[u8], limit: usize) -> String {
    let head = &text[..text.len().min(limit.saturating_mul(4) + 4)];
    let units = head
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(Err)));
    let mut shown = String::new();
    for (count, unit) in units.enumerate() {
        if count == limit {
            return shown + "...";
        }
        match unit {
            Ok(c) if acts_on_terminals(c) => shown.extend(c.escape_default()),
            Ok(c) => shown.push(c),
            Err(byte) => _ = write!(shown, "\\x{byte:02x}"),
        }
    }
    shown
}

/// Controls, and characters that hide or that turn the text around them.
pub(crate) fn acts_on_terminals(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{a0}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A value in quotes, for a message.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", printable(text.as_ref(), 60))
}

/// The first `limit` of `total` values, for a message.
pub(crate) fn listed<T: AsRef<[u8]>>(
    values: impl Iterator<Item = T>,
    total: usize,
    limit: usize,
) -> String {
    let shown = values.take(limit).map(quoted).collect::<Vec<_>>().join(", ");
    if total > limit { format!("{shown} and {} more", total - limit) } else { shown }
}

/// The candidate most like `word`, if any is alike enough to be what was meant.
pub(crate) fn nearest<T: AsRef<[u8]>>(word: &[u8], among: impl Iterator<Item = T>) -> Option<T> {
    let lower = |text: &[u8]| String::from_utf8_lossy(&text[..text.len().min(64)]).to_lowercase();
    let word = lower(word);
    // Jaro-Winkler misses swapped letters in short words, and edit distance misses cut-off ones.
    let likeness = |other: &str| match strsim::osa_distance(&word, other) {
        edits @ 0..=1 if word.len() > 2 => 1.0 - 0.01 * edits as f64,
        _ => strsim::jaro_winkler(&word, other).min(0.98),
    };
    let scored = among.map(|other| (likeness(&lower(other.as_ref())), other));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (best.0 > 0.78).then_some(best.1)
}

pub(crate) fn path_name(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes(), 4096)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_and_cut() {
        assert_eq!(printable(b"a\x1b[2J\t\xffz\xc3\xab", 20), "a\\u{1b}[2J\\t\\xffzë");
        assert_eq!(printable("ééééé".as_bytes(), 3), "ééé...");
    }

    #[test]
    fn a_message_has_place_cause_text_and_remedy() {
        let error = Error::bad_input("cause").note("remedy").showing(b"text\r\n").at("f", 3);
        assert_eq!(error.to_string(), "f:3: cause\n  | text\n  remedy");
    }
}
