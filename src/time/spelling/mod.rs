//! A time inside a line of a log, where nothing marks its end.

mod clock;
mod dates;
mod fast;

use std::sync::Arc;

use super::cursor::Cursor;
use super::parsed::{ClockPart, ParsedTime};
use super::pattern::Pattern;

/// How one file writes its times.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub style: Style,
    pub suffixes: Suffixes,
    /// Tried first. The style then only notices a time that does not fit it.
    pub pattern: Option<Arc<Pattern>>,
}

/// The order of a time's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// `2024-03-05 10:00:02,5`, `2024/3/5 10:00`, `2024-03-05-10.00.02.5`
    YearFirst,
    /// `20240305 10:00:02`, `20240305T100002`
    Compact,
    /// `05/Mar/2024:10:00:02`, `Tue, 5 Mar 2024 10:00:02`
    DayFirst,
    /// `Mar 5, 2024 10:00:02`
    MonthFirst,
    /// `Tue Mar  5 10:00:02 2024`
    YearLast,
    /// `Mar  5 10:00:02`
    Syslog,
    /// `05 Mar 10:00:02`
    DayAndMonth,
    /// `E0305 10:00:02.5`
    Glog,
    /// `03-05 10:00:02.500`
    Android,
    /// `05/03/24 10:00:02`: plainly a time, but only `--date-format` can say which.
    Ambiguous,
    TimeOfDay,
    DateAlone,
    Epoch,
}

/// Which words after a time of day belong to it. In another file they would start the message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suffixes {
    /// `+0100`, `-03`, `CET`. A `Z` or `+01:00` without a space before it always counts.
    pub zone: bool,
    /// `AM` and `PM`.
    pub meridiem: bool,
}

/// Something in the shape of a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    pub len: usize,
    /// `None` if it is ambiguous, or not in the calendar.
    pub time: Option<ParsedTime>,
}

impl Found {
    pub fn has_offset(self) -> bool {
        self.time.is_some_and(|time| time.clock == ClockPart::WithOffset)
    }
}

impl Style {
    /// Where two fit the same text, the earlier is meant.
    pub const WITH_CLOCK: [Self; 11] = [
        Self::YearFirst,
        Self::Compact,
        Self::DayFirst,
        Self::MonthFirst,
        Self::YearLast,
        Self::Syslog,
        Self::DayAndMonth,
        Self::Glog,
        Self::Android,
        Self::Ambiguous,
        Self::TimeOfDay,
    ];

    /// The time that `text` starts with.
    #[inline(never)]
    pub fn read(self, text: &[u8], suffixes: Suffixes) -> Option<Found> {
        if !text.first()?.is_ascii_alphanumeric() && self != Self::Ambiguous {
            return None;
        }
        let mut cursor = Cursor(text);
        let time = dates::read(self, &mut cursor, suffixes)?;
        Some(Found { len: text.len() - cursor.0.len(), time })
    }
}

impl Suffixes {
    pub const ALL: Self = Self { zone: true, meridiem: true };
}

impl Spelling {
    pub fn new(style: Style) -> Self {
        Self { style, suffixes: Suffixes::ALL, pattern: None }
    }

    pub fn from_pattern(pattern: Arc<Pattern>) -> Self {
        Self { pattern: Some(pattern), ..Self::new(Style::Ambiguous) }
    }

    /// The time that `text` starts with.
    #[inline(always)]
    pub fn read(&self, text: &[u8], plain: bool) -> Option<Found> {
        if let Some(pattern) = &self.pattern {
            return pattern.find(text).or_else(|| self.style.read(text, self.suffixes));
        }
        if !plain && let Some(found) = fast::read(self.style, text, self.suffixes) {
            return Some(found);
        }
        self.style.read(text, self.suffixes)
    }
}

impl Pattern {
    /// The time that `text` starts with, unless it ends in the middle of a number.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Found> {
        // jiff skips spaces before a number.
        text.first().filter(|byte| !byte.is_ascii_whitespace())?;
        let (time, len) = self.parse_prefix(text)?;
        let cuts_a_number = matches!(text[len.checked_sub(1)?..], [b'0'..=b'9', b'0'..=b'9', ..]);
        (!cuts_a_number).then_some(Found { len, time: Some(time) })
    }
}

/// Panics if a fast path takes `text` and finds another time. Returns whether one took it.
#[cfg(any(test, fuzzing))]
pub fn compare_twins(text: &[u8]) -> bool {
    let mut is_taken = false;
    for style in Style::WITH_CLOCK.into_iter().chain([Style::DateAlone, Style::Epoch]) {
        for suffixes in [Suffixes::ALL, Suffixes { zone: false, meridiem: false }] {
            let fast = fast::read(style, text, suffixes);
            let plain = style.read(text, suffixes);
            assert!(fast.is_none() || fast == plain, "{style:?}: {}", text.escape_ascii());
            is_taken |= fast.is_some();
        }
    }
    is_taken
}

