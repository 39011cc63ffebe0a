//! Which bytes end a line in a given file.

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memrchr, memrchr2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnds {
    /// LF or CRLF; a CR alone is data.
    Lf,
    /// A CR alone as well.
    Cr,
    /// NUL alone.
    Nul,
}

impl LineEnds {
    /// For a file in which quotes protect nothing: CR alone ends lines if `head` has one, and no LF.
    pub fn without_quotes(head: &[u8], is_complete: bool) -> Self {
        // An LF may follow the last byte of the head.
        let certain = &head[..head.len().saturating_sub(usize::from(!is_complete))];
        if memchr(b'\n', head).is_none() && memchr(b'\r', certain).is_some() {
            Self::Cr
        } else {
            Self::Lf
        }
    }

    /// The line end for a line that has none.
    pub fn usual(self) -> &'static [u8] {
        match self {
            Self::Lf => b"\n",
            Self::Cr => b"\r",
            Self::Nul => b"\0",
        }
    }

    /// The length of the first line with its line end, if it has one.
    #[inline]
    pub fn first_end(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Self::Lf => memchr(b'\n', bytes).map(|at| at + 1),
            Self::Nul => memchr(0, bytes).map(|at| at + 1),
            Self::Cr => memchr2(b'\n', b'\r', bytes)
                .map(|at| at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 }),
        }
    }

    /// The first line, with its line end if it has one.
    #[inline]
    pub fn first_line(self, bytes: &[u8]) -> &[u8] {
        &bytes[..self.first_end(bytes).unwrap_or(bytes.len())]
    }

    /// The lines, each with its line end.
    pub fn lines(self, mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
        std::iter::from_fn(move || {
            let line = self.first_line(bytes);
            bytes = &bytes[line.len()..];
            (!line.is_empty()).then_some(line)
        })
    }

    /// The position after the last line end. A final CR does not count: its LF may follow.
    pub fn last_end(self, bytes: &[u8]) -> Option<usize> {
        let found = match self {
            Self::Lf => memrchr(b'\n', bytes),
            Self::Nul => memrchr(0, bytes),
            Self::Cr => memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)),
        };
        found.map(|at| at + 1)
    }

    pub fn count(self, bytes: &[u8]) -> u64 {
        let count = match self {
            Self::Lf => memchr_iter(b'\n', bytes).count(),
            Self::Nul => memchr_iter(0, bytes).count(),
            Self::Cr => memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
                .count(),
        };
        count as u64
    }

    #[inline]
    pub fn is_end(self, byte: u8) -> bool {
        match self {
            Self::Lf => byte == b'\n',
            Self::Cr => matches!(byte, b'\n' | b'\r'),
            Self::Nul => byte == 0,
        }
    }

    /// The line end that `line` has: possibly none.
    #[inline]
    pub fn ending(self, line: &[u8]) -> &'static [u8] {
        match line {
            [.., 0] if self == Self::Nul => b"\0",
            _ if self == Self::Nul => b"",
            [.., b'\r', b'\n'] => b"\r\n",
            [.., b'\n'] => b"\n",
            [.., b'\r'] if self == Self::Cr => b"\r",
            _ => b"",
        }
    }

    /// `line` without its line end.
    #[inline]
    pub fn text(self, line: &[u8]) -> &[u8] {
        &line[..line.len() - self.ending(line).len()]
    }
}

#[cfg(test)]
mod tests {
    use super::LineEnds::Cr;

    #[test]
    fn crlf_is_one_line_end() {
        assert_eq!(
            Cr.lines(b"a\rb\r\nc\nd").collect::<Vec<_>>(),
            [&b"a\r"[..], b"b\r\n", b"c\n", b"d"]
        );
        assert_eq!(Cr.count(b"a\rb\r\nc\nd"), 3);
        assert_eq!(Cr.last_end(b"a\rb\r"), Some(2));
    }
}
