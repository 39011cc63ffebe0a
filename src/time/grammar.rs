//! The one grammar of times: a date, a time of day and a zone, from the front of some text.

use super::clock::{self, Clock, Suffixes};
use super::cursor::Cursor;
use super::dates::{self, Date};
use super::day_order::{DayOrder, Parts};
use super::epoch;
use super::given::Given;
use super::parsed::{ClockPart, Detail, ParsedTime};

/// The order of a time's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `2024-03-05 10:00:02,5`, `2024/3/5 10:00`, `2024-03-05-10.00.02.5`, `2024-W10-2 5 PM`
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
    /// `05/03/24 10:00:02`: plainly a time, but it takes a [`DayOrder`] or a pattern to say which.
    Ambiguous,
    /// `10:00:02 Mar 5, 2024`
    ClockFirst,
    TimeOfDay,
    /// `2024-03-05`, `5 Mar 2024`, `Mar 5, 2024`
    DateAlone,
    /// `20240305`, `2024-065`, `2024-03` or `5/3/2024`, which might as well be an id or a version.
    BareDate,
    Epoch,
}

impl Style {
    /// Where two fit the same text, the earlier is meant.
    pub const ALL: [Self; 15] = [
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
        Self::ClockFirst,
        Self::TimeOfDay,
        Self::DateAlone,
        Self::BareDate,
        Self::Epoch,
    ];

    pub const WITH_CLOCK: &[Self] = Self::ALL.split_at(12).0;
}

/// Something in the shape of a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    pub len: usize,
    /// `None` if it is ambiguous, or not in the calendar.
    pub time: Option<ParsedTime>,
    pub detail: Detail,
}

impl Found {
    pub fn has_offset(self) -> bool {
        self.time.is_some_and(|time| time.clock == ClockPart::WithOffset)
    }
}

/// All that the reading of a time depends on, beside its text. The default is for cells.
#[derive(Clone, Debug, Default)]
pub struct Grammar {
    pub(super) given: Given,
    pub(super) order: Option<DayOrder>,
    pub(super) suffixes: Suffixes,
    /// The style to try first in a cell.
    pub(super) usual_style: Option<Style>,
}

type Reading = (Option<ParsedTime>, Detail);

impl Grammar {
    pub(super) fn for_cells(given: Given) -> Self {
        Self { given, ..Self::default() }
    }

    /// The time that `text` starts with.
    #[inline(never)]
    pub fn read(&self, style: Style, text: &[u8]) -> Option<Found> {
        if !text.first()?.is_ascii_alphanumeric() && style != Style::Ambiguous {
            return None;
        }
        let mut cursor = Cursor(text);
        let (time, detail) = self.read_style(style, &mut cursor)?;
        Some(Found { len: text.len() - cursor.0.len(), time, detail })
    }

    /// The style among `styles` that takes most of `text`.
    pub fn longest(&self, styles: &[Style], text: &[u8]) -> Option<(Style, Found)> {
        // No time has more letters before its first digit than `Wednesday, September 5`.
        text.iter().take(24).find(|byte| byte.is_ascii_digit())?;
        let found = styles.iter().rev().filter_map(|&style| Some((style, self.read(style, text)?)));
        found.max_by_key(|(_, found)| found.len)
    }

