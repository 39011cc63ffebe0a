//! The fast path from a cell to its value, for the usual quote and no escape.

use std::ops::Range;

use crate::cpu::Vectors;
use crate::memory::array_at;

/// Where the value of `cell` stands, if that takes no more than dropping spaces and outer quotes.
/// Its twin is [`Dialect::value`](super::Dialect::value).
#[inline(always)]
pub fn short_value(
    chunk: &[u8],
    cell: Range<usize>,
    vectors: impl Vectors,
) -> Option<Range<usize>> {
    // Spaces and the quote all come before `#`.
    if let [b'#'..=255, .., b'#'..=255] | [b'#'..=255] = chunk.get(cell.clone())? {
        return Some(cell);
    }
    let in_cell = 1u64.checked_shl(cell.len() as u32)? - 1;
    let block = array_at(chunk, cell.start)?;
    let filled = !vectors.positions(block, *b" \t\r") & in_cell;
    let quotes = vectors.positions(block, [b'"']) & in_cell;
    if quotes != 0 {
        let (first, last) = (1 << filled.trailing_zeros(), 1 << filled.ilog2());
        if quotes != first | last || first == last {
            return None;
        }
    }
    let text = filled & !quotes;
    if text == 0 {
        return Some(cell.start..cell.start);
    }
    Some(cell.start + text.trailing_zeros() as usize..cell.start + text.ilog2() as usize + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Portable;
    use crate::format::csv::Dialect;

    #[test]
    fn the_fast_path_agrees() {
        let mut rng = fastrand::Rng::with_seed(21);
        let mut trimmed = 0;
        for _ in 0..20_000 {
            let chunk: Vec<u8> = (0..140).map(|_| b"aaa!\"\" \t\r"[rng.usize(..9)]).collect();
            let start = rng.usize(..70);
            let cell = start..start + (rng.usize(..70) >> rng.u8(..5));
            let Some(text) = short_value(&chunk, cell.clone(), Portable) else { continue };
            for dialect in [Dialect::csv(b','), Dialect::TSV] {
                let mut scratch = Vec::new();
                let plain = dialect.value(&chunk, cell.clone(), &mut scratch);
                assert_eq!(chunk[text.clone()], *plain.text.bytes());
            }
            trimmed += usize::from(text != cell);
        }
        assert!(trimmed > 2000, "{trimmed}");
    }
}
