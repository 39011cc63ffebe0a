//! Leaving out the records that the conditions and a window of time do not choose.

use super::key_writer::{InvalidKey, KeyWriter};
use crate::error::Error;
use crate::format::{Cells, Pattern};
use crate::record::Deferred;
use crate::table::choice::{Kept, LISTED, Requirement};
use crate::table::plan::FilePlan;
use crate::table::source::Record;
use crate::time::TimeShape;

/// One thread's state for one chunk.
pub struct Chooser<'a> {
    plan: &'a FilePlan,
    greps: Vec<Pattern>,
    /// By key, those of the last time that was found comparable with its bounds.
    comparable: Vec<Option<TimeShape>>,
}

pub enum Refusal {
    Invalid(InvalidKey),
    /// The window does not suit the file.
    Incomparable(Error),
}

impl<'a> Chooser<'a> {
    /// `None` if all records are wanted.
    pub fn new(plan: &'a FilePlan) -> Option<Self> {
        plan.keys.order.chooses().then(|| Self {
            plan,
            greps: plan.keys.greps.iter().map(|grep| grep.reading(plan.encoding)).collect(),
            comparable: vec![None; plan.keys.len()],
        })
    }

    #[inline(always)]
    pub fn chooses(
        &mut self,
        record: &Record<impl Cells>,
        writer: &mut KeyWriter,
        deferred: &mut Vec<Deferred>,
    ) -> Result<bool, Refusal> {
        let FilePlan { keys, encoders, requirements, seen, ends, .. } = self.plan;
        let mut is_kept = self.greps.iter().all(|grep| grep.is_match(ends.text(record.text())));
        for &Requirement { key, ref kept } in requirements {
            match kept {
                // Every list sees every record, since one that never matches may be misspelt.
                &Kept::Rank(kept) => {
                    let tiers = encoders[key].tiers().expect("it is a list");
                    let rank = writer.rank(key, tiers, record).map_err(Refusal::Invalid)?;
                    if rank == LISTED {
                        seen.note_listed(key);
                    }
                    is_kept &= rank == kept;
                }
                Kept::Range(..) if !is_kept => break,
                Kept::Range(range, window) => {
                    let shape;
                    (is_kept, shape) = match writer.is_within(key, range, record, deferred) {
                        Ok(found) => found,
                        Err(_)
                            if keys.condition(key).is_some() && writer.never_fits(key, record) =>
                        {
                            (false, None)
                        }
                        Err(invalid) => return Err(Refusal::Invalid(invalid)),
                    };
                    if let Some((window, new)) = window.as_ref().zip(shape)
                        && self.comparable[key] != shape
                    {
                        window.check_comparable(new).map_err(Refusal::Incomparable)?;
                        self.comparable[key] = shape;
                    }
                }
            }
        }
        Ok(is_kept)
    }
}
