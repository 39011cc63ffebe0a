//! The quick ways to a key from a cell as it stands.

use std::ops::Range;

use crate::format::csv::{Row, Rows};
use crate::key::{Decimal, number};
use crate::memory::Span;
use crate::record::Tiering;
use crate::table::plan::FilePlan;
use crate::table::scan::rank_cache::{PackedCell, RankCache};
use crate::table::scan::rank_index::RankIndex;

pub enum Shortcut<'a> {
    Remembered { column: usize, memo: RankCache, tiers: usize },
    Listed { column: usize, directory: &'a RankIndex, tiers: usize },
    Number { column: usize, mark: Decimal, descending: bool },
    None,
}

impl<'a> Shortcut<'a> {
    pub fn to(key: usize, rules: &'a FilePlan) -> Self {
        let (encoder, column) = (&rules.encoders[key], rules.columns[key]);
        let tiers = encoder.tiers().map(|tiers| tiers.count());
        match (tiers, &rules.keys.directories[key], encoder.number_form()) {
            (Some(tiers), Some(directory), _) => Self::Listed { column, directory, tiers },
            (Some(tiers), None, _) => Self::Remembered { column, memo: RankCache::new(), tiers },
            (.., Some((mark, descending))) => Self::Number { column, mark, descending },
            _ => Self::None,
        }
    }

    /// Starts bringing into the cache what `rows` will need.
    #[inline(never)]
    pub fn warm(&self, chunk: &[u8], rows: &Rows) {
        let Self::Listed { column, directory, .. } = *self else { return };
        for cell in rows.clone().filter_map(|row| bare(chunk, row.cell(column)?)) {
            PackedCell::of(chunk, cell).into_iter().for_each(|spelling| directory.warm(spelling));
        }
    }

    /// Writes the key of `row` to `room`. Gives its length, and its rank if it is a tier, else 0.
    #[inline(always)]
    pub fn write(&self, chunk: &[u8], row: Row, room: &mut [u8; 16]) -> Option<(usize, usize)> {
        let (rank, tiers) = match *self {
            Self::Remembered { column, ref memo, tiers } => {
                (memo.recall(PackedCell::of(chunk, row.cell(column)?)?)?, tiers)
            }
            Self::Listed { column, directory, tiers } => {
                (directory.find(PackedCell::of(chunk, bare(chunk, row.cell(column)?)?)?)?, tiers)
            }
            Self::Number { column, mark, descending } => {
                let text = Span::new(chunk, bare(chunk, row.cell(column)?)?);
                return Some((number::short_key(text, mark, descending, room)?, 0));
            }
            Self::None => return None,
        };
        let (key, len) = Tiering::key(rank, tiers);
        room[..key.len()].copy_from_slice(&key);
        Some((len, rank))
    }
}

/// A cell without the CR of a CRLF, and without quotes around it. Any space or quote that is left
/// makes it neither a short number nor a value of the directory.
#[inline(always)]
fn bare(chunk: &[u8], cell: Range<usize>) -> Option<Range<usize>> {
    Some(match chunk.get(cell.clone())? {
        // Past the quote and the CR in one comparison.
        [.., b'#'..=255] => cell,
        [b'"', .., b'"'] => cell.start + 1..cell.end - 1,
        [b'"', .., b'"', b'\r'] => cell.start + 1..cell.end - 2,
        [.., b'\r'] => cell.start..cell.end - 1,
        _ => return None,
    })
}
