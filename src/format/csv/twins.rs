//! Compares the fast CSV paths with the plain one. Shared by the tests and the fuzzer.

use super::{Dialect, Index, last_end, read_row};
use crate::cpu::{Cpu, Kernel, Vectors};
use crate::input::LineEnds;

struct IndexedRows<'a>(&'a [u8], usize, Dialect);

impl Kernel for IndexedRows<'_> {
    type Output = Vec<(usize, usize, Vec<u32>)>;

    fn run(self, vectors: impl Vectors) -> Self::Output {
        let mut index = Index::new(0);
        index.fill(self.0, self.1, self.2, vectors);
        index.rows().map(|row| (row.start, row.end, row.cell_ends.to_vec())).collect()
    }
}

/// Panics if the index or the cutter disagrees with the plain reader anywhere in `bytes`.
pub fn compare(bytes: &[u8], dialect: Dialect, ends: LineEnds) {
    let (mut rows, mut cell_ends, mut at) = (Vec::new(), Vec::new(), 0);
    while at < bytes.len()
        && let Ok(row) = read_row(bytes, at, (dialect, ends), usize::MAX, &mut cell_ends)
    {
        rows.push((row.start, row.end, row.cell_ends.to_vec()));
        at = row.end;
    }
    for len in 0..=at {
        // A final CR may be half of a CRLF, so it ends nothing yet.
        let is_certain = |&end: &usize| bytes[end - 1] == b'\n' || end < len;
        let expected = rows.iter().map(|row| row.1).filter(|&end| end <= len).rfind(is_certain);
        assert_eq!(last_end(&bytes[..len], dialect, ends), expected, "cut at {len}");
    }
    if ends == LineEnds::Lf {
        for first in 0..=rows.len() {
            let start = rows.get(first).map_or(at, |row| row.0);
            for portable in [false, true] {
                let indexed =
                    Cpu { portable, plain: false }.run(IndexedRows(bytes, start, dialect));
                assert!(rows[first..].starts_with(&indexed), "indexed from {start}");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMMA: Dialect = Dialect::csv(b',');

    #[test]
    fn fast_and_plain_agree_on_any_bytes() {
        let mut rng = fastrand::Rng::with_seed(4);
        let tidy = [
            "a",
            "bcdefghijklm",
            ",",
            "\n",
            "\r\n",
            ",\"x\ny,\",",
            ",\"\"\"\"\n",
            ",\"q\"\r\n",
            "\t",
        ];
        let untidy = ["\"", "\"\"", " ", "\r", ", \"", "5\""];
        for _ in 0..3000 {
            let mess = [0, 1, 10][rng.usize(..3)];
            let mut piece =
                || if rng.u8(..30) < mess { untidy[rng.usize(..6)] } else { tidy[rng.usize(..9)] };
            let text: String = (0..50).map(|_| piece()).collect();
            let dialect = Dialect {
                separator: b",,,\t \n"[rng.usize(..6)],
                quoting: rng.u8(..8) > 0,
                ..COMMA
            };
            compare(
                text.as_bytes(),
                dialect,
                [LineEnds::Lf, LineEnds::Lf, LineEnds::Cr][rng.usize(..3)],
            );
        }
    }

    #[test]
    fn regular_quoting_stays_on_the_fast_path() {
        let text = "\"a\",\"b\"\"\r\n\",c\r\n\"\",\"d\"\r\n".repeat(20);
        assert_eq!(Cpu::default().run(IndexedRows(text.as_bytes(), 0, COMMA)).len(), 40);
    }
}
