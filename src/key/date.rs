//! Dates and times, as instants: five bytes of seconds and four of nanoseconds.

use std::sync::Arc;

use super::bucket::{self, Bucket};
use super::definition::Unit;
use super::options::ValueOptions;
use crate::error::Result;
use crate::format::{Value, ValueKind};
use crate::memory::{Buffer, Span};
use crate::time::{Instant, ParsedTime, TimeSettings, TimeShape};

/// Of a time that is not cut down to a unit.
pub const DATE_KEY_LEN: usize = 9;

#[derive(Clone)]
pub struct DateKey {
    pub settings: TimeSettings,
    /// Present if times are cut down to a unit.
    pub bucket: Option<Arc<Bucket>>,
}

impl DateKey {
    pub fn new(options: &ValueOptions, unit: Option<Unit>) -> Result<Self> {
        let mut settings = options.times()?;
        settings.is_by_day = matches!(unit, Some(Unit::Day | Unit::Month | Unit::Year));
        if settings.is_by_day {
            settings.take_as_written();
        }
        let bucket = unit.map(|unit| Arc::new(Bucket::new(unit, settings.zone())));
        Ok(Self { settings, bucket })
    }

    #[inline(always)]
    pub fn read(&self, value: Value) -> Option<(Instant, TimeShape)> {
        match value.kind {
            ValueKind::Time(time) => self.settings.instant(time),
            ValueKind::Text | ValueKind::JsonNumber => self.settings.read(value.text.bytes()),
        }
    }

    pub fn encode(&self, value: Value, key: &mut Buffer) -> Option<TimeShape> {
        let (instant, shape) = self.read(value)?;
        let (bytes, len) = self.key(instant, shape);
        key.extend_first(bytes.to_be_bytes(), len);
        Some(shape)
    }

    /// The fast twin of [`Self::encode`]. Writes the key of `value` to `out`, and gives its length.
    #[inline(always)]
    pub fn write(
        &self,
        value: Value,
        descending: bool,
        out: &mut [u8; 16],
    ) -> Option<(usize, TimeShape)> {
        match value.kind {
            ValueKind::Time(time) => self.write_time(time, descending, out),
            ValueKind::Text | ValueKind::JsonNumber => self.write_text(value.text, descending, out),
        }
    }

    /// Out of line, since it is long and every row loop has it.
    #[inline(never)]
    fn write_text(
        &self,
        text: Span,
        descending: bool,
        out: &mut [u8; 16],
    ) -> Option<(usize, TimeShape)> {
        self.write_time(self.settings.parse_fast(text)?, descending, out)
    }

    #[inline(always)]
    fn write_time(
        &self,
        time: ParsedTime,
        descending: bool,
        out: &mut [u8; 16],
    ) -> Option<(usize, TimeShape)> {
        let (instant, shape) = self.settings.instant(time)?;
        let (key, len) = self.key(instant, shape);
        *out = if descending { !key } else { key }.to_be_bytes();
        Some((len, shape))
    }

    /// The key, in the high bytes, and its length.
    #[inline(always)]
    pub fn key(&self, instant: Instant, shape: TimeShape) -> (u128, usize) {
        match &self.bucket {
            Some(bucket) => (bucket.key_of(instant, shape), bucket::KEY_LEN),
            None => (key_of(instant), DATE_KEY_LEN),
        }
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
