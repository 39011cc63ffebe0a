//! Choosing a file's line ends, by the same rule for quotes and escapes that reads its records.

use super::{BrokenQuote, Dialect, read_row};
use crate::input::LineEnds;

/// CR alone ends lines if, in one of `dialects`, it ends some rows of `head` and LF ends none.
/// `is_complete` says whether `head` is the whole file.
pub fn choose_line_ends(head: &[u8], is_complete: bool, dialects: &[Dialect]) -> LineEnds {
    let unquoted = LineEnds::without_quotes(head, is_complete);
    let has_both = unquoted == LineEnds::Lf && memchr::memchr(b'\r', head).is_some();
    if has_both && dialects.iter().any(|&dialect| cr_ends_every_row(head, is_complete, dialect)) {
        return LineEnds::Cr;
    }
    unquoted
}

fn cr_ends_every_row(head: &[u8], is_complete: bool, dialect: Dialect) -> bool {
    let mut cell_ends = Vec::new();
    let mut start = 0;
    let mut has_cr = false;
    while start < head.len() {
        let row = match read_row(head, start, (dialect, LineEnds::Cr), 1, &mut cell_ends) {
            Ok(row) => row,
            Err(BrokenQuote::NeverCloses(_)) if !is_complete => break,
            Err(BrokenQuote::NeverCloses(_) | BrokenQuote::TextAfterClose(_)) => return false,
        };
        match head[row.cell_ends[0] as usize..row.end] {
            [.., b'\n'] => return false,
            // An LF may follow the last byte of the head.
            [b'\r'] => has_cr |= is_complete || row.end < head.len(),
            _ => {}
        }
        start = row.end;
    }
    has_cr
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cr_ends_lines_only_where_no_lf_does() {
        let choose = |head, is_complete| choose_line_ends(head, is_complete, &Dialect::USUAL);
        assert_eq!(choose(b"a\rb\r", true), LineEnds::Cr);
        assert_eq!(choose(b"a,\"x\"\"\ny\"\rb", true), LineEnds::Cr);
        assert_eq!(choose(b"size (\")\r5\r6", true), LineEnds::Cr);
        assert_eq!(choose(b"k;(\")\ra;\"x\ny\"\r", true), LineEnds::Cr);
        assert_eq!(choose(b"a\rb\n", true), LineEnds::Lf);
        assert_eq!(choose(b"a\r5\"\nb", true), LineEnds::Lf);
        assert_eq!(choose(b"a\r(\")\nb", true), LineEnds::Lf);
        assert_eq!(choose(b"a\r", false), LineEnds::Lf);
    }

    #[test]
    fn a_line_feed_that_the_dialect_protects_ends_no_line() {
        let marked = [Dialect::csv(b',').with_marks(Some(b'\''), Some(b'\\'))];
        for head in [&b"a,'x\ny'\rb\r"[..], b"a,x\\\ny\rb\r", b"a\rb\\\n"] {
            assert_eq!(choose_line_ends(head, true, &marked), LineEnds::Cr);
            assert_eq!(choose_line_ends(head, true, &Dialect::USUAL), LineEnds::Lf);
        }
    }
}
