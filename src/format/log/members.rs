//! The members of a JSON object in their order, also of one that is cut off or spans lines.

use std::ops::Range;

use super::pairs::quoted_end;

/// What lies deeper is passed over.
const MAX_DEPTH: usize = 32;
/// A longer path is cut here.
const MAX_PATH_LEN: usize = 200;

/// Whether an object starts in the first column, as `{ in prose` does not.
#[inline]
pub fn opens_object(line: &[u8]) -> bool {
    matches!(line, [b'{', rest @ ..] if matches!(rest.trim_ascii_start(), [] | [b'"' | b'}', ..]))
}

/// Whether `line` opens an object that goes on below.
pub fn leaves_object_open(line: &[u8]) -> bool {
    opens_object(line) && walk(line, 0, |_, _| {}).is_none()
}

/// Gives `visit` the dotted path and the place of each string, number and literal in the object at
/// `start`, but none in an array. Returns where the object ends, if it does.
pub fn walk(
    text: &[u8],
    start: usize,
    mut visit: impl FnMut(&[u8], Range<usize>),
) -> Option<usize> {
    let mut path = Vec::new();
    // For each bracket that is open: the length of its path, unless it is in an array.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut at = start;
    loop {
        let outer = open.last().copied().unwrap_or(Some(0));
        let start = at;
        at += 1;
        match *text.get(start)? {
            bracket @ (b'{' | b'[') if open.len() < MAX_DEPTH => {
                open.push(outer.and(Some(path.len())).filter(|_| bracket == b'{'));
                continue;
            }
            b'{' | b'[' => return None,
            b'}' | b']' if open.pop().is_none() || open.is_empty() => return Some(at),
            b'}' | b']' | b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'"' => at = quoted_end(text, start)?,
            _ => at += text[at..].iter().position(|byte| b",}] \t\r\n".contains(byte))?,
        }
        let Some(len) = outer else { continue };
        if text[start] == b'"' && text[at..].trim_ascii_start().starts_with(b":") {
            path.truncate(len);
            path.extend((len > 0).then_some(b'.'));
            path.extend(text[start + 1..at - 1].iter().take(MAX_PATH_LEN));
        } else {
            visit(&path, start..at);
        }
    }
}

#[cfg(test)]
mod tests {
    fn members(text: &str) -> (String, Option<usize>) {
        let mut all = String::new();
        let end = super::walk(text.as_bytes(), 0, |path, value| {
            all += &format!("{}={} ", path.escape_ascii(), &text[value]);
        });
        (all, end)
    }

    #[test]
    fn members_come_in_order_with_their_paths() {
        let text = "{\"b\": 1,\n \"a\": {\"x\": \"}\", \"l\": [2, {\"y\": 3}]}, \"c\": null} 4";
        assert_eq!(members(text), ("b=1 a.x=\"}\" c=null ".into(), Some(text.len() - 2)));
        assert_eq!(members(r#"{"a":"b","c":["d","#), ("a=\"b\" ".into(), None));
        assert_eq!(members(r#"{"a":1,"c":12"#), ("a=1 ".into(), None));
    }
}
