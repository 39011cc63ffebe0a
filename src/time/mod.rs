//! Reading dates and times, in a cell or in a line of a log, with one grammar.
//!
//! The [`Grammar`] gives a [`ParsedTime`], which says only what the text did. A cell has to be all
//! time, and a log's [`Spelling`] reads one from the front of some text. [`TimeSettings`] then adds
//! the zone and the year, and gives an [`Instant`].

mod cell;
mod clock;
mod cursor;
mod cut_short;
mod dates;
mod day_order;
mod epoch;
mod fixed_width;
mod given;
mod grammar;
mod hint;
mod parsed;
mod pattern;
mod pattern_layout;
mod settings;
mod spelling;
mod zone;

pub use cut_short::continuation;
pub use given::{Instant, TimeFacts};
pub use grammar::{Found, Grammar, Style};
pub use hint::how_to_read;
pub use parsed::{DAY, Detail, LEAP_YEAR_START, ParsedTime};
pub use settings::TimeSettings;
pub use spelling::Spelling;

#[cfg(any(test, feature = "testing"))]
pub use fixed_width::compare_twins;
