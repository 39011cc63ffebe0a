//! Byte strings that are written as one, without being joined first.

use std::io::{self, IoSlice, Write};
use std::ops::Range;

pub struct Parts<'a> {
    parts: Vec<&'a [u8]>,
    ends: Vec<u64>,
}

impl<'a> Parts<'a> {
    pub fn new(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let mut end = 0;
        let ends = parts.iter().map(|part| {
            end += part.len() as u64;
            end
        });
        Self { ends: ends.collect(), parts }
    }

    pub fn len(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The pieces that make up `range` of the whole.
    pub fn slices(&self, range: Range<u64>) -> impl Iterator<Item = &'a [u8]> {
        let first = self.ends.partition_point(|&end| end <= range.start);
        self.parts[first..].iter().zip(&self.ends[first..]).map_while(move |(part, &end)| {
            let start = end - part.len() as u64;
            let from = range.start.max(start);
            let to = range.end.min(end);
            (from < to).then(|| &part[(from - start) as usize..(to - start) as usize])
        })
    }

    pub fn write(&self, range: Range<u64>, mut writer: impl Write) -> io::Result<()> {
        let mut slices: Vec<_> = self.slices(range).map(IoSlice::new).collect();
        let mut left = &mut slices[..];
        while !left.is_empty() {
            match writer.write_vectored(left) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(written) => IoSlice::advance_slices(&mut left, written),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_is_that_of_the_joined_parts() {
        let parts = Parts::new([&b""[..], b"ab", b"", b"c", b"defg"]);
        for start in 0..=7 {
            for end in start..=7 {
                let mut written = Vec::new();
                parts.write(start as u64..end as u64, &mut written).unwrap();
                assert_eq!(written, b"abcdefg"[start..end]);
            }
        }
    }
}
