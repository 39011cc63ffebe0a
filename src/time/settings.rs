//! From a cell to an instant, under `--date-format`, `--zone`, `--year` and what the data settles.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::clock::Suffixes;
use super::day_order::DayOrder;
use super::given::{Given, Instant};
use super::grammar::{Found, Grammar, Style};
use super::parsed::{ClockPart, ParsedTime};
use super::pattern::Pattern;
use super::pattern_layout::Layout;
use super::shape::TimeShape;
use super::zone::Zone;
use super::{cell, epoch, fixed_width, hint};
use crate::error::{Result, quoted};
use crate::memory::Span;

/// So many of a sample's values suggest a fast path, and so many more try each one.
const EXAMPLES: usize = 8;
const TRIALS: usize = 200;

/// Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct TimeSettings {
    pub(super) grammar: Grammar,
    pub(super) pattern: Option<Arc<Pattern>>,
    /// The pattern that the sampled values have, where they have settled the order.
    settled: Option<String>,
    /// The fast path of `--date-format`, or of the pattern that most sampled values have.
    pub(super) layout: Option<Arc<Layout>>,
    /// Whether the key keeps no more of a time than its day.
    pub is_by_day: bool,
    /// Whether the file's first time has an offset. It is known only where a window needs it.
    pub has_offsets: bool,
}

impl TimeSettings {
    pub fn new(pattern: Option<&str>, zone: Option<&str>, year: Option<&str>) -> Result<Self> {
        let given = Given::new(zone, year)?;
        let pattern = pattern.map(|pattern| Pattern::new(pattern, given.clone())).transpose()?;
        let layout = pattern.as_ref().and_then(|pattern| pattern.layout.clone());
        let grammar = Grammar::for_cells(given);
        Ok(Self { grammar, pattern: pattern.map(Arc::new), layout, ..Self::default() })
    }

    /// From now on, each time counts as its own clock showed it, unless there is a `--zone`.
    pub fn take_as_written(&mut self) {
        self.grammar.given.is_as_written = self.grammar.given.zone.is_none();
    }

    pub fn is_as_written(&self) -> bool {
        self.grammar.given.is_as_written
    }

    /// For a format whose times are in UTC without saying so.
    pub fn assume_utc(&mut self) {
        self.grammar.given.zone = Some(Arc::new(Zone::AlwaysUtc));
    }

    /// The offset that `time` has by its text or its format, in minutes east of UTC.
    pub fn offset_of(&self, time: ParsedTime) -> Option<i16> {
        let is_utc = matches!(self.grammar.given.zone.as_deref(), Some(Zone::AlwaysUtc));
        (time.clock == ClockPart::WithOffset || is_utc).then_some(time.offset_minutes)
    }

    /// The pattern of `--date-format`.
    pub fn pattern(&self) -> Option<&Arc<Pattern>> {
        self.pattern.as_ref()
    }

    /// That of `--zone`, or else UTC.
    pub fn zone(&self) -> Arc<Zone> {
        self.grammar.given.zone.clone().unwrap_or(Zone::Fixed(0).into())
    }

    /// The grammar for finding a time in a line, with any words that may follow it.
    pub fn grammar_for_lines(&self) -> Grammar {
        Grammar { suffixes: Suffixes::ALL, ..self.grammar.clone() }
    }

