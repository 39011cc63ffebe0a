//! What a merge has to know of a sorted file, to check or to skip what is outside a window.

use std::ops::RangeInclusive;

use super::banner;
use super::scanner::TableScanner;
use crate::format::{Next, RecordFormat, RecordReader, Wanted, with_format};
use crate::key::SHORT_KEY_CAPACITY;
use crate::record::{Items, Window};
use crate::table::plan::FilePlan;
use crate::table::source::Extractor;

impl Window for TableScanner {
    fn keys(&self) -> &RangeInclusive<Vec<u8>> {
        self.window_keys.as_ref().expect("only then is it a window")
    }

    fn may_seek(&self) -> bool {
        // A footer would be past the window.
        self.plan.keys.order.assume_sorted && self.plan.footer_start.is_none()
    }

    fn scan_first_keys(&self, records: &[u8], list: &mut Items) {
        with_format!(&self.plan.syntax, format => {
            scan(&self.plan, format, self.wanted(), records, list)
        })
    }
}

/// Adds to `list` the first key of each record that has a time there.
fn scan(
    plan: &FilePlan,
    format: &impl RecordFormat,
    wanted: Wanted,
    records: &[u8],
    list: &mut Items,
) {
    let mut reader = format.reader(wanted);
    let mut extractor = Extractor::new(&plan.keys.extracts, plan.encoding);
    let encoder = plan.encoders[0].short();
    let (mut scratch, mut key) = (Vec::new(), [0; SHORT_KEY_CAPACITY]);
    let mut start = banner::len(plan, records).unwrap_or(0);
    while start < records.len() {
        start = match reader.read(records, start) {
            Ok(Next::Record { end }) => {
                let record = extractor.record(records, start..end, &reader, plan.ends);
                let value = record.value(plan.sources[0], &mut scratch);
                // The key of a missing value is one byte.
                if let Some((len @ 2.., _)) = encoder.write(value, &mut key) {
                    let body = list.begin();
                    list.bytes.extend(&key[..len]);
                    list.finish(body, len, len);
                    list.note_origin(start);
                }
                end
            }
            Ok(Next::Blank { end } | Next::Invalid { end, .. }) => end,
            // Nothing is known of the rest, so the scan must meet this.
            Err(_) => return *list = Items::with_origins(),
        };
    }
}
