//! What the conditions and the window ask of their keys, in the terms of one file.

use super::keys::Keys;
use super::window::TimeWindow;
use crate::error::{Error, Result, quoted};
use crate::key::{Comparison, Encoder, KeyRange, Test};

/// What the key with this number has to be for its record to be kept.
pub struct Requirement {
    pub key: usize,
    pub kept: Kept,
}

pub enum Kept {
    /// That of the listed values, or of all others.
    Rank(usize),
    /// For a date key, the window says which times can be compared with the range.
    Range(KeyRange, Option<TimeWindow>),
}

pub const LISTED: usize = 0;

/// Those of lists come first. It has the date `encoders` read times as their bounds are written.
pub fn requirements(keys: &Keys, encoders: &mut [Encoder]) -> Result<Vec<Requirement>> {
    let mut all: Vec<Requirement> = Vec::new();
    for (key, encoder) in encoders.iter_mut().enumerate().skip(keys.ordering) {
        let kept = match (keys.condition(key).map(|condition| &condition.test), &keys.window) {
            (Some(Test::Listed), _) => Kept::Rank(LISTED),
            (Some(Test::Unlisted), _) => Kept::Rank(LISTED + 1),
            (Some(Test::Compare(comparison)), _) => compare(keys, key, encoder, comparison)?,
            (None, window) => {
                let window = window.clone().expect("the last key is the window's");
                if window.is_as_written {
                    encoder.take_times_as_written();
                }
                Kept::Range(KeyRange::of(window.keys(encoder)), Some(window))
            }
        };
        let new = Requirement { key, kept };
        if all.iter().any(|earlier| earlier.excludes(&new, keys)) {
            let cause = format!("no value of {} can meet all the conditions", keys.columns[key]);
            return Err(Error::usage(cause)
                .note("all have to hold, as in --only 'ms>=100' --only 'ms<500'"));
        }
        all.push(new);
    }
    all.sort_by_key(|requirement| matches!(requirement.kept, Kept::Range(..)));
    Ok(all)
}

impl Requirement {
    /// Whether both compare one column in one way, and no value meets both.
    fn excludes(&self, other: &Self, keys: &Keys) -> bool {
        let (Kept::Range(own, _), Kept::Range(others, _)) = (&self.kept, &other.kept) else {
            return false;
        };
        let text = |key| keys.condition(key).map(|condition| condition.key.to_string());
        text(self.key) == text(other.key) && (own.is_before(others) || others.is_before(own))
    }
}

fn compare(
    keys: &Keys,
    key: usize,
    encoder: &mut Encoder,
    comparison: &Comparison,
) -> Result<Kept> {
    let (column, value) = (&keys.columns[key], &comparison.value);
    let window = encoder.times().and_then(|times| TimeWindow::at(value, times, &keys.order.values));
    if window.as_ref().is_some_and(|window| window.is_as_written) {
        encoder.take_times_as_written();
    }
    let bound = match &window {
        Some(window) => Some(window.keys(encoder).into_inner().0),
        None => encoder.key_of_bound(value),
    };
    let Some(bound) = bound else {
        let values = encoder.found_type().unwrap_or("values of that type");
        return Err(Error::usage(format!(
            "{} cannot be compared with the {values} in {column}",
            quoted(value)
        ))
        .note("give one such value, as in 'ms>2000.5', 'took>=1.5s' or 'day<2024-03-05'"));
    };
    Ok(Kept::Range(encoder.keys_beside(&bound, comparison), window))
}
