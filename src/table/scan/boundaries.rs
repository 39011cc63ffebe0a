//! Where a file may be cut into chunks, and where its footer starts.

use super::banner;
use super::scanner::TableScanner;
use crate::input::{Boundaries, LineEnds};

impl TableScanner {
    /// Whether a line that begins at `start` is outside every quoted cell.
    pub(super) fn is_outside_quotes(&self, bytes: &[u8], start: usize) -> bool {
        if start == 0 || self.plan.syntax.dialect().is_none() {
            return true;
        }
        // Only the byte after a CR shows that it is a whole line end.
        let seen = start + usize::from(self.plan.ends == LineEnds::Cr);
        self.last_end(&bytes[..seen]).is_some_and(|end| end >= start)
    }
}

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

    fn footer_start(&self, bytes: &[u8]) -> Option<usize> {
        let pattern = self.plan.footer_start.as_ref()?;
        let ends = self.plan.ends;
        let mut start = 0;
        for line in ends.lines(bytes) {
            if pattern.is_match(ends.text(line)) && self.is_outside_quotes(bytes, start) {
                return Some(start);
            }
            start += line.len();
        }
        None
    }
}
