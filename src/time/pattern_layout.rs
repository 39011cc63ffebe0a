//! The fast path for a pattern whose fields have fixed widths, such as `%d/%m/%Y %H:%M:%S`.

use std::hint::select_unpredictable;

use super::cursor::{Cursor, short_month};
use super::day_order::year_of;
use super::fixed_width::offset;
use super::parsed::ParsedTime;
use crate::memory::Span;

/// The most bytes that the fields and what is between them may take.
const WIDTH: usize = 32;
const FIRST_LETTER: u8 = b'A';

/// Where each field stands when all are padded to their full width.
#[derive(Debug, Default)]
pub struct Layout {
    len: usize,
    /// The least byte that each place may have.
    least: [u8; WIDTH],
    /// What brings the greatest byte there to 0x7f, once the least is taken off.
    excess: [u8; WIDTH],
    /// The high bit of each place.
    places: [u8; WIDTH],
    year: Option<usize>,
    short_year: Option<usize>,
    month: Option<usize>,
    month_name: Option<usize>,
    day: Option<usize>,
    hour: Option<usize>,
    minute: Option<usize>,
    second: Option<usize>,
    /// The hour is from 1 to 12 if this is present.
    meridiem: Option<usize>,
    has_twelve_hours: bool,
    /// The fields that may be written without their zero, as in `3/5/2024 9:30`, from the left.
    unpadded: Vec<Unpadded>,
    end: End,
    /// Whether it declines the years of two digits that could be in either century.
    pub is_wary_of_centuries: bool,
}

/// Such a field's place, a mask of the bytes before it, and a zero in that place.
#[derive(Debug)]
struct Unpadded {
    at: usize,
    before: u128,
    zero: u128,
}

/// What follows the fields of fixed width.
#[derive(Debug, Default, PartialEq)]
enum End {
    #[default]
    Nothing,
    /// `%f`
    Fraction,
    /// `%.f`
    OptionalFraction,
    /// `%z`
    Offset,
}

impl Layout {
    pub fn new(pattern: &str) -> Option<Self> {
        let pattern = (pattern.replace("%F", "%Y-%m-%d").replace("%D", "%m/%d/%y"))
            .replace("%T", "%H:%M:%S")
            .replace("%R", "%H:%M");
        // A space takes any number of spaces, so the one that ends a pattern has no fixed width.
        if pattern.ends_with(char::is_whitespace) {
            return None;
        }
        let mut layout = Self::default();
        let mut rest = pattern.as_bytes();
        loop {
            layout.end = match rest {
                b"" => End::Nothing,
                b"%f" | b"%3f" | b"%6f" | b"%9f" => End::Fraction,
                b"%.f" | b"%.3f" | b"%.6f" | b"%.9f" => End::OptionalFraction,
                b"%z" => End::Offset,
                [b'%', letter, after @ ..] => {
                    layout.add_field(*letter)?;
                    rest = after;
                    continue;
                }
                [literal, after @ ..] => {
                    layout.add_place(*literal, *literal)?;
                    rest = after;
                    continue;
                }
            };
            let is_regular = layout.day.is_some()
                && layout.month.is_some() != layout.month_name.is_some()
                && (layout.year.is_none() || layout.short_year.is_none())
                && (layout.end != End::OptionalFraction || layout.second == Some(layout.len - 2))
                && layout.meridiem.is_some() == layout.has_twelve_hours;
            layout.unpadded = layout.fields_that_stand_alone();
            return is_regular.then_some(layout);
        }
    }

    /// The day, month and hour, where a mark shows how many digits they have.
    fn fields_that_stand_alone(&self) -> Vec<Unpadded> {
        let is_mark = |at: usize| match self.least[..self.len].get(at) {
            Some(byte) => self.excess[at] == 0x7f && !byte.is_ascii_alphanumeric(),
            None => at != self.len || self.end == End::Nothing,
        };
        let hour = self.hour.filter(|at| self.least.get(at + 2) == Some(&b':'));
        let mut fields: Vec<_> = [self.day, self.month, hour].into_iter().flatten().collect();
        fields
            .retain(|&at| at < size_of::<u128>() && is_mark(at.wrapping_sub(1)) && is_mark(at + 2));
        fields.sort_unstable();
        let field = |at: usize| Unpadded {
            at,
            before: (1 << (8 * at)) - 1,
            zero: u128::from(b'0') << (8 * at),
        };
        fields.into_iter().map(field).collect()
    }

    fn add_field(&mut self, letter: u8) -> Option<()> {
        self.has_twelve_hours |= letter == b'I';
        let (field, width) = match letter {
            b'Y' => (&mut self.year, 4),
            b'y' => (&mut self.short_year, 2),
            b'm' => (&mut self.month, 2),
            b'b' => (&mut self.month_name, 3),
            b'd' => (&mut self.day, 2),
            b'H' | b'I' => (&mut self.hour, 2),
            b'p' => (&mut self.meridiem, 2),
            b'M' => (&mut self.minute, 2),
            b'S' => (&mut self.second, 2),
            _ => return None,
        };
        if field.replace(self.len).is_some() {
            return None;
        }
        let (least, most) =
            if matches!(letter, b'b' | b'p') { (FIRST_LETTER, b'z') } else { (b'0', b'9') };
        (0..width).try_for_each(|_| self.add_place(least, most))
    }

