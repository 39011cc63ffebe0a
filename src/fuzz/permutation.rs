//! What holds for a sort of any bytes, however they are read: it fails cleanly or only moves lines.

use std::collections::BTreeMap;
use std::fs;

use crate::input::is_text;
use crate::twins::{Outcome, Trickle, fast_for, outcome, plain};
use crate::{Input, Options, Order};

const BOM: &[u8] = b"\xef\xbb\xbf";

/// Sorts `data` on the fast paths and the plain ones, which have to agree.
pub fn sort_both_ways(order: &Order, data: &[u8]) -> Outcome {
    let expected = sort(order, data, &plain());
    assert_eq!(sort(order, data, &fast_for(data)), expected, "{}", data.escape_ascii());
    expected
}

/// Panics if sorting `data` makes up a line, or loses one that neither `may_drop` nor a warning
/// excuses.
pub fn check(order: &Order, data: &[u8], may_drop: impl Fn(&[u8]) -> bool) {
    let ((output, _, warnings), rejects) = match sort_both_ways(order, data) {
        Ok(sorted) => (sorted, Vec::new()),
        // A file of rejects is synced, which is too slow for every input.
        Err(_) if !data.len().is_multiple_of(8) => return,
        Err(_) => {
            let (expected, rejects) = sort_rejecting(order, data, plain());
            let fast = sort_rejecting(order, data, fast_for(data));
            assert_eq!((&fast.0, &fast.1), (&expected, &rejects), "{}", data.escape_ascii());
            let Ok(sorted) = expected else { return };
            (sorted, rejects)
        }
    };
    if !is_text(data) {
        return;
    }
    // A byte-order mark stays on top, without its line.
    let mark = if data.starts_with(BOM) { BOM } else { b"" };
    let mut surplus = BTreeMap::new();
    let moved = output.strip_prefix(mark).unwrap_or(&output);
    for (bytes, step) in [(&data[mark.len()..], -1), (moved, 1), (&rejects, 1)] {
        for line in bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()) {
            *surplus.entry(line).or_insert(0) += step;
        }
    }
    let drops_headers = warnings.iter().any(|warning| warning.contains("repeated-header"));
    for (line, count) in surplus {
        // A sorted SAM file no longer claims its old order.
        let is_fine = count == 0
            || (count < 0 && (drops_headers || may_drop(line)))
            || line.starts_with(b"@HD\t");
        assert!(is_fine, "{count:+} of {} from {}", line.escape_ascii(), data.escape_ascii());
    }
}

fn sort(order: &Order, data: &[u8], options: &Options) -> Outcome {
    outcome(|out| crate::sort(order, [Input::reader("in", Trickle(data))], out, options))
}

fn sort_rejecting(order: &Order, data: &[u8], options: Options) -> (Outcome, Vec<u8>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcome = sort(order, data, &options.rejects(file.path()));
    let name = file.path().display().to_string();
    let outcome = match outcome {
        Ok((output, counts, warnings)) => {
            Ok((output, counts, warnings.iter().map(|text| text.replace(&name, "")).collect()))
        }
        Err(message) => Err(message.replace(&name, "")),
    };
    (outcome, fs::read(file.path()).unwrap())
}
