//! The fast ways to a key from a cell as it stands.

use std::ops::Range;

use super::row_filter::RowFilter;
use crate::cpu::Vectors;
use crate::format::csv::{Row, Rows, short_value};
use crate::format::{Cells, Value};
use crate::key::number::{ShortNumber, mark_of};
use crate::key::{SHORT_KEY_CAPACITY, ShortEncoder};
use crate::memory::Span;
use crate::record::RankEncoder;
use crate::table::plan::FilePlan;
use crate::table::ranks::{PackedCell, RankCache, RankIndex};
use crate::time::TimeShape;

/// [`ShortNumber::write`], with the vectors that the calling loop has or can get.
pub trait NumberWriter: Fn(ShortNumber, Span, &mut [u8; 16]) -> Option<usize> + Copy {}

impl<F: Fn(ShortNumber, Span, &mut [u8; 16]) -> Option<usize> + Copy> NumberWriter for F {}

pub enum FastKey<'a> {
    Cached {
        column: usize,
        cache: RankCache,
        ranks: RankEncoder,
    },
    Indexed {
        column: usize,
        index: &'a RankIndex,
        ranks: RankEncoder,
    },
    Number {
        column: usize,
        form: ShortNumber,
    },
    /// Any other type. Only the plain path notes a new shape of time, which is then `known`.
    Value {
        column: usize,
        encoder: ShortEncoder<'a>,
        known: TimeShape,
        filter: RowFilter<'a>,
    },
    None,
}

impl<'a> FastKey<'a> {
    pub fn new(key: usize, plan: &'a FilePlan) -> Self {
        let encoder = &plan.encoders[key];
        let Some(column) = plan.sources[key].column() else { return Self::None };
        if let Some(tiers) = encoder.tiers() {
            let ranks = RankEncoder::new(tiers.count());
            return match &plan.keys.rank_indexes[key] {
                Some(index) if plan.encoding.is_utf_8() => Self::Indexed { column, index, ranks },
                _ => Self::Cached { column, cache: RankCache::new(), ranks },
            };
        }
        let dialect = plan.syntax.dialect();
        let is_undecoded = !plan.encoding.is_utf_8();
        match encoder.number_form() {
            Some(form) => Self::Number { column, form: ShortNumber { is_undecoded, ..form } },
            None => Self::Value {
                column,
                encoder: encoder.short_in(plan.encoding, dialect.is_none()),
                known: TimeShape::NONE,
                filter: RowFilter::new(plan, key),
            },
        }
    }

    /// Starts bringing into the processor's cache what `rows` will need.
    #[inline(never)]
    pub fn prefetch(&self, chunk: &[u8], rows: &Rows) {
        let Self::Indexed { column, index, .. } = *self else { return };
        let packed = |row: Row| PackedCell::of(chunk, bare(chunk, row.cell(column)?)?);
        for cell in rows.clone().filter_map(packed) {
            index.prefetch(cell);
        }
    }

    /// Writes the key of `row` to `space`. Gives its length, and its rank if it is a tier, else 0.
    /// Without `WITH_VALUES` it declines a [`Self::Value`], and leaves the loop more registers.
    #[inline(always)]
    pub fn write<const WITH_VALUES: bool>(
        &self,
        chunk: &[u8],
        row: Row,
        space: &mut [u8; SHORT_KEY_CAPACITY],
        vectors: impl Vectors,
    ) -> Option<(usize, usize)> {
        let (rank, ranks) = match *self {
            Self::Cached { column, ref cache, ranks } => {
                (cache.get(PackedCell::of(chunk, row.cell(column)?)?)?, ranks)
            }
            Self::Indexed { column, index, ranks } => {
                (index.get(PackedCell::of(chunk, bare(chunk, row.cell(column)?)?)?)?, ranks)
            }
            Self::Number { column, form } => {
                let text = Span::new(chunk, bare(chunk, row.cell(column)?)?);
                return Some((form.write(text, space.first_chunk_mut()?, vectors)?, 0));
            }
            Self::Value { column, ref encoder, known, ref filter } if WITH_VALUES => {
                let text = Span::new(chunk, short_value(chunk, row.cell(column)?, vectors)?);
                let (len, shape) = encoder.write(Value::text(text), space)?;
                let is_usual = filter.admits(chunk, row) && filter.admits_value(text);
                return (known.has(shape) && is_usual).then_some((len, 0));
            }
            Self::Value { .. } | Self::None => return None,
        };
        Some(write_rank(rank, ranks, space))
    }

    /// The rank of the record's tier, if the plain path has met its cell in this chunk.
    #[inline(always)]
    pub fn cached_rank(&self, chunk: &[u8], cells: &impl Cells) -> Option<usize> {
        let Self::Cached { column, cache, .. } = self else { return None };
        cache.get(PackedCell::of(chunk, cells.cell(*column)?)?)
    }

    /// Like [`Self::write`], for a record of any other format.
    #[inline(always)]
    pub fn write_from(
        &self,
        chunk: &[u8],
        cells: &impl Cells,
        scratch: &mut Vec<u8>,
        space: &mut [u8; SHORT_KEY_CAPACITY],
        write_number: impl NumberWriter,
    ) -> Option<(usize, usize)> {
        match *self {
            Self::Cached { ranks, .. } => {
                Some(write_rank(self.cached_rank(chunk, cells)?, ranks, space))
            }
            Self::Number { column, form } => {
                let value = cells.value(chunk, column, scratch);
                if mark_of(value, form.mark) != form.mark {
                    return None;
                }
                Some((write_number(form, value.text, space.first_chunk_mut()?)?, 0))
            }
            Self::Value { column, ref encoder, known, ref filter } => {
                // Its escapes would be undone for nothing.
                if cells.cell(column).is_some_and(|cell| cell.len() > SHORT_KEY_CAPACITY) {
                    return None;
                }
                let value = cells.value(chunk, column, scratch);
                let (len, shape) = encoder.write(value, space)?;
                (known.has(shape) && filter.admits_value(value.text)).then_some((len, 0))
            }
            Self::Indexed { .. } | Self::None => None,
        }
    }
}

#[inline(always)]
fn write_rank(
    rank: usize,
    ranks: RankEncoder,
    space: &mut [u8; SHORT_KEY_CAPACITY],
) -> (usize, usize) {
    let (key, len) = ranks.key(rank);
    space[..key.len()].copy_from_slice(&key);
    (len, rank)
}

/// A cell without the CR of a CRLF, and without quotes around it. Any space or quote that is left
/// makes it neither a short number nor a value of the index.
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
