//! The fast path for choosing among indexed rows of the usual width, by short cells. It is the twin
//! of the `Chooser`.

use super::encoder::RowEncoder;
use super::fast_key::FastKey;
use crate::cpu::Vectors;
use crate::format::csv::{Row, Rows};
use crate::key::SHORT_KEY_CAPACITY;
use crate::memory::Span;
use crate::record::Target;
use crate::table::choice::{Kept, LISTED, Requirement};

pub enum Next<'r> {
    Chosen(Row<'r>),
    /// It is for the plain path to decide.
    Declined(Row<'r>),
}

pub fn is_possible(encoder: &RowEncoder) -> bool {
    let requirements = &encoder.plan.requirements;
    let is_fast = |it: &Requirement| !matches!(encoder.keys.fast[it.key], FastKey::None);
    !requirements.is_empty() && requirements.iter().all(is_fast) && !encoder.keys.has_raw_marks
}

/// Passes over the rows that are left out, and gives the next other one. Where chosen rows are only
/// to be copied, it does that too.
#[inline(always)]
pub fn next<'r>(
    rows: &mut Rows<'r>,
    encoder: &mut RowEncoder,
    vectors: impl Vectors,
) -> Option<Next<'r>> {
    vectors.apart(
        #[inline(always)]
        move || {
            let RowEncoder { plan, chunk, .. } = *encoder;
            let (keys, widths) = (&encoder.keys.fast[..], encoder.usual_widths.clone());
            let has_greps = !plan.keys.greps.is_empty();
            let is_copy = plan.keys.tiering().is_none() && plan.prefix.is_none();
            let mut copies = match &mut encoder.output.target {
                Target::Tiers(tiers) if is_copy => tiers.buffers.first_mut(),
                _ => None,
            };
            let mut space = [0; SHORT_KEY_CAPACITY];
            let (mut rest, mut left_out, mut copied) = (rows.clone(), 0, 0);
            let next = 'rows: loop {
                let Some(row) = rest.next() else { break None };
                if !widths.contains(&row.cell_ends.len()) {
                    break Some(Next::Declined(row));
                }
                let mut is_kept = true;
                for &Requirement { key, ref kept } in &plan.requirements {
                    let Some((len, rank)) =
                        keys[key].write::<true>(chunk, row, &mut space, vectors)
                    else {
                        break 'rows Some(Next::Declined(row));
                    };
                    is_kept &= match kept {
                        &Kept::Rank(kept) => {
                            if rank == LISTED {
                                plan.seen.note_listed(key);
                            }
                            rank == kept
                        }
                        Kept::Range(range, _) => range.contains(Span::new(&space, 0..len)),
                    };
                }
                match &mut copies {
                    _ if !is_kept => left_out += 1,
                    _ if has_greps => break Some(Next::Declined(row)),
                    Some(copies) => {
                        copies.extend_span::<128>(Span::new(chunk, row.start..row.end));
                        copied += 1;
                    }
                    None => break Some(Next::Chosen(row)),
                }
            };
            *rows = rest;
            encoder.output.counts.records += left_out + copied;
            encoder.output.counts.left_out += left_out;
            next
        },
    )
}
