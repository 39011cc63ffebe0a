//! Durations such as `250ms`, `1h30m`, `1:27:09` and `PT1H`, by their length.

mod parse;

use super::amount::Quantity;
use super::decimal::Decimal;

#[derive(Clone)]
pub struct Duration;

impl Quantity for Duration {
    const NOUN: &str = "a duration";
    const EXAMPLES: &str = "durations look like 250ms, 1h30m, 21:31, 1:27:09 or PT1H";
    const USUAL_UNITS: &str = "ns|us|\u{b5}s|\u{3bc}s|ms|s|sec|m|min|h";

    fn count(value: &[u8], mark: Decimal) -> Option<i128> {
        parse::femtoseconds(value, mark)
    }

    /// Programs write `1.234s` all the time, and hardly anyone means 1234 seconds by it.
    fn favours_point(value: &[u8]) -> bool {
        let with_point = Self::parse(value, Decimal::Point);
        value.contains(&b'.')
            && with_point.is_some()
            && with_point != Self::parse(value, Decimal::Comma)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::ValueOptions;
    use crate::key::amount::AmountKey;
    use crate::key::key_type::KeyType;
    use crate::key::testing::Subject;

    fn spelled(millis: u64, spelling: u8) -> String {
        let fraction = millis % 1000;
        let seconds = millis / 1000;
        let minutes = seconds / 60;
        let hours = minutes / 60;
        let days = hours / 24;
        let (h, m, s) = (hours % 24, minutes % 60, seconds % 60);
        match spelling {
            0 => format!("{millis}ms"),
            1 => format!("{seconds}.{fraction:03} s"),
            2 => format!("{hours}h{m}m{s}.{fraction:03}s"),
            3 => format!("{}y{}d{h}h{m}m{s}s{fraction}ms", days / 365, days % 365),
            4 => format!("{minutes}:{s:02}.{fraction:03}"),
            5 => format!("{hours}:{m:02}:{s:02},{fraction:03}"),
            6 => format!("{days}-{h:02}:{m:02}:{s:02}.{fraction:03}"),
            _ => format!("P{days}DT{h}H{m}M{s}.{fraction:03}S"),
        }
    }

    #[test]
    fn keys_sort_like_their_lengths() {
        let draw = |rng: &mut fastrand::Rng| {
            let millis = rng.u64(..1 << 38) >> rng.u32(..38);
            let text = spelled(millis, rng.u8(..8));
            if rng.u8(..4) == 0 {
                (format!("-{text}"), -(millis as i64))
            } else {
                (text, millis as i64)
            }
        };
        Subject::new("k:duration").sorts_like(draw, Ord::cmp);
    }

    #[test]
    fn durations_as_programs_write_them() {
        let durations = Subject::new("k:duration");
        durations.orders(
            "-1 days -02:00:00 = -26h < -1 day, 23:59:59 = -1 days +23:59:59 = -1s = -PT1S = -0:01 \
             < 0 = 0s = 0:00 = P0D < 0.25ns < 1.5ns < 1µs = 1μs = 1us = 1e-6s < 1,500 ms = 1.5s = 0m1.500s = PT1,5S \
             < 21:31 = 21m31s = 21 min 31 sec < 90m = 1.5h = 1H30m = 90:00 = 1:30:00 = 1 hour, 30 minutes \
             < 2 hours ago = 2 Hours Ago = 2h < 1-02:30 = 1 day, 2:30 = 1-02:30:00 = 1.02:30:00 = 1 day, 2:30:00 = 1d2h30m \
             < 1.5 days = 36h < 2w = P2W = 14d < 1mo = P1M = 30d < 1y = P1Y = 365d < 2y4d < 1 year 400 days 00:00:01",
        );
        durations.refuses(&[
            "5", "1.5", "s", "5M", "1h30M", "1h30", "1:60", "1:2:3:4", ":30", "1:", "--1:00",
        ]);
        durations.refuses(&[
            "2024-03-05 10:00",
            "2024-03-05",
            "5 kg",
            "P",
            "1,5s",
            "1:30.5:00",
            "1h 2:30",
        ]);
        let options = ValueOptions { decimal: Some(Decimal::Comma), ..ValueOptions::default() };
        Subject::with("k:duration", &options).orders("1,25s < 1,5s = 1.500 ms = 0:01.5 = PT1.5S");
    }

    #[test]
    fn a_point_is_taken_for_the_decimal_mark() {
        let shown = ["1.234s", "1,5s", "1,234ms", "0:01.5", "1.234,5 ms"].map(|text| {
            AmountKey::<Duration>::new(Decimal::Point).decimal_shown_by(text.as_bytes())
        });
        assert_eq!(
            shown,
            [Some(Decimal::Point), Some(Decimal::Comma), None, None, Some(Decimal::Comma)]
        );
    }
}
