//! Reading the parts of a time from the front of some text.

use std::ops::RangeInclusive;

use super::names::{MONTHS, Names, SHORT, WEEKDAYS};
use crate::memory::Span;

pub const POWERS_OF_TEN: [u64; 10] =
    [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// The text that is still to be read. A method that gives `None` may have moved on: see `attempt`.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    /// A month's name and the punctuation after it. January is 1.
    pub fn month(&mut self) -> Option<i32> {
        self.name(&MONTHS)
    }

    /// Gives whether there was one.
    pub fn skip_weekday(&mut self) -> bool {
        self.attempt(|cursor| cursor.name(&WEEKDAYS)).is_some()
    }

    /// A name in full, or cut to three letters or more.
    fn name(&mut self, names: &Names) -> Option<i32> {
        self.0.first().filter(|byte| byte.is_ascii_alphabetic())?;
        let (name, len) = names.closest(Span::from(self.0).load());
        self.0 = &self.0[len..];
        if len < SHORT || self.0.first().is_some_and(u8::is_ascii_alphabetic) {
            return None;
        }
        self.skip(b" ,.-/");
        Some(name.number.into())
    }

    /// `5` or `5th`, and the punctuation after it.
    pub fn day(&mut self) -> Option<i32> {
        let day = self.number(1..=2)?;
        self.eat_any(&["st", "nd", "rd", "th"]);
        self.skip(b" ,.-/");
        Some(day)
    }

    /// A whole run of digits, if it has such a length. That is nine at most.
    #[inline(always)]
    pub fn number(&mut self, lengths: RangeInclusive<usize>) -> Option<i32> {
        let digits = self.digits();
        lengths.contains(&digits.len()).then(|| value_of(digits) as i32)
    }

    #[inline(always)]
    pub fn digits(&mut self) -> &'a [u8] {
        self.take(u8::is_ascii_digit)
    }

    /// Up to nine digits of a fraction of a second, as nanoseconds.
    #[inline(always)]
    pub fn nanoseconds(&mut self) -> i32 {
        let mut value = 0;
        let mut len = 0;
        while len < 9
            && let Some(digit @ b'0'..=b'9') = self.0.get(len)
        {
            value = 10 * value + i32::from(digit - b'0');
            len += 1;
        }
        self.0 = &self.0[len..];
        value * POWERS_OF_TEN[9 - len] as i32
    }

    /// `AM` or `PM`, as the hours that it adds.
    pub fn meridiem(&mut self) -> Option<i32> {
        let hours = if self.one_of(b"AaPp")?.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
        self.eat_any(&["m", ".m."]).then_some(hours)
    }

    /// `+01`, `+0100` or `+01:00`, in seconds east of UTC.
    pub fn offset(&mut self) -> Option<i32> {
        let sign = self.sign()?;
        let (hours, minutes) = match self.attempt(|cursor| cursor.number(4..=4)) {
            Some(both) => (both / 100, both % 100),
            None => {
                let hours = self.number(1..=2)?;
                let minutes = self.attempt(|cursor| cursor.one_of(b":").and(cursor.number(2..=2)));
                (hours, minutes.unwrap_or(0))
            }
        };
        (hours < 26 && minutes < 60).then_some(sign * (3600 * hours + 60 * minutes))
    }

    #[inline(always)]
    pub fn sign(&mut self) -> Option<i32> {
        if self.eat("-") { Some(-1) } else { self.eat("+").then_some(1) }
    }

    /// Moves on only if `read` succeeds.
    #[inline(always)]
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        let value = read(&mut copy)?;
        *self = copy;
        Some(value)
    }

    /// Moves past `word`, in any case, if it is next.
    #[inline(always)]
    pub fn eat(&mut self, word: impl AsRef<[u8]>) -> bool {
        match self.0.split_at_checked(word.as_ref().len()) {
            Some((next, rest)) if next.eq_ignore_ascii_case(word.as_ref()) => {
                self.0 = rest;
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat(word))
    }

    /// The next byte, if it is one of `bytes`.
    #[inline(always)]
    pub fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (&next, rest) = self.0.split_first()?;
        if !bytes.contains(&next) {
            return None;
        }
        self.0 = rest;
        Some(next)
    }

    /// Gives the number of bytes skipped.
    #[inline(always)]
    pub fn skip(&mut self, bytes: &[u8]) -> usize {
        self.take(|next| bytes.iter().any(|byte| byte == next)).len()
    }

    #[inline(always)]
    pub fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    #[inline(always)]
    pub fn is_at_word_end(self) -> bool {
        !self.0.first().is_some_and(u8::is_ascii_alphanumeric)
    }

    /// Whether what was read is not the start of a longer word, an address or a version.
    pub fn is_at_end(self) -> bool {
        self.is_at_word_end() && !matches!(self.0, [b':' | b'.', b'0'..=b'9', ..])
    }
}

