//! Listing a line's quotes and backslashes in one pass, so that no string has to be searched.

use crate::cpu::{BLOCK, Cpu, Kernel, Vectors};
use crate::memory::KIB;

/// The list takes up to four times the line, so a longer one is left to the plain walker.
const MAX_LINE_LEN: usize = 64 * KIB;

#[derive(Default)]
pub struct Quotes {
    cpu: Cpu,
    found: Vec<u32>,
}

impl Quotes {
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, found: Vec::new() }
    }

    /// Their positions, and whether the line is ASCII. `None` if it has a control character.
    #[inline]
    pub fn find(&mut self, line: &[u8]) -> Option<(&[u32], bool)> {
        if line.len() > MAX_LINE_LEN {
            return None;
        }
        if self.found.len() < line.len() + BLOCK {
            self.found.resize(line.len() + BLOCK, 0);
        }
        let (count, is_ascii) = self.cpu.run(Search { line, found: &mut self.found })?;
        Some((&self.found[..count], is_ascii))
    }
}

struct Search<'a> {
    line: &'a [u8],
    found: &'a mut [u32],
}

impl Kernel for Search<'_> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = Option<(usize, bool)>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Self::Output {
        let (blocks, rest) = self.line.as_chunks::<BLOCK>();
        let mut last = [b' '; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let mut count = 0;
        // For each place in a half block: its least byte so far, and all its bytes' bits.
        let (mut least, mut all) = ([u8::MAX; BLOCK / 2], [0; BLOCK / 2]);
        for number in 0..blocks.len() + 1 {
            let block = blocks.get(number).unwrap_or(&last);
            let marks = vectors.positions(block, *b"\"\\");
            let start = (number * BLOCK) as u32;
            let free = self.found[count..].first_chunk_mut()?;
            vectors.list::<8>(marks, start, free);
            count += marks.count_ones() as usize;
            for at in 0..BLOCK / 2 {
                least[at] = least[at].min(block[at]).min(block[at + BLOCK / 2]);
                all[at] |= block[at] | block[at + BLOCK / 2];
            }
        }
        let is_text = least.iter().fold(u8::MAX, |least, &byte| least.min(byte)) >= b' ';
        is_text.then_some((count, all.iter().fold(0, |all, byte| all | byte).is_ascii()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_build_lists_the_same_marks() {
        let mut rng = fastrand::Rng::with_seed(22);
        for _ in 0..2000 {
            let byte = |rng: &mut fastrand::Rng| {
                if rng.u8(..) == 0 { rng.u8(..) } else { b"ab \"\\"[rng.usize(..5)] }
            };
            let line: Vec<u8> = (0..rng.usize(..200)).map(|_| byte(&mut rng)).collect();
            let is_mark = |&at: &u32| b"\"\\".contains(&line[at as usize]);
            let marks: Vec<_> = (0..line.len() as u32).filter(is_mark).collect();
            let is_text = line.iter().all(|&byte| byte >= b' ');
            let expected = is_text.then_some((&marks[..], line.is_ascii()));
            for cpu in Cpu::BUILDS {
                assert_eq!(Quotes::new(cpu).find(&line), expected);
            }
        }
    }
}
