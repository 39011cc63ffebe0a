//! Time zones: that of `--zone`, and those that a time names.

use std::ops::Range;

use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};

use super::cursor::Cursor;
use super::shape::TimeShape;
use crate::error::{Error, Result, nearest, quoted};

/// The table of periods is for these seconds, from 1970 to 2100.
const TABLE: Range<i64> = 0..4_102_444_800;
/// No clock is further from UTC. The table reaches so much further, for local times.
const MARGIN: i64 = 48 * 3600;
/// The table's index has an entry for each 48 days, so most have no change in them.
const SLOT_BITS: u32 = 22;

/// An abbreviation that a zone has not used since then, in 2000, is no longer its own.
const ABBREVIATIONS_SINCE: i64 = 946_684_800;

/// Abbreviations that leave no real choice, in minutes east of UTC. `CST` and `IST` each stand for
/// three zones.
const ABBREVIATIONS: [(&str, i32); 27] = [
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 60),
    ("BST", 60),
    ("CET", 60),
    ("CEST", 120),
    ("EET", 120),
    ("EEST", 180),
    ("SAST", 120),
    ("MSK", 180),
    ("HKT", 480),
    ("AWST", 480),
    ("JST", 540),
    ("KST", 540),
    ("ACST", 570),
    ("ACDT", 630),
    ("AEST", 600),
    ("AEDT", 660),
    ("NZST", 720),
    ("NZDT", 780),
    ("EST", -300),
    ("EDT", -240),
    ("MST", -420),
    ("MDT", -360),
    ("PST", -480),
    ("PDT", -420),
];

#[derive(Debug)]
pub enum Zone {
    /// In seconds east of UTC.
    Fixed(i32),
    Named(NamedZone),
    /// The format prescribes UTC, which is as good as an offset in each time.
    AlwaysUtc,
}

#[derive(Debug)]
pub struct NamedZone {
    rules: TimeZone,
    /// In order.
    periods: Vec<Period>,
    /// For each slot of time, the period in which it starts.
    first_periods: Vec<usize>,
    /// Each with the local time from which it stands for an offset, the earliest first.
    abbreviations: Vec<(String, i64, i32)>,
}

/// A stretch of time in which a zone's clocks do not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub start: i64,
    /// In seconds east of UTC.
    pub offset: i32,
}

impl Period {
    /// The local time from which it has the clocks to itself, after the period `before` it.
    #[inline(always)]
    fn local_start(self, before: Self) -> i64 {
        self.start + i64::from(self.offset.max(before.offset))
    }
}

impl Zone {
    pub fn new(name: &str) -> Result<Self> {
        let mut cursor = Cursor(name.trim_start().as_bytes());
        let is_utc = cursor.eat_any(&["Z", "UTC", "GMT"]);
        if let Some(offset) = cursor.attempt(Cursor::offset).or(is_utc.then_some(0))
            && cursor.0.is_empty()
        {
            return Ok(Self::Fixed(offset));
        }
        // The machine's database would give other answers on other machines.
        let database = TimeZoneDatabase::bundled();
        if let Ok(rules) = database.get(name)
            && !rules.is_unknown()
        {
            return Ok(Self::Named(NamedZone::new(rules)));
        }
        let error = Error::usage(format!("--zone {} is not a time zone", quoted(name)));
        let names: Vec<_> = database.available().map(|name| name.to_string()).collect();
        Err(match nearest(name.as_bytes(), names.iter().map(String::as_bytes)) {
            Some(meant) => error.note(format!("did you mean {}?", quoted(meant))),
            None => error.note("give a name such as Europe/Paris, or an offset such as +01:00"),
        })
    }

    /// The offset at `local`, which counts seconds since 1970 on the zone's clocks. An hour that is
    /// repeated or skipped has the offset from before the change.
    #[inline]
    pub fn offset(&self, local: i64) -> (i32, TimeShape) {
        let (offset, is_repeated) = match self {
            Self::AlwaysUtc => return (0, TimeShape::OFFSET),
            Self::Fixed(offset) => (*offset, false),
            Self::Named(zone) if TABLE.contains(&local) => zone.offset_fast(local),
            Self::Named(zone) => offset_by_rules(&zone.rules, local),
        };
        (offset, if is_repeated { TimeShape::REPEATED_HOUR } else { TimeShape::NONE })
    }

