//! The fast path for a pattern, such as `%d/%m/%Y %H:%M:%S` or `%B %d, %Y`.
//!
//! A time is read as a few *runs*. Each starts with at most one field whose width varies, and goes
//! on with bytes in fixed places, which are checked all at once. The runs leave their digits in an
//! array, as if every field had its full width and every full name were a number.

use std::hint::select_unpredictable;

use super::cursor::Cursor;
use super::day_order::year_of;
use super::fixed_width::offset;
use super::names::{MONTHS, Names, WEEKDAYS};
use super::parsed::ParsedTime;
use crate::memory::{Span, array_at};

/// The most places that a pattern may have, before any fraction or offset.
const WIDTH: usize = 38;
/// The last run reads and writes past its own bytes.
const WINDOW: usize = 64;
/// The place of a number that the pattern lacks. No run reaches it, so it holds zeros.
const ABSENT: usize = WINDOW - 1;
const FIRST_LETTER: u8 = b'A';

/// A field is known by its place in the array of digits.
#[derive(Debug, Default)]
pub struct Layout {
    /// For text in which every number has its full width. That has few runs, and long ones.
    padded: Vec<Run<3>>,
    /// For text such as `3/5/2024 9:30`.
    unpadded: Vec<Run<1>>,
    /// No shorter text is padded. It is `usize::MAX` where names vary in length.
    padded_len: usize,
    year: Option<usize>,
    short_year: Option<usize>,
    month: Option<usize>,
    short_month: Option<usize>,
    short_weekday: Option<usize>,
    day: usize,
    hour: Option<usize>,
    minute: usize,
    second: usize,
    /// The hour is from 1 to 12 if this is present.
    meridiem: Option<usize>,
    end: End,
    /// Whether it declines the years of two digits that could be in either century.
    is_wary_of_centuries: bool,
}

/// It checks up to eight bytes with each of its `WORDS`.
#[derive(Debug)]
struct Run<const WORDS: usize> {
    head: Option<Head>,
    /// That of the first byte after the head, which takes the two places before it.
    place: usize,
    len: usize,
    words: [Word; WORDS],
}

#[derive(Clone, Copy, Debug, Default)]
struct Word {
    /// The least value of each byte.
    least: u64,
    /// What brings its greatest value to 0x7f, once the least is taken off.
    excess: u64,
    high_bits: u64,
}

/// A field whose width varies.
#[derive(Clone, Copy, Debug)]
enum Head {
    OneOrTwoDigits,
    /// The same, or a space and a digit, as in `Mar  5`.
    DayAfterName,
    FullName(&'static Names),
}

/// What one place holds: a byte in a range, and perhaps the start of a head.
#[derive(Clone, Copy)]
struct Place {
    least: u8,
    most: u8,
    head: Option<Head>,
}

/// What follows the last run.
#[derive(Debug, Default, PartialEq)]
enum End {
    #[default]
    Nothing,
    /// `%f`
    Fraction,
    /// `:%3f`. To the grammar, fewer digits after a colon are fewer milliseconds.
    Milliseconds,
    /// `%.f`
    OptionalFraction,
    /// `%z`
    Offset,
    /// The runs have read a name of UTC.
    Utc,
}

impl Layout {
    pub fn new(pattern: &str) -> Option<Self> {
        let pattern = (pattern.replace("%F", "%Y-%m-%d").replace("%D", "%m/%d/%y"))
            .replace("%T", "%H:%M:%S")
            .replace("%R", "%H:%M");
        let has = |field: &str| pattern.contains(field);
        // A space takes any number of spaces, so the one that ends a pattern has no fixed width.
        if pattern.ends_with(char::is_whitespace) || has("%I") != has("%p") {
            return None;
        }
        let (mut places, mut fields) = (Vec::new(), Vec::new());
        let mut rest = pattern.as_bytes();
        let end = loop {
            rest = match rest {
                b"" => break End::Nothing,
                b"%f" | b"%3f" | b"%6f" | b"%9f" => break End::Fraction,
                b"%.f" | b"%.3f" | b"%.6f" | b"%.9f" => break End::OptionalFraction,
                b"%z" => break End::Offset,
                [b'%', letter, after @ ..] => {
                    fields.push((*letter, places.len()));
                    places.extend(Place::of_field(*letter)?);
                    after
                }
                [literal, after @ ..] => {
                    places.push(Place::between(*literal, *literal));
                    after
                }
            };
        };
        let all = |letters: &'static [u8]| fields.iter().filter(|(it, _)| letters.contains(it));
        let place = |letters| all(letters).next().map(|&(_, place)| place);
        let alternatives: [&[u8]; 8] = [b"Yy", b"mbB", b"aA", b"d", b"HI", b"M", b"S", b"p"];
        let is_regular = places.len() < WIDTH
            && alternatives.iter().all(|letters| all(letters).count() <= 1)
            && place(b"mbB").is_some()
            && (end != End::OptionalFraction || place(b"S") == Some(places.len() - 2));
        let offset_len = if end == End::Offset { "+0100".len() } else { 0 };
        let layout = Self {
            padded: runs(&places),
            padded_len: if has("%B") || has("%A") { usize::MAX } else { places.len() + offset_len },
            year: place(b"Y"),
            short_year: place(b"y"),
            month: place(b"mB"),
            short_month: place(b"b"),
            short_weekday: place(b"a"),
            day: place(b"d")?,
            hour: place(b"HI"),
            minute: place(b"M").unwrap_or(ABSENT),
            second: place(b"S").unwrap_or(ABSENT),
            meridiem: place(b"p"),
            end,
            ..Self::default()
        };
        layout.allow_unpadded(&mut places);
        is_regular.then(|| Self { unpadded: runs(&places), ..layout })
    }

