//! Which doubts are looked for in each sample, and which in all files together.

use std::collections::BTreeMap;

use super::finding::Finding;
use super::{formats, header, tiers, times, words};
use crate::doubt::Doubt;
use crate::error::{Error, Result, quoted};
use crate::input::LineEnds;
use crate::key::{Encoder, idle_flags};
use crate::message::Level;
use crate::record::{Doubts, Location};
use crate::report::Report;
use crate::table::detect::Detection;
use crate::table::keys::Keys;
use crate::table::plan::Emit;
use crate::table::sample::Sample;
use crate::table::seen_columns::SeenColumns;

/// What the samples of a job's files have shown so far.
pub struct Checks {
    doubts: Doubts,
    /// The line ends of the first file that has records.
    ends: Option<LineEnds>,
    offsets: times::FirstOffsets,
    /// By key, a doubt that holds only if no record turns out to be in a listed tier.
    unmatched_tiers: BTreeMap<usize, (Location, Error)>,
}

impl Checks {
    pub fn new(doubts: &Doubts) -> Self {
        Self {
            doubts: doubts.clone(),
            ends: None,
            offsets: times::FirstOffsets::default(),
            unmatched_tiers: BTreeMap::new(),
        }
    }

    /// `encoders` have what the first records settle.
    pub fn in_sample(
        &mut self,
        sample: &Sample,
        detection: &Detection,
        encoders: &[Encoder],
    ) -> Result<()> {
        use Doubt::*;
        let Self { doubts, ends, .. } = self;
        let layout = &detection.layout;
        let first_ends = layout.has_records().then(|| *ends.get_or_insert(sample.ends));
        let mut findings = Vec::new();
        let mut look_for = |doubt, check: &mut dyn FnMut() -> Option<Finding>| {
            if doubts.wants(doubt) {
                findings.extend(check().map(|finding| (doubt, finding)));
            }
        };
        look_for(AmbiguousFormat, &mut || formats::other_format(sample, detection));
        look_for(AmbiguousFormat, &mut || formats::json_document(sample, layout));
        look_for(OtherQuoting, &mut || formats::other_marks(sample, layout));
        look_for(LineEnds, &mut || formats::nul_bytes(sample));
        look_for(LineEnds, &mut || formats::mixed_line_ends(sample, first_ends?));
        look_for(RowsAboveHeader, &mut || header::rows_above(sample, layout));
        look_for(RowsAboveHeader, &mut || header::commented_rows(sample, layout));
        look_for(ExtraHeader, &mut || header::extra_header(sample, layout));
        look_for(RepeatedHeader, &mut || header::second_table(sample, layout));
        look_for(ShiftedWords, &mut || words::row_names(sample, layout));
        look_for(PartialDate, &mut || times::partial_date(sample, layout, encoders));
        look_for(AmbiguousFormat, &mut || times::unclear_log(sample, layout));
        look_for(MixedZones, &mut || self.offsets.differ(sample, layout, encoders));
        findings.sort_by_key(|(_, finding)| finding.start);
        for (doubt, Finding { start, why }) in findings {
            doubts.raise(doubt, Some(&sample.locate(start)), why)?;
        }
        for key in [0].into_iter().chain(sample.keys.ordering..sample.keys.len()) {
            if !self.unmatched_tiers.contains_key(&key)
                && let Some(Finding { start, why }) = tiers::unmatched_tiers(sample, layout, key)
            {
                self.unmatched_tiers.insert(key, (sample.locate(start), why));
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
    ) -> Result<()> {
        let first_key = &keys.encoders[0];
        let rest = first_key.tiers().and_then(|tiers| Some(first_key.rank(tiers, tiers.rest()?)));
        let chosen = report.written;
        let is_all_rest = chosen > 0 && rest.is_some_and(|rank| report.tiers.count(rank) == chosen);
        for (key, (location, why)) in std::mem::take(&mut self.unmatched_tiers) {
            let is_unmatched = if key == 0 { is_all_rest } else { !seen.has_listed(key) };
            if is_unmatched {
                // Another shard may have such records.
                let level = if is_shard { Level::Note } else { Level::Error };
                self.doubts.raise_as(level, Doubt::UnmatchedTiers, Some(&location), why)?;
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
