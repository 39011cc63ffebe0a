//! The fast path for separated rows: the usual width, and keys that have shortcuts. It stops at any
//! other row, for the [`RowEncoder`] to take and to learn from.

use crate::cpu::Vectors;
use crate::format::csv::{Row, Rows};
use crate::memory::{Span, array_at};
use crate::record::{RankCounts, SHORT_HEADER, Target, short_header};
use crate::table::plan::FilePlan;
use crate::table::scan::encoder::RowEncoder;
use crate::table::scan::fast_key::Shortcut;
use crate::table::scan::rank_cache::PackedCell;

/// Room for the keys of a row, and for any row that is written in one go.
const KEYS: usize = 64;
const RECORD: usize = 384;

/// Takes rows until one needs more care, and returns that one.
#[inline(always)]
pub fn take_clean<'r>(
    rows: &mut Rows<'r>,
    harvester: &mut RowEncoder,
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
    harvester: &mut RowEncoder,
    vectors: impl Vectors,
) -> Option<Row<'r>> {
    let RowEncoder { rules, chunk, output, shortcuts, .. } = harvester;
    let (chunk, shortcuts, counts) = (*chunk, &shortcuts[..], &mut output.counts.ranks);
    let (records, odd_one) = match (shortcuts, &mut output.target) {
        (&[Shortcut::Remembered { column, ref memo, .. }], Target::Tiers(lanes)) => take_while(
            rows,
            rules,
            counts,
            vectors,
            #[inline(always)]
            move |row| {
                let rank = memo.recall(PackedCell::of(chunk, row.cell(column)?)?)?;
                lanes.get_mut(rank)?.extend_span::<WIDTH>(Span::new(chunk, row.start..row.end));
                Some(rank)
            },
        ),
        (_, Target::Tiers(_)) => (0, rows.next()),
        (_, Target::Items(items)) => take_while(
            rows,
            rules,
            counts,
            vectors,
            #[inline(always)]
            move |row| {
                let room = items.bytes.spare_array::<{ SHORT_HEADER + KEYS + RECORD }>()?;
                let body = &mut room[SHORT_HEADER..];
                let (key_len, rank) = write_keys(shortcuts, chunk, row, body)?;
                let len = row.end - row.start;
                match array_at::<WIDTH>(chunk, row.start) {
                    Some(record) if len <= WIDTH => {
                        body[key_len..][..WIDTH].copy_from_slice(record)
                    }
                    _ => copy_long(&chunk[row.start..][..len], &mut body[key_len..])?,
                }
                *room.first_chunk_mut()? = short_header(key_len, key_len, key_len + len);
                items.advance(SHORT_HEADER + key_len + len);
                items.note_origin(row.start);
                Some(rank)
            },
        ),
    };
    output.counts.records += records;
    odd_one
}

/// Gives rows to `take`, which returns the first key's rank, until it declines one.
#[inline(always)]
fn take_while<'r>(
    rows: &mut Rows<'r>,
    rules: &FilePlan,
    counts: &mut RankCounts,
    vectors: impl Vectors,
    take: impl FnMut(Row) -> Option<usize>,
) -> (u64, Option<Row<'r>>) {
    let (narrowest, widest) = (rules.min_cells, rules.widest);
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
