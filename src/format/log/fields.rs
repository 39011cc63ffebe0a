//! The named fields of a line: the paths of its JSON object, and its pairs.

use std::ops::Range;

use super::fast_pairs::{self, FindPairs};
use super::field_value::Field;
use super::members::{self, opens_object};
use super::pairs::pairs;
use super::sample::is_most;
use crate::cpu::Cpu;
use crate::format::jsonl::{self, Finder};
use crate::input::Encoding;
use crate::memory::Span;

/// So many of a line's fields are looked at in a sample.
const MAX_LISTED: usize = 200;

/// Finds the same names in one line after another.
pub struct Fields<'a> {
    names: Vec<&'a [u8]>,
    finder: Finder<'a>,
    encoding: Encoding,
    /// Present if pairs may be found the fast way.
    fast_cpu: Option<Cpu>,
    /// One for each name.
    pub found: Vec<Option<Field>>,
    /// Where the line's JSON object starts, or else its first pair.
    pub start: Option<usize>,
    /// Whether the line opens an object that it does not hold whole.
    pub is_cut: bool,
}

impl<'a> Fields<'a> {
    pub fn new(names: Vec<&'a [u8]>, cpu: Cpu) -> Self {
        let finder = Finder::new(names.iter().copied(), cpu);
        let is_fast = !cpu.plain && names.iter().all(|name| fast_pairs::is_name(name));
        let fast_cpu = is_fast.then_some(cpu);
        Self {
            found: vec![None; names.len()],
            names,
            finder,
            encoding: Encoding::default(),
            fast_cpu,
            start: None,
            is_cut: false,
        }
    }

    pub fn decode_names(&mut self, encoding: Encoding) {
        self.finder.decode_names(encoding);
        self.encoding = encoding;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Fills `found`, and gives `start`.
    pub fn search(&mut self, span: Span) -> Option<usize> {
        let line = span.bytes();
        self.found.fill(None);
        let object =
            object(line).filter(|object| self.finder.search(span.part(object.clone())).is_ok());
        self.is_cut = object.is_none() && opens_object(line);
        let Some(object) = object else {
            self.start = if self.is_cut { Some(0) } else { self.search_only_pairs(span) };
            if self.is_cut {
                self.search_members(line);
            }
            return self.start;
        };
        self.search_pairs(&line[..object.start]);
        for (found, field) in self.found.iter_mut().zip(&self.finder.fields) {
            if let (None, Some(value)) = (&found, &field.value) {
                let text = object.start + value.start..object.start + value.end;
                *found = Some(Field { text, is_json: true });
            }
        }
        if object.len() < line.len() && self.found.iter().any(Option::is_none) {
            self.search_pairs(line);
        }
        self.start = Some(object.start);
        self.start
    }

    /// Adds to `found` what there is of an object at the start of `text`, which may span lines.
    #[cold]
    pub fn search_members(&mut self, text: &[u8]) {
        members::walk(text, 0, |path, value| {
            for (found, wanted) in self.found.iter_mut().zip(&self.names) {
                if path.eq_ignore_ascii_case(wanted) && found.is_none() {
                    // Nobody has checked that its escapes are JSON's.
                    let is_json = !text[value.clone()].contains(&b'\\');
                    *found = Some(Field { text: value.clone(), is_json });
                }
            }
        });
    }

    /// Like [`Self::search_pairs`], where nothing has been found yet.
    #[inline(always)]
    fn search_only_pairs(&mut self, line: Span) -> Option<usize> {
        let find = FindPairs { line, names: &self.names, found: &mut self.found };
        self.fast_cpu.and_then(|cpu| cpu.run(find)).or_else(|| {
            self.found.fill(None);
            self.search_pairs(line.bytes())
        })
    }

    /// Of a repeated name the first wins: loggers put their own fields before the caller's.
    fn search_pairs(&mut self, line: &[u8]) -> Option<usize> {
        let mut missing = self.found.iter().filter(|found| found.is_none()).count();
        let mut first = None;
        for pair in pairs(line) {
            first = first.or(Some(pair.name.start));
            let name = self.encoding.decode(&line[pair.name]);
            for (found, wanted) in self.found.iter_mut().zip(&self.names) {
                if name.eq_ignore_ascii_case(wanted) && found.is_none() {
                    *found = Some(Field::pair(pair.value.clone()));
                    missing -= 1;
                }
            }
            if missing == 0 {
                break;
            }
        }
        first
    }

    /// The first that was found of some names.
    #[inline]
    pub fn first_of(&self, names: Range<usize>) -> Option<&Field> {
        self.found[names].iter().flatten().next()
    }
}

/// What may be a JSON object: from the first brace that a name follows to the last brace.
pub fn object(line: &[u8]) -> Option<Range<usize>> {
    let opens = |&at: &usize| line[at + 1..].trim_ascii_start().starts_with(b"\"");
    let start = memchr::memchr_iter(b'{', line).find(opens)?;
    Some(start..start + memchr::memrchr(b'}', &line[start..])? + 1)
}

/// The fields of one sampled line.
pub struct Listing<'a> {
    pub line: &'a [u8],
    /// Each name with the place of its value, less any quotes, in the line's order.
    pub fields: Vec<(String, Range<usize>)>,
    /// Where the line's JSON object starts, or else its first pair.
    pub start: Option<usize>,
    object: Range<usize>,
}

