//! One JSON object a line: validating it, and finding fields by dotted path.

mod fast;
mod reader;
mod strings;
mod walker;

use std::cmp::Ordering;
use std::ops::Range;

use fast::Tidy;
use jiter::Jiter;
pub use reader::{JsonLines, value_of};
pub use strings::unescape;
use strings::{string_value, without_surrogates};
use walker::{General, Walker};

use super::text::are_alike;

/// What a line has at one path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// The value's JSON text.
    pub value: Option<Range<usize>>,
    /// Whether two different names fit equally well.
    pub ambiguous: bool,
    /// Lower is better: an exact name first, then the one with fewer steps.
    distance: (bool, usize),
}

/// A path that is still being followed.
#[derive(Clone, Copy)]
struct Lead<'p> {
    field: usize,
    rest: &'p [u8],
    is_ascii: bool,
    inexact: bool,
}

/// Finds the same paths in one line after another.
pub struct Finder<'p> {
    /// A stack: one group for each object that we are inside.
    leads: Vec<Lead<'p>>,
    pub fields: Vec<Field>,
    plain: bool,
}

impl<'p> Finder<'p> {
    /// A `plain` one has no fast path.
    pub fn new(paths: impl Iterator<Item = &'p [u8]>, plain: bool) -> Self {
        let lead = |(field, rest): (_, &'p [u8])| Lead {
            field,
            rest,
            is_ascii: rest.is_ascii(),
            inexact: false,
        };
        let leads: Vec<_> = paths.enumerate().map(lead).collect();
        Self { fields: vec![Field::default(); leads.len()], leads, plain }
    }

    /// Fills `fields`, or says why `line` is not one JSON object.
    #[inline]
    pub fn search(&mut self, line: &[u8]) -> Result<(), String> {
        let is_tidy = !self.plain && self.walk(&mut Tidy::new(line), line).is_ok();
        if is_tidy { Ok(()) } else { self.search_plainly(line) }
    }

    #[inline(never)]
    fn search_plainly(&mut self, line: &[u8]) -> Result<(), String> {
        // Python writes NaN and Infinity unless told not to.
        let mut search = |line: &[u8]| {
            self.walk(&mut General { parser: Jiter::new(line).with_allow_inf_nan(), line }, line)
        };
        // JSON allows half a surrogate pair, and cut-off log messages have them; jiter does not.
        let outcome = search(line).or_else(|error| search(&without_surrogates(line).ok_or(error)?));
        outcome.map_err(|error| format!("{} at byte {}", error.error_type, error.index + 1))
    }

    fn walk<W: Walker>(&mut self, walker: &mut W, line: &[u8]) -> Result<(), W::Error> {
        self.fields.fill(Field::default());
        self.leads.truncate(self.fields.len());
        self.walk_object(walker, line, 0, 0)?;
        walker.finish()
    }

    fn walk_object<W: Walker>(
        &mut self,
        walker: &mut W,
        line: &[u8],
        first: usize,
        depth: usize,
    ) -> Result<(), W::Error> {
        let leads = first..self.leads.len();
        let mut next = walker.first_name()?;
        while let Some(name) = next {
            let name = if W::BARE_NAMES { line[name].into() } else { string_value(&line[name]) };
            let start = walker.value_start()?;
            if line[start] == b'{' {
                leads.clone().for_each(|lead| self.follow(self.leads[lead], &name));
            }
            if self.leads.len() > leads.end {
                self.walk_object(walker, line, leads.end, depth + 1)?;
                self.leads.truncate(leads.end);
            } else {
                walker.skip_value()?;
            }
            for lead in &self.leads[leads.clone()] {
                let may_fit = lead.rest.len() == name.len() || !(W::BARE_NAMES && lead.is_ascii);
                if may_fit && (lead.rest == &*name || are_alike(lead.rest, &name)) {
                    let distance = (lead.inexact || lead.rest != &*name, depth);
                    self.fields[lead.field].offer(start..walker.position(), distance);
                }
            }
            next = walker.next_name()?;
        }
        Ok(())
    }

    /// Takes `lead` into the object called `name`, if it goes there.
    fn follow(&mut self, lead: Lead<'p>, name: &[u8]) {
        for dot in memchr::memchr_iter(b'.', lead.rest) {
            if are_alike(&lead.rest[..dot], name) {
                let inexact = lead.inexact || &lead.rest[..dot] != name;
                self.leads.push(Lead { rest: &lead.rest[dot + 1..], inexact, ..lead });
            }
        }
    }
}

