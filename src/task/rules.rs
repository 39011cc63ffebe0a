//! What sets the two tasks apart: how a person is read and written.

use std::borrow::Cow;

use super::separators::{content, with_plain_spaces};
use crate::cpu::Vectors;
use crate::error::{Error, LazyError, nearest, quoted};
use crate::format::csv::unquoted;
use crate::input::Encoding;
use crate::record::ScanOutput;

/// How one task reads a person, who has a name and a tier: a title, or a class.
///
/// The scanners call it from any thread, and the task calls the parsers once more on a file's first
/// lines to tell how to read it. An error makes that record invalid: it is set aside under
/// `--rejects`, and otherwise ends the job. The caller counts the records.
pub trait ListRules: Send + Sync + 'static {
    /// A title or class that has been found valid.
    type Tier<'a>;

    const COMMAND: &str;
    /// What messages call a tier.
    const TIER: &str;
    /// The flag that names the column of tiers.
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

    /// The name in a table's cell, without what a spreadsheet may have left beside it.
    fn name_in_cell(value: &[u8]) -> &[u8] {
        value
    }

    /// Writes one person, whose name is not empty and is in `encoding`. Gives the rank of their
    /// group, or 0 if the task has none.
    fn write(
        name: &[u8],
        encoding: Encoding,
        tier: Self::Tier<'_>,
        output: &mut ScanOutput,
    ) -> usize;
}

/// Gives `take` the name and the tier in `text`, which has been trimmed.
#[inline(always)]
pub fn read_line<R: ListRules, T>(
    text: &[u8],
    encoding: Encoding,
    take: impl FnOnce(&[u8], R::Tier<'_>) -> T,
) -> Result<T, LazyError> {
    let why = match R::parse_line(text) {
        Ok((name, tier)) => return Ok(take(&name, tier)),
        Err(why) => why,
    };
    // Unusual spaces part words too, but those inside the name stay as they were typed.
    let Some(spaced) = with_plain_spaces(text, encoding) else { return Err(why) };
    match R::parse_line(content(&spaced))? {
        (Cow::Borrowed(name), tier) => {
            let start = name.as_ptr().addr() - spaced.as_ptr().addr();
            Ok(take(&text[start..][..name.len()], tier))
        }
        (Cow::Owned(_), _) => Err(why),
    }
}

/// Gives `take` the name and the tier in two cells of a row.
pub fn read_cells<R: ListRules, T>(
    [name, tier]: [&[u8]; 2],
    encoding: Encoding,
    take: impl FnOnce(&[u8], R::Tier<'_>) -> T,
) -> Result<T, LazyError> {
    let name = R::name_in_cell(name.trim_ascii());
    if memchr::memchr2(b'\n', b'\r', name).is_some() {
        return Err(Box::new(|| {
            Error::bad_input("the name spans lines, and the output has one name a line")
                .note("take the line break out of the cell")
        }));
    }
    let is_spaces =
        |name| str::from_utf8(&encoding.decode(name)).is_ok_and(|name| name.trim().is_empty());
    if name.first().is_none_or(|byte| !byte.is_ascii() && is_spaces(name)) {
        return Err(Box::new(|| empty_cell("name")));
    }
    if tier.is_empty() {
        return Err(Box::new(|| empty_cell(R::TIER)));
    }
    let spaced = with_plain_spaces(tier, encoding);
    R::parse_cell(spaced.as_deref().unwrap_or(tier).trim_ascii()).map(|tier| take(name, tier))
}

pub fn is_record<R: ListRules>(line: &[u8], encoding: Encoding) -> bool {
    read_line::<R, _>(content(&unquoted(content(line))), encoding, |_, _| ()).is_ok()
}

/// Whether the decoded `value` of a cell is a title or a class.
pub fn is_tier<R: ListRules>(value: &[u8]) -> bool {
    let spaced = with_plain_spaces(value, Encoding::default());
    R::parse_cell(spaced.as_deref().unwrap_or(value).trim_ascii()).is_ok()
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
