//! The fast path: JSON as programs write it, with at most one space after a comma or a colon.
//!
//! It declines anything else, valid or not. What it takes it has validated in full.

use super::strings::code_unit;
use super::walker::{Name, Walker};
use crate::memory::{Span, array_at, byte_mask};

/// How many bytes are searched at once.
const WIDTH: usize = 16;
/// Far below jiter's limit, so that jiter alone decides what is too long.
const MOST_DIGITS: usize = 100;

pub struct Declined;

#[derive(Clone, Copy)]
pub struct FastWalker<'a> {
    line: &'a [u8],
    at: usize,
}

/// Whether `byte` is more than text in a string.
#[inline(always)]
fn ends_text(byte: u8) -> bool {
    // Flipping this bit puts the quote right after the control characters.
    (byte ^ 2 <= b' ') | (byte == b'\\')
}

/// The bytes of `line` from `at` on, which are fewer than a block, and then zeros.
#[inline(always)]
fn last_block(line: &[u8], at: usize) -> [u8; WIDTH] {
    let Some(&last) = line.last_chunk() else { return Span::from(&line[at..]).load() };
    u128::from_le_bytes(last).unbounded_shr(8 * (at + WIDTH - line.len()) as u32).to_le_bytes()
}

impl<'a> FastWalker<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self { line, at: 0 }
    }

    #[inline(always)]
    fn peek(&self) -> Result<u8, Declined> {
        self.line.get(self.at).copied().ok_or(Declined)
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
    fn expect(&mut self, byte: u8) -> Result<(), Declined> {
        if self.eat(byte) { Ok(()) } else { Err(Declined) }
    }

    /// Moves to the first byte that `is_stop`. Zero has to be one, since zeros follow the line.
    #[inline(always)]
    fn skip_to(&mut self, is_stop: impl Fn(u8) -> bool) {
        loop {
            let found = match array_at(self.line, self.at) {
                Some(block) => byte_mask(block, &is_stop),
                None => byte_mask(&last_block(self.line, self.at), &is_stop),
            };
            if found != 0 {
                self.at += found.trailing_zeros() as usize / 8;
                return;
            }
            self.at += WIDTH;
        }
    }

    /// From inside a string to after its closing quote.
    #[inline(always)]
    fn finish_string(&mut self) -> Result<(), Declined> {
        loop {
            self.skip_to(ends_text);
            if self.eat(b'"') {
                return Ok(());
            }
            self.at += match &self.line[self.at..] {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                escape if code_unit(escape).is_some() => 6,
                _ => return Err(Declined),
            };
        }
    }

    /// Takes the colon too.
    #[inline(always)]
    fn name(&mut self) -> Result<Name, Declined> {
        self.expect(b'"')?;
        let start = self.at;
        self.skip_to(|byte| ends_text(byte) | !byte.is_ascii());
        let is_bare = self.eat(b'"');
        if !is_bare {
            self.finish_string()?;
        }
        let span = start..self.at - 1;
        self.expect(b':')?;
        Ok(Name { span, is_bare })
    }

    /// Gives how many there were: at least one.
    #[inline(always)]
    fn digits(&mut self) -> Result<usize, Declined> {
        let start = self.at;
        self.skip_to(|byte| !byte.is_ascii_digit());
        let count = self.at - start;
        if (1..MOST_DIGITS).contains(&count) { Ok(count) } else { Err(Declined) }
    }

    #[inline(always)]
    fn number(&mut self) -> Result<(), Declined> {
        self.eat(b'-');
        let start = self.at;
        if self.digits()? > 1 && self.line[start] == b'0' {
            return Err(Declined);
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.peek()?.eq_ignore_ascii_case(&b'e') {
            self.at += 1;
            self.at += usize::from(matches!(self.peek()?, b'+' | b'-'));
            self.digits()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn word<const N: usize>(&mut self, word: &[u8; N]) -> Result<(), Declined> {
        if array_at(self.line, self.at) != Some(word) {
            return Err(Declined);
        }
        self.at += N;
        Ok(())
    }

    /// Any value but an array or an object. It starts with `first`.
    #[inline(always)]
    fn scalar(&mut self, first: u8) -> Result<(), Declined> {
        if first == b'"' {
            self.at += 1;
            return self.finish_string();
        }
        match first {
            ..=b'9' => self.number(),
            b't' => self.word(b"true"),
            b'f' => self.word(b"false"),
            b'n' => self.word(b"null"),
            _ => self.word(b"NaN"),
        }
    }

    /// The end of the array or object that starts here, if it is under 64 deep.
    #[inline(never)]
    fn nested_end(mut self) -> Result<usize, Declined> {
        // Below a leading one, a bit for each open bracket, which is set for a brace.
        let mut open = 1_u64;
        loop {
            if open > 1 && open & 1 == 1 {
                self.expect(b'"')?;
                self.finish_string()?;
                self.expect(b':')?;
                self.eat(b' ');
            }
            let first = self.peek()?;
            if matches!(first, b'[' | b'{') {
                self.at += 1;
                let is_object = first == b'{';
                if !self.eat(closer(is_object)) {
                    open = open.checked_mul(2).ok_or(Declined)? | u64::from(is_object);
                    continue;
                }
            } else {
                self.scalar(first)?;
            }
            while open > 1 && !self.eat(b',') {
                self.expect(closer(open & 1 == 1))?;
                open >>= 1;
            }
            if open == 1 {
                return Ok(self.at);
            }
            self.eat(b' ');
        }
    }
}

#[inline(always)]
fn closer(is_object: bool) -> u8 {
    if is_object { b'}' } else { b']' }
}

impl Walker for FastWalker<'_> {
    type Error = Declined;
    const PATH_TOO_DEEP: Declined = Declined;

    #[inline(always)]
    fn first_name(&mut self) -> Result<Option<Name>, Declined> {
        self.expect(b'{')?;
        if self.eat(b'}') { Ok(None) } else { self.name().map(Some) }
    }

    #[inline(always)]
    fn next_name(&mut self) -> Result<Option<Name>, Declined> {
        if !self.eat(b',') {
            self.expect(b'}')?;
            return Ok(None);
        }
        self.eat(b' ');
        self.name().map(Some)
    }

    #[inline(always)]
    fn value_start(&mut self) -> Result<usize, Declined> {
        self.eat(b' ');
        self.peek()?;
        Ok(self.at)
    }

    #[inline(always)]
    fn skip_value(&mut self) -> Result<(), Declined> {
        let first = self.peek()?;
        if !matches!(first, b'[' | b'{') {
            return self.scalar(first);
        }
        self.at = self.nested_end()?;
        Ok(())
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.at
    }

    fn finish(&mut self) -> Result<(), Declined> {
        if self.at == self.line.len() { Ok(()) } else { Err(Declined) }
    }
}