    fn read_style(&self, style: Style, cursor: &mut Cursor) -> Option<Reading> {
        let is_cell = self.suffixes.is_cell;
        let without_year = |(month, day)| Date::new(None, month, day);
        let counted = |cursor: &mut Cursor| dates::counted(cursor, is_cell);
        let date = match style {
            Style::YearFirst => (cursor.attempt(|cursor| dates::year_first(cursor, is_cell)))
                .or_else(|| counted(cursor))?,
            Style::Compact => {
                let date = dates::compact(cursor)?;
                return (cursor.attempt(|cursor| self.after_date(date, cursor)))
                    .or_else(|| self.compact_clock(date, cursor));
            }
            Style::DayFirst => dates::day_first(cursor)?,
            Style::MonthFirst => dates::month_first(cursor)?,
            Style::YearLast => return self.year_last(cursor),
            Style::Syslog | Style::DayAndMonth | Style::Glog | Style::Android => {
                let date = match style {
                    Style::Syslog => without_year(dates::month_and_day(cursor)?),
                    Style::DayAndMonth => without_year(dates::day_and_month(cursor)?),
                    Style::Glog => dates::glog(cursor)?,
                    _ => dates::android(cursor)?,
                };
                return Some(self.finish(date, self.clock(cursor, false)?, cursor));
            }
            Style::Ambiguous => return self.ambiguous(cursor),
            Style::ClockFirst => return self.clock_first(cursor),
            Style::TimeOfDay => {
                let clock = Clock::read(cursor, b':', self.suffixes)?;
                let time = self.with_zone(clock.on(ParsedTime::NO_DATE)?, cursor);
                return cursor.is_at_end().then_some((Some(time), Detail::Clock));
            }
            Style::DateAlone => {
                let start = dates::usual(cursor, is_cell)?.start?;
                return (is_cell || cursor.is_at_end()).then_some((Some(start), Detail::Day));
            }
            Style::BareDate => {
                let date = (cursor.attempt(counted))
                    .or_else(|| cursor.attempt(dates::compact))
                    .or_else(|| cursor.attempt(|cursor| dates::month_alone(cursor, is_cell)))
                    .or_else(|| Some(self.in_order(Parts::with_year(cursor)?)))?;
                return (is_cell || cursor.is_at_end()).then_some((date.start, Detail::Day));
            }
            Style::Epoch => {
                // From 2001 to 2065. Other numbers of this length are seldom times.
                cursor.0.first().filter(|digit| matches!(digit, b'1' | b'2'))?;
                let time = epoch::read(cursor)?;
                return cursor.is_at_word_end().then_some((Some(time), Detail::Full));
            }
        };
        self.after_date(date, cursor)
    }

    /// The gap after `date`, its time of day and its zone.
    fn after_date(&self, date: Date, cursor: &mut Cursor) -> Option<Reading> {
        let gap = self.gap(cursor)?;
        let without_colons = |cursor: &mut Cursor| {
            let parted_by =
                |mark| move |cursor: &mut Cursor| Clock::read(cursor, mark, self.suffixes);
            (cursor.attempt(parted_by(b'.')))
                // A second date is no time of day.
                .or_else(|| {
                    cursor.attempt(|cursor| parted_by(b'-')(cursor).filter(|it| it.is_in_range()))
                })
                .or_else(|| Clock::read_compact(cursor, self.suffixes))
        };
        let is_joined = matches!(gap, b" " | b"-" | b"_" | b"T" | b"t");
        let clock = (cursor.attempt(|cursor| self.clock(cursor, matches!(gap, b"T" | b"t"))))
            .or_else(|| without_colons(cursor).filter(|_| is_joined))?;
        // In a cell, `2024-03-05-05:00` is a day with an offset.
        if self.suffixes.is_cell && gap == b"-" && !clock.has_seconds {
            return None;
        }
        Some(self.finish(date, clock, cursor))
    }

    fn clock(&self, cursor: &mut Cursor, is_iso: bool) -> Option<Clock> {
        (cursor.attempt(|cursor| Clock::read(cursor, b':', self.suffixes)))
            .or_else(|| Clock::read_short(cursor, is_iso, self.suffixes))
    }

    /// After a date of digits alone, the time of day may be so too.
    fn compact_clock(&self, date: Date, cursor: &mut Cursor) -> Option<Reading> {
        self.gap(cursor);
        let clock = (cursor.attempt(|cursor| Clock::read(cursor, b':', self.suffixes)))
            .or_else(|| Clock::read_compact(cursor, self.suffixes))?;
        Some(self.finish(date, clock, cursor))
    }

