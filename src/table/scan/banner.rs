//! The lines above a log's first record. Where a file has to be in order already, they belong to
//! that record, and so have its keys and its fate.

use crate::record::{Items, ScanOutput, Target, items};
use crate::table::emit::Payload;
use crate::table::plan::FilePlan;
use crate::table::preamble::prefixed;

/// The length of the banner that `bytes` begin with, or `None` if no record starts in them. Only a
/// file's first chunk can have one, since every other starts with a record.
pub fn len(plan: &FilePlan, bytes: &[u8]) -> Option<usize> {
    if !plan.emit.is_sorted {
        return Some(0);
    }
    let mut len = 0;
    for line in plan.ends.lines(bytes) {
        if plan.syntax.starts_record(plan.ends.text(line)) {
            return Some(len);
        }
        len += line.len();
    }
    None
}

/// Puts `chunk[..len]` before the record that follows it, wherever the scan has put that.
#[cold]
pub fn join(plan: &FilePlan, chunk: &[u8], len: usize, output: &mut ScanOutput) {
    let (banner, records) = chunk.split_at(len);
    let Target::Items(list) = &mut output.target else { return };
    let origins = list.origins.as_deref().unwrap_or_default();
    if origins.first() == Some(&(len as u32)) {
        if plan.emit.payload != Payload::Nothing {
            let prefix = plan.prefix.as_deref().unwrap_or_default();
            let first = list.starts.len() - origins.len();
            put_before(list, first, prefixed(banner, prefix, plan.ends));
        }
    } else if let Some(rejects) = &mut output.rejects
        && rejects.starts_with(plan.ends.first_line(records))
    {
        rejects.splice(..0, banner.iter().copied());
    }
}

/// Adds `parts` to the front of the payload of the item at `index`.
fn put_before<'a>(list: &mut Items, index: usize, parts: impl Iterator<Item = &'a [u8]>) {
    let start = list.starts[index] as usize;
    let moved = list.bytes[start..].to_vec();
    list.bytes.truncate(start);
    list.starts.truncate(index);
    let mut moved = items(&moved).map(|(_, item)| item);
    let first = moved.next().expect("the item is there");
    let body = list.begin();
    list.bytes.extend(first.key());
    for part in parts {
        list.bytes.extend(part);
    }
    list.bytes.extend(first.payload().bytes());
    list.finish(body, first.key_len(), first.key_len());
    for item in moved {
        list.push(item);
    }
}
