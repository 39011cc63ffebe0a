//! The one error type.

mod text;

use std::io;

pub(crate) use text::{acts_on_terminals, listed, nearest, path_name, printable, quoted};

use crate::doubt::Doubt;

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
    /// The offending text, as it is shown.
    text: Option<String>,
    /// Further lines of the message.
    notes: Vec<String>,
    doubt: Option<Doubt>,
    source: Option<io::Error>,
}

/// Makes the error for an invalid record, should it be needed.
pub(crate) type LazyError = Box<dyn FnOnce() -> Error>;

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

    pub(crate) fn doubt(&self) -> Option<Doubt> {
        self.0.doubt
    }

    /// Gives the message its kind, and offers to turn that off.
    pub(crate) fn of_doubt(mut self, doubt: Doubt, remedy: String) -> Self {
        self.0.doubt = Some(doubt);
        self.note(remedy)
    }

    /// The first line, without the place.
    pub(crate) fn summary(&self) -> String {
        self.0.cause.clone()
    }

    /// The lines below it.
    pub(crate) fn help(&self) -> impl Iterator<Item = String> {
        let notes = self.0.notes.iter().cloned();
        self.0.text.iter().map(|text| format!("| {text}")).chain(notes)
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details {
            kind,
            file: None,
            line: None,
            cause,
            text: None,
            notes: vec![],
            doubt: None,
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
        let error = match error.downcast::<Self>() {
            Ok(ours) => ours,
            Err(source) => {
                let mut ours = Self::new(ErrorKind::System, format!("cannot {action}"));
                ours.0.source = Some(source);
                ours
            }
        };
        error.in_file(file)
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
        self.0.text = Some(printable(text, 160));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn notes(self, notes: impl IntoIterator<Item: Into<String>>) -> Self {
        notes.into_iter().fold(self, Self::note)
    }

    /// Drops the notes that name a flag which is not among `flags`, since nobody could follow them.
    pub(crate) fn advise_only(&mut self, flags: &[&str]) {
        let is_flag = |word: &&str| word.starts_with('-') && word.ends_with(char::is_alphabetic);
        self.0.notes.retain(|note| {
            note.split([' ', ',', ';']).filter(is_flag).all(|flag| flags.contains(&flag))
        });
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|error| error as _)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_has_place_cause_text_and_remedy() {
        let error = Error::bad_input("cause").note("remedy").showing(b"text\r\n").at("f", 3);
        assert_eq!(error.to_string(), "f:3: cause\n  | text\n  remedy");
    }
}
