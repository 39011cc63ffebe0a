//! What `inspect` shows of one file: how it would be read, and the flags that pin that down.

mod flags;
mod text;

use super::detect::Layout;

use super::sample::{Purpose, Sample};
use super::{Context, Emit, Table};
use crate::error::Result;
use crate::input::{BYTE_ORDER_MARK, Source};

pub struct Description {
    /// Labelled lines, for people.
    pub lines: Vec<(&'static str, String)>,
    /// The flags that repeat this reading.
    pub flags: Vec<String>,
    /// The sample as a file of its own: it ends with a whole record.
    pub sample: Vec<u8>,
}

impl Table {
    /// A table with the same keys that has read nothing yet.
    pub fn anew(&self, context: Context) -> Self {
        let purpose =
            if self.keys.are_whole_records() { Purpose::Inspect } else { Purpose::Arrange };
        Self::with_keys(self.keys.clone(), Emit { purpose, ..Emit::default() }, context)
    }

    /// Reads no more than the sample, and leaves `source` where it was.
    pub fn describe(mut self, source: &mut Source, shows_keys: bool) -> Result<Description> {
        let describe = |sample: &Sample, layout: &Layout, encoders: &[_]| {
            let mut lines = text::describe(sample, layout);
            if shows_keys {
                lines.extend(text::key_values(sample, layout, encoders));
            }
            let bom = if sample.has_bom { BYTE_ORDER_MARK } else { b"" };
            let flags = flags::pin(sample, layout, encoders);
            Description { lines, flags, sample: [bom, whole_records(sample, layout)].concat() }
        };
        Ok(self.plan(source, describe)?.1)
    }
}

/// The sample without a last record that goes on past it.
fn whole_records<'a>(sample: &Sample<'a>, layout: &Layout) -> &'a [u8] {
    if sample.is_complete {
        return sample.bytes;
    }
    let records = &sample.bytes[layout.records_start..];
    let whole = layout.syntax.last_end(records, sample.ends).unwrap_or(0);
    &sample.bytes[..layout.records_start + whole]
}
