//! Tiers that miss their values by mistake, and not because it was a quiet day.

use crate::error::{Error, quoted};
use crate::format::log::is_level_name;
use crate::format::text::fold;
use crate::key::Tiers;
use crate::key::number::is_any_number;
use crate::table::detect::Layout;
use crate::table::sample::{Kind, Sample};

/// Shorter words are often one edit apart.
const MIN_MISSPELT_LEN: usize = 5;
const MAX_RECORDS: usize = 500;
const MAX_TIERS: usize = 200;

/// It is a doubt only if no record of the whole job is in a listed tier.
pub fn unmatched_tiers(sample: &Sample, layout: &Layout, key: usize) -> Option<Error> {
    let tiers = sample.keys.encoders[key]
        .tiers()
        .filter(|tiers| tiers.rest().is_some() && tiers.values().len() > 0)?;
    let source = *layout.sources.get(key)?;
    let mut values = Vec::new();
    for row in layout.records(sample) {
        let value = row.start_of_value(source);
        if tiers.find_listed(&value).is_ok() {
            return None;
        }
        values.push((row.span.start, value));
    }
    let why = |start, hint: String, remedy| {
        Some(sample.bad_line(
            start,
            format!("no record is in a listed tier, though {hint}"),
            remedy,
        ))
    };
    if let Some((start, value)) = values.iter().find(|(_, value)| is_wrapped_tier(value, tiers)) {
        let hint = format!("this one has {}", quoted(value));
        let remedy = "list the value exactly as it is written; in a log, -k level=... looks past brackets and colours";
        return why(*start, hint, remedy);
    }
    for (start, value) in values.iter().take(MAX_RECORDS) {
        if let Some(tier) = misspelt_tier(value, tiers) {
            let hint = format!("this one's {} is nearly {}", quoted(value), quoted(tier));
            return why(*start, hint, "correct the tier, or list both with | between");
        }
    }
    let (tier, kind) = impossible_tier(sample, tiers, &values)?;
    let hint = format!("{} cannot be one of this column's {kind}", quoted(tier));
    why(values.first()?.0, hint, "list each value as the file has it")
}

/// A listed value that is no number among numbers, or no level among levels; and which they are.
fn impossible_tier<'t>(
    sample: &Sample,
    tiers: &'t Tiers,
    values: &[(usize, Vec<u8>)],
) -> Option<(&'t [u8], &'static str)> {
    let is_filled = |value: &&[u8]| Kind::of(sample, value).is_value();
    let values: Vec<_> = values.iter().map(|(_, value)| &value[..]).filter(is_filled).collect();
    let all_are =
        |test: fn(&[u8]) -> bool| !values.is_empty() && values.iter().all(|value| test(value));
    // Levels may be written as numbers.
    let mut listed = tiers.values().filter(is_filled).filter(|tier| !is_level_name(tier));
    if all_are(is_any_number) {
        Some((listed.find(|tier| !is_any_number(tier))?, "numbers"))
    } else {
        Some((listed.next().filter(|_| all_are(is_level_name))?, "levels"))
    }
}

fn is_wrapped_tier(value: &[u8], tiers: &Tiers) -> bool {
    let inner = unwrapped(value);
    !inner.is_empty() && tiers.find_listed(&inner).is_ok()
}

/// `value` without colour codes, punctuation around it, and `.0` after it.
fn unwrapped(value: &[u8]) -> Vec<u8> {
    let mut parts = value.split(|&byte| byte == 0x1b);
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let code_len = part.iter().position(u8::is_ascii_alphabetic).map_or(0, |last| last + 1);
        plain.extend(&part[code_len..]);
    }
    let is_around = |byte: &u8| byte.is_ascii_punctuation() || byte.is_ascii_whitespace();
    let start = plain.iter().position(|byte| !is_around(byte)).unwrap_or(plain.len());
    let end = plain.iter().rposition(|byte| !is_around(byte)).map_or(start, |last| last + 1);
    // A sign or a point makes another number.
    if plain.get(start).is_some_and(u8::is_ascii_digit)
        && matches!(plain[..start], [.., b'-' | b'.'])
    {
        return plain;
    }
    let inner = &plain[start..end];
    match inner.iter().rposition(|&byte| byte != b'0') {
        Some(point) if inner[point] == b'.' => inner[..point].to_vec(),
        _ => inner.to_vec(),
    }
}

/// Digits tell hosts, versions and codes apart, so a difference in one is no slip.
fn misspelt_tier<'t>(value: &[u8], tiers: &'t Tiers) -> Option<&'t [u8]> {
    let word = |text: &[u8]| String::from_utf8_lossy(&fold(text)).into_owned();
    let value = word(value);
    if value.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let is_one_edit_away = |tier: &&[u8]| {
        let tier = word(tier);
        tier.chars().filter(|c| c.is_alphabetic()).count() >= MIN_MISSPELT_LEN
            && strsim::osa_distance(&value, &tier) == 1
    };
    let is_about_as_long = |tier: &&[u8]| tier.len().abs_diff(value.len()) < 4;
    tiers.values().take(MAX_TIERS).filter(is_about_as_long).find(is_one_edit_away)
}