impl Field {
    /// Of a repeated name the last wins, as in jq and JavaScript.
    fn offer(&mut self, value: Range<usize>, distance: (bool, usize)) {
        let rivalry =
            if self.value.is_some() { distance.cmp(&self.distance) } else { Ordering::Less };
        if rivalry != Ordering::Greater {
            *self = Self {
                value: Some(value),
                ambiguous: rivalry == Ordering::Equal && distance.0,
                distance,
            };
        }
    }
}

/// The dotted paths of a line's fields, for messages.
pub fn paths(line: &[u8]) -> Vec<String> {
    fn collect(
        prefix: &str,
        object: &serde_json::Map<String, serde_json::Value>,
        paths: &mut Vec<String>,
    ) {
        for (name, value) in object {
            match value.as_object() {
                Some(inner) if !inner.is_empty() => {
                    collect(&format!("{prefix}{name}."), inner, paths)
                }
                _ => paths.push(format!("{prefix}{name}")),
            }
        }
    }
    let mut paths = Vec::new();
    let head = String::from_utf8_lossy(&line[..line.len().min(1 << 16)]);
    collect("", &serde_json::from_str(&head).unwrap_or_default(), &mut paths);
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find<'a>(path: &str, line: &'a str) -> Result<Option<&'a str>, String> {
        let mut finder = Finder::new([path.as_bytes()].into_iter(), false);
        finder.search(line.as_bytes())?;
        let Field { value, ambiguous, .. } = finder.fields.remove(0);
        if ambiguous { Err("ambiguous".into()) } else { Ok(value.map(|range| &line[range])) }
    }

    #[test]
    fn the_most_literal_name_wins() {
        assert_eq!(find("a.b", r#"{"a":{"b":1}}"#), Ok(Some("1")));
        assert_eq!(find("a.b", r#"{"a.b":2,"a":{"b":1}}"#), Ok(Some("2")));
        assert_eq!(find("a.b.c", r#"{"a":{"b.c": [3] }}"#), Ok(Some("[3]")));
        assert_eq!(find("k", r#"{"k":1,"K":2,"x":{"k":3}}"#), Ok(Some("1")));
        assert_eq!(find("k", r#"{"\u004b":2}"#), Ok(Some("2")));
        assert_eq!(find("k", r#"{"k":1,"k":2}"#), Ok(Some("2")));
        assert_eq!(find("ab", r#"{"Ab":1,"AB":2}"#), Err("ambiguous".into()));
        assert_eq!(find("k", r#"{"x":{"k":3}}"#), Ok(None));
    }

    #[test]
    fn only_one_whole_object_is_valid() {
        for line in [
            r#"{"k":1"#,
            r#"{"k":1},"#,
            r#"{"k":1}{"k":2}"#,
            "[1]",
            "1",
            r#"{"k":1,}"#,
            r#"{"k":tru}"#,
        ] {
            assert!(find("k", line).is_err(), "{line}");
        }
        assert_eq!(find("k", r#"{"m":"cut \ud83d","k":1}"#), Ok(Some("1")));
    }

    #[test]
    fn the_tidy_walker_agrees_with_jiter() {
        let mut rng = fastrand::Rng::with_seed(12);
        let values = r#"0|-0.5|12e+3|1E5|true|null|false|"x"|""|"a longer text, é"|"\"\\\n\u00e9"|[1,{"k":2}]|{}|{"k":1}|{"K": {"z":[]}, "n":-1}"#;
        let values: Vec<_> = values.split('|').collect();
        let mut taken = 0;
        for _ in 0..20_000 {
            let field = |rng: &mut fastrand::Rng| {
                let name = ["k", "K", "a", "a.k", "n", "é", "\\u006b", "k"][rng.usize(..8)];
                format!(
                    "\"{name}\":{}{}",
                    ["", " "][rng.usize(..2)],
                    values[rng.usize(..values.len())]
                )
            };
            let fields: Vec<_> = (0..rng.usize(..5)).map(|_| field(&mut rng)).collect();
            let mut line = format!("{{{}}}", fields.join([",", ", "][rng.usize(..2)])).into_bytes();
            if rng.bool() {
                let (at, noise) = (rng.usize(..line.len()), b"\"\\{}[],:.-+e01u \t\0\x1f\xff");
                line.splice(at..at + rng.usize(..2), [noise[rng.usize(..noise.len())]]);
            }
            let finder = || Finder::new([&b"k"[..], b"a.k", "É".as_bytes()].into_iter(), false);
            let (mut fast, mut plain) = (finder(), finder());
            if fast.walk(&mut Tidy::new(&line), &line).is_ok() {
                assert_eq!(plain.search_plainly(&line), Ok(()), "{}", line.escape_ascii());
                assert_eq!(fast.fields, plain.fields, "{}", line.escape_ascii());
                taken += 1;
            }
        }
        assert!(taken > 5000);
    }
}
