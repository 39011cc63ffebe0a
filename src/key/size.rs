//! Sizes such as `12K`, `1.5 GiB` and `12 kB`, by their bytes.

use bytesize::Unit;

use super::amount::{self, Quantity};
use super::decimal::Decimal;

/// Sizes are counted in millionths of a byte, since `1.1K` is no whole number of bytes.
const BYTE: u128 = 1_000_000;

pub static SIZE: Quantity = Quantity {
    noun: "a size",
    plural: "sizes",
    examples: "sizes look like 500, 12K, 1.5 GiB or 12 kB",
    usual_units: "|B|bytes|k|K|M|G|T|kB|KB|MB|GB|TB|Ki|Mi|Gi|KiB|MiB|GiB|TiB",
    count,
    favours_point: false,
};

fn count(value: &[u8], mark: Decimal) -> Option<i128> {
    let (number, unit) = amount::split_unit(str::from_utf8(value).ok()?);
    amount::count(number.as_bytes(), mark, u128::from(bytes_in(unit)?) * BYTE)
}

fn bytes_in(unit: &str) -> Option<u64> {
    if ["", "b", "byte", "bytes"].iter().any(|name| unit.eq_ignore_ascii_case(name)) {
        return Some(1);
    }
    let unit: Unit = match *unit.as_bytes() {
        // A lone letter is binary in du and ls, but decimal in bytesize.
        [letter] => str::from_utf8(&[letter, b'i', b'B']).ok()?.parse().ok()?,
        _ => unit.parse().ok()?,
    };
    Some(unit * 1u64)
}

#[cfg(test)]
mod tests {
    use crate::key::testing::{Subject, pick};
    use crate::key::{Decimal, ValueOptions};

    #[test]
    fn keys_sort_like_their_bytes() {
        let units: [(&str, i128); 9] = [
            ("", 1),
            ("B", 1),
            ("K", 1 << 10),
            (" kB", 1000),
            ("m", 1 << 20),
            ("MB", 1_000_000),
            ("Gi", 1 << 30),
            (" TiB", 1 << 40),
            ("E", 1 << 60),
        ];
        let draw = |rng: &mut fastrand::Rng| {
            let hundredths = rng.i128(0..200_000) >> rng.u32(..18);
            let (unit, bytes) = pick(rng, &units);
            let (sign, factor) = pick(rng, &[("", 1), ("", 1), ("+", 1), ("-", -1)]);
            let text = format!("{sign}{}.{:02}{unit}", hundredths / 100, hundredths % 100);
            (text, factor * hundredths * bytes)
        };
        Subject::new("k:size").sorts_like(draw, Ord::cmp);
    }

    #[test]
    fn sizes_as_programs_write_them() {
        let sizes = Subject::new("k:size");
        sizes.orders(
            "-1K < 0 = 0B = 0K < 1 byte < 1kB = 1 KB = 1e3 = 1,000 bytes < 1K = 1k = 1Ki = 1\u{a0}KiB = 1024 \
             < 72.8MB < 129e6 < 128Mi = 131,072K < 1.5G = 1536M < 9007199254740992 < 9007199254740993B < 16E",
        );
        sizes.refuses(&["K", "12X", "1.2.3M", "12%", "$5M", "inf", "5 MB/s", "1G2M", "1,5G"]);
        let options = ValueOptions { decimal: Some(Decimal::Comma), ..ValueOptions::default() };
        Subject::with("k:size", &options).orders("1,25G < 1,5G = 1.536M");
    }
}
