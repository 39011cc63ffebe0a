//! Leaving out the records that `--only` and a window of time do not choose.

use super::key_writer::{InvalidKey, KeyWriter};
use crate::error::Error;
use crate::format::Cells;
use crate::record::Sign;
use crate::table::plan::FilePlan;
use crate::table::source::Record;
use crate::time::TimeShape;

/// One thread's state for one chunk.
pub struct Chooser<'a> {
    plan: &'a FilePlan,
    /// Those of the last time that was found comparable with the window.
    comparable: Option<TimeShape>,
}

pub enum Refusal {
    Invalid(InvalidKey),
    /// The window does not suit the file.
    Incomparable(Error),
}

impl<'a> Chooser<'a> {
    /// `None` if all records are wanted.
    pub fn new(plan: &'a FilePlan) -> Option<Self> {
        (plan.keys.len() > plan.keys.ordering).then_some(Self { plan, comparable: None })
    }

    #[inline(always)]
    pub fn chooses(
        &mut self,
        record: &Record<impl Cells>,
        writer: &mut KeyWriter,
        signs: &mut Vec<Sign>,
    ) -> Result<bool, Refusal> {
        let FilePlan { keys, encoders, seen, .. } = self.plan;
        let mut is_listed = true;
        for (key, encoder) in encoders.iter().enumerate().skip(keys.ordering) {
            let Some(tiers) = encoder.tiers() else { break };
            let rank = writer.rank(key, tiers, record).map_err(Refusal::Invalid)?;
            if tiers.rest() == Some(encoder.rank(tiers, rank)) {
                is_listed = false;
            } else {
                seen.note_listed(key);
            }
        }
        let Some(window) = keys.window.as_ref().filter(|_| is_listed) else { return Ok(is_listed) };
        let (time, shape) = writer.time(keys.len() - 1, record, signs).map_err(Refusal::Invalid)?;
        let Some(time) = time else { return Ok(false) };
        if self.comparable != Some(shape) {
            window.check_comparable(shape).map_err(Refusal::Incomparable)?;
            self.comparable = Some(shape);
        }
        Ok(self.plan.window_keys.contains(&time))
    }
}
