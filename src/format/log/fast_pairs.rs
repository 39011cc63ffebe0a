//! The fast path for finding pairs by name: only an `=` after a name's last letter is looked
//! at. Its twin walks all of [`pairs`](super::pairs::pairs).
//!
//! It takes quotes as alternately opening and closing. That is right where each opener starts a
//! word or follows the word's first `=`, and it declines any other line.

use super::field_value::Field;
use super::pairs::{ENDS_A_NAME, before_punctuation, value_end};
use super::tokens::ESCAPE;
use crate::cpu::{BLOCK, Kernel, Vectors};
use crate::memory::Span;

/// Whether a pair could have this name.
pub fn is_name(name: &[u8]) -> bool {
    !name.is_empty() && name.is_ascii() && !name.iter().any(|&byte| ENDS_A_NAME[usize::from(byte)])
}

/// Fills `found`, which is empty, and gives where the first pair starts. It may leave anything
/// there if it declines.
pub struct FindPairs<'a> {
    pub line: Span<'a>,
    pub names: &'a [&'a [u8]],
    pub found: &'a mut [Option<Field>],
}

impl Kernel for FindPairs<'_> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Option<usize> {
        let Self { line, names, found } = self;
        let text = line.bytes();
        text.first().filter(|&&byte| byte != b'<')?;
        let mut first = None;
        let mut missing = names.len();
        // What one block passes on to the next.
        let (mut was_inside, mut was_in_value, mut may_open) = (0u64, false, 1);
        for at in (0..text.len()).step_by(BLOCK) {
            let block = line.array_at(at)?;
            let in_line = u64::MAX >> (at + BLOCK).saturating_sub(text.len());
            let quotes = vectors.positions(block, [b'"']) & in_line;
            let inside = vectors.parity(quotes) ^ was_inside;
            let gaps = vectors.positions(block, *b" \t") & !inside;
            let equals = vectors.positions(block, [b'=']) & !inside & in_line;
            // A word's first `=` starts a carry, which clears that bit and runs to the word's end.
            let (sum, is_in_value) = (!gaps).carrying_add(equals, was_in_value);
            let (equals, later_equals) = (equals & !sum, equals & sum);
            let stray_openers = quotes & inside & !((gaps | equals) << 1 | may_open);
            let escapes = vectors.positions(block, [b'\\', ESCAPE]);
            let apostrophes = vectors.positions(block, [b'\'']) & !inside;
            if (stray_openers | escapes | apostrophes) & in_line != 0 {
                return None;
            }
            if first.is_none() && equals != 0 {
                first = Some(name_start(text, at + equals.trailing_zeros() as usize)?);
            }
            if later_equals != 0 && !are_in_bare_values(text, at, later_equals) {
                return None;
            }
            for (name, found) in names.iter().zip(&mut *found) {
                let last = *name.last()?;
                let cases = [last.to_ascii_lowercase(), last.to_ascii_uppercase()];
                let mut candidates = equals & (vectors.positions(block, cases) << 1 | 1);
                while candidates != 0 && found.is_none() {
                    let name_end = at + candidates.trailing_zeros() as usize;
                    candidates &= candidates - 1;
                    if ends_in_name(&text[..name_end], name) {
                        *found = Some(Field::pair(
                            name_end + 1..end_of_value(line, name_end + 1, vectors)?,
                        ));
                        missing -= 1;
                    }
                }
            }
            if missing == 0 && first.is_some() {
                return first;
            }
            was_inside = (inside as i64 >> 63) as u64;
            (was_in_value, may_open) = (is_in_value, (gaps | equals) >> 63);
        }
        // A quote that is never closed hides nothing.
        first.filter(|_| was_inside == 0)
    }
}

/// Where the name starts that ends at `name_end`, if there is one.
#[inline(always)]
fn name_start(text: &[u8], name_end: usize) -> Option<usize> {
    let name = text[..name_end].iter().rev().take_while(|&&byte| !ENDS_A_NAME[usize::from(byte)]);
    Some(name_end - name.count()).filter(|&start| start < name_end)
}

/// Whether each of `equals`, in the block at `at`, is part of a value with no quotes, as in an
/// address with a query. Otherwise it could start a pair, as in `a="b",c=d`.
#[inline(never)]
fn are_in_bare_values(text: &[u8], at: usize, equals: u64) -> bool {
    let mut places =
        (equals.trailing_zeros()..=equals.ilog2()).filter(|bit| equals >> bit & 1 == 1);
    places.all(|bit| {
        let before = &text[..at + bit as usize];
        let word = before.rsplit(|byte| b" \t".contains(byte)).next().unwrap_or_default();
        let first_equals = word.iter().position(|&byte| byte == b'=');
        !word.contains(&b'"')
            && first_equals.is_some_and(|name_end| name_start(word, name_end).is_some())
    })
}

#[inline(always)]
fn ends_in_name(text: &[u8], name: &[u8]) -> bool {
    let Some(start) = text.len().checked_sub(name.len()) else { return false };
    text[start..].iter().zip(name).all(|(a, b)| a == b || a.eq_ignore_ascii_case(b))
        && text[..start].last().is_none_or(|&byte| ENDS_A_NAME[usize::from(byte)])
}

#[inline(always)]
fn end_of_value(line: Span, start: usize, vectors: impl Vectors) -> Option<usize> {
    let block = line.array_at(start)?;
    let len = vectors.positions(block, [b' ', b'\t', ESCAPE]).trailing_zeros() as usize;
    let end = line.len().min(start + len);
    match block[0] {
        ESCAPE => None,
        b'"' | b'\'' => Some(value_end(line.bytes(), start)),
        _ if end == start + BLOCK => Some(value_end(line.bytes(), start)),
        _ => Some(start + before_punctuation(&line.bytes()[start..end]).len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Cpu;
    use crate::format::log::pairs::pairs;

    #[test]
    fn it_finds_the_first_pair_of_each_name() {
        let usual =
            [" k=1", " K=", " took=5ms,", " ok=2", " m=\"a k=3 it's\"", " u=/a?k=4", " x", "-"];
        let rare = ["\"", "=", "k=", "'", "\\", "\t", "(", ")", ",", "\x1b[0m", "<1>", "\"k=5\""];
        let names: [&[u8]; 2] = [b"k", b"took"];
        let mut rng = fastrand::Rng::with_seed(27);
        let mut taken = 0;
        for _ in 0..30_000 {
            let mut text = "y".repeat(rng.usize(..70));
            for _ in 0..rng.usize(..16) {
                let pieces = if rng.u8(..6) == 0 { &rare[..] } else { &usual };
                text += rng.choice(pieces).unwrap();
            }
            let padded = text.clone() + &"k=\" ".repeat(20)[rng.usize(..4)..];
            let line = Span::new(padded.as_bytes(), 0..text.len());
            let mut found = [None, None];
            let cpu = rng.choice(Cpu::BUILDS).unwrap();
            let fast = cpu.run(FindPairs { line, names: &names, found: &mut found });
            let Some(first) = fast else { continue };
            let all = || pairs(line.bytes());
            assert_eq!(Some(first), all().next().map(|pair| pair.name.start), "{text:?}");
            for (name, found) in names.iter().zip(found) {
                let pair =
                    all().find(|it| line.bytes()[it.name.clone()].eq_ignore_ascii_case(name));
                assert_eq!(found.map(|it| it.text), pair.map(|it| it.value), "{text:?}");
            }
            taken += 1;
        }
        assert!(taken > 10_000, "{taken}");
    }
}
