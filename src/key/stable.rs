//! Values in a form that equal keys share, for a shuffle to hash. Unlike the keys' own bytes, it
//! may never change.

use std::net::IpAddr;

use super::definition::{Key, Kind};
use super::encoder::Encoder;
use super::ip::Address;
use super::key_type::KeyType;
use super::number::{self, Number, in_ascii};
use super::options::ValueOptions;
use super::text::in_pieces;
use crate::format::Value;
use crate::memory::Buffer;

impl Key {
    /// Whether the type has such a form. What a dictionary takes for equal changes with its version.
    pub(crate) fn has_stable_values(&self, options: &ValueOptions) -> bool {
        let is_collated = options.locale.is_some() && self.follows_locale();
        !is_collated && !matches!(self.kind, Kind::Alpha | Kind::Version | Kind::Class)
    }
}

impl Encoder {
    /// Hands over that form of `value`, in pieces. A missing value has none, and neither has a listed
    /// tier, which its rank stands for. The end of `scratch` is used, and left as it was.
    pub fn stable_value(&self, value: Value, scratch: &mut Buffer, mut take: impl FnMut(&[u8])) {
        let text = value.text.bytes();
        if self.missing.as_ref().is_some_and(|missing| missing.includes(text)) {
            return;
        }
        let mut take_count = |count: Option<i128>| take(&count.unwrap_or(0).to_le_bytes());
        match &self.key_type {
            KeyType::Text(style) => in_pieces(text, *style, |piece| {
                for run in piece.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
                    let zeros =
                        run.iter().take_while(|&&byte| style.natural && byte == b'0').count();
                    for byte in &run[zeros..] {
                        take(&[if style.nocase { byte.to_ascii_lowercase() } else { *byte }]);
                    }
                }
            }),
            KeyType::Number(mark) => {
                number::as_amount(text, |text| {
                    let text = in_ascii(text);
                    let number = Number::parse(&text, number::mark_of(value, *mark));
                    number.map(|number| stable_number(&number, &mut take)).is_some()
                });
            }
            KeyType::Amount(key) => take_count(key.count(value)),
            KeyType::Date(key) => {
                let Some((instant, shape)) = key.read(value) else { return };
                let Some(bucket) = &key.bucket else { return take_count(Some(instant.as_nanos())) };
                let start = scratch.len();
                let key = bucket.key_of(instant, shape).to_be_bytes();
                bucket.write_name(*key.first_chunk().expect("a bucket's key is short"), scratch);
                take(&scratch[start..]);
                scratch.truncate(start);
            }
            KeyType::Ip => {
                if let Some(Address { ip, prefix, zone, port }) = Address::parse(text) {
                    match ip {
                        IpAddr::V4(ip) => take(&ip.octets()),
                        IpAddr::V6(ip) => take(&ip.octets()),
                    }
                    take(&[prefix]);
                    take(zone.as_bytes());
                    take(&port.unwrap_or(0).to_le_bytes());
                }
            }
            KeyType::Tiers(_) | KeyType::Class(_) | KeyType::Level => {}
            KeyType::Alpha(_) | KeyType::Version { .. } => {}
        }
    }
}

/// The sign, the place of the first digit that is not zero, and the digits from there to the last such.
fn stable_number(number: &Number, mut take: impl FnMut(&[u8])) {
    let Some(zeros) = number.digits().position(|digit| digit != 0) else {
        return take(&[number.infinite.into(), (number.infinite && number.negative).into()]);
    };
    take(&[number.negative.into()]);
    take(&(number.whole_digits() - zeros as i128).to_le_bytes());
    let end =
        number.digits().count() - number.digits().rev().take_while(|&digit| digit == 0).count();
    for digit in number.digits().take(end).skip(zeros) {
        take(&[digit]);
    }
}
