//! What `inspect` shows of one file: how it would be read, and the flags that pin that down.

mod flags;
mod text;

use std::sync::Arc;

use super::detect::{self, Sample};
use super::keys::Keys;
use super::planner::Planner;
use super::{Emit, Order, Table};
use crate::doubt::Doubt;
use crate::error::Result;
use crate::format::Format;
use crate::input::{BYTE_ORDER_MARK, Opener, Source};
use crate::key::Key;
use crate::record::Doubts;

pub struct Description {
    /// Labelled lines, for people.
    pub lines: Vec<(&'static str, String)>,
    flags: Vec<String>,
    /// The sample as a file of its own: it ends with a whole record.
    pub sample: Vec<u8>,
}

impl Description {
    /// The flags under which the file gives the same output, and none of `doubts`.
    pub fn flags(&self, doubts: &[Doubt]) -> String {
        let mut flags = self.flags.clone();
        let unpinned = doubts.iter().filter(|&&doubt| !flags::settle(&self.flags, doubt));
        flags.extend(unpinned.map(|doubt| format!("--allow {doubt}")));
        flags.join(" ")
    }
}

impl Table {
    /// A table with the same keys that has read nothing yet.
    pub fn anew(&self, opener: &Opener, doubts: &Doubts) -> Self {
        let planner = Planner::new(self.keys.clone(), Emit::default(), &opener.budget, doubts);
        Self {
            keys: self.keys.clone(),
            planner,
            doubts: doubts.clone(),
            cpu: self.cpu,
            is_shard: false,
        }
    }

    /// Reads no more than the sample, and leaves `source` where it was.
    pub fn describe(mut self, source: &mut Source, shows_keys: bool) -> Result<Description> {
        let has_bom = source.has_bom;
        let layers = source.origin.layers.clone();
        let describe = |sample: &Sample, layout: &detect::Layout, encoders: &[_]| {
            let mut lines = text::describe(sample, layout, &layers, has_bom);
            if shows_keys {
                lines.extend(text::key_values(sample, layout));
            }
            let records = &sample.bytes[layout.records_start..];
            let whole = if sample.is_complete {
                Some(records.len())
            } else {
                layout.syntax.last_end(records, sample.ends)
            };
            let end = layout.records_start + whole.unwrap_or(0);
            let bom = if has_bom { BYTE_ORDER_MARK } else { b"" };
            let flags = flags::pin(sample, layout, encoders);
            Description { lines, flags, sample: [bom, &sample.bytes[..end]].concat() }
        };
        Ok(self.planner.plan_with(source, describe)?.1)
    }
}

/// `order` with a stand-in key, and with the reading that the shape of `source` alone suggests.
pub fn by_shape(order: &Order, source: &mut Source, opener: &Opener) -> Result<Order> {
    let with_key = |key: Key| {
        let mut order = Order { keys: vec![key], extracts: Vec::new(), ..order.clone() };
        order.values.decimal = None;
        order.values.locale = None;
        order
    };
    let mut by_number = with_key(Key::numbered(1)?);
    let has_header_flag = order.header.is_some() || order.header_lines.is_some();
    if !has_header_flag {
        by_number.header = Some(false);
    }
    let by_time = with_key(Key::named("time")?.date());
    let keys = Arc::new(Keys::new(&by_time, opener)?);
    let sample = Sample::take(source, &keys, &opener.budget)?;
    let format = detect::detect(&sample).ok().map(|detection| detection.layout.syntax.format());
    let is_json = sample.line_at(sample.comments_end).trim_ascii_start().starts_with(b"{");
    let guess =
        detect::guess_table(&sample).filter(|_| !is_json && sample.settings.known.is_none());
    let has_header = guess
        .as_ref()
        .is_some_and(|guess| guess.header_end.is_some() && guess.syntax.dialect().is_some());
    if format == Some(Format::Log) && !is_json && (!has_header || order.format.is_some()) {
        return Ok(Order { format, ..by_time });
    }
    let Some(guess) =
        guess.filter(|guess| order.format.is_none_or(|given| given == guess.syntax.format()))
    else {
        return Ok(by_number);
    };
    if order.record_start.is_none() {
        by_number.format = Some(guess.syntax.format());
        by_number.delimiter = guess.syntax.dialect().map(|dialect| dialect.separator);
    }
    if let Some(end) = guess.header_end.filter(|_| !has_header_flag) {
        by_number.header = None;
        by_number.header_lines = Some(sample.lines_before(end));
    }
    Ok(by_number)
}
