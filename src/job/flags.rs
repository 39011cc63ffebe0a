//! Which commands take which flags.

use crate::error::{Error, Result};
use crate::options::Options;
use crate::table::Order;

/// Fails for the first flag that was given and that `command` cannot honour. `inspect` takes those
/// of `sort`.
pub fn check(command: &str, order: &Order, options: &Options) -> Result<()> {
    const WRITERS: &str = "sort, merge, split, count, dedupe, filter, shuffle, invite, class";
    let Options { columns, compression, compress_level, .. } = options;
    let has_set = order.included.is_some() || order.excluded.is_some();
    let has_columns = columns.name.is_some() || columns.tier.is_some();
    let flags = [
        (order.reverse, "--reverse", "sort, merge, check, split, count"),
        (order.unique, "--unique", "sort, merge, check, split"),
        (order.limit_per_tier.is_some(), "--limit-per-tier", "sort, merge, split"),
        (order.labels.is_some(), "--relabel", "sort, merge, split, dedupe"),
        (order.with_filename, "--with-filename", "sort, merge, split, dedupe, filter, shuffle"),
        (order.top.is_some(), "--top", "count"),
        (order.assume_sorted, "--assume-sorted", "merge"),
        (has_set, "--in or --not-in", "filter"),
        (order.chooses(), "--since, --until, --only or --grep", WRITERS),
        (options.limit.is_some(), "--limit", WRITERS),
        (compression.is_some(), "--compress", WRITERS),
        (compress_level.is_some(), "--compress-level", WRITERS),
        (options.keyed, "--keyed", "sort, merge, invite, class"),
        (options.part_size.is_some(), "--rows or --bytes", "split"),
        (has_columns, "--name, --title or --class", "invite, class"),
    ];
    let like = if command == "inspect" { "sort" } else { command };
    for (is_given, flag, takers) in flags {
        if is_given && !takers.split(", ").any(|taker| taker == like) {
            let error = Error::usage(format!("{command} takes no {flag}"));
            return Err(error.note(format!("drop it, or use a command that does: {takers}")));
        }
    }
    Ok(())
}
