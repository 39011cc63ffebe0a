//! The fast path for a pattern whose fields have fixed widths, such as `%d/%m/%Y %H:%M:%S`.

use crate::memory::Span;
use crate::time::cursor::{Cursor, short_month};
use crate::time::fast::offset;
use crate::time::parsed::ParsedTime;

/// The most bytes that the fields and what is between them may take.
const WIDTH: usize = 32;

/// Where each field stands when all are padded to their full width.
#[derive(Debug, Default)]
pub struct Layout {
    len: usize,
    /// The least byte that each place may have, and how many of the 256 it may not.
    least: [u8; WIDTH],
    narrowing: [u8; WIDTH],
    year: Option<usize>,
    short_year: Option<usize>,
    month: Option<usize>,
    month_name: Option<usize>,
    day: Option<usize>,
    hour: Option<usize>,
    minute: Option<usize>,
    second: Option<usize>,
    end: End,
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
                && (layout.end != End::OptionalFraction || layout.second == Some(layout.len - 2));
            return is_regular.then_some(layout);
        }
    }

    fn add_field(&mut self, letter: u8) -> Option<()> {
        let (field, width) = match letter {
            b'Y' => (&mut self.year, 4),
            b'y' => (&mut self.short_year, 2),
            b'm' => (&mut self.month, 2),
            b'b' => (&mut self.month_name, 3),
            b'd' => (&mut self.day, 2),
            b'H' => (&mut self.hour, 2),
            b'M' => (&mut self.minute, 2),
            b'S' => (&mut self.second, 2),
            _ => return None,
        };
        if field.replace(self.len).is_some() {
            return None;
        }
        let (least, most) = if letter == b'b' { (b'A', b'z') } else { (b'0', b'9') };
        (0..width).try_for_each(|_| self.add_place(least, most))
    }

    fn add_place(&mut self, least: u8, most: u8) -> Option<()> {
        *self.least.get_mut(self.len)? = least;
        self.narrowing[self.len] = u8::MAX - (most - least);
        self.len += 1;
        Some(())
    }

    #[inline(always)]
    pub fn parse_prefix(&self, text: Span) -> Option<(ParsedTime, usize)> {
        let (head, rest) = text.bytes().split_at_checked(self.len)?;
        let mut digits: [u8; WIDTH] = text.load();
        let mut is_misfit = false;
        for (at, digit) in digits.iter_mut().enumerate() {
            *digit = digit.wrapping_sub(self.least[at]);
            is_misfit |= *digit > !self.narrowing[at];
        }
        if is_misfit {
            return None;
        }
        let two =
            |at: usize| 10 * i32::from(digits[at % WIDTH]) + i32::from(digits[(at + 1) % WIDTH]);
        let year = match (self.year, self.short_year) {
            (Some(at), _) => Some(100 * two(at) + two(at + 2)),
            (None, Some(at)) => Some(1969 + (two(at) + 31) % 100),
            (None, None) => None,
        };
        let month = match self.month_name {
            Some(at) => short_month(*head[at..].first_chunk()?)?,
            None => two(self.month?),
        };
        let mut time = ParsedTime::on(year, month, two(self.day?))?;
        if let Some(at) = self.hour {
            time = time.at(two(at), self.minute.map_or(0, two), self.second.map_or(0, two), 0)?;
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
        Some((time, text.len() - cursor.0.len()))
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::{Offset, TimeZone};

    use super::super::Pattern;

    #[test]
    fn the_fast_path_agrees() {
        let patterns = "%d/%m/%Y|%D %R|%y%m%d %H%M%S|%d.%m.%Y %T,%3f|%m-%d %T%.f|[%d/%b/%Y:%T %z|\
            %Y%m%d%H|%F  %T %f";
        let mut rng = fastrand::Rng::with_seed(15);
        for written in patterns.split('|') {
            let pattern = Pattern::new(written, None).unwrap();
            let mut taken = 0;
            for _ in 0..2000 {
                let time = jiff::Timestamp::new(rng.i64(0..5_000_000_000), rng.i32(0..3) << 27);
                let zone = TimeZone::fixed(Offset::from_seconds(900 * rng.i32(-50..50)).unwrap());
                let time = time.unwrap().to_zoned_datetime(zone);
                let mut text = jiff::fmt::strtime::format(written, &time).unwrap().into_bytes();
                text.extend(["", " x", "7", ".", ":"][rng.usize(..5)].bytes());
                if let Some(byte) = text.get_mut(rng.usize(..50)) {
                    *byte = b"0369/:- .a"[rng.usize(..10)];
                }
                if let Some(fast) = pattern.layout.as_ref().unwrap().parse_prefix(text[..].into()) {
                    let plain = pattern.parse_prefix_plain(&text);
                    assert_eq!(Some(fast), plain, "{written}: {}", text.escape_ascii());
                    taken += 1;
                }
            }
            assert!(taken > 500, "{written}");
        }
    }
}
