use super::short::{SHORT, short_key};
use super::*;
use crate::format::text::fold;
use crate::key::encoding::invert;
use crate::key::testing::{Subject, text_of};
use crate::memory::Span;

const STYLES: [(&str, TextStyle); 4] = [
    ("k", TextStyle { nocase: false, natural: false }),
    ("k:nocase", TextStyle { nocase: true, natural: false }),
    ("k:natural", TextStyle { nocase: false, natural: true }),
    ("k:natural:nocase", TextStyle { nocase: true, natural: true }),
];

/// Bytes; under `natural`, each run of digits is one number in the place of `0`.
fn tokens(text: &str, style: TextStyle) -> Vec<(u8, u128)> {
    let text = if style.nocase { text.to_lowercase() } else { text.into() };
    let is_digit = |byte: &u8| style.natural && byte.is_ascii_digit();
    let token = |run: &[u8]| {
        if is_digit(&run[0]) {
            (b'0', str::from_utf8(run).unwrap().parse().unwrap())
        } else {
            (run[0], 0)
        }
    };
    text.as_bytes().chunk_by(|a, b| is_digit(a) && is_digit(b)).map(token).collect()
}

#[test]
fn keys_sort_like_their_text() {
    let pieces = ["\0", "\x01", "\x02", "a", "A", "b", "_", "0", "0", "1", "9", "é", "É"];
    for (key, style) in STYLES {
        let draw = |rng: &mut fastrand::Rng| {
            let text = text_of(rng, &pieces, 5);
            let tokens = tokens(&text, style);
            (text, tokens)
        };
        Subject::new(key).sorts_like(draw, Ord::cmp);
    }
}

#[test]
fn long_numbers_keep_their_order() {
    let numbers = [65, 97, 254, 255, 256, 70_000].map(|digits| "1".repeat(digits));
    Subject::new("k:natural:nocase").orders(&numbers.join(" < "));
}

#[test]
fn a_long_value_is_folded_in_pieces_as_if_whole() {
    let mut rng = fastrand::Rng::with_seed(4);
    let text: String =
        (0..9).map(|_| text_of(&mut rng, &["É", "E\u{301}", "0", "123", "45"], 3000)).collect();
    for (folding, plain) in [("k:nocase", "k"), ("k:natural:nocase", "k:natural")] {
        assert!(Subject::new(folding).key(&text) == Subject::new(plain).key(fold(text.as_bytes())));
    }
}

#[test]
fn the_bound_on_ordinary_text_is_its_length() {
    let text = "Élan 12 ".repeat(1000) + "\0";
    for (key, style) in STYLES {
        let len = Subject::new(key).key(&text).len();
        assert_eq!(key_len_at_most(text.as_bytes(), style), len);
    }
}

#[test]
fn the_fast_paths_agree() {
    let mut rng = fastrand::Rng::with_seed(5);
    let usual = ["a", "Z", "chr", "0", "00", "7", "-", "É", "ß", "a long stretch of TEXT"];
    let mut fast = Buffer::new();
    let mut plain = Buffer::new();
    let mut taken = [0; 4];
    for _ in 0..3000 {
        let mut text = text_of(&mut rng, &usual, 8);
        text += &text_of(&mut rng, &["\0", "\x01", "\x02", " ", "\u{301}", "1"], 1);
        text += &text_of(&mut rng, &usual, 3);
        let len = text.len();
        text += &"5x".repeat(rng.usize(..60));
        let span = Span::new(text.as_bytes(), 0..len);
        for (taken, (_, style)) in taken.iter_mut().zip(STYLES) {
            fast.clear();
            plain.clear();
            encode_plain(span.bytes(), style, &mut plain);
            if short::encode(span, style, &mut fast) {
                assert_eq!(*fast, *plain, "{text:?}");
                *taken += 1;
            }
        }
        let mut out = [0; SHORT];
        if let Some(len) = short_key(span, true, &mut out) {
            invert(&mut out);
            assert_eq!(out[..len], [span.bytes(), &[0]].concat());
        }
    }
    assert!(taken.iter().all(|&count| count > 1000), "{taken:?}");
}
