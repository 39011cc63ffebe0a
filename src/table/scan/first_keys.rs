//! What a merge has to know of a sorted file, to read only a window of time.

use std::ops::RangeInclusive;

use super::banner;
use crate::format::{Next, RecordFormat, RecordReader, Wanted};
use crate::key::SHORT_KEY_ROOM;
use crate::record::Items;
use crate::table::plan::FilePlan;
use crate::table::source::Extractor;

/// The first keys of the window's records, if the file is in order by the window's column. A
/// footer would be past them, so a file that may have one is read whole.
pub fn sought(plan: &FilePlan) -> Option<RangeInclusive<Vec<u8>>> {
    let first = &plan.encoders[0];
    let may_seek = plan.emit.is_sorted && first.is_date() && plan.footer_start.is_none();
    Some(plan.keys.window.as_ref().filter(|_| may_seek)?.keys(first))
}

/// Adds to `list` the first key of each record that has a time there.
pub fn scan(
    plan: &FilePlan,
    format: &impl RecordFormat,
    wanted: Wanted,
    records: &[u8],
    list: &mut Items,
) {
    let mut reader = format.reader(wanted);
    let mut extractor = Extractor::new(&plan.keys.extracts);
    let encoder = plan.encoders[0].short();
    let (mut scratch, mut room) = (Vec::new(), [0; SHORT_KEY_ROOM]);
    let mut start = banner::len(plan, records).unwrap_or(0);
    while start < records.len() {
        start = match reader.read(records, start) {
            Ok(Next::Record { end }) => {
                let record = extractor.record(records, start..end, &reader, plan.ends);
                let value = record.value(plan.sources[0], &mut scratch);
                // The key of a missing value is one byte.
                if let Some((len @ 2.., _)) = encoder.write(value, &mut room) {
                    let body = list.begin();
                    list.bytes.extend(&room[..len]);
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
