//! The walker that takes any JSON, and says what is wrong with the rest.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType};

use super::walker::{Name, Walker};
use crate::error::Error;

/// How many objects deep a dotted path is followed. Each takes a frame of the stack.
pub const MAX_STEPS: usize = 100;
/// These two are jiter's.
const MAX_LEVELS: usize = 200;
const MAX_DIGITS: usize = 4300;

/// Why a line gives no fields.
#[derive(Debug, PartialEq)]
pub enum Unreadable {
    Malformed(JiterError),
    TooDeep,
    TooManyDigits,
    PathTooDeep,
}

impl From<JiterError> for Unreadable {
    fn from(error: JiterError) -> Self {
        match error.error_type {
            JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => Self::TooDeep,
            JiterErrorType::JsonError(JsonErrorType::NumberOutOfRange) => Self::TooManyDigits,
            _ => Self::Malformed(error),
        }
    }
}

impl From<Unreadable> for Error {
    fn from(unreadable: Unreadable) -> Self {
        match unreadable {
            Unreadable::Malformed(JiterError { error_type, index }) => Error::bad_input(format!(
                "the line is not one complete JSON object: {error_type} at byte {}",
                index + 1
            ))
            .note("JSON Lines has one object a line; jq -c '.[]' makes that of an array")
            .note("a log that has other lines among its objects takes --format log"),
            Unreadable::TooDeep => Error::bad_input(format!(
                "a value is nested too deep: the limit is {MAX_LEVELS} arrays and objects"
            ))
            .note("flatten it, or write it as a string"),
            Unreadable::TooManyDigits => Error::bad_input(format!(
                "a number is too long: the limit is {MAX_DIGITS} digits before the point"
            ))
            .note("write it as a string, which :num reads at any length"),
            Unreadable::PathTooDeep => Error::bad_input(format!(
                "a key's path leads too deep: the limit is {MAX_STEPS} steps"
            ))
            .note("copy the field nearer to the top of the record"),
        }
    }
}

pub struct PlainWalker<'a> {
    parser: Jiter<'a>,
    line: &'a [u8],
}

impl<'a> PlainWalker<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        // Python writes NaN and Infinity unless told not to.
        Self { parser: Jiter::new(line).with_allow_inf_nan(), line }
    }
}

/// `text` is part of `line`.
fn name_in(line: &[u8], text: &[u8]) -> Name {
    let start = text.as_ptr().addr() - line.as_ptr().addr();
    Name { span: start..start + text.len(), is_bare: text.is_ascii() && !text.contains(&b'\\') }
}

impl Walker for PlainWalker<'_> {
    type Error = Unreadable;
    const PATH_TOO_DEEP: Unreadable = Unreadable::PathTooDeep;

    fn first_name(&mut self) -> Result<Option<Name>, Unreadable> {
        Ok(self.parser.next_object_bytes()?.map(|text| name_in(self.line, text)))
    }

    fn next_name(&mut self) -> Result<Option<Name>, Unreadable> {
        Ok(self.parser.next_key_bytes()?.map(|text| name_in(self.line, text)))
    }

    fn value_start(&mut self) -> Result<usize, Unreadable> {
        self.parser.peek()?;
        Ok(self.position())
    }

    fn skip_value(&mut self) -> Result<(), Unreadable> {
        Ok(self.parser.next_skip()?)
    }

    fn position(&self) -> usize {
        self.parser.current_index()
    }

    fn finish(&mut self) -> Result<(), Unreadable> {
        Ok(self.parser.finish()?)
    }
}
