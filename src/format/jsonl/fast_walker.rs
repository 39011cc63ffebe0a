//! The fast path: JSON as programs write it, with no white space but spaces.
//!
//! It declines anything else, valid or not. What it takes it has validated in full.

use super::path_steps::NameFilter;
use super::quotes::Quotes;
use super::strings::escape_len;
use super::walker::{Name, Walker};
use crate::memory::array_at;

/// Far below jiter's limit, so that jiter alone decides what is too long.
const MAX_DIGITS: usize = 100;

pub struct Declined;

#[derive(Clone, Copy)]
pub struct FastWalker<'a> {
    line: &'a [u8],
    at: usize,
    /// Where the quotes and backslashes from `at` on are.
    marks: &'a [u32],
    is_ascii: bool,
    wanted: NameFilter,
}

impl<'a> FastWalker<'a> {
    /// It passes over the fields that are not `wanted`. `quotes` is scratch space.
    #[inline]
    pub fn new(
        line: &'a [u8],
        wanted: NameFilter,
        quotes: &'a mut Quotes,
    ) -> Result<Self, Declined> {
        let (marks, is_ascii) = quotes.find(line).ok_or(Declined)?;
        Ok(Self { line, at: 0, marks, is_ascii, wanted })
    }

    /// Takes a `step` that is not inlined. It gets a copy, so that `self` can stay in registers.
    #[inline(always)]
    fn apart(&mut self, step: impl FnOnce(Self) -> Result<Self, Declined>) -> Result<(), Declined> {
        let Self { line, at, marks, is_ascii, wanted } = *self;
        Self { at: self.at, marks: self.marks, .. } =
            step(Self { line, at, marks, is_ascii, wanted })?;
        Ok(())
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

    /// The next byte that is not a space, which it moves to.
    #[inline(always)]
    fn next_token(&mut self) -> Result<u8, Declined> {
        loop {
            match self.peek()? {
                b' ' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// Moves to `byte`, which may have spaces before it. Text without them pays nothing for that.
    #[inline(always)]
    fn reach(&mut self, byte: u8) -> Result<(), Declined> {
        if self.peek()? == byte || self.next_token()? == byte { Ok(()) } else { Err(Declined) }
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Declined> {
        self.reach(byte)?;
        self.at += 1;
        Ok(())
    }

    /// After a value: moves past a comma and gives true, or past `closer`.
    #[inline(always)]
    fn has_next(&mut self, closer: u8) -> Result<bool, Declined> {
        loop {
            let byte = self.peek()?;
            self.at += 1;
            match byte {
                b',' => return Ok(true),
                _ if byte == closer => return Ok(false),
                b' ' => {}
                _ => return Err(Declined),
            }
        }
    }

    /// After an opening bracket: moves past `closer` if nothing stands before it.
    #[inline(always)]
    fn is_empty(&mut self, closer: u8) -> Result<bool, Declined> {
        self.next_token()?;
        Ok(self.eat(closer))
    }

    /// From a string's opening quote to after its closing one. Returns whether it has an escape.
    #[inline(always)]
    fn string(&mut self) -> Result<bool, Declined> {
        let [_, next, later @ ..] = self.marks else { return Err(Declined) };
        self.at = *next as usize;
        self.marks = later;
        if self.eat(b'"') {
            return Ok(false);
        }
        self.apart(Self::escapes)?;
        Ok(true)
    }

    /// From a backslash in a string to after its closing quote.
    #[inline(never)]
    fn escapes(mut self) -> Result<Self, Declined> {
        while !self.eat(b'"') {
            let escape = &self.line[self.at..];
            escape_len(escape).ok_or(Declined)?;
            let escaped_marks = usize::from(matches!(escape[1], b'"' | b'\\'));
            let Some([next, later @ ..]) = self.marks.get(escaped_marks..) else {
                return Err(Declined);
            };
            self.at = *next as usize;
            self.marks = later;
        }
        Ok(self)
    }

    /// Takes the colon too.
    #[inline(always)]
    fn name(&mut self) -> Result<Name, Declined> {
        self.reach(b'"')?;
        let start = self.at + 1;
        let has_escape = self.string()?;
        let span = start..self.at - 1;
        self.expect(b':')?;
        let is_bare = !has_escape && (self.is_ascii || self.line[span.clone()].is_ascii());
        Ok(Name { span, is_bare })
    }

    /// From a field's name to that of the first field that may be wanted, or out of the object.
    #[inline(never)]
    fn wanted_name(&mut self) -> Result<Option<Name>, Declined> {
        let mut walker = *self;
        let found = loop {
            let name = walker.name()?;
            if !name.is_bare || walker.wanted.admits(&walker.line[name.span.clone()]) {
                break Some(name);
            }
            walker.value_start()?;
            walker.skip_value()?;
            if !walker.has_next(b'}')? {
                break None;
            }
        };
        self.at = walker.at;
        self.marks = walker.marks;
        Ok(found)
    }

    /// Gives how many there were: at least one.
    #[inline(always)]
    fn digits(&mut self) -> Result<usize, Declined> {
        const EACH: u64 = u64::MAX / 0xff;
        let start = self.at;
        while let Some(&bytes) = array_at(self.line, self.at) {
            let digits = u64::from_le_bytes(bytes) ^ (0x30 * EACH);
            let others = (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH);
            if others != 0 {
                self.at += others.trailing_zeros() as usize / 8;
                break;
            }
            self.at += bytes.len();
        }
        // Near the end of the line.
        while self.peek()?.is_ascii_digit() {
            self.at += 1;
        }
        let count = self.at - start;
        if (1..MAX_DIGITS).contains(&count) { Ok(count) } else { Err(Declined) }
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
            return self.string().map(|_| ());
        }
        match first {
            ..=b'9' => self.number(),
            b't' => self.word(b"true"),
            b'f' => self.word(b"false"),
            b'n' => self.word(b"null"),
            _ => self.word(b"NaN"),
        }
    }

    /// Moves past the array or object that starts here, if it is under 64 deep.
    #[inline(never)]
    fn nested(self) -> Result<Self, Declined> {
        let mut walker = Self { ..self };
        walker.skip_nested()?;
        Ok(Self { ..walker })
    }

    #[inline(always)]
    fn skip_nested(&mut self) -> Result<(), Declined> {
        // Below a leading one, a bit for each open bracket, which is set for a brace.
        let mut open = 1_u64;
        loop {
            if open > 1 && open & 1 == 1 {
                self.name()?;
            }
            let first = self.next_token()?;
            if matches!(first, b'[' | b'{') {
                self.at += 1;
                let is_object = first == b'{';
                if !self.is_empty(closer(is_object))? {
                    open = open.checked_mul(2).ok_or(Declined)? | u64::from(is_object);
                    continue;
                }
            } else {
                self.scalar(first)?;
            }
            while open > 1 && !self.has_next(closer(open & 1 == 1))? {
                open >>= 1;
            }
            if open == 1 {
                return Ok(());
            }
        }
    }
}

/// The length of the number or literal that `text` starts with, if something follows it.
#[inline(always)]
pub fn unquoted_len(text: &[u8]) -> Option<usize> {
    let wanted = NameFilter::ALL;
    let mut walker = FastWalker { line: text, at: 0, marks: &[], is_ascii: false, wanted };
    walker.scalar(*text.first()?).ok().map(|()| walker.at)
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
        if self.is_empty(b'}')? { Ok(None) } else { self.wanted_name() }
    }

    #[inline(always)]
    fn next_name(&mut self) -> Result<Option<Name>, Declined> {
        if self.has_next(b'}')? { self.wanted_name() } else { Ok(None) }
    }

    #[inline(always)]
    fn value_start(&mut self) -> Result<usize, Declined> {
        self.next_token()?;
        Ok(self.at)
    }

    #[inline(always)]
    fn skip_value(&mut self) -> Result<(), Declined> {
        let first = self.peek()?;
        if !matches!(first, b'[' | b'{') {
            return self.scalar(first);
        }
        self.apart(Self::nested)?;
        Ok(())
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.at
    }

    fn finish(&mut self) -> Result<(), Declined> {
        if self.next_token().is_err() { Ok(()) } else { Err(Declined) }
    }
}
