//! The error for a stream that its decoder cannot follow.

use std::fmt::Display;
use std::io;

use crate::error::Error;

pub fn damaged(format: &str, detail: impl Display) -> io::Error {
    let error = Error::bad_input(format!("the {format} stream is cut off or corrupt: {detail}"));
    io::Error::other(error.note("fetch or make the file again"))
}

/// Failures of the reader underneath arrive as our own errors; the rest are the decoder's.
pub fn from_decoder(format: &str, error: io::Error) -> io::Error {
    match error.downcast::<Error>() {
        Ok(ours) => io::Error::other(ours),
        Err(theirs) => damaged(format, theirs),
    }
}
