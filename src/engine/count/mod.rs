//! Counting the records of each distinct key.
//!
//! [`Groups`] gives a total for each key. [`Lines`] writes those in the keys' order, or after
//! [`MostFrequent`] has chosen among them.

mod lines;
mod top;

pub use lines::{CountFormat, Lines};

use super::groups::{Grouping, Groups, Total};
use super::{Engine, Feed, Selection};
use crate::error::Result;
use crate::record::{RankEncoder, Tiering};
use top::MostFrequent;

/// Writes a line for each distinct key of `feed`: in their order, or with `is_top` the most frequent
/// first. The engine's limit is on the lines.
pub fn count(engine: &Engine, feed: &mut Feed, lines: &mut Lines, is_top: bool) -> Result<()> {
    // It takes its memory before the groups do.
    let most_frequent = is_top.then(|| MostFrequent::new(engine));
    let unlimited = Engine { selection: Selection::default(), ..engine.clone() };
    let in_order = !is_top || feed.tiering().is_some();
    let groups = Groups::read(&unlimited, feed, Grouping::Count { in_order })?;
    lines.begin()?;
    let Some(mut most_frequent) = most_frequent else {
        let limit = engine.selection.limit.unwrap_or(u64::MAX);
        return for_each_total(groups, feed.tiering(), |count, key, payload| {
            if lines.records.written == limit { Ok(()) } else { lines.write(count, key, payload) }
        });
    };
    for_each_total(groups, feed.tiering(), |count, key, payload| {
        most_frequent.add(count, key, payload)
    })?;
    most_frequent.write_to(lines)
}

/// Calls `take` with each count, key and payload. A listed tier that has no records gets a count of
/// 0 under its rank alone, for which the `groups` have to be in order.
fn for_each_total(
    groups: Groups,
    tiering: Option<Tiering>,
    mut take: impl FnMut(u64, &[u8], &[u8]) -> Result<()> + Send,
) -> Result<()> {
    // The first listed tier that has had no line yet.
    let mut next_rank = 0;
    let mut take_after_empty_tiers = move |total: Option<Total>| {
        if let Some(tiering) = tiering {
            let rank = total.map_or(tiering.count, |total| tiering.rank(total.key));
            for empty in next_rank..rank {
                let (key, len) = RankEncoder::new(tiering.count).key(empty);
                take(0, &key[..len], b"")?;
            }
            next_rank = rank + 1;
        }
        total.map_or(Ok(()), |total| take(total.count, total.key, total.payload))
    };
    groups.for_each_total(|total| take_after_empty_tiers(Some(total)))?;
    take_after_empty_tiers(None)
}
