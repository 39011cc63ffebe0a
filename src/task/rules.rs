//! What sets the two tasks apart: how a person is read and written.

use std::borrow::Cow;

use super::words::{content, with_plain_spaces};
use crate::cpu::Vectors;
use crate::error::{Error, LazyError, nearest, quoted};
use crate::format::csv::unquoted;
use crate::record::ScanOutput;

/// How one task reads a person, who has a name and a tier: a title, or a class.
///
/// The scanners call it from any thread, and the task calls the parsers once more on a file's first
/// lines to tell how to read it. An error makes that record invalid: it is set aside under
/// `--rejects`, and otherwise ends the job. The caller counts the records.
pub trait ListRules: Send + Sync + 'static {
    /// A title or class that has been found valid.
    type Tier<'a>;

    /// What messages call a tier, and the flag for its column.
    const TIER: &str;
    const TIER_FLAG: &str;
    /// The labels of the groups in the output, if these are the whole order.
    const GROUPS: &[&str] = &[];
    /// Whether a count and all its two-word records may stand on one line.
    const MAY_BE_PASTED: bool = false;

    /// The fast path: writes the lines from `at` to each of `line_feeds`, and returns how many it
    /// took. It stops before a line that it declines, which [`Self::parse_line`] then gets. For the
    /// others it writes just what the plain path would.
    fn scan_fast(
        chunk: &[u8],
        at: usize,
        line_feeds: &[u32],
        output: &mut ScanOutput,
        vectors: impl Vectors,
    ) -> usize;

    /// The name and the tier in a line of any form, which has been trimmed and is not blank.
    fn parse_line(text: &[u8]) -> Result<(Cow<'_, [u8]>, Self::Tier<'_>), LazyError>;

    /// The tier in a table's cell, which has been trimmed and unquoted.
    fn parse_cell(value: &[u8]) -> Result<Self::Tier<'_>, LazyError>;

    /// The name in such a cell.
    fn name_in_cell(value: &[u8]) -> &[u8] {
        value
    }

    /// Writes one person, whose name is not empty.
    fn write(name: &[u8], tier: Self::Tier<'_>, output: &mut ScanOutput);
}

/// Gives `take` the name and the tier in `text`, which has been trimmed.
#[inline(always)]
pub fn read_line<R: ListRules, T>(
    text: &[u8],
    take: impl FnOnce(&[u8], R::Tier<'_>) -> T,
) -> Result<T, LazyError> {
    let why = match R::parse_line(text) {
        Ok((name, tier)) => return Ok(take(&name, tier)),
        Err(why) => why,
    };
    // Unusual spaces part words too, but those inside the name stay as they were typed.
    let Some(spaced) = with_plain_spaces(text) else { return Err(why) };
    match R::parse_line(content(&spaced))? {
        (Cow::Borrowed(name), tier) => {
            let start = name.as_ptr().addr() - spaced.as_ptr().addr();
            Ok(take(&text[start..][..name.len()], tier))
        }
        (Cow::Owned(_), _) => Err(why),
    }
}

/// Gives `take` the tier in a cell.
fn read_cell<R: ListRules, T>(
    value: &[u8],
    take: impl FnOnce(R::Tier<'_>) -> T,
) -> Result<T, LazyError> {
    let spaced = with_plain_spaces(value);
    R::parse_cell(spaced.as_deref().unwrap_or(value).trim_ascii()).map(take)
}

pub fn is_record<R: ListRules>(line: &[u8]) -> bool {
    read_line::<R, _>(content(&unquoted(content(line))), |_, _| ()).is_ok()
}

pub fn is_tier<R: ListRules>(value: &[u8]) -> bool {
    read_cell::<R, _>(value, |_| ()).is_ok()
}

pub fn write_cells<R: ListRules>(
    name: &[u8],
    tier: &[u8],
    output: &mut ScanOutput,
) -> Result<(), LazyError> {
    let name = R::name_in_cell(name);
    let may_be_spaces = name.first().is_none_or(|byte| !byte.is_ascii());
    if may_be_spaces && with_plain_spaces(name).as_deref().unwrap_or(name).trim_ascii().is_empty() {
        return Err(Box::new(|| empty_cell("name")));
    }
    if tier.is_empty() {
        return Err(Box::new(|| empty_cell(R::TIER)));
    }
    read_cell::<R, _>(tier, |tier| R::write(name, tier, output))
}

fn empty_cell(what: &str) -> Error {
    Error::bad_input(format!("the row has no {what}")).note("fill it in, or delete the row")
}

/// The error for a `word` that is not among the `known` ones. `what` is "title" or "level".
pub fn unknown_word<const N: usize>(
    what: &'static str,
    word: &[u8],
    known: [&'static str; N],
    remedy: &'static str,
) -> LazyError {
    let word = word.to_vec();
    Box::new(move || {
        let mut error = Error::bad_input(format!("unknown {what} {}", quoted(&word)));
        if let Some(meant) = nearest(&word, known.iter()) {
            error = error.note(format!("did you mean {}?", quoted(meant)));
        }
        error.note(remedy)
    })
}
