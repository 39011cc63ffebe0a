//! Text keys. A key ends in a zero byte, so the text's own 0 and 1 become `1 1` and `1 2`.

use crate::format::text::fold;
use crate::memory::Buffer;

#[inline]
pub fn encode(text: &[u8], nocase: bool, natural: bool, key: &mut Buffer) {
    let start = key.len();
    let write = if natural { write_natural } else { escape };
    if nocase && !text.is_ascii() {
        write(&fold(text), key);
    } else if nocase && natural {
        write(&text.to_ascii_lowercase(), key);
    } else {
        write(text, key);
        if nocase {
            key[start..].make_ascii_lowercase();
        }
    }
    key.push(0);
}

/// Appends `text` in a form that has no zero byte and sorts the same.
#[inline]
pub fn escape(mut text: &[u8], key: &mut Buffer) {
    while let Some(at) = memchr::memchr2(0, 1, text) {
        key.extend(&text[..at]);
        key.extend(&[1, text[at] + 1]);
        text = &text[at + 1..];
    }
    key.extend(text);
}

/// A run of digits becomes `0`, its length without leading zeros, and those digits.
fn write_natural(text: &[u8], key: &mut Buffer) {
    for run in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if !run[0].is_ascii_digit() {
            escape(run, key);
            continue;
        }
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        key.extend(&[b'0', digits.len().min(255) as u8]);
        if digits.len() >= 255 {
            key.extend(&(digits.len() as u32).to_be_bytes());
        }
        key.extend(digits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &[u8], nocase: bool, natural: bool) -> Vec<u8> {
        let mut key = Buffer::new();
        encode(text, nocase, natural, &mut key);
        key.to_vec()
    }

    /// Bytes, with each run of digits as one number in the place of `0`.
    fn tokens(text: &[u8]) -> Vec<(u8, u128)> {
        let token = |run: &[u8]| match run[0] {
            b'0'..=b'9' => (b'0', str::from_utf8(run).unwrap().parse().unwrap()),
            byte => (byte, 0),
        };
        text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(token).collect()
    }

    #[test]
    fn keys_sort_like_their_text() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..10_000 {
            let mut text = || -> Vec<u8> {
                (0..rng.usize(..6)).map(|_| b"\0\x01\x02aAb_0019"[rng.usize(..11)]).collect()
            };
            let (a, b) = (text(), text());
            for (nocase, natural) in [(false, false), (true, false), (false, true), (true, true)] {
                let [x, y] =
                    [&a, &b].map(|it| if nocase { it.to_ascii_lowercase() } else { it.clone() });
                let expected = if natural { tokens(&x).cmp(&tokens(&y)) } else { x.cmp(&y) };
                let (key_a, key_b) = (key(&a, nocase, natural), key(&b, nocase, natural));
                assert_eq!(key_a.cmp(&key_b), expected, "{a:?} {b:?}");
                assert!(key_a == key_b || !key_a.starts_with(&key_b));
            }
        }
    }

    #[test]
    fn long_numbers_and_other_scripts() {
        let natural = |digits: usize| key(&vec![b'1'; digits], false, true);
        assert!(
            natural(254) < natural(255)
                && natural(255) < natural(256)
                && natural(256) < natural(70_000)
        );
        assert_eq!(key("ÉLAN".as_bytes(), true, false), key("élan".as_bytes(), true, false));
    }
}
