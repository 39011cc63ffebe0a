//! The fast path for indexed rows of the usual width whose keys are short cells. It stops at any
//! other row, for the [`RowEncoder`] to take and to learn from.

use std::ops::RangeInclusive;

use super::encoder::RowEncoder;
use super::fast_key::FastKey;
use crate::cpu::Vectors;
use crate::format::csv::{Row, Rows};
use crate::memory::{Span, array_at};
use crate::record::{Items, REFERENCE_LEN, RankCounts, SHORT_HEADER, Target, short_header};
use crate::table::packed_cell::PackedCell;
use crate::table::plan::Payload;

/// The longest keys that a short header can tell.
pub const KEYS: usize = 255;
/// Room for a row that is written in one go.
pub const RECORD: usize = 384;

pub fn is_possible(encoder: &RowEncoder) -> bool {
    let plan = encoder.plan;
    let has_fast_keys = encoder.keys.fast.iter().all(|key| !matches!(key, FastKey::None));
    has_fast_keys
        && !encoder.keys.has_raw_marks
        && plan.is_plain_copy()
        && !plan.emit.first_key_len
        && plan.list.is_none()
}

/// Takes rows until one needs more care, and returns that one.
#[inline(always)]
pub fn take_rows<'r>(
    rows: &mut Rows<'r>,
    encoder: &mut RowEncoder,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    // Too wide a copy would touch cache lines for nothing.
    if rows.mean_len() < 52 {
        take_rows_by::<64>(rows, encoder, vectors)
    } else {
        take_rows_by::<128>(rows, encoder, vectors)
    }
}

#[inline(always)]
fn take_rows_by<'r, const WIDTH: usize>(
    rows: &mut Rows<'r>,
    encoder: &mut RowEncoder,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    let chunk = encoder.chunk;
    let keys = &encoder.keys.fast[..];
    let widths = encoder.usual_widths.clone();
    let has_payloads = encoder.plan.emit.payload == Payload::Record;
    let referrer = encoder.payloads.referrer;
    let ranks = &mut encoder.output.counts.ranks;
    let before = rows.len();
    let declined = match (keys, &mut encoder.output.target) {
        (&[FastKey::Cached { column, ref cache, .. }], Target::Tiers(buffers)) => {
            let buffers = &mut **buffers;
            take_while(
                rows,
                widths,
                ranks,
                vectors,
                #[inline(always)]
                move |row| {
                    let rank = cache.get(PackedCell::of(chunk, row.cell(column)?)?)?;
                    let record = Span::new(chunk, row.start..row.end);
                    buffers.get_mut(rank)?.extend_span::<WIDTH>(record);
                    Some(rank)
                },
            )
        }
        (_, Target::Tiers(_)) => rows.next(),
        (_, Target::Items(items)) if let Some(referrer) = referrer => {
            let items = &mut **items;
            take_while(
                rows,
                widths,
                ranks,
                vectors,
                #[inline(always)]
                move |row| {
                    add_item(
                        items,
                        keys,
                        chunk,
                        row,
                        vectors,
                        #[inline(always)]
                        |room| {
                            *room.first_chunk_mut()? = referrer.to(row.start..row.end)?;
                            Some(REFERENCE_LEN)
                        },
                    )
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
                    let rank = add_item(
                        items,
                        keys,
                        chunk,
                        row,
                        vectors,
                        #[inline(always)]
                        |room| {
                            match array_at::<WIDTH>(chunk, row.start) {
                                Some(record) if len <= WIDTH => {
                                    room[..WIDTH].copy_from_slice(record)
                                }
                                _ => copy_long(&chunk[row.start..][..len], room)?,
                            }
                            Some(len)
                        },
                    )?;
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

/// Adds the row's keys, and the payload whose length `write_payload` returns. Gives the first
/// key's rank.
#[inline(always)]
fn add_item(
    items: &mut Items,
    keys: &[FastKey],
    chunk: &[u8],
    row: Row,
    vectors: impl Vectors,
    write_payload: impl FnOnce(&mut [u8]) -> Option<usize>,
) -> Option<usize> {
    let room = items.bytes.spare_array::<{ SHORT_HEADER + KEYS + RECORD }>()?;
    let body = &mut room[SHORT_HEADER..];
    let (key_len, rank) = write_keys(keys, chunk, row, body, vectors)?;
    let len = key_len + write_payload(&mut body[key_len..])?;
    *room.first_chunk_mut()? = short_header(key_len, key_len, len);
    items.advance(SHORT_HEADER + len);
    Some(rank)
}

/// Returns the length of the keys, and the first key's rank.
#[inline(always)]
fn write_keys(
    keys: &[FastKey],
    chunk: &[u8],
    row: Row,
    body: &mut [u8],
    vectors: impl Vectors,
) -> Option<(usize, usize)> {
    let (first, later) = keys.split_first()?;
    let (mut len, rank) = first.write(chunk, row, body.first_chunk_mut()?, vectors)?;
    for key in later {
        len += key.write(chunk, row, body.get_mut(len..)?.first_chunk_mut()?, vectors)?.0;
    }
    (len <= KEYS).then_some((len, rank))
}

#[inline(never)]
fn copy_long(record: &[u8], room: &mut [u8]) -> Option<()> {
    room.get_mut(..record.len())?.copy_from_slice(record);
    Some(())
}