    /// What stands between a date and its time of day: punctuation, and perhaps a word.
    fn gap<'a>(&self, cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
        let start = cursor.0;
        let punctuation = |cursor: &mut Cursor| {
            let marks = cursor.take(|byte| b" \t_-:,;|@/[]()\"=".contains(byte));
            marks.iter().filter(|&&byte| byte != b' ').count() <= 4 || self.suffixes.is_cell
        };
        punctuation(cursor).then_some(())?;
        if cursor.skip_weekday() || cursor.eat_any(&["at ", "time", "T", "\u{a0}"]) {
            punctuation(cursor).then_some(())?;
        }
        Some(&start[..start.len() - cursor.0.len()]).filter(|gap| !gap.is_empty())
    }

    /// Puts `clock` on `date`, in the zone that follows.
    fn finish(&self, date: Date, clock: Clock, cursor: &mut Cursor) -> Reading {
        let time = date.start.and_then(|start| clock.on(start));
        // Even a time that cannot be read ends after its zone.
        let zoned = self.with_zone(time.unwrap_or(ParsedTime::NO_DATE), cursor);
        (time.and(Some(zoned)), if date.has_year { Detail::Full } else { Detail::NoYear })
    }

    /// `time` in the zone that follows, if one does.
    pub(super) fn with_zone(&self, time: ParsedTime, cursor: &mut Cursor) -> ParsedTime {
        time.with_offset(clock::zone(cursor, time, &self.given, self.suffixes))
    }

    /// A time of day and its zone, where more of the time follows. The zone may need the whole
    /// date, so this only gives its place.
    fn inner_clock<'a>(&self, cursor: &mut Cursor<'a>) -> Option<(Clock, Cursor<'a>)> {
        let suffixes = self.suffixes.widened();
        let clock = (cursor.attempt(|cursor| Clock::read(cursor, b':', suffixes)))
            .or_else(|| Clock::read_short(cursor, false, suffixes))?;
        let zone = *cursor;
        clock::zone(cursor, ParsedTime::NO_DATE, &self.given, suffixes);
        cursor.skip(b" ,");
        Some((clock, zone))
    }

    /// Like [`Self::finish`], for what [`Self::inner_clock`] gave.
    fn finish_inner(
        &self,
        date: Date,
        (clock, mut zone): (Clock, Cursor),
        cursor: &mut Cursor,
    ) -> Reading {
        let time = date.start.and_then(|start| clock.on(start));
        let local = time.unwrap_or(ParsedTime::NO_DATE);
        match clock::zone(&mut zone, local, &self.given, self.suffixes.widened()) {
            None => self.finish(date, clock, cursor),
            offset => (time.map(|time| time.with_offset(offset)), Detail::Full),
        }
    }

    fn year_last(&self, cursor: &mut Cursor) -> Option<Reading> {
        let (month, day) = dates::month_and_day(cursor)?;
        let clock = self.inner_clock(cursor)?;
        let is_cell = self.suffixes.is_cell;
        if !is_cell {
            // A zone whose name has several meanings is text, as it is after any time in a log.
            cursor.take(u8::is_ascii_uppercase);
            cursor.skip(b" ");
        }
        let year = cursor.number(4..=4).filter(|year| is_cell || (1970..2100).contains(year))?;
        Some(self.finish_inner(Date::new(Some(year), month, day), clock, cursor))
    }

    fn clock_first(&self, cursor: &mut Cursor) -> Option<Reading> {
        let clock = self.inner_clock(cursor).filter(|(clock, _)| clock.is_in_range())?;
        let date = dates::usual(cursor, self.suffixes.is_cell).or_else(|| {
            Some(self.in_order(Parts::with_year(cursor).filter(|parts| !parts.may_be_version())?))
        })?;
        cursor.is_at_end().then(|| self.finish_inner(date, clock, cursor))
    }

    /// A time of day after what can only be a date. Reading the time of day alone would be a misread.
    fn ambiguous(&self, cursor: &mut Cursor) -> Option<Reading> {
        let clock_after = |cursor: &mut Cursor, date: Date| {
            let gap = self.gap(cursor)?;
            let clock = self.clock(cursor, false).filter(|clock| clock.is_in_range())?;
            // The `10` of `03-05-10:00:02` is an hour.
            (gap != b":" || clock.has_seconds).then(|| self.finish(date, clock, cursor))
        };
        let with_year = |cursor: &mut Cursor| {
            let date = self.in_order(Parts::with_year(cursor)?);
            let is_colon = cursor.0.starts_with(b":");
            if is_colon { clock_after(cursor, date) } else { self.after_date(date, cursor) }
        };
        let without_year = |cursor: &mut Cursor| {
            let date = self.in_order(Parts::without_year(cursor)?);
            cursor.eat(".");
            clock_after(cursor, date)
        };
        let run_together = |cursor: &mut Cursor| {
            let date = dates::run_together(cursor)?;
            self.compact_clock(date, cursor)
        };
        let foreign = |cursor: &mut Cursor, has_year| {
            let date = dates::foreign(cursor, has_year)?;
            clock_after(cursor, date)
        };
        (cursor.attempt(with_year))
            .or_else(|| cursor.attempt(without_year))
            .or_else(|| cursor.attempt(run_together))
            .or_else(|| cursor.attempt(|cursor| foreign(cursor, false)))
            .or_else(|| foreign(cursor, true))
    }

    fn in_order(&self, parts: Parts) -> Date {
        match self.order.and_then(|order| parts.date(order)) {
            Some((year, month, day)) => Date::new(year, month, day),
            None => Date::unread(parts.has_year()),
        }
    }

    /// The parts of the date in `text`, if all of it is a time that needs a [`DayOrder`].
    pub(super) fn parts(&self, text: &[u8]) -> Option<Parts> {
        let text = without_second_date(text);
        let (style, found) = self.longest(&Style::ALL, text)?;
        let mut cursor = Cursor(text);
        match style {
            _ if found.len < text.len() => return None,
            Style::ClockFirst => {
                self.inner_clock(&mut cursor)?;
            }
            Style::Ambiguous | Style::BareDate => {}
            _ => return None,
        }
        match found.detail {
            Detail::NoYear => Parts::without_year(&mut cursor),
            _ => Parts::with_year(&mut cursor),
        }
    }
}

