//! Which doubts are looked for in each sample, and which in all files together.

use std::collections::BTreeMap;

use super::{formats, header, tiers, times, words};
use crate::doubt::Doubt;
use crate::error::{Error, Result, quoted};
use crate::input::LineEnds;
use crate::key::{Encoder, idle_flags};
use crate::message::Level;
use crate::record::Doubts;
use crate::report::Report;
use crate::table::detect::Layout;
use crate::table::emit::Emit;
use crate::table::keys::Keys;
use crate::table::sample::{Row, Sample};
use crate::table::seen_columns::SeenColumns;

/// What the samples of a job's files have shown so far.
#[derive(Default)]
pub struct Checks {
    /// The line ends of the first file that has records.
    ends: Option<LineEnds>,
    offsets: times::FirstOffsets,
    /// By key, a doubt that holds only if no record turns out to be in a listed tier.
    unmatched_tiers: BTreeMap<usize, Error>,
}

impl Checks {
    /// Stops at the earliest line in doubt. `rows` are the first records, and `encoders` have what
    /// those settle.
    pub fn in_sample(
        &mut self,
        sample: &Sample,
        layout: &Layout,
        rows: &[Row],
        encoders: &[Encoder],
        doubts: &Doubts,
    ) -> Result<()> {
        use Doubt::*;
        let first_ends = layout.has_records().then(|| *self.ends.get_or_insert(sample.ends));
        let checks = [
            (AmbiguousFormat, formats::other_format(sample, layout)),
            (AmbiguousFormat, formats::json_document(sample, layout)),
            (OtherQuoting, formats::other_marks(sample, layout)),
            (LineEnds, formats::nul_bytes(sample)),
            (LineEnds, first_ends.and_then(|first| formats::mixed_line_ends(sample, first))),
            (RowsAboveHeader, header::rows_above(sample, layout, rows)),
            (RowsAboveHeader, header::commented_rows(sample, layout)),
            (ExtraHeader, header::extra_header(sample, layout, rows)),
            (RepeatedHeader, header::second_table(sample, layout, rows)),
            (ShiftedWords, words::row_names(sample, layout)),
            (PartialDate, times::partial_date(sample, layout, encoders)),
            (AmbiguousFormat, times::unclear_log(sample, layout)),
            (MixedZones, self.offsets.differ(sample, layout, encoders)),
        ];
        let found = checks.into_iter().filter_map(|(doubt, why)| Some((doubt, why?)));
        let wanted = found.filter(|&(doubt, _)| doubts.wants(doubt));
        if let Some((doubt, why)) = wanted.min_by_key(|(_, why)| why.line()) {
            doubts.raise(doubt, None, why)?;
        }
        for key in [0].into_iter().chain(sample.keys.ordering..sample.keys.len()) {
            if !self.unmatched_tiers.contains_key(&key)
                && let Some(why) = tiers::unmatched_tiers(sample, layout, key)
            {
                self.unmatched_tiers.insert(key, why);
            }
        }
        Ok(())
    }

    pub fn in_all_files(
        &mut self,
        keys: &Keys,
        is_shard: bool,
        seen: &SeenColumns,
        report: &Report,
        doubts: &Doubts,
    ) -> Result<()> {
        let first_key = &keys.encoders[0];
        let rest = first_key.tiers().and_then(|tiers| Some(first_key.rank(tiers, tiers.rest()?)));
        let chosen = report.written;
        let is_all_rest =
            chosen > 0 && rest.and_then(|rank| report.tiers.count(rank)) == Some(chosen);
        for (key, why) in std::mem::take(&mut self.unmatched_tiers) {
            let is_unmatched = if key == 0 { is_all_rest } else { !seen.has_listed(key) };
            if is_unmatched {
                // Another shard may have such records.
                let level = if is_shard { Level::Note } else { Level::Error };
                doubts.raise_as(level, Doubt::UnmatchedTiers, None, why)?;
            }
        }
        Ok(())
    }
}

/// Raises a doubt if a flag could have no effect on any input.
pub fn check_flags(keys: &Keys, emit: Emit, doubts: &Doubts) -> Result<()> {
    let order = &keys.order;
    let mut idle = idle_flags(&order.values, &order.keys);
    idle.retain(|&flag| flag != "--missing" || !emit.keeps_empty_keys);
    let why = if let Some(&first) = idle.first() {
        let key_type = match first {
            "--decimal" | "--missing" => "num",
            "--locale" => "alpha",
            _ => "date",
        };
        Error::usage(format!("no key has a use for {}", idle.join(" or ")))
            .note(format!("give a key its type, as in -k COLUMN:{key_type}, or drop the flag"))
    } else if let Some(pattern) = &keys.unused_extract {
        let group = pattern.group_names().next().unwrap_or_default();
        Error::usage(format!("no key names a group of --extract {}", quoted(pattern.as_str())))
            .note(format!("add -k {}, or drop the flag", quoted(group)))
    } else {
        return Ok(());
    };
    doubts.raise(Doubt::UnusedFlag, None, why)
}
