//! A level in the text of a line: a word, a label, glog's or Android's letter, Cisco's digit or CEF's.

use std::ops::Range;

use super::tokens::{ESCAPE, byte_set, skip_colours};
use crate::format::levels::{FIELDS, Level, Levels, Reach, without_steps};
use crate::format::text::trim_end_by;

const ENDS_A_WORD: [bool; 256] = byte_set(b" \t[](){}<>:|,;\"\x1b");

const FACILITIES: [&str; 9] =
    ["kern", "user", "mail", "daemon", "auth", "authpriv", "syslog", "cron", "local"];

/// A word that names a level.
pub struct LevelWord<'a> {
    pub name: Range<usize>,
    pub level: &'a Level,
    /// The whole word, as `warning/Api` is.
    word: Range<usize>,
}

impl LevelWord<'_> {
    /// Whether it is in capitals, in brackets or before a colon.
    pub fn is_label(&self, line: &[u8]) -> bool {
        let after = &line[skip_colours(line, self.word.end)..];
        let before = line[..self.word.start].trim_ascii_end();
        // A colour code ends in `m`.
        let is_opened = matches!(before, [.., b'[' | b'(' | b'<' | b'{'])
            || line[..self.word.start].ends_with(b"m");
        !line[self.name.clone()].iter().any(u8::is_ascii_lowercase)
            || after.starts_with(b":")
            || (is_opened && matches!(after.trim_ascii_start(), [b']' | b')' | b'>' | b'}', ..]))
    }

    /// Whether it is the value of a field that holds levels, as in `level=error`.
    pub fn is_in_level_field(&self, line: &[u8]) -> bool {
        let before = &line[..self.word.start];
        let name = trim_end_by(before, |byte| b"\"=: ".contains(&byte));
        let has_mark = before[name.len()..].iter().any(|byte| b"=:".contains(byte));
        let name = name.rsplit(|&byte| ENDS_A_WORD[usize::from(byte)]).next().unwrap_or_default();
        has_mark && FIELDS.iter().any(|field| name.eq_ignore_ascii_case(field.as_bytes()))
    }
}

/// The level of a line that has `words`: the first. But `LOG` or `fail:` yields to a label with a
/// usual name.
pub fn choose<'a>(
    line: &[u8],
    mut words: impl Iterator<Item = LevelWord<'a>>,
) -> Option<LevelWord<'a>> {
    let first = words.next()?;
    if first.level.reach != Reach::Label {
        return Some(first);
    }
    let mut usual = words.filter(|word| word.level.reach != Reach::Label);
    let next =
        usual.next().filter(|next| next.is_label(line) || usual.any(|word| word.is_label(line)));
    Some(next.unwrap_or(first))
}

/// The words of `line[part]` that name levels.
pub fn level_words<'a>(
    levels: &'a Levels,
    line: &[u8],
    part: Range<usize>,
) -> impl Iterator<Item = LevelWord<'a>> {
    let text = &line[..part.end];
    let mut at = part.start;
    std::iter::from_fn(move || {
        while at < text.len() {
            if ENDS_A_WORD[usize::from(text[at])] {
                at = if text[at] == ESCAPE { skip_colours(text, at).max(at + 1) } else { at + 1 };
                continue;
            }
            let start = at;
            let mut mark = None;
            while at < text.len() && !ENDS_A_WORD[usize::from(text[at])] {
                if matches!(text[at], b'=' | b'.') {
                    mark = Some(at);
                }
                at += 1;
            }
            let word = match mark {
                Some(mark) if leads_a_level(&text[start..=mark], &text[mark + 1..]) => mark + 1..at,
                _ => start..at,
            };
            if let Some(found) = level_word(levels, line, word) {
                return Some(found);
            }
        }
        None
    })
}

#[inline]
fn level_word<'a>(levels: &'a Levels, line: &[u8], word: Range<usize>) -> Option<LevelWord<'a>> {
    let text = &line[word.clone()];
    let after = &line[word.end..];
    let (len, level) = match levels.get(text) {
        Some(level) => (text.len(), level),
        // Most words end here.
        None if !text.first()?.is_ascii_uppercase() && !after.starts_with(b":") => return None,
        None if is_glog(&line[word.start..]) => {
            let name = word.start..word.start + 1;
            return Some(LevelWord { level: levels.get(&text[..1])?, name, word });
        }
        None => {
            let len = text.iter().position(|byte| !byte.is_ascii_alphabetic())?;
            let is_capitals = || text[..len].iter().all(u8::is_ascii_uppercase);
            let is_stem = match text[len] {
                // `warning/Api:` is a label, and `error/api.go:12` a file.
                b'/' => is_capitals() || matches!(after, [b':'] | [b':', b' ', ..]),
                _ => is_capitals() && without_steps(text).len() == len,
            };
            (len, levels.get(&text[..len]).filter(|_| is_stem)?)
        }
    };
    let found = LevelWord { name: word.start..word.start + len, level, word };
    let counts = match level.reach {
        Reach::Field => false,
        Reach::Label => found.is_label(line) || line[..found.word.start].ends_with(b"="),
        Reach::Word => true,
    };
    // `"error":` is the name of a field.
    (counts && !after.starts_with(b"\":")).then_some(found)
}

