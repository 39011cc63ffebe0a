//! Versions, by SemVer's precedence, with any number of parts.
//!
//! The key is the release's numbers without trailing zeros, then a mark that puts pre-releases
//! first, then a pre-release's identifiers. Each mark is below whatever could stand in its place.

use super::text::encoding::{natural_overhead, write_natural, write_number};
use crate::memory::Buffer;

const PRE_RELEASE: u8 = 1;
const RELEASE: u8 = 2;

const END: u8 = 0;
const NUMERIC_IDENTIFIER: u8 = 1;
const WORD_IDENTIFIER: u8 = 2;

pub fn encode(value: &[u8], nocase: bool, key: &mut Buffer) -> Option<()> {
    let version = Version::parse(value)?;
    let mut end = key.len();
    for part in parts(version.release) {
        write_number(part, key);
        if part.iter().any(|&digit| digit != b'0') {
            end = key.len();
        }
    }
    key.truncate(end);
    let Some(pre_release) = version.pre_release else {
        key.push(RELEASE);
        return Some(());
    };
    key.push(PRE_RELEASE);
    for identifier in parts(pre_release) {
        key.push(if is_number(identifier) { NUMERIC_IDENTIFIER } else { WORD_IDENTIFIER });
        write_natural(identifier, nocase, key);
        key.push(END);
    }
    key.push(END);
    Some(())
}

pub fn key_len_at_most(value: &[u8]) -> usize {
    value.len() + natural_overhead(value) + 2 * parts(value).count() + 4
}

pub fn is_version(value: &[u8]) -> bool {
    Version::parse(value).is_some()
}

struct Version<'a> {
    release: &'a [u8],
    pre_release: Option<&'a [u8]>,
}

impl<'a> Version<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        let mut text = text.strip_prefix(b"v").or(text.strip_prefix(b"V")).unwrap_or(text);
        if let Some(plus) = text.iter().position(|&byte| byte == b'+') {
            if !are_identifiers(&text[plus + 1..]) {
                return None;
            }
            text = &text[..plus];
        }
        let len = text.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
        let (release, rest) = text.split_at(len);
        let version = match rest {
            [] => Self { release, pre_release: None },
            [b'-', identifiers @ ..] if are_identifiers(identifiers) => {
                Self { release, pre_release: Some(identifiers) }
            }
            // A lone number before the letters is more likely a hash, such as `12a4`.
            _ if is_bare_pre_release(rest) && release.contains(&b'.') => {
                let release = release.strip_suffix(b".").unwrap_or(release);
                Self { release, pre_release: Some(rest) }
            }
            _ => return None,
        };
        parts(version.release).all(is_number).then_some(version)
    }
}

/// Python, Go and Ruby write `1.0rc1`, `1.0b2` and `1.0.0.beta1` without a hyphen. Other letters
/// in that place, as in `1.1.1k` and `1.0.post1`, may as well come after the release.
fn is_bare_pre_release(text: &[u8]) -> bool {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (word, number) = text.split_at(letters);
    let is_stage = |stage: &&str| word.eq_ignore_ascii_case(stage.as_bytes());
    ["a", "alpha", "b", "beta", "rc"].iter().any(is_stage) && is_number(number)
}

fn parts(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'.')
}

fn is_number(part: &[u8]) -> bool {
    !part.is_empty() && part.iter().all(u8::is_ascii_digit)
}

fn are_identifiers(text: &[u8]) -> bool {
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    parts(text).all(|identifier| !identifier.is_empty() && identifier.iter().all(is_allowed))
}

#[cfg(test)]
mod tests {
    use crate::key::testing::{Subject, pick};

    #[test]
    fn keys_sort_like_their_precedence() {
        let identifiers = ["0", "2", "10", "300", "-", "1a", "RC", "a", "a-1", "rc", "rc2", "rc10"];
        let draw = |rng: &mut fastrand::Rng| {
            let mut release: Vec<u64> =
                (0..rng.usize(1..=4)).map(|_| pick(rng, &[0, 0, 0, 1, 10, u64::MAX])).collect();
            let ranks: Vec<_> =
                (0..rng.usize(..3)).map(|_| rng.usize(..identifiers.len())).collect();
            let mut text = pick(rng, &["", "v"]).to_owned();
            text += &release.iter().map(u64::to_string).collect::<Vec<_>>().join(".");
            for (place, &rank) in ranks.iter().enumerate() {
                text += if place == 0 { "-" } else { "." };
                text += identifiers[rank];
            }
            text += pick(rng, &["", "", "+5", "+g1a-b.2"]);
            release.resize(4, 0);
            (text, (release, ranks.is_empty(), ranks))
        };
        Subject::new("k:version").sorts_like(draw, Ord::cmp);
    }

    #[test]
    fn spellings_and_near_misses() {
        let versions = Subject::new("k:version");
        versions.orders(
            "0-rc1 < 0 = 0.0 < 0.9.1 < 0.10 < 1.0a1 < 1.0b2 < 1.0.0.rc1 = 1.0rc1 = V1-rc1 < 1.0.0-rc10 \
             < 1 = 1.0.0+5 = 01.00 < 1.0.0.1 < 5.14.0-70.el9.x86_64 < 5.14.0-284.el9.x86_64",
        );
        versions.refuses(&[
            "v",
            "1.",
            ".1",
            "1..2",
            "1.0-",
            "1.0-a..b",
            "1.0+",
            "1.1.1k",
            "1.0.post1",
        ]);
        versions.refuses(&["12a4", "latest", "1.x", "1.0 beta", "-1", "1:2.3", "1.0..rc1"]);
        Subject::new("k:version:nocase").orders("1.0-beta < 1.0-RC1 = 1.0-rc1");
    }
}
