//! How a file is read when there are no keys to go by, or none that fit.

use super::detect;
use super::keys::Keys;
use super::order::Order;
use super::sample::{Profile, Sample};
use crate::error::Result;
use crate::format::csv::Dialect;
use crate::format::{Format, Syntax, Words};
use crate::input::{Opener, Source};
use crate::key::Key;

/// `order` with a stand-in key, and with the format and header that the shape of `source` alone suggests.
pub fn by_shape(order: &Order, source: &mut Source, opener: &Opener) -> Result<Order> {
    let by_time = with_key(order, Key::named("time")?.date());
    let keys = Keys::new(&by_time, opener)?;
    let sample = Sample::take(source, &keys, &opener.budget)?;
    if sample.line_at(sample.comments_end).trim_ascii_start().starts_with(b"{") {
        return as_table(order, &sample, None);
    }
    let guess = guess_table(&sample).filter(|_| sample.settings.known.is_none());
    // A table may have a column of times.
    let is_headed = |guess: &Guess| guess.header_end.is_some() && guess.syntax.dialect().is_some();
    let is_table = order.format.is_none() && guess.as_ref().is_some_and(is_headed);
    let is_log = detect::detect(&sample).is_ok_and(|found| found.layout.syntax.is_log());
    if is_log && !is_table {
        return Ok(Order { format: Some(Format::Log), ..by_time });
    }
    as_table(order, &sample, guess)
}

fn with_key(order: &Order, key: Key) -> Order {
    let mut order = Order { keys: vec![key], extracts: Vec::new(), ..order.clone() };
    order.values.decimal = None;
    order.values.locale = None;
    order
}

/// By the first column. The user's flags win over `guess`.
fn as_table(given: &Order, sample: &Sample, guess: Option<Guess>) -> Result<Order> {
    let mut order = with_key(given, Key::numbered(1)?);
    let guess =
        guess.filter(|guess| given.format.is_none_or(|format| format == guess.syntax.format()));
    if let Some(guess) = &guess
        && given.record_start.is_none()
    {
        order.format = Some(guess.syntax.format());
        order.delimiter = guess.syntax.dialect().map(|dialect| dialect.separator);
    }
    if given.header.is_none() && given.header_lines.is_none() {
        match guess.and_then(|guess| guess.header_end) {
            Some(end) => order.header_lines = Some(sample.lines_before(end)),
            None => order.header = Some(false),
        }
    }
    Ok(order)
}

struct Guess {
    syntax: Syntax,
    /// Where the header ends, if there seems to be one.
    header_end: Option<usize>,
}

/// The regular table that the most rows agree on. Of equals, tabs win, and then the wider.
fn guess_table(sample: &Sample) -> Option<Guess> {
    let settings = &sample.settings;
    let dialects = match sample.given_separator() {
        Some(separator) => vec![settings.csv(separator)],
        None => b",|;\t".iter().map(|&byte| settings.csv(byte)).chain([Dialect::TSV]).collect(),
    };
    let merit = |syntax: Syntax| {
        let profile = Profile::new(sample, &syntax, sample.after_comments(), &[]);
        let width = profile.width_below_titles()?;
        let is_tabs = syntax.dialect().is_some_and(|dialect| dialect.separator == b'\t');
        Some(((profile.count(|row| row.cells == width), is_tabs, width), syntax))
    };
    let tables = dialects.into_iter().map(Syntax::Separated).filter_map(merit);
    let best = tables.max_by_key(|(merit, _)| *merit);
    let ((.., width), syntax) =
        best.or_else(|| merit(Syntax::Words(Words { record_start: None })))?;
    Some(Guess { header_end: detect::header_by_shape(sample, &syntax, width), syntax })
}
