//! Levels in JSON Lines that only `--format log` would match to their tiers.

use super::Finding;
use crate::doubt::Doubt;
use crate::error::quoted;
use crate::format::Format;
use crate::format::log::{self, Levels, is_level_name};
use crate::key::Tiers;
use crate::table::detect::{Layout, Sample};

const REMEDY: &str = "to match levels by meaning, such as 50 to error or warning to warn, \
    use --format log";

/// `*` takes a level that means the same as a listed one.
pub fn unlisted_synonym(sample: &Sample, layout: &Layout) -> Option<Finding> {
    let (key, tiers) = level_key(sample, layout)?;
    tiers.rest()?;
    let levels = Levels::new(tiers.values());
    unlisted(sample, layout, key, tiers).find_map(|(start, value)| {
        let tier = quoted(levels.get(&value)?.synonym.as_ref()?);
        let cause = format!("the level {} sorts with *, though it means {tier}", quoted(&value));
        Some(Finding::new(Doubt::UnlistedLevel, start, cause, REMEDY))
    })
}

/// For the error that an unlisted level will be, unless the sample shows that it would not help.
pub fn level_remedy(sample: &Sample, layout: &Layout) -> Option<&'static str> {
    let (key, tiers) = level_key(sample, layout).filter(|(_, tiers)| tiers.rest().is_none())?;
    let may_help = match unlisted(sample, layout, key, tiers).next() {
        Some((_, value)) => Levels::new(tiers.values()).get(&value)?.synonym.is_some(),
        None => !sample.is_complete,
    };
    may_help.then_some(REMEDY)
}

/// In JSON Lines, the key on `level` that lists names of levels.
fn level_key<'a>(sample: &Sample<'a>, layout: &Layout) -> Option<(usize, &'a Tiers)> {
    if layout.syntax.format() != Format::Jsonl {
        return None;
    }
    let key = sample.keys.columns.iter().position(log::is_level)?;
    let tiers = sample.keys.encoders[key].tiers()?;
    let is_field = sample.keys.fixed_sources[key].is_none();
    (is_field && tiers.values().any(is_level_name)).then_some((key, tiers))
}

/// The sample's values that no tier lists, each with the start of its record.
fn unlisted<'a>(
    sample: &'a Sample,
    layout: &'a Layout,
    key: usize,
    tiers: &'a Tiers,
) -> impl Iterator<Item = (usize, Vec<u8>)> {
    let values = layout
        .records(sample)
        .map(move |row| (row.span.start, row.start_of_value(layout.sources[key])));
    values.filter(|(_, value)| tiers.find_listed(value).is_err())
}
