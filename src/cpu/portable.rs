//! The build for any processor, which takes eight bytes at a time in an ordinary register.

use super::Vectors;

#[derive(Clone, Copy)]
pub struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn has_quick_positions(self) -> bool {
        false
    }

    #[inline(always)]
    fn positions<const N: usize>(self, block: &[u8; 64], bytes: [u8; N]) -> u64 {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let mut positions = 0;
        for (i, word) in block.as_chunks::<8>().0.iter().enumerate() {
            let matches = bytes.iter().fold(0, |matches, &byte| {
                let differs = u64::from_le_bytes(*word) ^ u64::from_le_bytes([byte; 8]);
                matches | !(((differs & LOW_BITS) + LOW_BITS) | differs | LOW_BITS)
            });
            // The multiplication gathers the eight top bits in the top byte.
            positions |= (matches.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * i);
        }
        positions
    }
}
