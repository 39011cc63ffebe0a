//! Writing in whole, aligned blocks, which the system caches in large pages at far less cost.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use super::mapped::{self, MappableFile};
use super::parts::Parts;
use crate::memory::KIB;
use crate::os;

/// Larger blocks gain less than it costs to hold their starts back.
const FILE_BLOCK: u64 = 256 * KIB as u64;
const STREAM_BLOCK: u64 = 64 * KIB as u64;

/// Like `BufWriter`, but it copies only what ends short of a block.
pub struct BlockWriter<'a> {
    writer: Box<dyn Write + Send + 'a>,
    /// The file behind `writer`, if it is one that gains by having its space claimed first.
    claimable: Option<Arc<File>>,
    pub may_map: bool,
    block: u64,
    held_back: Vec<u8>,
    /// Where `held_back` belongs, and where the first byte did.
    position: u64,
    start: u64,
}

impl<'a> BlockWriter<'a> {
    pub fn new(writer: Box<dyn Write + Send + 'a>) -> Self {
        Self {
            writer,
            claimable: None,
            may_map: false,
            block: STREAM_BLOCK,
            held_back: Vec::new(),
            position: 0,
            start: 0,
        }
    }

    pub fn to_file(mut file: Arc<File>) -> Self {
        let mut this = Self::new(Box::new(file.clone()));
        if file.metadata().is_ok_and(|metadata| metadata.is_file())
            && let Ok(start) = file.stream_position()
        {
            this.block = FILE_BLOCK;
            this.position = start;
            this.start = start;
            this.claimable = os::gains_by_claiming(&file).then_some(file);
        }
        this
    }

    /// How many bytes it has been given.
    pub fn len(&self) -> u64 {
        self.position - self.start + self.held_back.len() as u64
    }

    pub fn writes_in_parallel(&self) -> bool {
        self.may_map && self.claimable.is_some()
    }

    pub fn write_parts(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let len = self.held_back.len() + parts.iter().map(|part| part.len()).sum::<usize>();
        // A single part comes from `parallel::ordered`, whose other threads are busy or waiting.
        let in_parallel = self.may_map && parts.len() > 1 && mapped::is_worthwhile(len as u64);
        let block = if in_parallel { mapped::SEGMENT } else { self.block };
        let last_boundary = (self.position + len as u64) / block * block;
        let from_parts = last_boundary.saturating_sub(self.position + self.held_back.len() as u64);
        if from_parts > 0 {
            self.pass_on(parts, from_parts, in_parallel)?;
        }
        let rest = Parts::new(parts.iter().copied());
        for slice in rest.slices(from_parts..rest.len()) {
            self.held_back.extend_from_slice(slice);
        }
        Ok(())
    }

    /// Writes what is held back, and then so many bytes `from_parts`.
    fn pass_on(&mut self, parts: &[&[u8]], from_parts: u64, in_parallel: bool) -> io::Result<()> {
        let all = Parts::new([&self.held_back[..]].into_iter().chain(parts.iter().copied()));
        let len = self.held_back.len() as u64 + from_parts;
        let claimable = self.claimable.as_deref();
        let written = match claimable.filter(|_| in_parallel).and_then(MappableFile::reopen) {
            Some(file) => file.write(&all, len),
            None => {
                if let Some(file) = claimable {
                    os::claim(file, self.position, len);
                }
                all.write(0..len, &mut self.writer)
            }
        };
        self.position += len;
        self.held_back.clear();
        if written.is_err()
            && let Some(file) = claimable
        {
            release_claims(file);
        }
        written
    }
}

/// Space that was claimed past the end would stay taken, unseen.
fn release_claims(file: &File) {
    let _ = file.metadata().and_then(|metadata| file.set_len(metadata.len()));
}

/// A job that fails in mid-stream leaves nothing, or all that it gave: a block ends in mid-record.
impl Drop for BlockWriter<'_> {
    fn drop(&mut self) {
        if self.position > self.start && !self.held_back.is_empty() {
            let _ = self.flush();
        }
    }
}

impl Write for BlockWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_parts(&[bytes])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on(&[], 0, false)?;
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::MIB;

    #[test]
    fn it_leaves_a_file_as_plain_writes_would() {
        let mut rng = fastrand::Rng::with_seed(11);
        let pool = crate::parallel::pool(3).unwrap();
        for appending in [false, true] {
            let mut named = tempfile::NamedTempFile::new().unwrap();
            named.write_all(b"before").unwrap();
            let file = match appending {
                true => File::options().append(true).open(&named).unwrap(),
                false => named.as_file().try_clone().unwrap(),
            };
            let file = Arc::new(file);
            let mut writer = BlockWriter::to_file(file.clone());
            writer.may_map = true;
            let mut expected = b"before".to_vec();
            for (count, longest) in [(3, 9), (1, MIB), (40, MIB), (1, 9), (5, 99_999), (30, MIB)] {
                let parts: Vec<_> = (0..count).map(|n| vec![n; rng.usize(..longest)]).collect();
                let slices: Vec<_> = parts.iter().map(Vec::as_slice).collect();
                pool.install(|| writer.write_parts(&slices)).unwrap();
                expected.extend(parts.concat());
            }
            writer.flush().unwrap();
            assert_eq!(writer.len() as usize, expected.len() - "before".len());
            (&*file).write_all(b"after").unwrap();
            expected.extend(b"after");
            assert!(std::fs::read(&named).unwrap() == expected);
        }
    }
}
