//! How `inspect` reads a file when it has no keys, or none that fit.

use std::sync::Arc;

use crate::error::Result;
use crate::format::Format;
use crate::input::{Opener, Source};
use crate::key::Key;
use crate::table::Order;
use crate::table::detect::{self, Guess, Sample};
use crate::table::keys::Keys;

/// `order` with a stand-in key, and with the format and header that the shape of `source` alone suggests.
pub fn by_shape(order: &Order, source: &mut Source, opener: &Opener) -> Result<Order> {
    let by_time = with_key(order, Key::named("time")?.date());
    let keys = Arc::new(Keys::new(&by_time, opener)?);
    let sample = Sample::take(source, &keys, &opener.budget)?;
    if sample.line_at(sample.comments_end).trim_ascii_start().starts_with(b"{") {
        return as_table(order, &sample, None);
    }
    let guess = detect::guess_table(&sample).filter(|_| sample.settings.known.is_none());
    // A table may have a column of times.
    let is_table =
        order.format.is_none() && guess.as_ref().is_some_and(Guess::is_table_with_header);
    let is_log =
        detect::detect(&sample).is_ok_and(|found| found.layout.syntax.format() == Format::Log);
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