/// Whether a level may follow: after `level=` or syslog's facility, as in `daemon.err`, or in capitals
/// and before a colon, as in `app.ERROR:`.
fn leads_a_level(lead: &[u8], rest: &[u8]) -> bool {
    match lead {
        [name @ .., b'='] => FIELDS.iter().any(|field| name.eq_ignore_ascii_case(field.as_bytes())),
        _ if rest.iter().find(|byte| !byte.is_ascii_uppercase()) == Some(&b':') => true,
        [name @ .., b'0'..=b'7', _] | [name @ .., _] => {
            FACILITIES.iter().any(|facility| name.eq_ignore_ascii_case(facility.as_bytes()))
        }
        [] => false,
    }
}

/// Whether `text` starts as a line of glog does: `E0305 10:00`.
#[inline]
pub fn is_glog(text: &[u8]) -> bool {
    let [b'I' | b'W' | b'E' | b'F' | b'D' | b'V', rest @ ..] = text else { return false };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(digits, 4 | 8)
        && matches!(rest[digits..], [b' ', _, _, b':', ..] | [b' ', _, b':', ..])
}

/// The place of the letter that Android puts after its time: `D/Tag`, or `1702 2395 D Tag`.
pub fn android_letter(line: &[u8], time_end: usize) -> Option<usize> {
    let mut rest = line[time_end..].trim_ascii_start();
    let mut numbers = 0;
    while let digits @ 1.. = rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
        rest = rest[digits..].strip_prefix(b" ")?.trim_ascii_start();
        numbers += 1;
    }
    let [b'V' | b'D' | b'I' | b'W' | b'E' | b'F', after, ..] = *rest else { return None };
    matches!((numbers, after), (0, b'/') | (2..=3, b' ')).then_some(line.len() - rest.len())
}

/// The place of the severity in a message's code as Cisco writes it: `%LINK-3-UPDOWN:`.
pub fn coded_severity(line: &[u8]) -> Option<usize> {
    let start = memchr::memchr(b'%', line)?;
    let is_in_code = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let end = start + 1 + line[start + 1..].iter().take_while(is_in_code).count();
    let dash = start + memchr::memrchr(b'-', &line[start..end])?;
    let is_code = matches!(line[start..dash], [_, b'A'..=b'Z', .., b'-', b'0'..=b'7']);
    (is_code && line[end..].trim_ascii_start().starts_with(b":")).then(|| dash - 1)
}

/// The place of the severity of a CEF event that starts in `line[..end]`, and the level that it means.
pub fn cef_severity(line: &[u8], end: usize) -> Option<(Range<usize>, &'static str)> {
    let mut bars = memchr::memchr_iter(b'|', line).filter(|&at| !line[..at].ends_with(b"\\"));
    bars.next().filter(|&at| at <= end && matches!(line[..at], [.., b'C', b'E', b'F', b':', _]))?;
    let place = bars.nth(4)? + 1..bars.next()?;
    let level = match &line[place.clone()] {
        [b'0'..=b'3'] | b"Low" => "info",
        [b'4'..=b'6'] | b"Medium" => "warning",
        b"7" | b"8" | b"High" => "err",
        b"9" | b"10" | b"Very-High" => "crit",
        _ => return None,
    };
    Some((place, level))
}

/// The fast path: a short name in capitals right after the time, found with no branch on which it is.
pub struct ShortNames([u64; 256]);

impl ShortNames {
    pub fn new(levels: &Levels) -> Self {
        let mut slots = [u64::MAX; 256];
        for (name, level) in levels.iter() {
            let is_short = name.len() < 8 && name.iter().all(u8::is_ascii_alphabetic);
            if is_short && level.reach == Reach::Word && !level.is_buried {
                let word = name
                    .iter()
                    .rfold(0, |word, letter| word << 8 | u64::from(letter.to_ascii_uppercase()));
                slots[Self::slot(word)] = word;
            }
        }
        Self(slots)
    }

