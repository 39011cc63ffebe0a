//! Vector code, chosen at run time. Its `unsafe` lives here and nowhere else.

/// Finds bytes with the best instructions that this processor has.
///
/// [`Cpu::run`] gives one to a [`Kernel`]. All implementations give the same answers, and none fails.
pub trait Vectors: Copy {
    /// Whether [`Self::positions`] takes only a few instructions.
    const HAS_QUICK_POSITIONS: bool;

    /// The position of the first line feed.
    fn find_line_feed(self, haystack: &[u8]) -> Option<usize>;

    /// Bit `i` is set where `block[i]` is one of `bytes`.
    fn positions<const N: usize>(self, block: &[u8; 64], bytes: [u8; N]) -> u64;

    /// Where it takes one quick instruction: a function of a word and a mask, which moves the
    /// word's bits under the mask together at the low end.
    fn bit_picker(self) -> Option<impl Fn(u64, u64) -> u64>;

    /// Where it takes a few instructions: a function of some text, an order and a length. It takes
    /// the bytes at the places that the order lists, with `0` for a place from the length on. If
    /// they are all digits, it gives each two as a byte of 0 to 99, lowest first.
    fn digit_pairer(self) -> Option<impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>>;

    /// Runs a hot loop as a function of its own, where it has the registers to itself. Mark `work`
    /// `#[inline(always)]`.
    fn apart<R>(self, work: impl FnOnce() -> R) -> R;
}

/// How far ahead of a scan to [`prefetch`]. The processor's own prefetching stops at a page's end.
pub const AHEAD: usize = 4096;
pub const CACHE_LINE: usize = 64;

/// Starts fetching `list[at]` into the cache. `at` may be out of bounds.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(list: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this hint, which ignores an address that is not mapped.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(list.as_ptr().wrapping_add(at).cast());
    }
}

/// Starts fetching the beginning of `record`, and its end.
#[inline(always)]
pub fn prefetch_record(record: &[u8]) {
    // Past this, the processor's own prefetching has caught on.
    const PREFETCHED_BYTES: usize = 512;
    let len = record.len().min(PREFETCHED_BYTES);
    let mut at = 0;
    while at < len {
        prefetch(record, at);
        at += CACHE_LINE;
    }
    prefetch(record, len.wrapping_sub(1));
}

/// A hot loop to be compiled once per instruction set.
///
/// [`Cpu::run`] calls [`Self::run`] once, on the caller's thread, and passes on its output, errors
/// included. Mark `run` `#[inline(always)]`, or it is compiled without the wider instructions.
pub trait Kernel {
    type Output;

    fn run(self, vectors: impl Vectors) -> Self::Output;
}

/// Which build of a [`Kernel`] to run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu {
    /// Lets the tests run the portable build on any processor.
    pub portable: bool,
    /// Lets the tests turn the scanners' fast paths off, to compare them with the plain ones.
    pub plain: bool,
}

impl Cpu {
    /// With no vector code and no fast path.
    pub const PLAIN: Self = Self { portable: true, plain: true };

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        if !self.portable {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = *x86::AVX2 {
                return avx2.apart(
                    #[inline(always)]
                    || kernel.run(avx2),
                );
            }
        }
        kernel.run(Portable)
    }
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Vectors for Portable {
    const HAS_QUICK_POSITIONS: bool = false;

    #[inline(always)]
    fn find_line_feed(self, haystack: &[u8]) -> Option<usize> {
        memchr::memchr(b'\n', haystack)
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

    #[inline(always)]
    fn bit_picker(self) -> Option<impl Fn(u64, u64) -> u64> {
        None::<fn(u64, u64) -> u64>
    }

    #[inline(always)]
    fn digit_pairer(self) -> Option<impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>> {
        None::<fn([u8; 16], [u8; 16], u8) -> Option<u64>>
    }

    #[inline(never)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::sync::LazyLock;

    use memchr::arch::x86_64::avx2::memchr::One;

    use super::Vectors;

    /// Proof that the processor has AVX2 and the bit instructions that came with it.
    #[derive(Clone, Copy)]
    pub struct Avx2 {
        line_feed: One,
        has_quick_pext: bool,
    }

    /// Some kernels run once for each record.
    pub static AVX2: LazyLock<Option<Avx2>> = LazyLock::new(Avx2::detect);

    impl Avx2 {
        fn detect() -> Option<Self> {
            let line_feed = One::new(b'\n')?;
            let has_all = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("popcnt");
            // AMD's is microcoded before Zen 3, which is also the first with VAES.
            let has_quick_pext = is_x86_feature_detected!("vaes");
            has_all.then_some(Self { line_feed, has_quick_pext })
        }
    }

    impl Vectors for Avx2 {
        const HAS_QUICK_POSITIONS: bool = true;

        #[inline(always)]
        fn find_line_feed(self, haystack: &[u8]) -> Option<usize> {
            self.line_feed.find(haystack)
        }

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
        fn apart<R>(self, work: impl FnOnce() -> R) -> R {
            #[inline(never)]
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn compiled<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: `detect` found each of these features before it made `self`.
            unsafe { compiled(work) }
        }
    }
}

/// The bytes that one mask of bits stands for.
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

#[cfg(test)]
mod tests {
    use super::*;

    struct Positions([u8; 64], [u8; 2]);

    impl Kernel for Positions {
        type Output = u64;

        fn run(self, vectors: impl Vectors) -> u64 {
            vectors.positions(&self.0, self.1)
        }
    }

    #[test]
    fn every_build_finds_the_same_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut pick = || [0, 1, b',', b'-', 0x7f, 0x80, 0xac, 0xff][rng.usize(..8)];
            let block = std::array::from_fn(|_| pick());
            let bytes = [pick(), pick()];
            let expected = (0..64).map(|i| u64::from(bytes.contains(&block[i])) << i).sum::<u64>();
            for portable in [false, true] {
                assert_eq!(Cpu { portable, plain: false }.run(Positions(block, bytes)), expected);
            }
        }
    }
}
