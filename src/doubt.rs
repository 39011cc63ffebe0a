//! The kinds of message that `--allow` turns off.

/// A reason to think that the input is misread, or that the call does not do what was meant.
///
/// Most kinds stop the job. Those after which the output is still right are reported once, in
/// [`Report::messages`](crate::Report::messages). [`Options::allow`](crate::Options::allow) takes
/// the input as it stands. A kind parses from, and displays as, its name with hyphens: `ragged-row`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Doubt {
    /// Two formats or separators fit about equally, and would give different orders.
    AmbiguousFormat,
    /// The rows seem to have other quotes or escapes, which would give another order.
    OtherQuoting,
    /// Lines above the header, or leading comments, look like rows of the table.
    RowsAboveHeader,
    /// The first record looks like a title, a part of the header, or a total.
    ExtraHeader,
    /// A row repeats the header, or looks like that of another table.
    RepeatedHeader,
    /// A row is narrower or wider than nearly all the others.
    RaggedRow,
    /// In [`Format::Words`](crate::Format::Words), a key is not under its column's name.
    ShiftedWords,
    /// The last records look like a total, an average or a note.
    TotalRow,
    /// The input has NUL bytes and no line end, or the output would mix CR-only and LF lines.
    LineEnds,
    /// No record is in a listed tier, though some nearly are.
    UnmatchedTiers,
    /// A log's level falls to `*` although it is more severe than every listed one. In JSON
    /// Lines, one does although it means the same as a listed one.
    UnlistedLevel,
    /// A date key stops short of the time or fraction after it.
    PartialDate,
    /// Some files' times have offsets, and others' have none.
    MixedZones,
    /// Times without a year include both January and December.
    YearEnd,
    /// A log whose times have no date runs past midnight.
    Midnight,
    /// A time without an offset falls in the hour that the clocks repeat.
    RepeatedHour,
    /// In `invite` and `class`, most names seem to hold further cells.
    ExtraCells,
    /// A setting could have no effect on any input.
    UnusedFlag,
    /// A line of a log has a time that cannot be read, and stays with the record above.
    UnreadTime,
    /// The output's name promises a format that is not written.
    OutputName,
    /// The lines above the records differ in a later file, and are not written.
    DifferentPreambles,
    /// Invalid records were set aside.
    Rejects,
    /// It is never reported. Allowing it makes records whose keys are all empty repeats.
    EmptyKeys,
    /// An input folder has subfolders named `NAME=value`, whose values no record has.
    FolderValues,
}
