//! Users' text, as messages show it.

use std::fmt::Write;
use std::path::Path;

/// Safe for a terminal: at most about `limit` characters, controls escaped.
pub fn printable(text: &[u8], limit: usize) -> String {
    let head = &text[..text.len().min(limit.saturating_mul(4) + 4)];
    let units = head
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(Err)));
    let mut shown = String::new();
    for (count, unit) in units.enumerate() {
        if count == limit {
            return shown + "...";
        }
        match unit {
            Ok(c) if acts_on_terminals(c) => shown.extend(c.escape_default()),
            Ok(c) => shown.push(c),
            Err(byte) => _ = write!(shown, "\\x{byte:02x}"),
        }
    }
    shown
}

/// Controls, and characters that hide or that turn the text around them.
pub fn acts_on_terminals(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{a0}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// A value in quotes, for a message.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", printable(text.as_ref(), 60))
}

/// The first `limit` of `total` values, for a message.
pub fn listed<T: AsRef<[u8]>>(
    values: impl Iterator<Item = T>,
    total: usize,
    limit: usize,
) -> String {
    let shown = values.take(limit).map(quoted).collect::<Vec<_>>().join(", ");
    if total > limit { format!("{shown} and {} more", total - limit) } else { shown }
}

/// The candidate most like `word`, if any is alike enough to be what was meant.
pub fn nearest<T: AsRef<[u8]>>(word: &[u8], among: impl Iterator<Item = T>) -> Option<T> {
    let lower = |text: &[u8]| String::from_utf8_lossy(&text[..text.len().min(64)]).to_lowercase();
    let word = lower(word);
    // Jaro-Winkler misses swapped letters in short words, and edit distance misses cut-off ones.
    let likeness = |other: &str| match strsim::osa_distance(&word, other) {
        edits @ 0..=1 if word.len() > 2 => 1.0 - 0.01 * edits as f64,
        _ => strsim::jaro_winkler(&word, other).min(0.98),
    };
    let scored = among.map(|other| (likeness(&lower(other.as_ref())), other));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (best.0 > 0.78).then_some(best.1)
}

pub fn path_name(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes(), 4096)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_and_cut() {
        assert_eq!(printable(b"a\x1b[2J\t\xffz\xc3\xab", 20), "a\\u{1b}[2J\\t\\xffzë");
        assert_eq!(printable("ééééé".as_bytes(), 3), "ééé...");
    }
}
