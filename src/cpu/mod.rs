//! Vector code. Its `unsafe` lives here and nowhere else.
//!
//! A hot loop is written once, as a [`Kernel`], in terms of [`Vectors`]. Each instruction set
//! implements that trait, and so gets a build of the loop. [`Cpu::run`] chooses among the builds.

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use portable::Portable;

/// Finds bytes with the best instructions that this processor has.
///
/// [`Cpu::run`] gives one to a [`Kernel`]. All implementations give the same answers, and none fails.
pub trait Vectors: Copy {
    /// Whether [`Self::positions`] takes only a few instructions.
    #[inline(always)]
    fn has_quick_positions(self) -> bool {
        true
    }

    /// Bit `i` is set where `block[i]` is one of `bytes`.
    fn positions<const N: usize>(self, block: &[u8; 64], bytes: [u8; N]) -> u64;

    /// Writes the position of each set bit plus `start`, lowest first, and some rubbish after the
    /// last. There are seldom more than `USUAL`.
    #[inline(always)]
    fn list<const USUAL: usize>(self, bits: u64, start: u32, out: &mut [u32; BLOCK]) {
        spread::<USUAL>(bits, out, |bits| start + bits.trailing_zeros());
    }

    /// Bit `i` is set where an odd number of the bits up to and including `i` are.
    #[inline(always)]
    fn parity(self, bits: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, shift| bits ^ bits << shift)
    }

    /// Where it takes one quick instruction: a function of a word and a mask, which moves the
    /// word's bits under the mask together at the low end.
    #[inline(always)]
    fn bit_picker(self) -> Option<impl Fn(u64, u64) -> u64> {
        None::<fn(u64, u64) -> u64>
    }

    /// Where it takes a few instructions: a function of some text, an order and a length. It takes
    /// the bytes at the places that the order lists, with `0` for a place from the length on. If
    /// they are all digits, it gives each two as a byte of 0 to 99, lowest first.
    #[inline(always)]
    fn digit_pairer(self) -> Option<impl Fn([u8; 16], [u8; 16], u8) -> Option<u64>> {
        None::<fn([u8; 16], [u8; 16], u8) -> Option<u64>>
    }

    /// Runs `work`, compiled with these instructions. Mark it `#[inline(always)]`.
    #[inline(never)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Like [`Self::enter`], for a hot loop inside a kernel. As a function of its own, it has the
    /// registers to itself. The compiler ignores `#[inline(never)]` beside `#[target_feature]`.
    #[inline(never)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        self.enter(work)
    }

    /// Runs `kernel`, on wider vectors than these if it gains from them.
    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> K::Output {
        self.enter(
            #[inline(always)]
            move || kernel.run(self),
        )
    }
}

/// How far ahead of a scan to [`prefetch`]. The processor's own prefetching stops at a page's end.
pub const AHEAD: usize = 4096;
pub const CACHE_LINE: usize = 64;

/// Starts fetching `list[at]` into the cache. `at` may be out of bounds.
#[inline(always)]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(unused_variables))]
pub fn prefetch<T>(list: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this hint, which ignores an address that is not mapped.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(list.as_ptr().wrapping_add(at).cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as on x86-64. The hint has no intrinsic in stable Rust.
    unsafe {
        let address = list.as_ptr().wrapping_add(at);
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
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
    /// Whether to compile it for AVX-512 too. Each build lengthens the compilation, so measure first.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    const GAINS_FROM_AVX512: bool = false;

    type Output;

    fn run(self, vectors: impl Vectors) -> Self::Output;
}

/// Which build of a [`Kernel`] to run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu {
    /// Lets the tests run the portable build on any processor.
    pub portable: bool,
    /// Lets the tests run the build for AVX2 on a processor that has AVX-512.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub narrow: bool,
    /// Lets the tests turn the scanners' fast paths off, to compare them with the plain ones.
    pub plain: bool,
}

impl Cpu {
    /// With no vector code and no fast path.
    pub const PLAIN: Self = Self { portable: true, narrow: true, plain: true };

    /// Between them, these run every build that the processor can.
    #[cfg(any(test, feature = "testing"))]
    pub const BUILDS: [Self; 3] = [
        Self { portable: true, narrow: true, plain: false },
        Self { portable: false, narrow: true, plain: false },
        Self { portable: false, narrow: false, plain: false },
    ];

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if !self.portable
            && let Some(avx2) = *x86::AVX2
        {
            return avx2.narrowed(self.narrow).run(kernel);
        }
        // Every such processor has NEON, so only the tests need a second build.
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        if !(cfg!(any(test, feature = "testing")) && self.portable) {
            return neon::Neon.run(kernel);
        }
        Portable.run(kernel)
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
