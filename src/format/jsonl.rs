//! One JSON object a line: validating it, and finding fields by dotted path.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use super::text::are_alike;

/// What a line has at one path.
#[derive(Clone, Default)]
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
    inexact: bool,
}

/// Finds the same paths in one line after another.
pub struct Finder<'p> {
    /// A stack: one group for each object that we are inside.
    leads: Vec<Lead<'p>>,
    pub fields: Vec<Field>,
}

impl<'p> Finder<'p> {
    pub fn new(paths: impl Iterator<Item = &'p [u8]>) -> Self {
        let leads: Vec<_> =
            paths.enumerate().map(|(field, rest)| Lead { field, rest, inexact: false }).collect();
        Self { fields: vec![Field::default(); leads.len()], leads }
    }

    /// Fills `fields`, or says why `line` is not one JSON object.
    pub fn search(&mut self, line: &[u8]) -> Result<(), String> {
        let outcome = self.search_as_is(line);
        // JSON allows half a surrogate pair, and cut-off log messages have them; jiter does not.
        let outcome =
            outcome.or_else(|error| self.search_as_is(&without_surrogates(line).ok_or(error)?));
        outcome.map_err(|error| format!("{} at byte {}", error.error_type, error.index + 1))
    }

    fn search_as_is(&mut self, line: &[u8]) -> Result<(), JiterError> {
        self.fields.fill(Field::default());
        self.leads.truncate(self.fields.len());
        // Python writes NaN and Infinity unless told not to.
        let mut parser = Jiter::new(line).with_allow_inf_nan();
        self.search_object(&mut parser, line, 0, 0)?;
        parser.finish()
    }

    fn search_object(
        &mut self,
        parser: &mut Jiter,
        line: &[u8],
        first: usize,
        depth: usize,
    ) -> Result<(), JiterError> {
        let leads = first..self.leads.len();
        let place = |name: &[u8]| {
            let start = name.as_ptr().addr() - line.as_ptr().addr();
            start..start + name.len()
        };
        let mut next = parser.next_object_bytes()?.map(place);
        while let Some(name) = next {
            let name = string_value(&line[name]);
            let kind = parser.peek()?;
            let start = parser.current_index();
            if kind == Peek::Object {
                leads.clone().for_each(|lead| self.follow(self.leads[lead], &name));
            }
            if self.leads.len() > leads.end {
                self.search_object(parser, line, leads.end, depth + 1)?;
                self.leads.truncate(leads.end);
            } else {
                parser.known_skip(kind)?;
            }
            for lead in &self.leads[leads.clone()] {
                if are_alike(lead.rest, &name) {
                    let distance = (lead.inexact || lead.rest != &*name, depth);
                    self.fields[lead.field].offer(start..parser.current_index(), distance);
                }
            }
            next = parser.next_key_bytes()?.map(place);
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

/// A copy of `line` of the same length with every surrogate escape made harmless, if it has any.
fn without_surrogates(line: &[u8]) -> Option<Vec<u8>> {
    let (mut copy, mut at) = (line.to_vec(), 0);
    while let Some(found) = line.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        if code_unit(&line[at..]).is_some_and(|unit| (0xd800..0xe000).contains(&unit)) {
            copy[at + 2] = b'0';
        }
        at += 2;
    }
    (copy != line).then_some(copy)
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.strip_prefix(b"\\u")?.get(..4)?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// The value of a valid JSON string, given without its quotes.
#[inline]
fn string_value(escaped: &[u8]) -> Cow<'_, [u8]> {
    if !escaped.contains(&b'\\') {
        return escaped.into();
    }
    let mut value = Vec::new();
    unescape(escaped, &mut value);
    value.into()
}

/// Appends the value of a valid JSON string. jiter's own decoder would refuse bytes that are not
/// UTF-8, which have to pass through.
pub fn unescape(mut escaped: &[u8], value: &mut Vec<u8>) {
    while let Some(backslash) = memchr::memchr(b'\\', escaped) {
        value.extend(&escaped[..backslash]);
        escaped = &escaped[backslash..];
        let units = escaped.chunks(6).map_while(code_unit);
        match units.clone().count() {
            0 => {
                let letter = escaped.get(1).copied().unwrap_or(b'\\');
                value.push(
                    b"bfnrt"
                        .iter()
                        .position(|&it| it == letter)
                        .map_or(letter, |at| b"\x08\x0c\n\r\t"[at]),
                );
                escaped = escaped.get(2..).unwrap_or_default();
            }
            count => {
                for decoded in char::decode_utf16(units) {
                    match decoded.map_err(|error| error.unpaired_surrogate()) {
                        Ok(c) => value.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
                        // Encoded like a character, so that different halves stay different.
                        Err(half) => value.extend([
                            0xed,
                            0x80 | (half >> 6) as u8 & 63,
                            0x80 | half as u8 & 63,
                        ]),
                    }
                }
                escaped = &escaped[6 * count..];
            }
        }
    }
    value.extend(escaped);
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
        let mut finder = Finder::new([path.as_bytes()].into_iter());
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
    fn escapes_decode_as_in_serde() {
        let escaped = r#"a\"\\\/\b\f\n\r\t\u00e9\u0041x\ud83d\ude00\\u0041"#;
        let expected: String = serde_json::from_str(&format!("\"{escaped}\"")).unwrap();
        assert_eq!(*string_value(escaped.as_bytes()), *expected.as_bytes());
    }
}
