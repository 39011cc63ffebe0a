//! Colour codes, such as `ESC[31m`, which a log keeps when it was written for a terminal.

pub const ESCAPE: u8 = 0x1b;

/// The position after any colour codes at `at`.
#[inline]
pub fn skip(line: &[u8], mut at: usize) -> usize {
    while let [ESCAPE, b'[', code @ ..] = &line[at..] {
        let len = code.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        if !code.get(len).is_some_and(u8::is_ascii_alphabetic) {
            break;
        }
        at += len + 3;
    }
    at
}