impl<'a> Listing<'a> {
    pub fn of(line: &'a [u8]) -> Self {
        if memchr::memchr2(b'=', b'{', line).is_none() {
            return Self { line, fields: Vec::new(), start: None, object: 0..0 };
        }
        let start = Fields::new(Vec::new(), Cpu::default()).search(line.into());
        let mut fields = Vec::new();
        let mut add = |name: &[u8], value| {
            if fields.len() < MAX_LISTED {
                fields.push((String::from_utf8_lossy(name).into(), Field::pair(value).inner(line)));
            }
        };
        let object = match start.filter(|&start| line[start] == b'{') {
            Some(start) => start..members::walk(line, start, &mut add).unwrap_or(line.len()),
            None => 0..0,
        };
        for pair in pairs(line).filter(|pair| !object.contains(&pair.name.start)) {
            add(&line[pair.name], pair.value);
        }
        Self { line, fields, start, object }
    }

    /// The place of the first value with this name, in any letter case.
    pub fn get(&self, wanted: &str) -> Option<Range<usize>> {
        let (_, value) = self.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value.clone())
    }

    /// Whether the line has an object, or starts with a pair.
    pub fn is_all_fields(&self) -> bool {
        self.start == Some(0) || !self.object.is_empty()
    }

    /// Whether `text` lies within a field. One that only starts in a field is the line's own.
    pub fn holds(&self, text: &Range<usize>) -> bool {
        match self.fields.iter().find(|(_, value)| value.contains(&text.start)) {
            Some((_, value)) => text.end <= value.end,
            None => self.object.contains(&text.start),
        }
    }
}

/// The fields whose values mostly pass `test`, in the order of their first lines, each with how
/// many values do.
pub fn all_that(listings: &[Listing], test: impl Fn(&str, &[u8]) -> bool) -> Vec<(String, usize)> {
    let mut places = foldhash::HashMap::default();
    let mut tallies: Vec<(&str, usize, usize)> = Vec::new();
    for Listing { line, fields, .. } in listings {
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
            let place = *places.entry(name).or_insert_with(|| {
                tallies.push((name, 0, 0));
                tallies.len() - 1
            });
            tallies[place].1 += 1;
            tallies[place].2 += usize::from(test(name, &line[value.clone()]));
        }
    }
    tallies.retain(|&(_, all, passing)| is_most(passing, all));
    tallies.into_iter().map(|(name, _, passing)| (name.into(), passing)).collect()
}

/// The first of [`all_that`] that is at least half as common as any other.
pub fn first_that(
    listings: &[Listing],
    test: impl Fn(&str, &[u8]) -> bool,
) -> Option<(String, usize)> {
    let all = all_that(listings, test);
    let most = all.iter().map(|&(_, count)| count).max()?;
    all.into_iter().find(|&(_, count)| !is_most(most - count, most))
}

/// The names of a line's fields, for messages.
pub fn names(line: &[u8]) -> Vec<String> {
    let mut names = object(line).map(|object| jsonl::paths(&line[object])).unwrap_or_default();
    let pairs = pairs(line).take(100);
    names.extend(pairs.map(|pair| String::from_utf8_lossy(&line[pair.name]).into_owned()));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(name: &str, line: &str) -> Option<String> {
        let mut fields = Fields::new(vec![name.as_bytes()], Cpu::default());
        fields.search(line.as_bytes().into());
        let mut scratch = Vec::new();
        let value = fields.found[0].as_ref()?.value(line.as_bytes(), &mut scratch);
        Some(String::from_utf8_lossy(value.text.bytes()).into())
    }

    #[test]
    fn a_field_is_a_path_or_a_pair() {
        let line = r#"web {1} pod=a | {"req":{"ms":5},"msg":"not n=1"} n="2\"""#;
        assert_eq!(value("req.ms", line).as_deref(), Some("5"));
        assert_eq!(value("POD", line).as_deref(), Some("a"));
        assert_eq!(value("n", line).as_deref(), Some("2\""));
        assert_eq!(value("ms", line), None);
        assert_eq!(value("ms", r#"ms=1 cut={"ms":2,"x":{}"#).as_deref(), Some("1"));
    }
}
