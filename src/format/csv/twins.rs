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
    let mut rows = Vec::new();
    let mut cell_ends = Vec::new();
    let mut at = 0;
    while at < bytes.len()
        && let Ok(row) = read_row(bytes, at, (dialect, ends), usize::MAX, &mut cell_ends)
    {
        rows.push((row.start, row.end, row.cell_ends.to_vec()));
        at = row.end;
    }
    // The last row may lack its line end.
    let is_ended = |(_, end, cells): &&(_, usize, Vec<u32>)| cells.last() < Some(&(*end as u32));
    let row_ends = rows.iter().filter(is_ended).map(|row| row.1);
    for len in 0..=at {
        // A final CR may be half of a CRLF, so it ends nothing yet.
        let is_certain = |&end: &usize| bytes[end - 1] != b'\r' || end < len;
        let expected = row_ends.clone().filter(|&end| end <= len).rfind(is_certain);
        assert_eq!(last_end(&bytes[..len], dialect, ends), expected, "cut at {len}");
    }
    if ends == LineEnds::Lf {
        for first in 0..=rows.len() {
            let start = rows.get(first).map_or(at, |row| row.0);
            for cpu in Cpu::BUILDS {
                let indexed = cpu.run(IndexedRows(bytes, start, dialect));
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
        let regular =
            "a|bcdefghijklm|,|\n|\r\n|,\"x\ny,\",|,\"\"\"\"\n|,\"q\"\r\n|\t|\\,|\\\n|\\\\";
        let regular: Vec<_> = regular.split('|').collect();
        let irregular = ["\"", "\"\"", " ", "\r", ", \"", "5\"", "\\", "\\\"", "\0", "'"];
        for _ in 0..1500 {
            let mess = [0, 1, 10][rng.usize(..3)];
            let mut text = String::new();
            for _ in 0..50 {
                let pieces = if rng.u8(..30) < mess { &irregular[..] } else { &regular };
                text += pieces[rng.usize(..pieces.len())];
            }
            let quote = rng.bool().then_some(b'\'');
            if quote.is_some() {
                text = text.replace('\'', "_").replace('"', "'").replace('_', "\"");
            }
            let ends = [LineEnds::Lf, LineEnds::Lf, LineEnds::Cr, LineEnds::Nul][rng.usize(..4)];
            if ends == LineEnds::Nul {
                text = text.replace('\0', "_").replace('\n', "\0").replace('_', "\n");
            }
            let separator = b",,,\t \n\0"[rng.usize(..7)];
            let dialect = Dialect { separator, quoting: rng.u8(..8) > 0, ..COMMA };
            compare(text.as_bytes(), dialect.with_marks(quote, rng.bool().then_some(b'\\')), ends);
        }
    }

    #[test]
    fn regular_quoting_stays_on_the_fast_path() {
        let text = "\"a\",\"b\"\"\r\n\",c\r\n\"\",\"d\"\r\n".repeat(20);
        assert_eq!(Cpu::default().run(IndexedRows(text.as_bytes(), 0, COMMA)).len(), 40);
    }

    #[test]
    fn other_marks_stay_on_the_fast_path() {
        let text = "'a\\'','b''\\\\',5\"\n\\N,x\\,y\\\nz,\\'\\\r\n\r\n".repeat(64);
        let dialect = COMMA.with_marks(Some(b'\''), Some(b'\\'));
        let rows = Cpu::default().run(IndexedRows(text.as_bytes(), 0, dialect));
        assert_eq!(rows.iter().filter(|(_, _, cells)| cells.len() == 3).count(), 128);
    }
}
