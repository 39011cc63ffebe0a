//! The fast path: JSON as programs write it, with bare names and at most one space after a mark.
//!
//! It gives up on anything else, valid or not, and leaves arrays and objects to jiter to skip.

use std::ops::Range;

use jiter::Jiter;

use super::strings::code_unit;
use super::walker::Walker;
use crate::memory::Span;

const EACH: u64 = 0x0101_0101_0101_0101;
const TOP_BITS: u64 = 0x80 * EACH;

pub struct Untidy;

pub struct Tidy<'a> {
    line: &'a [u8],
    at: usize,
}

/// The top bits of the bytes under `limit`. Only the lowest can be relied on.
#[inline(always)]
fn under(bytes: u64, limit: u8) -> u64 {
    bytes.wrapping_sub(u64::from(limit) * EACH) & !bytes & TOP_BITS
}

/// Like [`under`], for the bytes that plain text in a string stops at.
#[inline(always)]
fn string_stops(bytes: u64) -> u64 {
    // Flipping this bit puts the quote right after the control characters.
    under(bytes ^ (2 * EACH), b' ' + 1) | under(bytes ^ (u64::from(b'\\') * EACH), 1)
}

impl<'a> Tidy<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self { line, at: 0 }
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.line.get(self.at) == Some(&byte);
        if found {
            self.at += 1;
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Untidy> {
        self.eat(byte).then_some(()).ok_or(Untidy)
    }

    /// Moves to the first byte that `stops` marks. It has to mark zeros, which follow the line.
    #[inline(always)]
    fn skip_to(&mut self, stops: impl Fn(u64) -> u64) {
        loop {
            let bytes = match (self.line[self.at..].first_chunk(), self.line.last_chunk()) {
                (Some(bytes), _) => u64::from_le_bytes(*bytes),
                (_, Some(last)) => u64::from_le_bytes(*last)
                    .unbounded_shr(8 * (self.at + 8 - self.line.len()) as u32),
                _ => u64::from_le_bytes(Span::from(&self.line[self.at..]).load()),
            };
            match stops(bytes) {
                0 => self.at += 8,
                found => return self.at += found.trailing_zeros() as usize / 8,
            }
        }
    }

    #[inline(always)]
    fn name(&mut self) -> Result<Range<usize>, Untidy> {
        self.expect(b'"')?;
        let start = self.at;
        self.skip_to(|bytes| string_stops(bytes) | bytes & TOP_BITS);
        let name = start..self.at;
        self.expect(b'"')?;
        self.expect(b':').map(|()| name)
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), Untidy> {
        self.at += 1;
        loop {
            self.skip_to(string_stops);
            self.at += match &self.line[self.at..] {
                [b'"', ..] => return self.expect(b'"'),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                escape => code_unit(escape).map(|_| 6).ok_or(Untidy)?,
            };
        }
    }

    /// Gives how many there were: at least one.
    #[inline(always)]
    fn digits(&mut self) -> Result<usize, Untidy> {
        let start = self.at;
        self.skip_to(|bytes| {
            let values = bytes ^ (u64::from(b'0') * EACH);
            (values | values.wrapping_add(6 * EACH)) & (0xf0 * EACH)
        });
        // jiter has a limit, far beyond this one.
        Some(self.at - start).filter(|count| (1..100).contains(count)).ok_or(Untidy)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<(), Untidy> {
        self.eat(b'-');
        let start = self.at;
        if self.digits()? > 1 && self.line[start] == b'0' {
            return Err(Untidy);
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        Ok(())
    }
}

impl Walker for Tidy<'_> {
    type Error = Untidy;
    const BARE_NAMES: bool = true;

    #[inline(always)]
    fn first_name(&mut self) -> Result<Option<Range<usize>>, Untidy> {
        self.expect(b'{')?;
        if self.eat(b'}') { Ok(None) } else { self.name().map(Some) }
    }

    #[inline(always)]
    fn next_name(&mut self) -> Result<Option<Range<usize>>, Untidy> {
        if !self.eat(b',') {
            return self.expect(b'}').map(|()| None);
        }
        self.eat(b' ');
        self.name().map(Some)
    }

    #[inline(always)]
    fn value_start(&mut self) -> Result<usize, Untidy> {
        self.eat(b' ');
        self.line.get(self.at).filter(|&&byte| byte > b' ').map(|_| self.at).ok_or(Untidy)
    }

    #[inline(always)]
    fn skip_value(&mut self) -> Result<(), Untidy> {
        match self.line[self.at] {
            b'"' => self.string(),
            b'-' | b'0'..=b'9' => self.number(),
            _ => length_of_value(&self.line[self.at..]).map(|len| self.at += len),
        }
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.at
    }

    fn finish(&mut self) -> Result<(), Untidy> {
        (self.at == self.line.len()).then_some(()).ok_or(Untidy)
    }
}

#[inline(never)]
fn length_of_value(text: &[u8]) -> Result<usize, Untidy> {
    let mut parser = Jiter::new(text);
    parser.next_skip().map(|()| parser.current_index()).map_err(|_| Untidy)
}
