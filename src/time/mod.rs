//! Reading dates and times, in any spelling that has one meaning.
//!
//! Text is first parsed to a [`ParsedTime`], which says only what the text did. [`TimeSettings`]
//! then adds the zone and the year, and gives an [`Instant`].

mod cursor;
mod epoch;
mod facts;
mod fast;
mod parsed;
mod pattern;
mod rest;
mod settings;
mod spelling;
mod suggest;
mod whole;
mod year;
mod zone;

pub use facts::TimeFacts;
pub use parsed::{DAY, ParsedTime};
pub use pattern::Pattern as DatePattern;
pub use rest::continuation;
pub use settings::TimeSettings;
pub use spelling::{Found, Spelling, Style, Suffixes};

/// Time since 1970 in UTC. jiff's `Timestamp` stops a day short of the common `9999-12-31`.
pub type Instant = jiff::SignedDuration;

/// Panics if a fast path takes `text` and gives another time than its plain twin.
#[cfg(any(test, fuzzing))]
pub fn compare_twins(text: &[u8]) {
    fast::compare_twins(text);
    spelling::compare_twins(text);
}