    /// The period that holds these `seconds` since 1970 in UTC.
    #[inline(always)]
    pub fn period(&self, seconds: i64) -> Period {
        match self {
            Self::AlwaysUtc => Period { start: i64::MIN, offset: 0 },
            Self::Fixed(offset) => Period { start: i64::MIN, offset: *offset },
            Self::Named(zone) if TABLE.contains(&seconds) => {
                zone.periods[zone.last_begun(seconds, |_, next| next.start <= seconds)]
            }
            Self::Named(zone) => period_by_rules(&zone.rules, seconds),
        }
    }

    /// Whether its clocks have kept one offset since 1970.
    pub fn is_steady(&self) -> bool {
        self.period(TABLE.end - 1).start <= 0
    }

    pub fn rules(&self) -> TimeZone {
        match self {
            // `Cursor::offset` gives none that jiff refuses.
            Self::Fixed(offset) => {
                Offset::from_seconds(*offset).map_or(TimeZone::UTC, TimeZone::fixed)
            }
            Self::Named(zone) => zone.rules.clone(),
            Self::AlwaysUtc => TimeZone::UTC,
        }
    }

    /// The offset that this zone means by `name` at `local`, if it uses that abbreviation.
    pub fn abbreviation(&self, name: &[u8], local: i64) -> Option<i32> {
        let Self::Named(zone) = self else { return None };
        let mut uses = zone.abbreviations.iter().filter(|(known, ..)| known.as_bytes() == name);
        let first = uses.next()?;
        Some(uses.rfind(|&&(_, since, _)| since <= local).unwrap_or(first).2)
    }
}

/// The offset at `local` of the zone with this IANA name or abbreviation.
pub fn named_offset(name: &[u8], local: i64) -> Option<i32> {
    if !name.contains(&b'/') {
        let (_, minutes) = ABBREVIATIONS.iter().find(|(known, _)| known.as_bytes() == name)?;
        return Some(60 * minutes);
    }
    let rules = TimeZoneDatabase::bundled().get(str::from_utf8(name).ok()?).ok()?;
    (!rules.is_unknown()).then(|| offset_by_rules(&rules, local).0)
}

impl NamedZone {
    fn new(rules: TimeZone) -> Self {
        let start = Timestamp::UNIX_EPOCH - SignedDuration::from_secs(MARGIN);
        let mut before = period_by_rules(&rules, -MARGIN);
        let mut periods = vec![before];
        let first_name = rules.to_offset_info(start).abbreviation().to_string();
        let mut names = vec![(first_name, i64::MIN, before.offset)];
        for change in rules.following(start) {
            let period =
                Period { start: change.timestamp().as_second(), offset: change.offset().seconds() };
            if period.start >= TABLE.end + MARGIN {
                break;
            }
            names.push((
                change.abbreviation().to_string(),
                period.local_start(before),
                period.offset,
            ));
            periods.push(period);
            before = period;
        }
        let period_at = |seconds| periods.partition_point(|period| period.start <= seconds) - 1;
        let first_periods = (-MARGIN..TABLE.end).step_by(1 << SLOT_BITS).map(period_at).collect();
        let current = &names[names.partition_point(|name| name.1 <= ABBREVIATIONS_SINCE) - 1..];
        let mut abbreviations: Vec<(String, i64, i32)> = Vec::new();
        for entry @ (name, _, offset) in &names {
            let earlier = abbreviations.iter().rfind(|(other, ..)| other == name);
            let is_news = earlier.is_none_or(|(.., earlier)| earlier != offset);
            if is_news && current.iter().any(|(other, ..)| other == name) {
                abbreviations.push(entry.clone());
            }
        }
        Self { rules, periods, first_periods, abbreviations }
    }

    /// Goes on from the period that holds `seconds`, or an earlier one, while the next `has_begun`.
    #[inline(always)]
    fn last_begun(&self, seconds: i64, has_begun: impl Fn(Period, Period) -> bool) -> usize {
        let mut at = self.first_periods[((seconds + MARGIN) >> SLOT_BITS) as usize];
        while self.periods.get(at + 1).is_some_and(|&next| has_begun(self.periods[at], next)) {
            at += 1;
        }
        at
    }