    /// Takes the one order of day, month and year that the sampled `values` fit, if there is one.
    pub fn settle<'a>(&mut self, values: impl Iterator<Item = &'a [u8]>) {
        if self.pattern.is_some() {
            return;
        }
        let open = values.filter(|value| fixed_width::cell(value).is_none());
        let dates: Vec<_> =
            open.filter_map(|value| Some((value, self.grammar.parts(value)?))).collect();
        let Some(order) = DayOrder::of(dates.iter().map(|&(_, parts)| parts)) else { return };
        self.grammar.order = Some(order);
        // The longest value is the likeliest to have every number at its full width.
        let longest = dates.iter().map(|&(value, _)| value).max_by_key(|value| value.len());
        let pattern = longest.and_then(|value| hint::pattern_for(value, order, &self.grammar));
        let reads_alike = |pattern: &Pattern| {
            dates.iter().all(|(value, _)| pattern.parse(value, &self.grammar) == self.parse(value))
        };
        self.settled = pattern.filter(reads_alike).map(|pattern| pattern.text().into());
    }

    /// Chooses the fast path that takes the most of the sampled `values`, once they are settled.
    pub fn choose_fast_path(&mut self, values: &[&[u8]]) {
        let spread = |most: usize| values.iter().step_by(values.len() / most + 1);
        if self.pattern.is_some() {
            return;
        }
        self.layout = None;
        let is_fast = |value: &&&[u8]| self.parse_fast((**value).into()).is_some();
        let examples: Vec<_> = spread(EXAMPLES).filter(|value| !is_fast(value)).collect();
        let mut most = spread(TRIALS).filter(is_fast).count();
        for layout in examples.iter().filter_map(|example| layout_like(example, &self.grammar)) {
            let taken =
                spread(TRIALS).filter(|&&value| layout.parse(value.into()).is_some()).count();
            if taken > most {
                (most, self.layout) = (taken, Some(Arc::new(layout)));
            }
        }
        let style = |value: &&[u8]| Some(cell::parse_in_any_style(&self.grammar, value)?.0);
        self.grammar.usual_style = examples.into_iter().find_map(style);
    }

    /// The order that the sample has settled, and a `--date-format` that reads it alike.
    pub fn settled(&self) -> Option<(DayOrder, Option<&str>)> {
        Some((self.grammar.order?, self.settled.as_deref()))
    }

    /// Whether `text` is a date that a sample has yet to give an order.
    pub fn awaits_order(&self, text: &[u8]) -> bool {
        let is_open = self.pattern.is_none() && self.grammar.order.is_none();
        let parts = is_open.then(|| self.grammar.parts(text)).flatten();
        parts.is_some_and(|parts| DayOrder::ALL.iter().any(|&order| parts.date(order).is_some()))
    }

    /// `parse`, then `instant`.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<(Instant, TimeShape)> {
        self.instant(self.parse(text)?)
    }

    /// Like [`Self::parse`], for a value that the user has typed. It may settle its own order.
    pub fn parse_lone(&self, text: &[u8]) -> Option<ParsedTime> {
        self.parse(text).or_else(|| {
            let grammar = Grammar::for_cells(self.grammar.given.clone());
            let mut own = Self { grammar, ..Self::default() };
            own.settle([text].into_iter());
            own.parse(text)
        })
    }

    /// Reads a time of day alone.
    pub fn parse_clock(&self, text: &[u8]) -> Option<ParsedTime> {
        self.grammar.read(Style::TimeOfDay, text).filter(|found| found.len == text.len())?.time
    }

    /// Like [`Self::parse`], but it declines what no fast path takes.
    #[inline(always)]
    pub fn parse_fast(&self, text: Span) -> Option<ParsedTime> {
        match &self.layout {
            Some(layout) => layout.parse(text),
            None if self.pattern.is_none() => match text.bytes() {
                [_, _, _, _, b'-', ..] => fixed_width::cell(text.bytes()),
                _ => epoch::parse_fast(text),
            },
            None => None,
        }
    }

    /// Reads text that is a time and nothing else.
    #[inline]
    pub fn parse(&self, text: &[u8]) -> Option<ParsedTime> {
        let Some(pattern) = &self.pattern else {
            return fixed_width::cell(text)
                .or_else(|| epoch::parse(text))
                .or_else(|| cell::parse(&self.grammar, text));
        };
        match pattern.parse(text, &self.grammar) {
            None if !pattern.overrides_standard => {
                fixed_width::cell(text).or_else(|| cell::parse(&self.grammar, text))
            }
            time => time,
        }
    }

    /// The time that `text`, in a line, starts with by `--date-format`.
    #[inline]
    pub fn by_pattern(&self, text: &[u8], grammar: &Grammar) -> Option<Found> {
        // jiff skips spaces before a number.
        text.first().filter(|byte| !byte.is_ascii_whitespace())?;
        self.pattern.as_ref()?.find(text, grammar)
    }

    /// Fails only for 29 February, where `--year` has none.
    #[inline(always)]
    pub fn instant(&self, time: ParsedTime) -> Option<(Instant, TimeShape)> {
        self.grammar.given.instant(time)
    }

    /// Why `text` gave no instant: what it is not, as in "X is not ...", and the remedy.
    pub fn explain(&self, text: &[u8]) -> (String, String) {
        let shape = self.grammar.longest(&Style::ALL, text).map(|(_, found)| found);
        let time = self.parse(text).or(shape.and_then(|found| found.time));
        if let Some(year) = &self.grammar.given.year
            && time.is_some_and(|time| self.instant(time).is_none())
        {
            let start = format!("{:04}-{:02}", year.year, year.first_month);
            let remedy = "they have no 29 February; correct the year";
            return (format!("a day of the twelve months from {start}"), remedy.into());
        }
        if let Some(pattern) = &self.pattern {
            let remedy = "the pattern must cover the whole value, and the day must exist";
            let what = format!("a date that fits --date-format {}", quoted(pattern.text()));
            return (what, remedy.into());
        }
        hint::explain(&self.grammar, text)
    }
}