/// A broker writes `04/17/2023 as of 04/14/2023`, and lists the entry under the first.
pub(super) fn without_second_date(text: &[u8]) -> &[u8] {
    match text.get(10..) {
        Some([b' ', b'a', b's', b' ', b'o', b'f', b' ', ..]) => &text[..10],
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::Style::*;
    use super::*;

    /// Each is 2024-03-05T22:00:02.5Z, and the time ends at the bar.
    const EXAMPLES: [(Style, &str); 32] = [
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
        (YearFirst, "2024-065 22:00:02.5| x"),
        (YearFirst, "2024-W10-2T23:00:02.5[Europe/Paris]| x"),
        (YearFirst, "2024_03_05_22-00-02.5| x"),
        (YearFirst, "2024-03-05 Tue 10:00:02.5 p.m.| x"),
        (YearFirst, "2024-03-05 22:00:02.5| Europe/Nowhere"),
        (DayFirst, "05-Mar-2024 17:00:02.5 America/New_York|] PHP"),
        (YearLast, "Tue Mar 5 23:00:02.5 2024 +0100| x"),
        (Ambiguous, "3/5/24 10:00:02.5 PM| x"),
        (Ambiguous, "Mar-05-24 22:00:02.5| x"),
        (Ambiguous, "03.05 22:00:02.5|] x"),
        (ClockFirst, "23:00:02.5 CET Tue Mar 5 2024| x"),
    ];

    fn grammar(order: Option<DayOrder>) -> Grammar {
        let given = Given::new(None, Some("2024")).unwrap();
        Grammar { order, suffixes: Suffixes::ALL, ..Grammar::for_cells(given) }
    }

    #[test]
    fn each_style_finds_its_time_and_its_end() {
        let grammar = grammar(Some(DayOrder::MonthDayYear));
        for (style, example) in EXAMPLES {
            let text = example.replace('|', "");
            let (longest, found) = grammar.longest(&Style::ALL, text.as_bytes()).expect(example);
            assert_eq!((longest, Some(found.len)), (style, example.find('|')), "{example}");
            let (instant, _) = grammar.given.instant(found.time.expect(example)).unwrap();
            assert_eq!(instant.as_millis(), 1_709_676_002_500, "{example}");
        }
    }

    #[test]
    fn a_clock_is_not_read_without_its_date() {
        let texts = "17/06/09 20:10:40|081109 203615|10.30 16:49:06|3/5/2024 1:00:02 PM|\
            240305  9:00:02|05-Mar-24 10:00|août 19 11:08:37|0305/100002.123|2024年3月5日 10:00:02|\
            Mar-06-24 08:00:00|05032024 10:00:02|2024. 3. 5. 10:00|2024.065 10:00|03/2024 10:00|\
            5 de marzo de 2024 10:00|March 2024 10:00|2024065 10:00|\
            März 5, 2024 10:00|10:00:02 05/03/2024|2023-02-29 10:00";
        for text in texts.split('|') {
            let (_, found) = grammar(None).longest(&Style::ALL, text.as_bytes()).expect(text);
            assert_eq!((found.len, found.time), (text.len(), None), "{text}");
        }
    }

    #[test]
    fn some_text_is_no_time() {
        let texts = "00:11:22:33:44:55|10.0.0.1 10:00|45:10|12:3|1700000000abc|1234-567 10:00|\
            1234 5 6 10:00|5 PM";
        for text in texts.split('|') {
            assert_eq!(grammar(None).longest(&Style::ALL, text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn only_what_can_be_nothing_else_is_always_a_zone() {
        let suffixes = Suffixes { zone: false, meridiem: false, is_cell: false };
        let grammar = Grammar { suffixes, ..grammar(None) };
        let ends = "Z|, -0500|, +1000|, -10:00|,+01|, UTC|, Asia/Tokyo|,| -1000,| +5,| CET,| PM";
        for end in ends.split(',') {
            let text = format!("2024-03-05 10:00:00{end}");
            let found = grammar.read(YearFirst, text.replace('|', "").as_bytes()).unwrap();
            assert_eq!(Some(found.len), text.find('|'), "{text}");
        }
    }
}
