//! Dates and times, as instants: five bytes of seconds and four of nanoseconds.

use std::ops::Range;

use super::key_type::{Encoded, KeyError, KeyType};
use super::{ValueOptions, remedy};
use crate::error::{Error, Result};
use crate::format::{Value, ValueKind};
use crate::memory::Buffer;
use crate::time::{self, Instant, TimeFacts, TimeSettings};

const KEY_LEN: usize = 9;

#[derive(Clone)]
pub struct DateKey(TimeSettings);

impl DateKey {
    pub fn new(options: &ValueOptions) -> Result<Self> {
        let ValueOptions { date_format, zone, year, .. } = options;
        TimeSettings::new(date_format.as_deref(), zone.as_deref(), year.as_deref()).map(Self)
    }

    pub fn continuation(&self, value: &[u8], following: &[u8]) -> Option<Range<usize>> {
        time::continuation(self.0.parse(value)?, value, following)
    }

    /// Writes the key of `value` to `room`, and gives its length.
    #[inline(always)]
    pub fn write(
        &self,
        value: Value,
        descending: bool,
        room: &mut [u8; 16],
    ) -> Option<(usize, TimeFacts)> {
        let (instant, facts) = match value.kind {
            ValueKind::Time(time) => self.0.instant(time)?,
            ValueKind::Text | ValueKind::JsonNumber => self.0.read_fast(value.text)?,
        };
        let key = key_of(instant);
        *room = if descending { !key } else { key }.to_be_bytes();
        Some((KEY_LEN, facts))
    }
}

/// The key is in the high bytes.
#[inline(always)]
fn key_of(instant: Instant) -> u128 {
    // Seconds and nanoseconds have the same sign, so each can be shifted by itself.
    let seconds = (instant.as_secs() + (1 << 39)) as u128;
    let nanoseconds = (instant.subsec_nanos() + (1 << 30)) as u128;
    seconds << 88 | nanoseconds << 56
}

impl KeyType for DateKey {
    #[inline(always)]
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        let read = match value.kind {
            ValueKind::Time(time) => self.0.instant(time),
            ValueKind::Text | ValueKind::JsonNumber => self.0.read(value.text.bytes()),
        };
        let (instant, facts) = read.ok_or(KeyError::Malformed)?;
        key.extend_first(key_of(instant).to_be_bytes(), KEY_LEN);
        Ok(facts)
    }

    fn key_len_at_most(&self, _: &[u8]) -> usize {
        KEY_LEN
    }

    fn accepts(&self, value: &[u8]) -> bool {
        self.0.read(value).is_some()
    }

    fn explain(&self, _: KeyError, value: &[u8], subject: &str) -> Error {
        let (noun, remedy) = self.0.explain(value);
        let message = Error::bad_input(format!("{subject} is not {noun}")).note(remedy);
        if self.0.pattern().is_some() || is_date(value) || may_fit_a_pattern(value) {
            return message;
        }
        match remedy::other_type(value) {
            Some(other_type) => message.note(other_type),
            None => message,
        }
    }
}

/// Whether `value` is a date or a time without the help of any flag.
pub fn is_date(value: &[u8]) -> bool {
    TimeSettings::default().read(value).is_some()
}

/// `31012024`, `3.2024` and `5.3.24` are numbers or versions too, but would not sort by time as
/// such. Five digits are the most that a spreadsheet's count of days has.
fn may_fit_a_pattern(value: &[u8]) -> bool {
    let mut parts = value.split(|byte| b"./-".contains(byte));
    if !parts.clone().all(|part| part.iter().all(u8::is_ascii_digit)) {
        return remedy::may_be_date(value);
    }
    match parts.clone().count() {
        1 => value.len() > 5,
        2 => true,
        3 => parts.next_back().is_some_and(|year| year.len() > 1),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::Offset;

    use super::*;
    use crate::key::testing::Subject;

    #[test]
    fn keys_sort_like_their_instants() {
        let draw = |rng: &mut fastrand::Rng| {
            let nanoseconds = rng.i128(-10i128.pow(19)..10i128.pow(20)) >> rng.u32(..60);
            let time = jiff::Timestamp::from_nanosecond(nanoseconds).unwrap();
            let offset = Offset::from_seconds(1800 * rng.i32(-24..24)).unwrap();
            (time.display_with_offset(offset).to_string(), nanoseconds)
        };
        Subject::new("k:date").sorts_like(draw, Ord::cmp);
    }

    #[test]
    fn a_misfit_is_refused_with_the_pattern_alone() {
        let options = ValueOptions { date_format: Some("%d/%m/%Y".into()), ..Default::default() };
        for value in ["13/13/2024", "31.01.2024", "45356"] {
            let message = Subject::with("k:date", &options).refusal(value);
            assert!(message.contains("--date-format \"%d/%m/%Y\""), "{message}");
            assert_eq!(message.matches("--date-format").count(), 1, "{message}");
        }
    }
}
