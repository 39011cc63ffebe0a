//! The words of a line, as a log has them: with brackets, padding and colour codes.

/// It starts a colour code, such as `ESC[31m`, which a log keeps if it was written for a terminal.
pub const ESCAPE: u8 = 0x1b;

/// A time starts within so many bytes of its line.
pub const REACH: usize = 512;

/// The opener of a line's first byte.
pub const LINE_START: u8 = b'\n';

/// A position at which a time may start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub at: usize,
    /// From 0. Text in brackets is one word, since a thread's name may have spaces.
    pub word: usize,
    /// The byte before it, colour codes aside. Any gap is a space.
    pub opener: u8,
}

/// The start of each word, and each position after a bracket, a quote or a separator.
pub fn starts(line: &[u8]) -> impl Iterator<Item = Start> {
    let end = line.len().min(REACH);
    let mut at = 0;
    let mut word = 0;
    let mut depth = 0usize;
    let mut previous = LINE_START;
    std::iter::from_fn(move || {
        while at < end {
            let byte = line[at];
            if byte == ESCAPE && skip_colours(line, at) > at {
                at = skip_colours(line, at);
                continue;
            }
            at += 1;
            match byte {
                b' ' | b'\t' if matches!(previous, b' ' | LINE_START) => continue,
                b' ' | b'\t' => {
                    word += usize::from(depth == 0);
                    previous = b' ';
                    continue;
                }
                b'[' | b'(' | b'{' => depth += 1,
                b']' | b')' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            let opener = std::mem::replace(&mut previous, byte);
            if IS_OPENER[usize::from(opener)] {
                return Some(Start { at: at - 1, word, opener });
            }
        }
        None
    })
}

const IS_OPENER: [bool; 256] = byte_set(b"\n [](){}<>\"'=|:,;#@*+");

/// Whether a line is set in, as those of a trace are. One space may only be padding.
#[inline]
pub fn is_indented(line: &[u8]) -> bool {
    matches!(line, [b'\t', ..] | [b' ', b' ' | b'\t', ..] | [b' ', b'0'..=b'9', b'0'..=b'9', ..])
}

pub fn first_word(line: &[u8]) -> &[u8] {
    line.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default()
}

/// The position after any colour codes at `at`.
#[inline]
pub fn skip_colours(line: &[u8], mut at: usize) -> usize {
    while let [ESCAPE, b'[', code @ ..] = &line[at..] {
        let len = code.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        if !code.get(len).is_some_and(u8::is_ascii_alphabetic) {
            break;
        }
        at += len + 3;
    }
    at
}

/// A table that says which bytes are among `bytes`.
pub const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        set[*byte as usize] = true;
        bytes = rest;
    }
    set
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_hold_a_word_together() {
        let line = b"INFO  [main pool] \x1b[2mx=1";
        let found: Vec<_> = starts(line).map(|start| (line[start.at], start.word)).collect();
        assert_eq!(found, [(b'I', 0), (b'[', 1), (b'm', 1), (b'p', 1), (b'x', 2), (b'1', 2)]);
    }
}
