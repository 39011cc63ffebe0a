//! Numbers and dates against their fast paths, and numbers against `f64`.

use crate::Decimal;
use crate::key::number;

pub fn numbers(data: &[u8]) {
    let (a, b) = data.split_at(data.len() / 2);
    number::compare_twins(data, a.len());
    crate::time::compare_twins(data);
    let read = |text: &[u8]| {
        let mut key = crate::memory::Buffer::new();
        number::encode(text, Decimal::Comma, true, &mut key);
        key.clear();
        let is_number = number::encode(text, Decimal::Point, false, &mut key);
        let float =
            str::from_utf8(text).ok()?.parse::<f64>().ok().filter(|float| !float.is_nan())?;
        // Only an exponent of some forty digits is beyond us.
        assert!(is_number || text.len() > 38, "{}", text.escape_ascii());
        is_number.then(|| (float, key.to_vec()))
    };
    if let (Some((a, key_a)), Some((b, key_b))) = (read(a), read(b)) {
        assert!(a == b || (a < b) == (key_a < key_b), "{a} {b}");
    }
}
