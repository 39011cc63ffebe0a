//! Where a file may be cut into chunks, and where its footer starts.

use super::banner;
use super::scanner::TableScanner;
use crate::input::Boundaries;

impl Boundaries for TableScanner {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        let end = self.plan.syntax.last_end(bytes, self.plan.ends)?;
        banner::len(&self.plan, &bytes[..end]).and(Some(end))
    }

    fn may_end(&self, bytes: &[u8]) -> bool {
        self.plan.syntax.dialect().is_none() && banner::len(&self.plan, bytes).is_some()
    }

    fn starts_record(&self, line: &[u8]) -> bool {
        self.plan.syntax.starts_record(line)
    }

    fn judges_last_rows(&self) -> bool {
        self.plan.last_rows.is_some()
    }

    fn last_rows_len(&self, bytes: &[u8]) -> usize {
        let start = self.plan.last_rows.as_ref().and_then(|last_rows| last_rows.start(bytes));
        start.map_or(0, |start| bytes.len() - start)
    }

    fn footer_start(&self, bytes: &[u8]) -> Option<usize> {
        let pattern = self.plan.footer_start.as_ref()?;
        let ends = self.plan.ends;
        let mut start = 0;
        for line in ends.lines(bytes) {
            if pattern.is_match(ends.text(line))
                && self
                    .plan
                    .syntax
                    .dialect()
                    .is_none_or(|dialect| dialect.starts_row(bytes, start, ends))
            {
                return Some(start);
            }
            start += line.len();
        }
        None
    }
}
