//! Walking through JSON text, validating it on the way.

use std::ops::Range;

use jiter::{Jiter, JiterError};

pub trait Walker {
    type Error;
    /// Whether every name is ASCII with no escapes.
    const BARE_NAMES: bool;

    /// Enters an object. Gives the place of its first name, without the quotes.
    fn first_name(&mut self) -> Result<Option<Range<usize>>, Self::Error>;

    /// After a value: gives the next name's place, or leaves the object.
    fn next_name(&mut self) -> Result<Option<Range<usize>>, Self::Error>;

    /// After a name: moves to the value's first byte, and gives its position.
    fn value_start(&mut self) -> Result<usize, Self::Error>;

    fn skip_value(&mut self) -> Result<(), Self::Error>;

    fn position(&self) -> usize;

    /// Fails if more follows.
    fn finish(&mut self) -> Result<(), Self::Error>;
}

/// Takes any JSON.
pub struct General<'a> {
    pub parser: Jiter<'a>,
    pub line: &'a [u8],
}

fn place(name: &[u8], line: &[u8]) -> Range<usize> {
    let start = name.as_ptr().addr() - line.as_ptr().addr();
    start..start + name.len()
}

impl Walker for General<'_> {
    type Error = JiterError;
    const BARE_NAMES: bool = false;

    fn first_name(&mut self) -> Result<Option<Range<usize>>, JiterError> {
        Ok(self.parser.next_object_bytes()?.map(|name| place(name, self.line)))
    }

    fn next_name(&mut self) -> Result<Option<Range<usize>>, JiterError> {
        Ok(self.parser.next_key_bytes()?.map(|name| place(name, self.line)))
    }

    fn value_start(&mut self) -> Result<usize, JiterError> {
        self.parser.peek().map(|_| self.position())
    }

    fn skip_value(&mut self) -> Result<(), JiterError> {
        self.parser.next_skip()
    }

    fn position(&self) -> usize {
        self.parser.current_index()
    }

    fn finish(&mut self) -> Result<(), JiterError> {
        self.parser.finish()
    }
}
