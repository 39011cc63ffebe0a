//! One JSON object a line: validating it, and finding fields by dotted path.
//!
//! The [`Finder`] drives a [`walker::Walker`] through a line: first the [`fast_walker`], and then, if
//! that declines the line, its [`plain`] twin, which is jiter. A line that fits the
//! [`template`] of an earlier one needs neither.

mod fast_walker;
mod finder;
mod listing;
mod path_steps;
mod plain;
mod quotes;
mod reader;
mod strings;
mod template;
#[cfg(test)]
mod tests;
mod walker;

pub use finder::Finder;
pub use listing::paths;
pub use reader::{JsonLines, value_of};
pub use strings::unescape;
