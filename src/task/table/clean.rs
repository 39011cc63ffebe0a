//! The fast path for separated rows: the usual width, and keys that have shortcuts. It stops at any
//! other row, for the [`Harvester`] to take and to learn from.

use super::harvester::{Harvester, RankCounts};
use super::memo::Spelling;
use super::rules::Rules;
use super::shortcut::Shortcut;
use crate::cpu::Vectors;
use crate::format::csv::{Row, Rows};
use crate::memory::{Span, window};
use crate::record::{SHORT_HEADER, short_header};

/// Room for the keys of a row, and for any row that is written in one go.
const KEYS: usize = 64;
const RECORD: usize = 384;

/// Harvests rows until one needs more care, and returns that one.
#[inline(always)]
pub fn take_clean<'r>(
    rows: &mut Rows<'r>,
    harvester: &mut Harvester,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    // Too wide a copy would touch cache lines for nothing.
    if rows.mean_len() < 52 {
        take_clean_by::<64>(rows, harvester, vectors)
    } else {
        take_clean_by::<128>(rows, harvester, vectors)
    }
}

#[inline(always)]
fn take_clean_by<'r, const WIDTH: usize>(
    rows: &mut Rows<'r>,
    harvester: &mut Harvester,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    let Harvester { rules, chunk, harvest, shortcuts, counts, .. } = harvester;
    let (chunk, shortcuts, wants_payloads) = (*chunk, &shortcuts[..], harvest.wants_payloads);
    let (lanes, items, origins) =
        (&mut harvest.lanes[..], &mut harvest.items, &mut harvest.origins);
    let (records, odd_one) = match shortcuts {
        &[Shortcut::Remembered { column, ref memo, .. }] if !lanes.is_empty() => take_while(
            rows,
            rules,
            counts,
            vectors,
            #[inline(always)]
            move |row| {
                let rank = memo.recall(Spelling::of(chunk, row.cell(column)?)?)?;
                lanes.get_mut(rank)?.extend_span::<WIDTH>(Span::new(chunk, row.start..row.end));
                Some(rank)
            },
        ),
        _ => take_while(
            rows,
            rules,
            counts,
            vectors,
            #[inline(always)]
            move |row| {
                let room = items.bytes.window::<{ SHORT_HEADER + KEYS + RECORD }>()?;
                let body = &mut room[SHORT_HEADER..];
                let (key_len, rank) = write_keys(shortcuts, chunk, row, body)?;
                let len = if wants_payloads { row.end - row.start } else { 0 };
                match window::<WIDTH>(chunk, row.start) {
                    Some(record) if len <= WIDTH => {
                        body[key_len..][..WIDTH].copy_from_slice(record)
                    }
                    _ => copy_long(&chunk[row.start..][..len], &mut body[key_len..])?,
                }
                *room.first_chunk_mut()? = short_header(key_len, key_len, key_len + len);
                items.advance(SHORT_HEADER + key_len + len);
                origins.iter_mut().for_each(|origins| origins.push(row.start as u32));
                Some(rank)
            },
        ),
    };
    harvest.findings.records += records;
    odd_one
}

/// Gives rows to `take`, which returns the first key's rank, until it declines one.
#[inline(always)]
fn take_while<'r>(
    rows: &mut Rows<'r>,
    rules: &Rules,
    counts: &mut RankCounts,
    vectors: impl Vectors,
    take: impl FnMut(Row) -> Option<usize>,
) -> (u64, Option<Row<'r>>) {
    let (narrowest, widest) = (rules.torn_below, rules.widest);
    let before = rows.len();
    let odd_one = vectors.apart(
        #[inline(always)]
        || {
            // Copies can stay in registers.
            let (mut rest, mut take, counts) = (rows.clone(), take, counts);
            let (narrowest, spread) = (narrowest, widest - narrowest);
            let odd_one = loop {
                let Some(row) = rest.next() else { break None };
                if row.cell_ends.len().wrapping_sub(narrowest) > spread {
                    break Some(row);
                }
                let Some(rank) = take(row) else { break Some(row) };
                counts.add(rank);
            };
            *rows = rest;
            odd_one
        },
    );
    ((before - rows.len() - usize::from(odd_one.is_some())) as u64, odd_one)
}

/// Returns the length of the keys, and the first key's rank.
#[inline(always)]
fn write_keys(
    shortcuts: &[Shortcut],
    chunk: &[u8],
    row: Row,
    body: &mut [u8],
) -> Option<(usize, usize)> {
    let (first, later) = shortcuts.split_first()?;
    let (mut len, rank) = first.write(chunk, row, body.first_chunk_mut()?)?;
    for shortcut in later {
        len += shortcut.write(chunk, row, body.get_mut(len..KEYS)?.first_chunk_mut()?)?.0;
    }
    (len <= KEYS).then_some((len, rank))
}

#[inline(never)]
fn copy_long(record: &[u8], room: &mut [u8]) -> Option<()> {
    room.get_mut(..record.len()).map(|room| room.copy_from_slice(record))
}
