//! The flags and patterns that the remedy for a doubt may name.

use crate::error::acts_on_terminals;
use crate::table::sample::Sample;

/// How many bytes of a line a pattern quotes.
const MAX_PATTERN_LEN: usize = 32;

/// The flag that keeps all before `end` on top.
pub fn header_lines_flag(sample: &Sample, end: usize) -> String {
    let replaced = match sample.order.header {
        Some(true) => " in place of --header",
        Some(false) => " in place of --no-header",
        None => "",
    };
    format!("--header-lines {}{}", sample.lines_before(end), replaced)
}

/// A pattern for lines that start as `line` does.
pub fn line_pattern(line: &[u8]) -> String {
    format!("^{}", literal(&line[..line.len().min(MAX_PATTERN_LEN)]))
}

/// A pattern for `label` as a whole cell, so that `Total Energy` and `total.txt` stay records.
pub fn label_pattern(line: &[u8], label: &[u8]) -> String {
    let Some(start) = memchr::memmem::find(line, label) else { return line_pattern(line) };
    let end = start + label.len();
    let follows_amounts = line[..start].iter().any(u8::is_ascii_digit);
    let before = if follows_amounts {
        literal(&line[start - 1..start])
    } else {
        format!("^{}", literal(&line[..start]))
    };
    let after = if end == line.len() { "$".into() } else { literal(&line[end..=end]) };
    format!("{before}{}{after}", literal(label))
}

/// A pattern for `text` that can stand between a shell's single quotes.
fn literal(text: &[u8]) -> String {
    let mut pattern = String::new();
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\t' => pattern += r"\t",
                '\'' => pattern += r"\x27",
                '#' | '-' | '&' | '~' => pattern.push(character),
                _ if acts_on_terminals(character) => {
                    pattern += &format!(r"\x{{{:x}}}", u32::from(character));
                }
                _ => pattern += &regex::escape(character.encode_utf8(&mut [0; 4])),
            }
        }
        for byte in chunk.invalid() {
            pattern += &format!(r"(?-u:\x{byte:02x})");
        }
    }
    pattern
}