    /// For a pattern that stands in for the grammar. With `is_utc`, it ends in a name of UTC.
    pub fn for_grammar(pattern: &str, is_utc: bool) -> Option<Self> {
        let layout = Self::new(pattern)?;
        let end = match layout.end {
            _ if is_utc => End::Utc,
            _ if pattern.ends_with(":%3f") => End::Milliseconds,
            end => end,
        };
        Some(Self { end, is_wary_of_centuries: true, ..layout })
    }

    /// Lets the day, month and hour lack their zero, where marks show how many digits they have.
    fn allow_unpadded(&self, places: &mut [Place]) {
        let hour = self.hour.filter(|at| places.get(at + 2).is_some_and(|next| next.least == b':'));
        for at in [Some(self.day), self.month, hour].into_iter().flatten() {
            let is_mark = |at: usize| match places.get(at) {
                Some(place) => !place.least.is_ascii_alphanumeric(),
                None => at != places.len() || self.end == End::Nothing,
            };
            if is_mark(at.wrapping_sub(1)) && is_mark(at + 2) {
                let follows_name = self.short_month.is_some_and(|name| name + "Mar ".len() == at);
                let head = if follows_name { Head::DayAfterName } else { Head::OneOrTwoDigits };
                places[at].head.get_or_insert(head);
            }
        }
    }

    /// Reads text that is a time and nothing else.
    #[inline(always)]
    pub fn parse(&self, text: Span) -> Option<ParsedTime> {
        let padded = if text.len() < self.padded_len { None } else { self.parse_prefix(text) };
        let (time, len) = match padded {
            Some(read) => read,
            None => self.read(&self.unpadded, text)?,
        };
        (len == text.len()).then_some(time)
    }

    /// The padded time that `text` starts with, and its length.
    #[inline(always)]
    pub fn parse_prefix(&self, text: Span) -> Option<(ParsedTime, usize)> {
        self.read(&self.padded, text)
    }

    #[inline(always)]
    fn read<const WORDS: usize>(
        &self,
        runs: &[Run<WORDS>],
        text: Span,
    ) -> Option<(ParsedTime, usize)> {
        let mut copy;
        let window = match text.array_at::<WINDOW>(0) {
            Some(window) => window,
            None => {
                copy = [0; WINDOW];
                copy[..text.len()].copy_from_slice(text.bytes());
                &copy
            }
        };
        let (mut digits, mut at) = ([0; WINDOW + 2], 0);
        for run in runs {
            let place = Some(run.place).filter(|&place| place <= WIDTH)?;
            if let Some(head) = run.head {
                let (value, len) = head.read(array_at(window, at)?)?;
                *digits[place.checked_sub(2)?..].first_chunk_mut()? = value;
                at += len;
            }
            let bytes = window.get(at..at + 8 * WORDS)?.as_chunks().0;
            let mut misfits = 0;
            for (index, word) in run.words.iter().enumerate() {
                // Only a byte that does not fit borrows from the next, or carries to it.
                let above = u64::from_le_bytes(bytes[index]).wrapping_sub(word.least);
                misfits |= (above | above.wrapping_add(word.excess)) & word.high_bits;
                *digits[place + 8 * index..].first_chunk_mut()? = above.to_le_bytes();
            }
            if misfits != 0 {
                return None;
            }
            at += run.len;
        }
        let time = self.time_of(&digits).filter(|_| at <= text.len())?;
        if self.end == End::Nothing {
            return Some((time, at));
        }
        let mut cursor = Cursor(&text.bytes()[at..]);
        let time = self.end.read(time, &mut cursor)?;
        Some((time, text.len() - cursor.0.len()))
    }