#[cfg(test)]
mod tests {
    use super::Style::*;
    use super::*;
    use crate::time::TimeSettings;

    /// Each is 2024-03-05T22:00:02.5Z, and the time ends at the bar.
    const EXAMPLES: [(Style, &str); 21] = [
        (YearFirst, "2024-03-05 22:00:02,500| - INFO"),
        (YearFirst, "2024-03-05T23:00:02.5+01:00|]"),
        (YearFirst, "2024-03-05 14:00:02.500 PST| [1]"),
        (YearFirst, "2024-03-05 19:00:02.500 -03| [1]"),
        (YearFirst, "2024/03/05 - 22:00:02.500|:DEBUG:"),
        (YearFirst, "2024-03-05-22.00.02.500000| R02"),
        (YearFirst, "2024-03-05 22:00:02.500 UTC|:10.0.0.1"),
        (YearFirst, "2024-03-05\u{a0}22:00:02.5|\u{a0}x"),
        (YearFirst, "2024 Mar  5 22:00:02.5| PMD"),
        (Compact, "20240305-22:0:2:500|;Step"),
        (Compact, "20240305T220002.5Z| x"),
        (DayFirst, "05/Mar/2024:17:00:02.5 -0500|] \"GET"),
        (DayFirst, "Tue, 5 Mar 2024 22:00:02.5 GMT| x"),
        (MonthFirst, "Mar 05, 2024 10:00:02.5 PM| org.x"),
        (YearLast, "Tue Mar 05 22:00:02.500000 2024|] [core"),
        (YearLast, "Tue Mar  5 23:00:02.5 CET 2024|: x"),
        (Syslog, "Mar  5 22:00:02.5| utc-host"),
        (DayAndMonth, "05 Mar 22:00:02.500| * Ready"),
        (Glog, "E0305 22:00:02.500000|    7 f.cc"),
        (Glog, "I20240305 22:00:02.500000| 7 f.cc"),
        (Android, "03-05 22:00:02.500|  1702"),
    ];

    #[test]
    fn each_style_finds_its_time_and_its_end() {
        let settings = TimeSettings::new(None, None, Some("2024")).unwrap();
        for (style, example) in EXAMPLES {
            let found = style.read(example.replace('|', "").as_bytes(), Suffixes::ALL);
            assert_eq!(found.map(|found| found.len), example.find('|'), "{example}");
            let (instant, _) = settings.instant(found.unwrap().time.unwrap()).unwrap();
            assert_eq!(instant.as_millis(), 1_709_676_002_500, "{example}");
        }
    }

    #[test]
    fn some_times_have_no_one_meaning() {
        let texts = "17/06/09 20:10:40|081109 203615|10.30 16:49:06|3/5/2024 1:00:02 PM|\
            240305  9:00:02|05-Mar-24 10:00|août 19 11:08:37|0305/100002.123|2024年3月5日 10:00:02";
        for text in texts.split('|') {
            let found = Ambiguous.read(text.as_bytes(), Suffixes::ALL);
            assert_eq!(found, Some(Found { len: text.len(), time: None }), "{text}");
        }
        assert_eq!(YearFirst.read(b"2023-02-29 10:00", Suffixes::ALL).unwrap().time, None);
    }

    #[test]
    fn some_text_is_no_time() {
        for text in ["00:11:22:33:44:55", "10.0.0.1 10:00", "45:10", "12:3", "1700000000abc"] {
            for style in Style::WITH_CLOCK.into_iter().chain([DateAlone, Epoch]) {
                assert_eq!(style.read(text.as_bytes(), Suffixes::ALL), None, "{style:?}: {text}");
            }
        }
    }

    #[test]
    fn the_fast_paths_agree() {
        let patterns = ["%F %T", "%Y/%m/%dT%T", "%d/%b/%Y:%T", "%b %e %T", "E%m%d %T", "%m-%d %T"];
        let ends = ["", ".5", ",123", ":45", ".1234567891"];
        let suffixes = ["", "Z", " +0100]", "-05:30", " PM", " CET", " -1234 ", " x", "7"];
        let mut rng = fastrand::Rng::with_seed(16);
        let mut taken = 0;
        for _ in 0..6000 {
            let time = jiff::Timestamp::from_second(rng.i64(0..4_000_000_000)).unwrap();
            let mut text = time.strftime(rng.choice(patterns).unwrap()).to_string().into_bytes();
            text.extend(rng.choice(ends).unwrap().bytes());
            text.extend(rng.choice(suffixes).unwrap().bytes());
            if let Some(byte) = text.get_mut(rng.usize(..60)) {
                *byte = rng.choice(*b"0369/:- .aT").unwrap();
            }
            taken += usize::from(compare_twins(&text));
        }
        assert!(taken > 2000, "{taken}");
    }
}
