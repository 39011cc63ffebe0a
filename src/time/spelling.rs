//! How one log writes its times, and which other times are as good as those.

use std::sync::Arc;

use super::clock::{self, Suffixes};
use super::fixed_width;
use super::grammar::{Found, Grammar, Style};
use super::parsed::{Detail, ParsedTime};
use super::settings::TimeSettings;

/// In a log of dates, a number is a Unix time only within so many days of the first of them.
const EPOCH_REACH: i32 = 366;

#[derive(Clone, Debug)]
pub struct Spelling {
    /// `None` for `--date-format`.
    pub style: Option<Style>,
    pub detail: Detail,
    /// The grammar that takes the suffixes of this log's times.
    own: Grammar,
    /// The grammar that takes any suffix.
    any: Grammar,
    /// These have the order of day and month that this log has settled.
    pub settings: Arc<TimeSettings>,
    first: Option<ParsedTime>,
}

impl Spelling {
    /// Each of `own` starts with a time in `style`, and `all` are the times at their place that
    /// may need an order of day and month.
    pub fn settle(
        style: Option<Style>,
        own: &[&[u8]],
        all: &[&[u8]],
        settings: &TimeSettings,
    ) -> Self {
        let mut settings = settings.clone();
        settings.settle(all.iter().copied());
        // Of the styles of a log, only this one is read by a pattern's fast path.
        if style == Some(Style::Ambiguous) && settings.settled().is_some() {
            settings.choose_fast_path(own);
        }
        let any = settings.grammar_for_lines();
        let mut spelling = Self {
            style,
            detail: Detail::Full,
            own: any.clone(),
            any,
            settings: Arc::new(settings),
            first: None,
        };
        let found: Vec<_> =
            own.iter().filter_map(|&text| Some((text, spelling.read_own(text)?))).collect();
        if let Some((_, first)) = found.first() {
            (spelling.detail, spelling.first) = (first.detail, first.time);
        }
        // A word after the time belongs to it if it does so in many lines.
        let has_meridiem = |(text, found): &&(&[u8], Found)| {
            let mut words = text[..found.len].split(|byte| !byte.is_ascii_alphabetic());
            words.any(|word| matches!(&word.to_ascii_lowercase()[..], b"am" | b"pm" | b"m"))
        };
        let meridiem = 2 * found.iter().filter(has_meridiem).count() > found.len();
        let with_offsets = found.iter().filter(|(_, found)| found.has_offset()).count();
        // An offset also does if some lines have one that can be nothing else.
        let is_plain = |(text, found): &(&[u8], Found)| {
            matches!(
                text[..found.len],
                [.., b'U', b'T', b'C'] | [.., b'+', _, _, b'0' | b'3', b'0']
            )
        };
        let zone = 2 * with_offsets >= found.len() || found.iter().any(is_plain);
        spelling.own.suffixes = Suffixes { zone, meridiem, is_cell: false };
        spelling
    }

    /// The time that `text` starts with, if it is written as this log's are. It may be unreadable.
    pub fn read(&self, text: &[u8], plain: bool) -> Option<Found> {
        if !plain
            && let Some(found) = self.read_fast(text).or_else(|| self.by_settled_pattern(text))
        {
            return Some(found);
        }
        let own = self.read_own(text)?;
        if own.time.is_some() && own.detail != Detail::Day {
            return Some(own);
        }
        // It may be the start of a fuller time, or of one that is spelled otherwise.
        let other = self.read_other(text).filter(|other| other.len >= own.len);
        Some(other.filter(|other| other.time.is_some() || other.len > own.len).unwrap_or(own))
    }

    /// Like [`Self::read`], but it declines all but the common styles at their full width.
    #[inline(always)]
    pub fn read_fast(&self, text: &[u8]) -> Option<Found> {
        fixed_width::in_log(&self.own, self.style?, text)
    }

    /// The fast path for dates that the sample has settled.
    fn by_settled_pattern(&self, text: &[u8]) -> Option<Found> {
        let Suffixes { zone, meridiem, .. } = self.own.suffixes;
        let layout =
            self.settings.layout.as_ref().filter(|_| self.style == Some(Style::Ambiguous))?;
        let (time, len) =
            layout.parse_prefix(text.into()).filter(|_| self.settings.pattern.is_none())?;
        let rest = &text[len..];
        // Whatever could go on with the time is left to the grammar.
        let is_whole =
            matches!(text[..len], [.., b':', _, _, b':', _, _] | [.., b'.' | b',', _, _, _])
                && time.detail() == Detail::Full
                && matches!(rest, [b' ' | b']', ..])
                && !(zone || meridiem || clock::may_have_sure_zone(rest));
        is_whole.then_some(Found { len, time: Some(time), detail: Detail::Full })
    }

    fn read_own(&self, text: &[u8]) -> Option<Found> {
        match self.style {
            Some(style) => self.own.read(style, text),
            // The style only notices a time that does not fit the pattern.
            None => (self.settings.by_pattern(text, &self.own))
                .or_else(|| self.own.read(Style::Ambiguous, text)),
        }
    }

    /// The time that `text` starts with, however it is spelled, if it is as full as this log's. It
    /// has no value if it cannot be read, or cannot be ordered among them.
    pub fn read_other(&self, text: &[u8]) -> Option<Found> {
        let is_full = |found: &Found| match self.detail {
            Detail::Clock => true,
            detail => found.detail == Detail::Full || found.detail == detail,
        };
        let standard = self.any.longest(&Style::ALL, text).filter(|(style, found)| {
            is_full(found)
                && match style {
                    Style::Epoch => found.time.zip(self.first).is_some_and(|(time, first)| {
                        self.detail == Detail::Full && (time.day - first.day).abs() <= EPOCH_REACH
                    }),
                    Style::BareDate => self.style == Some(Style::BareDate),
                    _ => found.detail != Detail::Day || self.detail == Detail::Day,
                }
        });
        let is_overridden = self.style.is_none()
            && self.settings.pattern().is_some_and(|pattern| pattern.overrides_standard);
        let standard = standard
            .map(|(_, found)| Found { time: found.time.filter(|_| !is_overridden), ..found });
        let by_pattern = self.settings.by_pattern(text, &self.any).filter(is_full);
        let found = standard.filter(|found| found.time.is_some()).or(by_pattern).or(standard)?;
        let can_be_ordered = (found.detail == Detail::Clock) == (self.detail == Detail::Clock);
        Some(Found { time: found.time.filter(|_| can_be_ordered), ..found })
    }

    /// The date and time of day that `text` starts with, with or without a year.
    pub fn read_dated(&self, text: &[u8]) -> Option<Found> {
        let (_, found) = self.any.longest(Style::WITH_CLOCK, text)?;
        (found.detail != Detail::Clock && found.time.is_some()).then_some(found)
    }

    /// The time that is the whole `value` of a field.
    pub fn read_field(&self, value: &[u8]) -> Option<ParsedTime> {
        self.settings.parse(value).or_else(|| {
            let found = self.any.read(self.style?, value)?;
            // After an offset, more words say nothing new.
            let rest = &value[found.len..];
            found.time.filter(|_| rest.is_empty() || (rest[0] == b' ' && found.has_offset()))
        })
    }

    pub fn has_dates(&self) -> bool {
        self.detail != Detail::Clock
    }
}
