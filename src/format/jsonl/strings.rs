//! The escapes in JSON strings.

use std::borrow::Cow;

/// A copy of `line` of the same length with every surrogate escape made harmless, if it has any.
pub fn without_surrogates(line: &[u8]) -> Option<Vec<u8>> {
    let mut copy = Cow::Borrowed(line);
    let mut at = 0;
    while let Some(found) = line.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        if code_unit(&line[at..]).is_some_and(|unit| (0xd800..0xe000).contains(&unit)) {
            copy.to_mut()[at + 2] = b'0';
        }
        at += 2;
    }
    match copy {
        Cow::Owned(copy) => Some(copy),
        Cow::Borrowed(_) => None,
    }
}

/// The number in the `\uXXXX` that starts `escape`.
pub fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.strip_prefix(b"\\u")?.get(..4)?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// The length of the escape that starts `escape`, if it is valid.
#[inline]
pub fn escape_len(escape: &[u8]) -> Option<usize> {
    match escape.get(1)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Some(2),
        _ => code_unit(escape).map(|_| 6),
    }
}

/// The value of a valid JSON string, given without its quotes.
#[inline]
pub fn string_value(escaped: &[u8]) -> Cow<'_, [u8]> {
    if !escaped.contains(&b'\\') {
        return escaped.into();
    }
    let mut value = Vec::new();
    unescape(escaped, &mut value);
    value.into()
}

/// Appends the value of a valid JSON string. jiter's own decoder would refuse bytes that are not
/// UTF-8, which have to pass through.
pub fn unescape(mut escaped: &[u8], value: &mut Vec<u8>) {
    while let Some(backslash) = memchr::memchr(b'\\', escaped) {
        value.extend(&escaped[..backslash]);
        escaped = &escaped[backslash..];
        let units = escaped.chunks(6).map_while(code_unit);
        let count = units.clone().count();
        if count == 0 {
            value.push(escaped_byte(escaped.get(1).copied().unwrap_or(b'\\')));
            escaped = escaped.get(2..).unwrap_or_default();
        } else {
            decode_units(units, value);
            escaped = &escaped[6 * count..];
        }
    }
    value.extend(escaped);
}

/// What a backslash and `letter` stand for.
fn escaped_byte(letter: u8) -> u8 {
    match letter {
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        _ => letter,
    }
}

fn decode_units(units: impl Iterator<Item = u16>, value: &mut Vec<u8>) {
    for decoded in char::decode_utf16(units) {
        match decoded.map_err(|error| error.unpaired_surrogate()) {
            Ok(c) => value.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
            // Encoded like a character, so that different halves stay different.
            Err(half) => {
                value.extend([0xed, 0x80 | (half >> 6) as u8 & 63, 0x80 | half as u8 & 63])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_decode_as_in_serde() {
        let escaped = r#"a\"\\\/\b\f\n\r\t\u00e9\u0041x\ud83d\ude00\\u0041"#;
        let expected: String = serde_json::from_str(&format!("\"{escaped}\"")).unwrap();
        assert_eq!(*string_value(escaped.as_bytes()), *expected.as_bytes());
    }
}
