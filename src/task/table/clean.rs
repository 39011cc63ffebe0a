//! The fast path for separated rows: the usual width, and keys that are remembered tiers or short
//! integers. It stops at any other row, for the [`Harvester`] to take and to learn from.

use super::harvester::{Harvester, Shortcut};
use super::memo::Spelling;
use crate::format::csv::{Row, Rows};
use crate::key::number;
use crate::memory::{Span, window};
use crate::record::{SHORT_HEADER, Tiering};

/// Room for the keys of a row, and for most rows.
const KEYS: usize = 32;
const RECORD: usize = 96;

/// Harvests rows until one needs more care, and returns that one.
#[inline(always)]
pub fn take_clean<'r>(rows: &mut Rows<'r>, harvester: &mut Harvester) -> Option<Row<'r>> {
    let Harvester { rules, chunk, harvest, shortcuts, counts, .. } = harvester;
    let (chunk, widths) = (*chunk, rules.torn_below..=rules.widest);
    // A copy can stay in registers.
    let mut rest = rows.clone();
    let mut records = 0;
    let odd_one = if let [Shortcut::Tier { column, memo, .. }] = &shortcuts[..]
        && !harvest.lanes.is_empty()
    {
        let (column, lanes) = (*column, &mut harvest.lanes[..]);
        rest.find(#[inline(always)] |row| {
            let cell = row.cell(column).filter(|_| widths.contains(&row.cell_ends.len()));
            let Some(rank) = cell.and_then(|cell| memo.recall(Spelling::of(chunk, cell)?)) else { return true };
            lanes[rank].extend_span::<RECORD>(Span::new(chunk, row.start..row.end));
            counts[rank % counts.len()] += 1;
            records += 1;
            false
        })
    } else {
        let (items, wants_payloads) = (&mut harvest.items, harvest.wants_payloads);
        rest.find(#[inline(always)] |row| {
            let mut first_rank = 0;
            let len = if wants_payloads { row.end - row.start } else { 0 };
            let is_written = widths.contains(&row.cell_ends.len())
                && items.write_short::<{ SHORT_HEADER + KEYS + 4 * RECORD }>(row.start, #[inline(always)] |room| {
                    let body = &mut room[SHORT_HEADER..];
                    let key_len = write_keys(shortcuts, chunk, *row, body, &mut first_rank)?;
                    match window::<RECORD>(chunk, row.start) {
                        _ if first_rank >= counts.len() => return None,
                        Some(record) if len <= RECORD => body[key_len..][..RECORD].copy_from_slice(record),
                        _ => copy_long(&chunk[row.start..][..len], &mut body[key_len..])?,
                    }
                    Some((key_len as u8, key_len as u8, key_len + len))
                });
            counts[first_rank % counts.len()] += u32::from(is_written);
            records += u64::from(is_written);
            !is_written
        })
    };
    harvest.findings.records += records;
    *rows = rest;
    odd_one
}

/// Returns the length of the keys.
#[inline(always)]
fn write_keys(shortcuts: &[Shortcut], chunk: &[u8], row: Row, body: &mut [u8], first_rank: &mut usize) -> Option<usize> {
    let mut len = 0;
    for shortcut in shortcuts {
        match shortcut {
            Shortcut::Tier { column, memo, count } => {
                let rank = memo.recall(Spelling::of(chunk, row.cell(*column)?)?)?;
                let (key, key_len) = Tiering::key(rank, *count);
                body[len..][..key.len()].copy_from_slice(&key);
                *first_rank = if len == 0 { rank } else { *first_rank };
                len += key_len;
            }
            Shortcut::Integer { column, descending } => {
                let cell = row.cell(*column)?;
                let bytes = window::<8>(chunk, cell.start)?;
                let cell_len = cell.end - cell.start;
                let has_cr = bytes[cell_len.wrapping_sub(1) % 8] == b'\r' && cell_len <= 8;
                let (key, key_len) = number::short_integer(*bytes, cell_len.wrapping_sub(has_cr.into()), *descending)?;
                body[len..][..key.len()].copy_from_slice(&key);
                len += key_len;
            }
            Shortcut::None => return None,
        }
        if len > KEYS - 8 {
            return None;
        }
    }
    Some(len)
}

#[inline(never)]
fn copy_long(record: &[u8], room: &mut [u8]) -> Option<()> {
    room.get_mut(..record.len()).map(|room| room.copy_from_slice(record))
}