    fn add_place(&mut self, least: u8, most: u8) -> Option<()> {
        *self.least.get_mut(self.len)? = least;
        self.excess[self.len] = 0x7f - (most - least);
        self.places[self.len] = 0x80;
        self.len += 1;
        Some(())
    }

    /// Reads text that is a time and nothing else.
    #[inline(always)]
    pub fn parse(&self, text: Span) -> Option<ParsedTime> {
        if text.len() < self.len {
            return self.parse_unpadded(text);
        }
        let (time, len) = self.parse_prefix(text)?;
        (len == text.len()).then_some(time)
    }

    /// Puts in the zeros that `text` leaves out, with no branch on which those are. The bytes stay
    /// in registers, since to load what was stored in pieces stalls the processor.
    #[inline(always)]
    fn parse_unpadded(&self, text: Span) -> Option<ParsedTime> {
        let mut low = u128::from_le_bytes(text.load());
        let mut high = u128::from_le_bytes(text.part(text.len().min(16)..text.len()).load());
        let mut zeros = 0;
        for &Unpadded { at, before, zero } in &self.unpadded {
            let is_short = !text.bytes().get(at + 1 - zeros).is_some_and(u8::is_ascii_digit);
            high = select_unpredictable(is_short, high << 8 | low >> 120, high);
            low = select_unpredictable(is_short, low & before | zero | (low & !before) << 8, low);
            zeros += usize::from(is_short);
        }
        let (time, _) = self.read([low, high], &[]).filter(|_| text.len() + zeros == self.len)?;
        Some(time)
    }

    #[inline(always)]
    pub fn parse_prefix(&self, text: Span) -> Option<(ParsedTime, usize)> {
        let (time, left) = self.read(halves(&text.load()), text.bytes().get(self.len..)?)?;
        Some((time, text.len() - left))
    }

    /// From the bytes of fixed width and the `rest`. Gives how much of that is left.
    #[inline(always)]
    fn read(&self, text: [u128; 2], rest: &[u8]) -> Option<(ParsedTime, usize)> {
        let (least, excess, places) =
            (halves(&self.least), halves(&self.excess), halves(&self.places));
        let mut digits = [0; WIDTH];
        let mut misfits = 0;
        for half in 0..2 {
            // Only a byte that does not fit borrows from the next, or carries to it.
            let above = text[half].wrapping_sub(least[half]);
            misfits |= (above | above.wrapping_add(excess[half])) & places[half];
            digits.as_chunks_mut().0[half] = above.to_le_bytes();
        }
        if misfits != 0 {
            return None;
        }
        let two =
            |at: usize| 10 * i32::from(digits[at % WIDTH]) + i32::from(digits[(at + 1) % WIDTH]);
        let letter = |at: usize| digits[at % WIDTH] + FIRST_LETTER;
        let year = match (self.year, self.short_year) {
            (Some(at), _) => Some(100 * two(at) + two(at + 2)),
            (None, Some(at)) if self.is_wary_of_centuries => Some(year_of(two(at))?),
            (None, Some(at)) => Some(1969 + (two(at) + 31) % 100),
            (None, None) => None,
        };
        let month = match self.month_name {
            Some(at) => short_month([letter(at), letter(at + 1), letter(at + 2)])?,
            None => two(self.month?),
        };
        let mut time = ParsedTime::on(year, month, two(self.day?))?;
        if let Some(mut hour) = self.hour.map(two) {
            if let Some(at) = self.meridiem {
                let [half, b'M'] = [letter(at), letter(at + 1)] else { return None };
                if !(1..=12).contains(&hour) | ((half != b'A') & (half != b'P')) {
                    return None;
                }
                hour = hour % 12 + 12 * i32::from(half == b'P');
            }
            time = time.at(hour, self.minute.map_or(0, two), self.second.map_or(0, two), 0)?;
        }
        let mut cursor = Cursor(rest);
        match self.end {
            End::Nothing => {}
            End::OptionalFraction if !cursor.eat(".") => {}
            End::Fraction | End::OptionalFraction => {
                cursor.0.first().filter(|byte| byte.is_ascii_digit())?;
                time.nanosecond = cursor.nanoseconds();
            }
            End::Offset => {
                let (&written, after) = rest.split_first_chunk()?;
                // jiff would read on, for the offset's seconds.
                if let [b'0'..=b'9' | b':', ..] = after {
                    return None;
                }
                time = time.with_offset(Some(offset(written)?));
                cursor = Cursor(after);
            }
        }
        Some((time, cursor.0.len()))
    }
}

#[inline(always)]
fn halves(bytes: &[u8; WIDTH]) -> [u128; 2] {
    let halves = bytes.as_chunks().0;
    [u128::from_le_bytes(halves[0]), u128::from_le_bytes(halves[1])]
}
