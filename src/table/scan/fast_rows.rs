//! The fast path for indexed rows of the usual width whose keys are short cells. It stops at any
//! other row, for the [`RowEncoder`] to take and to learn from.

use std::ops::RangeInclusive;

use super::encoder::RowEncoder;
use super::fast_key::FastKey;
use super::payload::Payloads;
use super::short_item::ShortItem;
use crate::cpu::Vectors;
use crate::format::csv::{Row, Rows};
use crate::memory::Span;
use crate::record::{RankCounts, Target, append_range};
use crate::table::emit::Payload;
use crate::table::ranks::PackedCell;

pub fn is_possible(encoder: &RowEncoder) -> bool {
    let plan = encoder.plan;
    let has_fast_keys = encoder.keys.ordering().iter().all(|key| !matches!(key, FastKey::None));
    has_fast_keys
        && !encoder.keys.has_raw_marks
        && plan.is_plain_copy()
        && plan.emit.shuffle.is_none()
}

/// Takes rows until one needs more care, and returns that one.
#[inline(always)]
pub fn take_rows<'r>(
    rows: &mut Rows<'r>,
    encoder: &mut RowEncoder,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    // Too wide a copy would touch cache lines for nothing.
    let is_short = rows.mean_len() < 52;
    let has_values = encoder.keys.ordering().iter().any(|key| matches!(key, FastKey::Value { .. }));
    // Only long rows are referred to, so the short loops need not be compiled for that.
    match (is_short && encoder.payloads.referrer.is_none(), has_values) {
        (true, false) => take_rows_by::<64, false>(rows, encoder, vectors),
        (true, true) => take_rows_by::<64, true>(rows, encoder, vectors),
        (false, _) => take_rows_by::<128, true>(rows, encoder, vectors),
    }
}

#[inline(always)]
fn take_rows_by<'r, const WIDTH: usize, const WITH_VALUES: bool>(
    rows: &mut Rows<'r>,
    encoder: &mut RowEncoder,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    let chunk = encoder.chunk;
    let keys = encoder.keys.ordering();
    let widths = encoder.usual_widths.clone();
    let has_payloads = encoder.plan.emit.payload == Payload::Record;
    let group_keys = encoder.plan.emit.group_keys;
    let Payloads { referrer, are_ranges, .. } = encoder.payloads;
    let ranks = &mut encoder.output.counts.ranks;
    let before = rows.len();
    let declined = match (keys, &mut encoder.output.target) {
        (&[FastKey::Cached { column, ref cache, .. }], Target::Tiers(tiers)) => {
            let buffers = &mut tiers.buffers[..];
            take_while(
                rows,
                widths,
                ranks,
                vectors,
                #[inline(always)]
                move |row| {
                    let rank = cache.get(PackedCell::of(chunk, row.cell(column)?)?)?;
                    let buffer = buffers.get_mut(rank)?;
                    if are_ranges {
                        append_range(row.start..row.end, buffer);
                    } else {
                        buffer.extend_span::<WIDTH>(Span::new(chunk, row.start..row.end));
                    }
                    Some(rank)
                },
            )
        }
        (_, Target::Tiers(_)) => rows.next(),
        (_, Target::Items(items))
            if WIDTH > 64
                && let Some(referrer) = referrer =>
        {
            let items = &mut **items;
            take_while(
                rows,
                widths,
                ranks,
                vectors,
                #[inline(always)]
                move |row| {
                    let mut item = ShortItem::new(items)?;
                    let rank = item.add_keys(
                        keys,
                        group_keys,
                        #[inline(always)]
                        |key, space| key.write::<true>(chunk, row, space, vectors),
                    )?;
                    let size = item.with_reference(referrer, row.start..row.end)?;
                    items.advance(size);
                    Some(rank)
                },
            )
        }
        (_, Target::Items(items)) => {
            let items = &mut **items;
            take_while(
                rows,
                widths,
                ranks,
                vectors,
                #[inline(always)]
                move |row| {
                    let len = if has_payloads { row.end - row.start } else { 0 };
                    let mut item = ShortItem::new(items)?;
                    let rank = item.add_keys(
                        keys,
                        group_keys,
                        #[inline(always)]
                        |key, space| key.write::<WITH_VALUES>(chunk, row, space, vectors),
                    )?;
                    let size = item.with_copy::<WIDTH>(chunk, row.start, len)?;
                    items.advance(size);
                    items.note_origin(row.start);
                    Some(rank)
                },
            )
        }
    };
    encoder.output.counts.records += (before - rows.len() - usize::from(declined.is_some())) as u64;
    declined
}

/// Gives rows to `take`, which returns the first key's rank, until it declines one.
#[inline(always)]
fn take_while<'r>(
    rows: &mut Rows<'r>,
    widths: RangeInclusive<usize>,
    ranks: &mut RankCounts,
    vectors: impl Vectors,
    take: impl FnMut(Row) -> Option<usize>,
) -> Option<Row<'r>> {
    vectors.apart(
        #[inline(always)]
        move || {
            // Copies can stay in registers.
            let mut rest = rows.clone();
            let mut take = take;
            let narrowest = *widths.start();
            let spread = widths.end() - narrowest;
            let declined = loop {
                let Some(row) = rest.next() else { break None };
                if row.cell_ends.len().wrapping_sub(narrowest) > spread {
                    break Some(row);
                }
                let Some(rank) = take(row) else { break Some(row) };
                ranks.add(rank);
            };
            *rows = rest;
            declined
        },
    )
}
