//! Walking through JSON text, validating it on the way, and what a walk finds.

use std::ops::Range;

/// What a line has at one path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// The value's JSON text.
    pub value: Option<Range<usize>>,
    /// Whether two different names fit equally well.
    pub ambiguous: bool,
    pub(super) distance: Distance,
}

/// Less is better: an exact spelling first, then the one that is less deep.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Distance {
    pub is_inexact: bool,
    pub depth: u8,
}

/// A field's name in its line.
pub struct Name {
    /// Without the quotes.
    pub span: Range<usize>,
    /// Whether it is ASCII with no escapes.
    pub is_bare: bool,
}

/// A position in one line, which only moves forwards.
///
/// The finder calls it in the order of the text: for each object [`Self::first_name`], then for
/// each field [`Self::value_start`], either [`Self::skip_value`] or the calls for an object, and
/// [`Self::next_name`]; [`Self::finish`] comes last. After an error the walker is dropped.
/// A walker may pass over fields whose names fit no path.
pub trait Walker {
    type Error;
    /// For a line that a path leads too far into.
    const PATH_TOO_DEEP: Self::Error;

    /// Enters an object, and leaves it again if it is empty.
    fn first_name(&mut self) -> Result<Option<Name>, Self::Error>;

    /// After a value: gives the next name, or leaves the object.
    fn next_name(&mut self) -> Result<Option<Name>, Self::Error>;

    /// After a name: moves to the value's first byte, and gives its position.
    fn value_start(&mut self) -> Result<usize, Self::Error>;

    fn skip_value(&mut self) -> Result<(), Self::Error>;

    fn position(&self) -> usize;

    /// Fails if more follows.
    fn finish(&mut self) -> Result<(), Self::Error>;
}
