//! AVX2 and AVX-512, which a processor is asked for at run time.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use super::{BLOCK, Kernel, Vectors};

/// Proof that the processor has AVX2 and the bit instructions that came with it.
#[derive(Clone, Copy)]
pub struct Avx2 {
    has_quick_pext: bool,
    has_avx512: bool,
}

/// Some kernels run once for each record.
pub static AVX2: LazyLock<Option<Avx2>> = LazyLock::new(Avx2::detect);

impl Avx2 {
    fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        // AMD's is microcoded before Zen 3, which is also the first with VAES.
        let has_quick_pext = is_x86_feature_detected!("vaes");
        // VBMI2 came after the processors that slow their clock much for AVX-512.
        let has_avx512 = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("pclmulqdq");
        has_all.then_some(Self { has_quick_pext, has_avx512 })
    }

    #[inline(always)]
    pub fn narrowed(self, is_narrow: bool) -> Self {
        Self { has_avx512: self.has_avx512 && !is_narrow, ..self }
    }
}

impl Vectors for Avx2 {
    #[inline(always)]
    fn positions<const N: usize>(self, block: &[u8; 64], bytes: [u8; N]) -> u64 {
        let mut positions = 0;
        for (i, half) in block.as_chunks::<32>().0.iter().enumerate() {
            // SAFETY: `self` proves AVX2, and the unaligned load covers exactly `half`.
            let found = unsafe {
                let half = _mm256_loadu_si256(half.as_ptr().cast());
                let mut matches = _mm256_setzero_si256();
                for byte in bytes {
                    let wanted = _mm256_set1_epi8(byte as i8);
                    matches = _mm256_or_si256(matches, _mm256_cmpeq_epi8(half, wanted));
                }
                _mm256_movemask_epi8(matches) as u32
            };
            positions |= u64::from(found) << (32 * i);
        }
        positions
    }

    #[inline(always)]
    fn bit_picker(self) -> Option<impl Fn(u64, u64) -> u64> {
        self.has_quick_pext.then_some(
            #[inline(always)]
            // SAFETY: `self` proves BMI2.
            |word, mask| unsafe { _pext_u64(word, mask) },
        )
    }

    #[inline(always)]
    fn digit_pairer(self) -> Option<impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>> {
        Some(
            #[inline(always)]
            // SAFETY: `self` proves AVX2, and each load covers exactly its array.
            |text: [u8; 16], order: [u8; 16], len: u8| unsafe {
                let text = _mm_loadu_si128(text.as_ptr().cast());
                let order = _mm_loadu_si128(order.as_ptr().cast());
                let digits = _mm_shuffle_epi8(_mm_sub_epi8(text, _mm_set1_epi8(0x30)), order);
                let is_within = _mm_cmpgt_epi8(_mm_set1_epi8(len as i8), order);
                let digits = _mm_and_si128(digits, is_within);
                let is_over_9 = _mm_adds_epu8(digits, _mm_set1_epi8(0x7f - 9));
                let pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(0x010a));
                let pairs = _mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs)) as u64;
                (_mm_movemask_epi8(is_over_9) == 0).then_some(pairs)
            },
        )
    }

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found each of these features before it made `self`.
        unsafe { with_avx2(work) }
    }

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> K::Output {
        if K::GAINS_FROM_AVX512 && self.has_avx512 {
            return Avx512(self).run(kernel);
        }
        self.enter(
            #[inline(always)]
            move || kernel.run(self),
        )
    }
}

/// Proof that the processor also has the AVX-512 of Ice Lake and Zen 4.
#[derive(Clone, Copy)]
struct Avx512(Avx2);

impl Vectors for Avx512 {
    #[inline(always)]
    fn positions<const N: usize>(self, block: &[u8; 64], bytes: [u8; N]) -> u64 {
        let mut positions = 0;
        // SAFETY: `self` proves AVX-512, and the unaligned load covers exactly `block`.
        unsafe {
            let block = _mm512_loadu_si512(block.as_ptr().cast());
            for byte in bytes {
                positions |= _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte as i8));
            }
        }
        positions
    }

    #[inline(always)]
    fn list<const USUAL: usize>(self, bits: u64, start: u32, out: &mut [u32; BLOCK]) {
        const PLACES: [u8; BLOCK] = {
            let (mut places, mut at) = ([0; BLOCK], 0);
            while at < BLOCK {
                places[at] = at as u8;
                at += 1;
            }
            places
        };
        let mut left = bits.count_ones();
        // SAFETY: `self` proves AVX-512, and the load and each store cover exactly their arrays.
        unsafe {
            let places = _mm512_loadu_si512(PLACES.as_ptr().cast());
            let mut found = _mm512_maskz_compress_epi8(bits, places);
            for batch in out.as_chunks_mut::<16>().0 {
                let first = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(found));
                let positions = _mm512_add_epi32(first, _mm512_set1_epi32(start as i32));
                _mm512_storeu_si512(batch.as_mut_ptr().cast(), positions);
                if left <= 16 {
                    return;
                }
                left -= 16;
                found = _mm512_alignr_epi32::<4>(found, found);
            }
        }
    }

    #[inline(always)]
    fn parity(self, bits: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        unsafe {
            // Multiplying by all ones, without carries, adds each bit to all those above it.
            let product =
                _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(bits as i64), _mm_set1_epi8(-1));
            _mm_cvtsi128_si64(product) as u64
        }
    }

    #[inline(always)]
    fn bit_picker(self) -> Option<impl Fn(u64, u64) -> u64> {
        Some(
            #[inline(always)]
            // SAFETY: `self` proves BMI2.
            |word, mask| unsafe { _pext_u64(word, mask) },
        )
    }

    #[inline(always)]
    fn digit_pairer(self) -> Option<impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>> {
        self.0.digit_pairer()
    }

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[target_feature(enable = "avx512bw,avx512vl,avx512vbmi2,pclmulqdq")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` is only made where `Avx2::detect` found each of these features.
        unsafe { with_avx512(work) }
    }
}
