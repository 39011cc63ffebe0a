//! From one bit a byte to a list of positions.

pub const BLOCK: usize = 64;

/// Writes a value for each set bit, lowest first. It writes `BATCH` at a time, and so some rubbish
/// after the last, because a branch per bit would be mispredicted.
#[inline(always)]
pub fn spread<const BATCH: usize>(
    mut bits: u64,
    out: &mut [u32; BLOCK],
    value: impl Fn(u64) -> u32,
) {
    for batch in out.as_chunks_mut::<BATCH>().0 {
        for slot in batch {
            *slot = value(bits);
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            return;
        }
    }
}
