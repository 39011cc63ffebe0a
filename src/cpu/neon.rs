//! NEON, which every aarch64 processor has.

use std::arch::aarch64::*;

use super::Vectors;

#[derive(Clone, Copy)]
pub struct Neon;

impl Vectors for Neon {
    /// No instruction makes a mask of a comparison. So the load deals the bytes out to four vectors,
    /// and shifts then interleave one bit from each.
    #[inline(always)]
    fn positions<const N: usize>(self, block: &[u8; 64], bytes: [u8; N]) -> u64 {
        // SAFETY: the target has NEON, and the load covers exactly `block`.
        unsafe {
            let uint8x16x4_t(a, b, c, d) = vld4q_u8(block.as_ptr());
            let matches = |quarter| {
                let either = |found, &byte| vorrq_u8(found, vceqq_u8(quarter, vdupq_n_u8(byte)));
                bytes.iter().fold(vdupq_n_u8(0), either)
            };
            let low = vsriq_n_u8::<1>(matches(b), matches(a));
            let high = vsriq_n_u8::<1>(matches(d), matches(c));
            let four = vsriq_n_u8::<2>(high, low);
            // With the four bits in both halves of each byte, the middle of two bytes has eight.
            let twice = vreinterpretq_u16_u8(vsriq_n_u8::<4>(four, four));
            vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(twice)))
        }
    }

    #[inline(always)]
    fn digit_pairer(self) -> Option<impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>> {
        Some(
            #[inline(always)]
            // SAFETY: the target has NEON, and each load covers exactly its array.
            |text: [u8; 16], order: [u8; 16], len: u8| unsafe {
                let (text, order) = (vld1q_u8(text.as_ptr()), vld1q_u8(order.as_ptr()));
                let digits = vqtbl1q_u8(vsubq_u8(text, vdupq_n_u8(b'0')), order);
                let digits = vandq_u8(digits, vcltq_u8(order, vdupq_n_u8(len)));
                let twos = vreinterpretq_u16_u8(digits);
                let pairs = vmla_u8(vshrn_n_u16::<8>(twos), vmovn_u16(twos), vdup_n_u8(10));
                (vmaxvq_u8(digits) <= 9).then_some(vget_lane_u64::<0>(vreinterpret_u64_u8(pairs)))
            },
        )
    }
}
