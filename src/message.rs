//! Errors, warnings and notes as values, for programs.

use std::error::Error as _;
use std::fmt;

use crate::doubt::Doubt;
use crate::error::{Error, ErrorKind};
use crate::names::named;

/// An error, a warning or a note. It displays as `FILE:LINE: message`, with the help below.
///
/// ```
/// use tiersort::{Doubt, Input, Level, MessageKind, Options, Order, Output};
///
/// let order = Order::new(["n:num".parse()?]);
/// let sums = Input::reader("sums", "id,n\n7,5\n3,20\nTotal,25\n".as_bytes());
/// let report = tiersort::sort(&order, [sums], Output::writer(Vec::new()), &Options::new())?;
///
/// let message = &report.messages[0];
/// assert_eq!((message.level, message.line), (Level::Warning, Some(4)));
/// assert_eq!(message.kind, MessageKind::Doubt(Doubt::TotalRow));
/// # Ok::<(), tiersort::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// What it means for the job.
    pub level: Level,
    /// What it is about.
    pub kind: MessageKind,
    /// What happened, in one line.
    pub message: String,
    /// Further lines: the offending text behind `| `, if there is any, and what to do.
    pub help: Vec<String>,
    /// The input or output that it is about.
    pub file: Option<String>,
    /// The physical line that it is about, counted from 1.
    pub line: Option<u64>,
}

/// How grave a [`Message`] is. It displays as `error`, `warning` or `note`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// The job stopped.
    Error,
    /// The output is right, but a line was no record, or a setting did nothing.
    Warning,
    /// Information, which does not stop even a [strict](crate::Options::strict) job.
    Note,
}

/// What a [`Message`] is about. It displays as a doubt's name, or as `usage`, `bad-input`,
/// `out-of-order` or `system`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MessageKind {
    /// An error, a warning or a note that [`Options::allow`](crate::Options::allow) turns off.
    Doubt(Doubt),
    /// Any other error.
    Error(ErrorKind),
}

impl Message {
    /// An error of the command's own. This is no part of the stable API.
    #[doc(hidden)]
    pub fn error(
        kind: ErrorKind,
        cause: impl Into<String>,
        help: impl IntoIterator<Item = String>,
    ) -> Self {
        Self { help: help.into_iter().collect(), ..Error::new(kind, cause.into()).to_message() }
    }
}

impl Error {
    /// The error as a [`Message`], which includes its source.
    pub fn to_message(&self) -> Message {
        Message {
            level: Level::Error,
            kind: self.doubt().map_or(MessageKind::Error(self.kind()), MessageKind::Doubt),
            message: match self.source() {
                Some(source) => format!("{}: {source}", self.summary()),
                None => self.summary(),
            },
            help: self.help().collect(),
            file: self.file().map(String::from),
            line: self.line(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.to_message();
        if f.alternate() { whole } else { Message { message: self.summary(), ..whole } }.fmt(f)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            _ => {}
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  {help}"))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

impl fmt::Display for MessageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Doubt(doubt) => doubt.name(),
            Self::Error(ErrorKind::Usage) => "usage",
            Self::Error(ErrorKind::BadInput) => "bad-input",
            Self::Error(ErrorKind::OutOfOrder) => "out-of-order",
            Self::Error(_) => "system",
        })
    }
}

named!(Doubt, "kind of message", {
    AmbiguousFormat => "ambiguous-format",
    OtherQuoting => "other-quoting",
    RowsAboveHeader => "rows-above-header",
    ExtraHeader => "extra-header",
    RepeatedHeader => "repeated-header",
    RaggedRow => "ragged-row",
    ShiftedWords => "shifted-words",
    TotalRow => "total-row",
    LineEnds => "line-ends",
    UnmatchedTiers => "unmatched-tiers",
    UnlistedLevel => "unlisted-level",
    PartialDate => "partial-date",
    MixedZones => "mixed-zones",
    YearEnd => "year-end",
    Midnight => "midnight",
    RepeatedHour => "repeated-hour",
    ExtraCells => "extra-cells",
    UnusedFlag => "unused-flag",
    UnreadTime => "unread-time",
    OutputName => "output-name",
    DifferentPreambles => "different-preambles",
    Rejects => "rejects",
    EmptyKeys => "empty-keys",
    FolderValues => "folder-values",
});