/// The value of up to 19 digits.
#[inline(always)]
pub fn value_of(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |sum, digit| 10 * sum + u64::from(digit - b'0'))
}

/// The value and the length of up to 16 digits at the start of `text`, with no branch for each.
#[inline(always)]
pub fn leading_number(text: Span) -> (u64, usize) {
    const EACH: u64 = u64::MAX / 0xff;
    let up_to_eight = |text: Span| {
        let digits = u64::from_le_bytes(text.load()) ^ (0x30 * EACH);
        let others = (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH);
        let len = (others.trailing_zeros() as usize / 8).min(text.len());
        let digits = digits.unbounded_shl(64 - 8 * len as u32);
        let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
        (u64::from(fours as u32) * 10_000 + (fours >> 32), len)
    };
    let (high, len) = up_to_eight(text);
    if len < 8 {
        return (high, len);
    }
    let (low, more) = up_to_eight(text.part(8..text.len()));
    (high * POWERS_OF_TEN[more] + low, 8 + more)
}

/// The value of two digits.
#[inline(always)]
pub fn pair(tens: u8, ones: u8) -> Option<i32> {
    let [tens, ones] = [tens, ones].map(|digit| i32::from(digit.wrapping_sub(b'0')));
    ((tens < 10) & (ones < 10)).then_some(10 * tens + ones)
}

/// The value of the two digits from each place on, if `text` has `shape`, where 0 is any digit.
#[inline(always)]
pub fn pairs(text: [u8; 8], shape: &[u8; 8]) -> Option<impl Fn(u32) -> i32 + use<>> {
    let digits = u64::from_le_bytes(text) ^ u64::from_le_bytes(*shape);
    // Adding this sets the high bit of a digit over 9, and of any other byte that differs.
    let mut excess = [0x7f; 8];
    for (excess, &byte) in excess.iter_mut().zip(shape) {
        *excess -= if byte == b'0' { 9 } else { 0 };
    }
    if (digits | digits.wrapping_add(u64::from_le_bytes(excess))) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let pairs = digits * 10 + (digits >> 8);
    Some(move |place: u32| i32::from((pairs >> (8 * place)) as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leading_number_is_its_digits() {
        let mut rng = fastrand::Rng::with_seed(19);
        for _ in 0..5000 {
            let byte = |_| if rng.u8(..12) == 0 { rng.u8(..) } else { rng.u8(b'0'..=b'9') };
            let bytes: Vec<_> = (0..20).map(byte).collect();
            let len = rng.usize(..=20);
            let digits = Cursor(&bytes[..len.min(16)]).digits();
            assert_eq!(leading_number(Span::new(&bytes, 0..len)), (value_of(digits), digits.len()));
        }
    }

    #[test]
    fn a_name_has_three_letters_or_more() {
        for (name, number) in crate::time::names::MONTH_NAMES.iter().zip(1..) {
            let name = name.to_uppercase().into_bytes();
            for len in 0..=name.len() {
                assert_eq!(Cursor(&name[..len]).month(), (len >= SHORT).then_some(number));
            }
            assert_eq!(Cursor(&[&name[..], b"x"].concat()).month(), None);
            assert_eq!(MONTHS.short(*name.first_chunk().unwrap()), Some(number));
        }
        assert_eq!(MONTHS.short(*b"Man"), None);
    }
}
