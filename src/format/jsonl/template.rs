//! The fastest path: a line that differs from an earlier one only in its strings, numbers and
//! literals. Programs write most files so. The names need no second look then, and the wanted
//! fields are the same values as before, by number.

use std::ops::Range;

use super::fast_walker::unquoted_len;
use super::strings::escape_len;
use super::walker::Field;
use crate::cpu::{BLOCK, Cpu, Kernel, Portable, Vectors};
use crate::memory::Span;

/// A line with more steps gives no template.
const MAX_STEPS: usize = 256;
/// A line that fits makes up for a third of one that does not. At this debt the template is dropped.
const MISS: u8 = 3;
const MAX_DEBT: u8 = 4 * MISS;
/// How many lines a reader learns from before it gives up.
const ATTEMPTS: u8 = 3;

/// Up to 16 bytes that every line has, and the value after them.
struct Step {
    bytes: u128,
    mask: u128,
    len: usize,
    has_value: bool,
    /// Where that stood in the last line.
    value: Range<usize>,
}

pub struct Template {
    cpu: Cpu,
    steps: Vec<Step>,
    /// Each field as it was found, and the step that has its value.
    fields: Vec<(Field, Option<usize>)>,
    debt: u8,
    attempts: u8,
}

impl Template {
    pub fn new(cpu: Cpu) -> Self {
        // Many readers see only one line, so the first is not learnt.
        let debt = MAX_DEBT - 2 * MISS;
        Self { cpu, steps: Vec::new(), fields: Vec::new(), debt, attempts: ATTEMPTS }
    }

    pub fn is_learnt(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Fills `fields` if `line` fits, in which case it is valid.
    #[inline(always)]
    pub fn fill(&mut self, line: Span, fields: &mut [Field]) -> bool {
        self.is_learnt() && self.cpu.run(Fill(self, line, fields)) == Some(line.len())
    }

    /// Like [`Self::fill`], for the start of `text`. Gives the length of what fits, which has no line end in it.
    #[inline(always)]
    pub fn fill_from(
        &mut self,
        text: Span,
        fields: &mut [Field],
        vectors: impl Vectors,
    ) -> Option<usize> {
        let start = Start::of(text, vectors)?;
        let mut at = 0;
        for step in &mut self.steps {
            if u128::from_le_bytes(*text.array_at(at)?) & step.mask != step.bytes {
                return None;
            }
            at += step.len;
            if step.has_value {
                let end = match start.value_end(at) {
                    Some(end) => end,
                    None => value_end(text, at, vectors)?,
                };
                (step.value, at) = (at..end, end);
            }
        }
        for (field, (learnt, step)) in fields.iter_mut().zip(&self.fields) {
            field.clone_from(learnt);
            field.value = step.map(|step| self.steps[step].value.clone());
        }
        self.debt = self.debt.saturating_sub(1);
        Some(at)
    }

    /// Takes note of a valid `line` that did not fit, and of the `fields` that it has.
    #[inline]
    pub fn miss(&mut self, line: Span, fields: &[Field]) {
        self.debt += MISS;
        if self.debt >= MAX_DEBT {
            self.debt = 0;
            if self.learn(line, fields).is_none() {
                self.steps.clear();
            }
        }
    }

    #[inline(never)]
    fn learn(&mut self, line: Span, fields: &[Field]) -> Option<()> {
        self.attempts = self.attempts.checked_sub(1)?;
        self.steps.clear();
        if fields.iter().any(|field| field.ambiguous) {
            return None;
        }
        let text = line.bytes();
        let (mut start, mut at) = (0, 0);
        while let Some(&byte) = text.get(at) {
            if b"{}[],: ".contains(&byte) {
                at += 1;
                continue;
            }
            let end = value_end(line, at, Portable)?;
            let is_name = text.get(end..)?.trim_ascii_start().starts_with(b":");
            if !is_name {
                self.add(&text[start..at], Some(at..end))?;
                start = end;
            }
            at = end;
        }
        self.add(&text[start..], None)?;
        self.fields.clear();
        for field in fields {
            // A whole object or array is no step's value.
            let step_of = |value| self.steps.iter().position(|step| step.value == value);
            let step = match field.value.clone() {
                Some(value) => Some(step_of(value)?),
                None => None,
            };
            self.fields.push((field.clone(), step));
        }
        Some(())
    }

    /// `fixed` is never empty, since a bracket or a comma stands on each side of a value.
    fn add(&mut self, fixed: &[u8], value: Option<Range<usize>>) -> Option<()> {
        let parts = fixed.chunks(size_of::<u128>());
        if self.steps.len() + parts.len() > MAX_STEPS {
            return None;
        }
        self.steps.extend(parts.map(|part| Step {
            bytes: u128::from_le_bytes(Span::from(part).load()),
            mask: u128::MAX >> (128 - 8 * part.len()),
            len: part.len(),
            has_value: false,
            value: 0..0,
        }));
        let last = self.steps.last_mut()?;
        (last.has_value, last.value) = (value.is_some(), value.unwrap_or_default());
        Some(())
    }
}

struct Fill<'a>(&'a mut Template, Span<'a>, &'a mut [Field]);

impl Kernel for Fill<'_> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Option<usize> {
        self.0.fill_from(self.1, self.2, vectors)
    }
}