    #[inline(always)]
    fn time_of(&self, digits: &[u8; WINDOW + 2]) -> Option<ParsedTime> {
        let one = |at: usize| digits[at % WINDOW];
        let two = |at: usize| {
            let pair = u16::from_le_bytes([one(at), digits[at % WINDOW + 1]]);
            // The product's high byte is ten times the first digit, plus the second.
            i32::from(pair.wrapping_mul(0x0a01) >> 8)
        };
        let name = |at: usize| [0, 1, 2].map(|letter| digits[at % WINDOW + letter] + FIRST_LETTER);
        let year = match (self.year, self.short_year) {
            (Some(at), _) => Some(100 * two(at) + two(at + 2)),
            (None, Some(at)) if self.is_wary_of_centuries => Some(year_of(two(at))?),
            (None, Some(at)) => Some(1969 + (two(at) + 31) % 100),
            (None, None) => None,
        };
        let month = match self.month {
            Some(at) => two(at),
            None => MONTHS.short(name(self.short_month?))?,
        };
        if let Some(at) = self.short_weekday {
            WEEKDAYS.short(name(at))?;
        }
        let date = ParsedTime::on(year, month, two(self.day))?;
        let Some(mut hour) = self.hour.map(two) else { return Some(date) };
        if let Some(letter) = self.meridiem.map(one) {
            let is_pm = letter == b'P' - FIRST_LETTER;
            if !(1..=12).contains(&hour) | ((letter != 0) & !is_pm) {
                return None;
            }
            hour = hour % 12 + 12 * i32::from(is_pm);
        }
        date.at(hour, two(self.minute), two(self.second), 0)
    }
}

impl Place {
    fn between(least: u8, most: u8) -> Self {
        Self { least, most, head: None }
    }

    fn of_field(letter: u8) -> Option<Vec<Self>> {
        let digit = Self::between(b'0', b'9');
        let full_name = |names| vec![Self { head: Some(Head::FullName(names)), ..digit }, digit];
        Some(match letter {
            b'Y' => vec![digit; 4],
            b'y' | b'm' | b'd' | b'H' | b'I' | b'M' | b'S' => vec![digit; 2],
            b'b' | b'a' => vec![Self::between(FIRST_LETTER, b'z'); 3],
            b'B' => full_name(&MONTHS),
            b'A' => full_name(&WEEKDAYS),
            b'p' => vec![Self::between(FIRST_LETTER, b'P'), Self::between(b'M', b'M')],
            _ => return None,
        })
    }
}

/// Starts a run at each head, and wherever one is full.
fn runs<const WORDS: usize>(places: &[Place]) -> Vec<Run<WORDS>> {
    let mut runs = Vec::new();
    let mut start = 0;
    while let Some(&Place { head, .. }) = places.get(start) {
        let place = start + if head.is_some() { 2 } else { 0 };
        let mut run = Run { head, place, len: 0, words: [Word::default(); WORDS] };
        for byte in places[place..].iter().take(8 * WORDS).take_while(|byte| byte.head.is_none()) {
            let (word, shift) = (&mut run.words[run.len / 8], 8 * (run.len % 8));
            word.least |= u64::from(byte.least) << shift;
            word.excess |= u64::from(0x7f - (byte.most - byte.least)) << shift;
            word.high_bits |= 0x80 << shift;
            run.len += 1;
        }
        start = place + run.len;
        runs.push(run);
    }
    runs
}

impl Head {
    /// Its value as tens and ones, and its length. There is no branch on that length.
    #[inline(always)]
    fn read(self, text: &[u8; 16]) -> Option<([u8; 2], usize)> {
        let number = |pair: [u8; 2]| {
            let pair = u16::from_le_bytes(pair) ^ u16::from_le_bytes(*b"00");
            let is_short = pair >> 8 > 9;
            let value = select_unpredictable(is_short, pair << 8, pair).to_le_bytes();
            (pair as u8 <= 9).then_some((value, 2 - usize::from(is_short)))
        };
        match self {
            Self::OneOrTwoDigits => number(*text.first_chunk()?),
            Self::DayAfterName => {
                number([select_unpredictable(text[0] == b' ', b'0', text[0]), text[1]])
            }
            Self::FullName(names) => {
                let (name, len) = names.closest(*text);
                (len == name.len).then_some(([0, name.number], len))
            }
        }
    }
}

impl End {
    #[inline(always)]
    fn read(&self, mut time: ParsedTime, cursor: &mut Cursor) -> Option<ParsedTime> {
        match self {
            Self::Nothing => {}
            Self::OptionalFraction if !cursor.eat(".") => {}
            Self::Milliseconds => time.nanosecond = 1_000_000 * cursor.number(3..=3)?,
            Self::Fraction | Self::OptionalFraction => {
                cursor.0.first().filter(|byte| byte.is_ascii_digit())?;
                time.nanosecond = cursor.nanoseconds();
            }
            Self::Offset => {
                let (&written, after) = cursor.0.split_first_chunk()?;
                // jiff would read on, for the offset's seconds.
                if let [b'0'..=b'9' | b':', ..] = after {
                    return None;
                }
                time = time.with_offset(Some(offset(written)?));
                cursor.0 = after;
            }
            Self::Utc => time = time.with_offset(Some(0)),
        }
        Some(time)
    }
}