/// The layout of times that are written like `example`, if it reads them as `grammar` does.
fn layout_like(example: &[u8], grammar: &Grammar) -> Option<Layout> {
    // No two of its fields are equal, and its fraction shows how a short one is read.
    let probe = jiff::civil::date(1999, 11, 28).at(13, 47, 56, 500_000_000);
    let probe = probe.to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(2))).ok()?;
    let utc = [" UTC", " GMT", "Z"].into_iter().find(|name| example.ends_with(name.as_bytes()));
    // The grammar takes a date of digits alone only in some years.
    let mut patterns = hint::descriptions(example).filter(|pattern| !pattern.contains("%Y%m"));
    patterns.find_map(|pattern| {
        let pattern = pattern.replace(":%f", ":%3f") + utc.unwrap_or_default();
        let layout = Layout::for_grammar(&pattern, utc.is_some())?;
        let text = jiff::fmt::strtime::format(&pattern, &probe).ok()?.into_bytes();
        (layout.parse(text[..].into())? == cell::parse(grammar, &text)?).then_some(layout)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(zone: Option<&str>, year: Option<&str>, text: &str) -> Option<Instant> {
        Some(TimeSettings::new(None, zone, year).unwrap().read(text.as_bytes())?.0)
    }

    fn utc(text: &str) -> Option<Instant> {
        Some(text.parse::<jiff::Timestamp>().unwrap().as_duration())
    }

    #[test]
    fn a_zone_is_for_times_without_an_offset() {
        for (text, expected) in [
            ("2024-03-05 10:00:00", "2024-03-05T09:00Z"),
            ("2024-07-05", "2024-07-04T22:00Z"),
            ("2024-03-05 10:00:00Z", "2024-03-05T10:00Z"),
            ("1709632800", "2024-03-05T10:00Z"),
            ("2024-03-31 02:30:00", "2024-03-31T01:30Z"),
            ("2024-10-27 02:30:00", "2024-10-27T00:30Z"),
            ("2024-10-27 03:00:00", "2024-10-27T02:00Z"),
            ("2500-07-01 12:00:00", "2500-07-01T10:00Z"),
        ] {
            assert_eq!(read(Some("Europe/Paris"), None, text), utc(expected), "{text}");
        }
        assert!(read(Some("America/New_York"), None, "9999-12-31 23:59:59").is_some());
    }

    #[test]
    fn an_offset_keeps_its_fraction_of_a_second() {
        assert_eq!(
            read(None, None, "2024-03-21T10:00+02:00:00.75"),
            utc("2024-03-21T07:59:59.25Z")
        );
        assert_eq!(read(None, None, "1930-01-01T00:00-001932,1"), utc("1930-01-01T00:19:32.1Z"));
    }

    #[test]
    fn a_year_is_twelve_months() {
        assert_eq!(read(None, Some("2023-12"), "Dec 31 10:00:00"), utc("2023-12-31T10:00Z"));
        assert_eq!(read(None, Some("2023-12"), "Feb 29 10:00:00"), utc("2024-02-29T10:00Z"));
        assert_eq!(read(None, Some("2023"), "Mar  1 00:30:00 +0100"), utc("2023-02-28T23:30Z"));
        assert_eq!(read(None, Some("2023"), "Feb 29 10:00:00"), None);
        assert!(read(None, None, "Feb 29 10:00:00") < read(None, None, "Mar  1 00:00:00"));
        for year in ["24", "2024-13", "2024-1-1", ""] {
            assert!(TimeSettings::new(None, None, Some(year)).is_err(), "{year}");
        }
    }

    #[test]
    fn a_shape_says_what_was_left_out() {
        let shape = |text: &str| TimeSettings::default().read(text.as_bytes()).unwrap().1;
        assert_eq!(shape("2024-03-05").to_string(), "year");
        assert_eq!(shape("1709632800").to_string(), "offset year");
        assert_eq!(shape("Dec  1 00:00:00Z").to_string(), "offset no-year december");
        for day in jiff::civil::date(2024, 1, 1).series(jiff::Span::new().days(1)).take(366) {
            let expected = day.strftime("no-offset no-year %B").to_string().to_lowercase();
            assert_eq!(shape(&day.strftime("%b %e 23:00").to_string()).to_string(), expected);
        }
    }

    fn with(pattern: &str, text: &str) -> Option<Instant> {
        Some(TimeSettings::new(Some(pattern), None, None).unwrap().read(text.as_bytes())?.0)
    }

    #[test]
    fn a_pattern_reads_the_rest() {
        assert_eq!(with("%d/%m/%Y", "03/04/2024"), utc("2024-04-03T00:00Z"));
        assert_eq!(with("%d/%m/%Y", "2024-04-03"), utc("2024-04-03T00:00Z"));
        assert_eq!(with("%d/%m/%Y", "1709596800"), None);
        assert_eq!(with("%Y-%d-%m", "2024-04-13"), None);
        assert_eq!(with("%b %e %H:%M:%S", "Feb 29 10:00:00"), utc("2000-02-29T10:00Z"));
        assert_eq!(with("%m/%d/%Y %I:%M %p", "3/5/2024 1:30 PM"), utc("2024-03-05T13:30Z"));
        assert_eq!(with("%d.%m.%Y %T", "31.12.2016 23:59:60"), utc("2016-12-31T23:59:59Z"));
        for pattern in ["%!", "dd/mm/yyyy", "%a %b", "%y %C"] {
            assert!(TimeSettings::new(Some(pattern), None, None).is_err(), "{pattern}");
        }
    }

    #[test]
    fn no_field_is_dropped() {
        assert_eq!(with("%s%.f", "1709596800.25"), utc("2024-03-05T00:00:00.25Z"));
        assert_eq!(with("%s%.f", "-1.25"), Some(Instant::from_millis(-1250)));
        assert_eq!(with("%s%.f", "-0.25"), Some(Instant::from_millis(-250)));
        assert_eq!(with("%d.%m.%C%y", "05.03.1950"), utc("1950-03-05T00:00Z"));
        assert_eq!(with("%F %p", "2024-03-05 PM"), utc("2024-03-05T12:00Z"));
        assert!(["Mon 23:00", "Tue 01:00", "Sun 00:00"].map(|day| with("%a %R", day)).is_sorted());
        assert!(with("%w", "0") < with("%w", "1"));
    }

    #[test]
    fn a_day_of_the_year_is_counted_in_the_year_given() {
        let settings = TimeSettings::new(Some("%j"), None, Some("2022-12")).unwrap();
        assert_eq!(settings.read(b"060").map(|read| read.0), utc("2023-03-01T00:00Z"));
        assert_eq!(settings.read(b"365").map(|read| read.0), utc("2022-12-31T00:00Z"));
    }

    /// What each of `values` is once they have settled what they can, as its day or a dash.
    fn settled(values: &str) -> String {
        let mut settings = TimeSettings::default();
        settings.settle(values.split('|').map(str::as_bytes));
        let day = |value: &str| match settings.read(value.as_bytes()) {
            Some((instant, _)) => {
                jiff::Timestamp::from_duration(instant).unwrap().strftime("%F").to_string()
            }
            None => "-".into(),
        };
        values.split('|').map(day).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_data_settles_day_and_month() {
        for (values, expected) in [
            ("3/4/2024|3/25/2024 9:30 PM|2024-01-02", "2024-03-04 2024-03-25 2024-01-02"),
            ("03.04.2024|25.03.2024|31.02.2024", "2024-04-03 2024-03-25 -"),
            ("99/06/09|01/02/03", "1999-06-09 2001-02-03"),
            ("1/25/39|1/25/40|1/25/68|1/25/69", "2039-01-25 - - 1969-01-25"),
            ("5-Mar-24|15-Mar-24", "2024-03-05 2024-03-15"),
            ("03/04/2024|04/03/2024", "- -"),
            ("25/04/2024|04/26/2024", "- -"),
            ("25/03/24|31/02/24", "- -"),
        ] {
            assert_eq!(settled(values), expected, "{values}");
        }
    }

    #[test]
    fn sampled_dates_take_the_fast_path_of_their_pattern() {
        let patterns = "%d/%m/%Y|%m/%d/%y %R|%d.%m.%Y %T,%3f|%y-%m-%d %T %z|%d-%b-%y|%-m/%-d/%Y|\
            %-d.%-m.%y %-H:%M|%-m/%-d/%Y %-I:%M:%S %p|%-d-%b-%y|%B %-d, %Y|%-d %b %Y|%d%^b%Y|\
            %a, %-d %b %Y %T %z|%a, %d %b %Y %T GMT|%A, %B %-d, %Y at %-I:%M %p|%Y/%-m/%-d %T%.3f|\
            %Y-%m-%d %RZ|%d/%b/%Y:%T %z|%b %d %T|%T %d %B %Y|%Y.%m.%d-%H.%M.%S|\
            %a %b %e %T %Y|%a %b %-d %T %Y %z|%b/%-d/%Y|%d/%m/%Y %T:%3f";
        let mut rng = fastrand::Rng::with_seed(18);
        for pattern in patterns.split('|') {
            let write = |second| {
                let time = jiff::Timestamp::from_second(second).unwrap();
                time.strftime(pattern).to_string().into_bytes()
            };
            let mut plain = TimeSettings::default();
            plain.settle([&write(946_600_000)[..]].into_iter());
            let mut sampled = plain.clone();
            sampled.choose_fast_path(&[b"soon", &write(946_600_000)]);
            let given = pattern.replace("%-", "%").replace("%^", "%").replace("%e", "%d");
            let given = TimeSettings::new(Some(&given), None, None).unwrap();
            let mut taken = 0;
            for _ in 0..1000 {
                let mut text = write(rng.i64(0..3_000_000_000));
                let (at, byte) = (rng.usize(..80), rng.choice(b"0369/:- .aeP").copied());
                if at < text.len() {
                    let inserted = byte.filter(|_| rng.u8(..4) > 0);
                    text.splice(at..at + rng.usize(..2), inserted);
                }
                let padded =
                    [&text[..], rng.choice([&b""[..], b"1 2024", b"ber"]).unwrap()].concat();
                let (span, shown) = (Span::new(&padded, 0..text.len()), text.escape_ascii());
                if let Some(fast) = given.parse_fast(span) {
                    assert_eq!(Some(fast), given.parse(&text), "{shown}");
                }
                assert_eq!(sampled.parse(&text), plain.parse(&text), "{shown}");
                let Some(fast) = sampled.parse_fast(span) else { continue };
                assert_eq!(Some(fast), plain.parse(&text), "{shown}");
                taken += 1;
            }
            assert!(taken > 400, "{pattern}");
        }
    }
}