/// The start of a line, with a bit for each byte. Each value is looked for where the last one ends,
/// and bits tell that sooner than another load does.
struct Start<'a> {
    bytes: &'a [u8; 2 * BLOCK],
    marks: u128,
    digits: u128,
}

impl<'a> Start<'a> {
    #[inline(always)]
    fn of(line: Span<'a>, vectors: impl Vectors) -> Option<Self> {
        let bytes: &[u8; 2 * BLOCK] = line.array_at(0)?;
        let (mut marks, mut digits) = (0, 0);
        for (number, block) in bytes.as_chunks::<BLOCK>().0.iter().enumerate() {
            let mut raised = *block;
            for byte in &mut raised {
                *byte = byte.wrapping_sub(b'0').max(9);
            }
            digits |= u128::from(vectors.positions(&raised, [9])) << (number * BLOCK);
            marks |= u128::from(string_marks(block, vectors)) << (number * BLOCK);
        }
        Some(Self { bytes, marks, digits })
    }

    /// Like [`value_end`], for a string with no escape or a number with no sign or exponent.
    #[inline(always)]
    fn value_end(&self, start: usize) -> Option<usize> {
        // It stops short after 64 bytes, where the checks below then find no end.
        let next = |bits: u128, from: usize| {
            from + ((bits >> (from % 128)) as u64).trailing_zeros() as usize
        };
        let first = *self.bytes.get(start)?;
        if first == b'"' {
            let end = next(self.marks, start + 1);
            return (*self.bytes.get(end)? == b'"').then_some(end + 1);
        }
        let mut end = next(!self.digits, start);
        if (end == start) | ((first == b'0') & (end > start + 1)) {
            return None;
        }
        if *self.bytes.get(end)? == b'.' {
            let fraction = end + 1;
            end = Some(next(!self.digits, fraction)).filter(|&end| end > fraction)?;
        }
        matches!(self.bytes.get(end)?, b',' | b'}' | b']' | b' ').then_some(end)
    }
}

/// The quotes, backslashes and control characters.
#[inline(always)]
fn string_marks(block: &[u8; BLOCK], vectors: impl Vectors) -> u64 {
    const CONTROL: u8 = 0x1f;
    let mut raised = *block;
    for byte in &mut raised {
        *byte = CONTROL.max(*byte);
    }
    vectors.positions(&raised, [b'"', b'\\', CONTROL])
}

/// Where the valid string, number or literal at `start` ends, which may be past the end of `line`.
#[inline(always)]
fn value_end(line: Span, start: usize, vectors: impl Vectors) -> Option<usize> {
    let first: &[u8; BLOCK] = line.array_at(start)?;
    if first[0] != b'"' {
        return Some(start + unquoted_len(first)?);
    }
    let mut at = start + 1;
    loop {
        let block: &[u8; BLOCK] = line.array_at(at)?;
        let marks = string_marks(block, vectors);
        if marks == 0 {
            at += BLOCK;
            continue;
        }
        at += marks.trailing_zeros() as usize;
        match block[marks.trailing_zeros() as usize] {
            b'"' => return Some(at + 1),
            b'\\' => at += escape_len(line.array_at::<6>(at)?)?,
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::jsonl::Finder;

    #[test]
    fn a_line_that_fits_has_the_fields_that_jiter_finds() {
        let shapes = [
            r#"{"k":?,"a":{"b":?},"a name of over sixteen bytes":[?,{"k":?}]}"#,
            r#" { "K" : ?, "a.b": ?, "x": {}, "\u006b": ? } "#,
            r#"{"a":{"b":?},"a":?,"k":?,"k":?}"#,
            r#"{"k":[?],"A":{"B":?}}"#,
        ];
        let long = format!(r#""{}\"é""#, "x".repeat(61));
        let values =
            r#"0|0.25|10.5|-0.5|12e+3|12345678901234567|true|null|NaN|""|"a:"|"\"\\\n\u00e9""#;
        let values: Vec<_> = values.split('|').chain([&*long]).collect();
        let noise = b"\"\\{}[],:.-+eE01uN \t\0\x1f\xff";
        let mut rng = fastrand::Rng::with_seed(26);
        let mut fitting = 0;
        for round in 0..8000 {
            let mut draw = || {
                let parts = shapes[round % shapes.len()].split_inclusive('?');
                String::from_iter(parts.map(|part| part.replace('?', rng.choice(&values).unwrap())))
            };
            let [first, mut second] = [draw(), draw()].map(String::into_bytes);
            if rng.bool() {
                let at = rng.usize(..second.len());
                second.splice(at..at + rng.usize(..2), rng.choice(*noise).filter(|_| rng.bool()));
            }
            let padded = [&first, &second].map(|line| [line, &b"\"}".repeat(70)[..]].concat());
            let mut plain = Finder::new([&b"k"[..], b"a.b", b"z"].into_iter(), Cpu::PLAIN);
            plain.search(first[..].into()).unwrap();
            let mut template = Template::new(rng.choice(Cpu::BUILDS).unwrap());
            let mut fields = plain.fields.clone();
            if template.learn(Span::new(&padded[0], 0..first.len()), &fields).is_some()
                && template.fill(Span::new(&padded[1], 0..second.len()), &mut fields)
            {
                assert_eq!(plain.search(second[..].into()), Ok(()), "{}", second.escape_ascii());
                assert_eq!(fields, plain.fields, "{}", second.escape_ascii());
                fitting += 1;
            }
        }
        assert!(fitting > 3000, "{fitting}");
    }
}
