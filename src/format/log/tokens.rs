//! The tokens of a log's line: words, brackets, colour codes and syslog's `<PRI>`.

/// This byte starts a colour code, such as `ESC[31m`, which a log keeps if it was written for a terminal.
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
                // Routers put these before a month, to say how far their clock can be trusted.
                b'*' | b'.' | b'%'
                    if matches!(previous, b' ' | b'>' | LINE_START)
                        && line.get(at).is_some_and(u8::is_ascii_uppercase) =>
                {
                    continue;
                }
                b'[' | b'(' | b'{' => depth += 1,
                b']' | b')' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            let opener = std::mem::replace(&mut previous, byte);
            if IS_OPENER[usize::from(opener)] && !(opener == b':' && is_in_address(line, at - 1)) {
                return Some(Start { at: at - 1, word, opener });
            }
        }
        None
    })
}

/// Whether `at`, after a colon, is inside a run such as `00:1b:10:20:30:40` or `fe80::10:20`.
fn is_in_address(line: &[u8], at: usize) -> bool {
    let before = line[..at - 1].rsplit(|byte| !byte.is_ascii_alphanumeric()).next();
    let is_group = |group: &[u8]| match group {
        [] => matches!(line[..at], [.., b'0'..=b'9' | b'a'..=b'f', b':', b':']),
        _ => group.iter().all(u8::is_ascii_hexdigit),
    };
    matches!(line[at..], [_, b':', ..] | [_, _, b':', ..]) && before.is_some_and(is_group)
}

/// The length of the `<PRI>` that `line` starts with, and its severity from 0 to 7.
#[inline]
pub fn priority(line: &[u8]) -> Option<(usize, usize)> {
    let rest = line.strip_prefix(b"<")?;
    let digits = rest.iter().take(4).position(|&byte| byte == b'>')?;
    let number = str::from_utf8(&rest[..digits]).ok()?.parse::<usize>().ok()?;
    (number < 192).then_some((digits + 2, number % 8))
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