    /// The multiplier gives each of the usual names a slot of its own.
    #[inline(always)]
    fn slot(word: u64) -> usize {
        (word.wrapping_mul(0x91b7_584a_2265_b1f5) >> 56) as usize
    }

    /// The name that follows `at` after a space or ` [`.
    #[inline(always)]
    pub fn find(&self, line: &[u8], at: usize) -> Option<Range<usize>> {
        let &[b' ', next, ..] = line.get(at..)? else { return None };
        let start = at + 1 + usize::from(next == b'[');
        let bytes = u64::from_le_bytes(*line[start..].first_chunk()?);
        // The high bit of a byte is set by the first sum from `A` on, and by the second past `Z`.
        let from_a = bytes.wrapping_add(0x3f3f_3f3f_3f3f_3f3f);
        let ends = (!from_a | bytes.wrapping_add(0x2525_2525_2525_2525)) & 0x8080_8080_8080_8080;
        let len = (ends | 1 << 63).trailing_zeros() as usize / 8;
        let word = bytes & ((1 << (8 * len)) - 1);
        let is_ended = matches!((bytes >> (8 * len)) as u8, b' ' | b']' | b':');
        (self.0[Self::slot(word)] == word && is_ended).then_some(start..start + len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find<'a>(levels: &Levels, line: &'a str) -> Option<&'a str> {
        let words = level_words(levels, line.as_bytes(), 0..line.len());
        choose(line.as_bytes(), words).map(|word| &line[word.name])
    }

    #[test]
    fn the_first_word_that_is_a_level() {
        let levels = Levels::new("LOG,Élevé,E".split(',').map(str::as_bytes), true);
        for (line, expected) in [
            ("[main pool] INFO an error", Some("INFO")),
            ("[core:error] x", Some("error")),
            ("\x1b[1;31mSEVERE\x1b[0m x", Some("SEVERE")),
            ("org.error.Handler /error production.ERROR: x", Some("ERROR")),
            ("daemon.warn dnsmasq[7]: error", Some("warn")),
            ("host Local7.Error x", Some("Error")),
            ("err=nil msg=error level=warn", Some("warn")),
            ("log: an error", Some("log")),
            ("x ÉLEVÉ", Some("ÉLEVÉ")),
            (r#"stdout F E 50 {"error":null} errors"#, None),
        ] {
            assert_eq!(find(&levels, line), expected, "{line}");
        }
    }

    #[test]
    fn some_names_count_only_as_labels() {
        let levels = Levels::new([].into_iter(), true);
        for (line, expected) in [
            ("fail: it broke", Some("fail")),
            ("\x1b[31mfail\x1b[0m: it broke", Some("fail")),
            ("[ verbose ] x", Some("verbose")),
            ("LOG:  no error", Some("LOG")),
            ("LOG [WARN] x", Some("WARN")),
            ("info test FAIL", Some("info")),
            ("(all is fine) we fail", None),
            ("DEBUG-4 x", Some("DEBUG")),
            ("ERROR2 x", Some("ERROR")),
            ("x warning/Api: error", Some("warning")),
            ("error/api.go:12 INFO", Some("INFO")),
            ("kubelet: W0305 10:00:02.1 no error", Some("W")),
        ] {
            assert_eq!(find(&levels, line), expected, "{line}");
        }
    }

    #[test]
    fn the_fast_path_agrees() {
        let levels = Levels::new([&b"fatal"[..], b"AUDIT"].into_iter(), true);
        let short = ShortNames::new(&levels);
        let names =
            ["FATAL", "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "NOTICE", "ERR"];
        for name in names {
            assert!(short.find(format!(" [{name}] a message").as_bytes(), 0).is_some(), "{name}");
        }
        let others = ["AUDIT", "LOG", "Info", "E", "CRITICAL", "WARN_", "é"];
        let marks = [" ", " ", " [", "]", ":", "\":", "=", ".", "+4", "/a", "\0"];
        let mut rng = fastrand::Rng::with_seed(19);
        let mut taken = 0;
        for _ in 0..20_000 {
            let mut line = String::new();
            for _ in 0..3 {
                line += rng.choice(marks).unwrap();
                line += if rng.bool() { rng.choice(names) } else { rng.choice(others) }.unwrap();
            }
            let Some(name) = short.find(line.as_bytes(), 0) else { continue };
            let words = level_words(&levels, line.as_bytes(), 0..line.len());
            let plain = choose(line.as_bytes(), words).unwrap();
            assert_eq!((name, false), (plain.name, plain.level.is_buried), "{line}");
            taken += 1;
        }
        assert!(taken > 500, "{taken}");
    }
}
