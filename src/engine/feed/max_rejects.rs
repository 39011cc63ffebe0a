//! The limit on invalid records.

use crate::error::{Error, Result};
use crate::report::Report;

#[derive(Clone, Copy, Debug)]
pub enum MaxRejects {
    Count(u64),
    /// Of all records, valid or not.
    Percent(f64),
}

impl MaxRejects {
    pub fn check(self, report: &Report) -> Result<()> {
        let Report { rejected, records, .. } = *report;
        let all = rejected + records;
        let cause = match self {
            Self::Count(most) if rejected > most => {
                format!("more records are invalid than the {most} that --max-rejects allows")
            }
            Self::Percent(most) if 100.0 * rejected as f64 > most * all as f64 => format!(
                "{rejected} of {all} records are invalid, more than the {most}% that --max-rejects allows"
            ),
            Self::Count(_) | Self::Percent(_) => return Ok(()),
        };
        Err(Error::bad_input(cause)
            .note("nothing was written; run without --rejects to see the first"))
    }
}
