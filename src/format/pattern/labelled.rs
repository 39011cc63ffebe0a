//! The fast path for the commonest `--extract`: a fixed label, then a group that is a run of one
//! class of characters, as in `user=(?<user>\w+)`. More fixed text may follow.

use std::ops::Range;

use memchr::memmem::Finder;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

pub struct Labelled {
    label: Finder<'static>,
    /// Which ASCII bytes are in the class.
    is_in_run: [bool; 256],
    /// How often the class may repeat.
    least: usize,
    most: usize,
    /// The fixed text after the group.
    after: Box<[u8]>,
}

/// The fast path cannot tell whether the text matches, so the regex has to run.
pub struct Declined;

impl Labelled {
    /// `None` for a pattern of another shape.
    pub fn new(pattern: &Hir) -> Option<Self> {
        let HirKind::Concat(parts) = pattern.kind() else { return None };
        let (label, group, after) = match &parts[..] {
            [label, group] => (ascii(label)?, group, &[][..]),
            [label, group, after] => (ascii(label)?, group, ascii(after)?),
            _ => return None,
        };
        let HirKind::Capture(group) = group.kind() else { return None };
        let HirKind::Repetition(Repetition { min, max, greedy: true, sub }) = group.sub.kind()
        else {
            return None;
        };
        let HirKind::Class(class) = sub.kind() else { return None };
        Some(Self {
            label: Finder::new(label).into_owned(),
            is_in_run: std::array::from_fn(|byte| byte < 0x80 && contains(class, byte as u8)),
            least: *min as usize,
            most: max.map_or(usize::MAX, |most| most as usize),
            after: after.into(),
        })
    }

    /// The group of the first match. It takes only a match at the first label, with the longest run.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Result<Option<Range<usize>>, Declined> {
        let Some(at) = self.label.find(text) else { return Ok(None) };
        let start = at + self.label.needle().len();
        let run = text[start..].iter().take(self.most);
        let end = start + run.take_while(|&&byte| self.is_in_run[usize::from(byte)]).count();
        // A character beyond ASCII may be in the class.
        let is_match = end - start >= self.least
            && text.get(end).is_none_or(u8::is_ascii)
            && (self.after.is_empty() || text[end..].starts_with(&self.after));
        if is_match { Ok(Some(start..end)) } else { Err(Declined) }
    }
}

/// A literal of ASCII matches the same bytes whether or not stray ones have been replaced.
fn ascii(part: &Hir) -> Option<&[u8]> {
    let HirKind::Literal(literal) = part.kind() else { return None };
    literal.0.is_ascii().then_some(&literal.0)
}

fn contains(class: &Class, byte: u8) -> bool {
    match class {
        Class::Unicode(class) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&char::from(byte)))
        }
        Class::Bytes(class) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&byte))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_it_takes_is_what_the_regex_finds() {
        let mut rng = fastrand::Rng::with_seed(37);
        let mut taken = 0;
        for _ in 0..100 {
            let label = rng.choice(["a", "a=", "aa", "1"]).unwrap();
            let class = rng.choice([r"\d", r"\S", "[^,]", ".", "(?-u:[a1])", "(?i:[A=])"]).unwrap();
            let times = rng.choice(["+", "*", "?", "{2}", "{1,3}", "{2,}"]).unwrap();
            let after = rng.choice(["", "", ",", "a", "1,"]).unwrap();
            let pattern = format!("{label}({class}{times}){after}");
            let fast = Labelled::new(&regex_syntax::parse(&pattern).unwrap()).unwrap();
            let plain = regex::Regex::new(&pattern).unwrap();
            for _ in 0..60 {
                let letters = ["a", "a=", "1", "1", ",", " ", "\n", "é", "٣"];
                let line: String = (0..8).map(|_| rng.choice(letters).unwrap()).collect();
                let Ok(found) = fast.find(line.as_bytes()) else { continue };
                let expected = plain.captures(&line).map(|groups| groups.get(1).unwrap().range());
                assert_eq!(found, expected, "{pattern} in {line:?}");
                taken += usize::from(found.is_some());
            }
        }
        assert!(taken > 500, "{taken}");
    }
}
