//! Holds every build of each method to a loop over bytes or bits.

use fastrand::Rng;

use super::*;

struct Check<'a>(&'a mut Rng);

impl Kernel for Check<'_> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = ();

    fn run(self, vectors: impl Vectors) {
        check_bytes(self.0, vectors);
        check_bits(self.0, vectors);
        check_digits(self.0, vectors);
    }
}

fn check_bytes(rng: &mut Rng, vectors: impl Vectors) {
    let mut pick = || [0, 1, b'\n', b',', b'-', 0x7f, 0x80, 0xac, 0xff][rng.usize(..9)];
    let block = std::array::from_fn(|_| pick());
    let bytes = [pick(), pick()];
    let expected = (0..64).map(|i| u64::from(bytes.contains(&block[i])) << i).sum::<u64>();
    assert_eq!(vectors.positions(&block, bytes), expected);
    prefetch(&block, rng.usize(..));
}

fn check_bits(rng: &mut Rng, vectors: impl Vectors) {
    let density = rng.u32(..=64);
    let set: Vec<u32> = (0..64).filter(|_| rng.u32(..64) < density).collect();
    let bits = set.iter().map(|at| 1 << at).sum::<u64>();

    let (start, mut listed) = (rng.u32(..1 << 31), [0; BLOCK]);
    vectors.list::<4>(bits, start, &mut listed);
    assert_eq!(listed[..set.len()], Vec::from_iter(set.iter().map(|at| start + at)));

    assert_eq!(vectors.parity(bits), set.iter().fold(0, |odd, at| odd ^ u64::MAX << at));

    if let Some(pick) = vectors.bit_picker() {
        let word = rng.u64(..);
        let expected = set.iter().rev().fold(0, |picked, at| picked << 1 | word >> at & 1);
        assert_eq!(pick(word, bits), expected);
    }
}

fn check_digits(rng: &mut Rng, vectors: impl Vectors) {
    let Some(pair) = vectors.digit_pairer() else { return };
    let mut text = std::array::from_fn(|_| rng.u8(b'0'..=b'9'));
    text[rng.usize(..16)] = [b'/', b':', b'0', 0, 0xb5, 0xff][rng.usize(..6)];
    let (order, len) = (std::array::from_fn(|_| rng.u8(..24)), rng.u8(..=16));
    let digit =
        |at: u8| if at < len { char::from(text[at as usize]).to_digit(10) } else { Some(0) };
    let expected = order.rchunks(2).try_fold(0, |pairs, two| {
        Some(pairs << 8 | u64::from(10 * digit(two[0])? + digit(two[1])?))
    });
    assert_eq!(pair(text, order, len), expected);
}

#[test]
fn every_build_gives_the_same_answers() {
    let mut rng = Rng::with_seed(1);
    for cpu in Cpu::BUILDS {
        for _ in 0..2000 {
            cpu.run(Check(&mut rng));
        }
    }
}
