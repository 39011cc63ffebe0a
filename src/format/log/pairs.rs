//! `NAME=value` pairs, as in logfmt, also among other words.

use std::ops::Range;

use super::tokens::{ESCAPE, byte_set, priority, skip_colours};

pub struct Pair {
    pub name: Range<usize>,
    /// With its quotes, if it has any.
    pub value: Range<usize>,
}

pub const ENDS_A_NAME: [bool; 256] = byte_set(b" \t=\"[](){},;|\x1b");

/// The pairs of a line. What stands in double quotes is text, and has none.
pub fn pairs(line: &[u8]) -> impl Iterator<Item = Pair> {
    let mut at = priority(line).map_or(0, |(len, _)| len);
    std::iter::from_fn(move || {
        while at < line.len() {
            let len = line[at..].iter().position(|&byte| ENDS_A_NAME[usize::from(byte)])?;
            let name = at..at + len;
            at = skip_colours(line, name.end);
            match line.get(at)? {
                b'=' if len > 0 => {
                    let start = skip_colours(line, at + 1);
                    at = value_end(line, start);
                    return Some(Pair { name, value: start..at });
                }
                b'"' => at = quoted_end(line, at).unwrap_or(at + 1),
                _ => at += usize::from(at == name.end),
            }
        }
        None
    })
}

pub fn value_end(line: &[u8], start: usize) -> usize {
    if let Some(b'"' | b'\'') = line.get(start)
        && let Some(end) = quoted_end(line, start)
    {
        return end;
    }
    let rest = &line[start..];
    let len = rest.iter().position(|byte| matches!(*byte, b' ' | b'\t' | ESCAPE));
    start + before_punctuation(&rest[..len.unwrap_or(rest.len())]).len()
}

/// Prose puts pairs in lists and brackets: `(user=ann, ms=5)`.
#[inline]
pub fn before_punctuation(mut value: &[u8]) -> &[u8] {
    if let [kept @ .., b',' | b';'] = value {
        value = kept;
    }
    if let [kept @ .., b')' | b']' | b'}'] = value
        && !kept.iter().any(|byte| matches!(byte, b'(' | b'[' | b'{'))
    {
        value = kept;
    }
    value
}

/// The position after the quote that closes the one at `start`.
pub fn quoted_end(line: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(line[start], b'\\', line.get(at..)?)?;
        if line[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// A value without its quotes, but with its escapes.
#[inline]
pub fn unquoted(value: &[u8]) -> Option<&[u8]> {
    match value {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => Some(inner),
        _ => None,
    }
}

/// Undoes the escapes that Go and its like write. Any other backslash is itself, as in a path.
pub fn unescape(mut text: &[u8], out: &mut Vec<u8>) {
    while let [first, rest @ ..] = text {
        let (byte, rest) = match (first, rest) {
            (b'\\', [quoted @ (b'"' | b'\'' | b'\\'), rest @ ..]) => (*quoted, rest),
            (b'\\', [b'n', rest @ ..]) => (b'\n', rest),
            (b'\\', [b'r', rest @ ..]) => (b'\r', rest),
            (b'\\', [b't', rest @ ..]) => (b'\t', rest),
            _ => (*first, rest),
        };
        out.push(byte);
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    fn pairs(line: &str) -> Vec<(&str, &str)> {
        super::pairs(line.as_bytes()).map(|pair| (&line[pair.name], &line[pair.value])).collect()
    }

    #[test]
    fn quotes_hide_pairs() {
        let line = r#"a=1 msg="not \" b=2" "c=3" d= e='x y' f="open g=5"#;
        let expected =
            [("a", "1"), ("msg", r#""not \" b=2""#), ("d", ""), ("e", "'x y'"), ("f", "\"open")];
        assert_eq!(pairs(line)[..5], expected);
        assert_eq!(pairs(line)[5..], [("g", "5")]);
    }

    #[test]
    fn prose_and_colours_are_set_aside() {
        assert_eq!(pairs("done (a=1,5, b=f(x) c=2)"), [("a", "1,5"), ("b", "f(x)"), ("c", "2")]);
        assert_eq!(pairs("\x1b[36ma\x1b[0m=1 \x1b[2mb=\x1b[0m2\x1b[0m"), [("a", "1"), ("b", "2")]);
        assert_eq!(pairs("a == b \x1b\x1b[ ="), []);
    }
}