    #[inline]
    fn offset_fast(&self, local: i64) -> (i32, bool) {
        let at = self.last_begun(local - MARGIN, |before, next| next.local_start(before) <= local);
        let repeats = |next: &Period| next.start + i64::from(next.offset) <= local;
        (self.periods[at].offset, self.periods.get(at + 1).is_some_and(repeats))
    }
}

#[inline(never)]
fn period_by_rules(rules: &TimeZone, seconds: i64) -> Period {
    // No clocks change in the last days that jiff knows, or in those after them.
    let seconds = seconds.clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second() - 1);
    let at = |seconds| Timestamp::from_second(seconds).expect("it was clamped");
    let change = rules.preceding(at(seconds + 1)).next();
    Period {
        start: change.map_or(i64::MIN, |change| change.timestamp().as_second()),
        offset: rules.to_offset(at(seconds)).seconds(),
    }
}

/// The offset at `local`, and whether the clocks show that time twice.
#[inline(never)]
fn offset_by_rules(rules: &TimeZone, local: i64) -> (i32, bool) {
    let start = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);
    let local = start.saturating_add(SignedDuration::from_secs(local));
    match rules.to_ambiguous_timestamp(local).offset() {
        AmbiguousOffset::Unambiguous { offset } => (offset.seconds(), false),
        AmbiguousOffset::Gap { before, .. } => (before.seconds(), false),
        AmbiguousOffset::Fold { before, .. } => (before.seconds(), true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_rules() {
        let mut rng = fastrand::Rng::with_seed(14);
        for name in [
            "Europe/Paris",
            "america/new_york",
            "Australia/Lord_Howe",
            "Pacific/Apia",
            "Asia/Tokyo",
        ] {
            let zone = Zone::new(name).unwrap();
            let Zone::Named(NamedZone { rules, periods, .. }) = &zone else { panic!("{name}") };
            let mut times: Vec<_> = (0..500).map(|_| rng.i64(TABLE)).collect();
            for &[before, period] in periods.array_windows() {
                times.extend(
                    [-3601, -3600, -1, 0, 1, 3600].map(|step| period.local_start(before) + step),
                );
                times.extend([period.start - 1, period.start]);
            }
            for time in times {
                let (offset, shape) = zone.offset(time);
                let is_repeated = shape == TimeShape::REPEATED_HOUR;
                assert_eq!((offset, is_repeated), offset_by_rules(rules, time), "{name} {time}");
                assert_eq!(zone.period(time), period_by_rules(rules, time), "{name} {time}");
            }
        }
    }

    #[test]
    fn a_zone_has_the_abbreviations_that_it_uses() {
        const IN_2012: i64 = 1_340_000_000;
        const IN_2024: i64 = 1_720_000_000;
        for (zone, name, local, hours) in [
            ("America/Chicago", "CST", IN_2024, Some(-6)),
            ("America/Chicago", "CDT", IN_2024, Some(-5)),
            ("Asia/Shanghai", "CST", IN_2024, Some(8)),
            ("Asia/Manila", "PST", IN_2024, Some(8)),
            ("Asia/Manila", "PDT", IN_2024, None),
            ("Europe/Moscow", "MSK", IN_2012, Some(4)),
            ("Europe/Moscow", "MSK", IN_2024, Some(3)),
            ("+01:00", "CET", IN_2024, None),
        ] {
            let offset = Zone::new(zone).unwrap().abbreviation(name.as_bytes(), local);
            assert_eq!(offset, hours.map(|hours| 3600 * hours), "{zone} {name}");
        }
    }

    #[test]
    fn offsets_and_mistakes() {
        for (name, offset) in [("+05:30", 19_800), ("-0800", -28_800), ("UTC+2", 7200), ("Z", 0)] {
            assert_eq!(Zone::new(name).unwrap().offset(0).0, offset);
        }
        for name in ["", "Europe/Pariss", "+99", "local", "Etc/Unknown"] {
            assert!(Zone::new(name).is_err(), "{name}");
        }
    }
}
