//! Folding: letter case, Unicode composition and no-break spaces, evened out.

use std::borrow::Cow;

use super::fold_table::{FOLD_BUFFER_LEN, fold_each, fold_fast, folded_chars, split_utf8};

/// From a byte that is not UTF-8 on, the text stays as it is.
pub fn fold(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        let has_capitals = text.iter().any(u8::is_ascii_uppercase);
        return if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    }
    let mut buffer = [0; FOLD_BUFFER_LEN];
    if let Some(len) = fold_fast(text.into(), None, &mut buffer) {
        return buffer[..len].to_vec().into();
    }
    let mut folded = Vec::new();
    fold_each(text, |character| folded.extend(character));
    folded.into()
}

/// Like [`fold`], but it may give up on a result of over `limit` bytes, and never builds a huge one.
pub fn fold_within(text: &[u8], limit: usize) -> Option<Cow<'_, [u8]>> {
    if text.len() > limit {
        if text.is_ascii() {
            return None;
        }
        if text.len() > FOLD_BUFFER_LEN
            && (split_utf8(text).1.len() > limit || folded_chars(text).nth(limit).is_some())
        {
            return None;
        }
    }
    Some(fold(text))
}

/// Whether the two are equal once folded.
#[inline]
pub fn are_alike(a: &[u8], b: &[u8]) -> bool {
    // Most pairs differ in their first letter, and no accent after it can change that.
    if let ([first_a, ..], [first_b, ..]) = (a, b)
        && first_a.is_ascii_graphic()
        && first_b.is_ascii_graphic()
        && !first_a.eq_ignore_ascii_case(first_b)
    {
        return false;
    }
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold_alike(a, b) }
}

#[inline(never)]
fn fold_alike(a: &[u8], b: &[u8]) -> bool {
    let mut buffer_a = [0; FOLD_BUFFER_LEN];
    let mut buffer_b = [0; FOLD_BUFFER_LEN];
    if let Some(len_a) = fold_fast(a.into(), None, &mut buffer_a)
        && let Some(len_b) = fold_fast(b.into(), None, &mut buffer_b)
    {
        return buffer_a[..len_a] == buffer_b[..len_b];
    }
    folded_chars(a).eq(folded_chars(b)) && split_utf8(a).1 == split_utf8(b).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_composition_and_spaces_are_evened_out() {
        assert!(are_alike("Élevé".as_bytes(), "e\u{301}LEVE\u{301}".as_bytes()));
        assert!(!are_alike(b"\x83A", b"\x83a"));
        assert!(are_alike("Straße".as_bytes(), b"STRASSE"));
        assert!(are_alike("very\u{a0}high\u{a0}".as_bytes(), b"Very High"));
        assert!(!are_alike("élevé".as_bytes(), b"eleve"));
    }

    #[test]
    fn the_short_ways_agree_with_folding_both() {
        let mut rng = fastrand::Rng::with_seed(11);
        let pieces = [
            "e", "E", "é", "\u{301}", "k", "\u{212a}", "ß", "s", " ", "\u{a0}", "<", "\u{338}", "≮",
        ];
        let texts: Vec<String> = (0..150)
            .map(|_| (0..rng.usize(..4)).map(|_| pieces[rng.usize(..pieces.len())]).collect())
            .collect();
        let folded: Vec<String> =
            texts.iter().map(|text| folded_chars(text.as_bytes()).collect()).collect();
        for (a, folded_a) in texts.iter().zip(&folded) {
            assert_eq!(*fold_within(a.as_bytes(), folded_a.len()).unwrap(), *folded_a.as_bytes());
            for (b, folded_b) in texts.iter().zip(&folded) {
                assert_eq!(
                    are_alike(a.as_bytes(), b.as_bytes()),
                    folded_a == folded_b,
                    "{a:?} {b:?}"
                );
            }
        }
    }

    #[test]
    fn a_huge_value_is_not_folded_for_a_short_list() {
        assert_eq!(fold_within("É".repeat(1000).as_bytes(), 10), None);
        let padded = format!("É{}", "\u{a0}".repeat(1000));
        assert_eq!(*fold_within(padded.as_bytes(), 2).unwrap(), *"é".as_bytes());
    }
}
