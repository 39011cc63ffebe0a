//! Dates and times, as instants: five bytes of seconds and four of nanoseconds.

use crate::memory::Buffer;
use crate::time::Instant;

#[inline]
pub fn encode(instant: Instant, key: &mut Buffer) {
    // Seconds and nanoseconds have the same sign, so each can be shifted by itself.
    let seconds = (instant.as_secs() + (1 << 39)) as u128;
    let bits = seconds << 88 | ((instant.subsec_nanos() + (1 << 30)) as u128) << 56;
    key.extend_first(bits.to_be_bytes(), 9);
}

#[cfg(test)]
mod tests {
    use jiff::tz::Offset;

    use super::*;

    #[test]
    fn keys_sort_like_their_instants() {
        let mut rng = fastrand::Rng::with_seed(8);
        for _ in 0..5000 {
            let mut draw = || {
                let nanoseconds = rng.i128(-10i128.pow(19)..10i128.pow(20)) >> rng.u32(..60);
                let time = jiff::Timestamp::from_nanosecond(nanoseconds).unwrap();
                let text = time
                    .display_with_offset(Offset::from_seconds(1800 * rng.i32(-24..24)).unwrap());
                let mut key = Buffer::new();
                encode(crate::time::parse(text.to_string().as_bytes(), None).unwrap(), &mut key);
                (nanoseconds, key.to_vec())
            };
            let (a, b) = (draw(), draw());
            assert_eq!(a.1.cmp(&b.1), a.0.cmp(&b.0));
        }
    }
}
