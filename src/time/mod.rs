//! Reading dates and times, in a cell or in a line of a log, with one grammar.
//!
//! The [`Grammar`] reads a [`ParsedTime`] from the front of some text. That says only what the text
//! did. [`TimeSettings`] reads a whole cell so, and adds what `--zone` and `--year` give, to get an
//! [`Instant`] and a [`TimeShape`], which records what the text left open. A log's [`Spelling`] is
//! the style that its times have, so that a line is read without trying all the others.

mod cell;
mod clock;
mod cursor;
mod cut_short;
mod dates;
mod day_order;
mod epoch;
mod fixed_width;
mod form;
mod given;
mod grammar;
mod hint;
mod names;
mod parsed;
mod pattern;
mod pattern_layout;
mod settings;
mod shape;
mod spelling;
mod zone;

pub use cursor::{POWERS_OF_TEN, leading_number};
pub use cut_short::continuation;
pub use form::{Form, form_of};
pub use given::Instant;
pub use grammar::{Found, Grammar, Style};
pub use hint::how_to_read;
pub use parsed::{DAY, Detail, LEAP_YEAR_START, ParsedTime};
pub use settings::TimeSettings;
pub use shape::TimeShape;
pub use spelling::Spelling;
pub use zone::{Period, Zone};

#[cfg(any(test, feature = "testing"))]
pub use fixed_width::compare_twins;
