//! Writing in whole, aligned blocks, which the system caches in large pages at far less cost.

use std::fs::File;
use std::io::{self, IoSlice, Seek, Write};
use std::sync::Arc;

use crate::memory::{KIB, MIB};
use crate::os;

/// With larger blocks, copying the bytes that are held back costs more than is gained.
const FILE_BLOCK: u64 = 256 * KIB as u64;
const STREAM_BLOCK: u64 = 64 * KIB as u64;
/// How much is sent on to the disk at a time.
const SYNC_STEP: u64 = 4 * MIB as u64;

/// Like `BufWriter`, but it copies only what ends short of a block.
pub struct BlockWriter<'a> {
    writer: Box<dyn Write + Send + 'a>,
    /// The file behind `writer`, if it is one that gains by having its space claimed first.
    claimable: Option<Arc<File>>,
    /// The same file if it is going to be synced, and how much of it is on its way to the disk.
    syncing: Option<(Arc<File>, u64)>,
    block: u64,
    held_back: Vec<u8>,
    /// The offsets in the file of `held_back`, and of the first byte that was written.
    position: u64,
    start: u64,
}

impl<'a> BlockWriter<'a> {
    pub fn new(writer: Box<dyn Write + Send + 'a>) -> Self {
        Self {
            writer,
            claimable: None,
            syncing: None,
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

    /// For a new file that is going to be synced. The disk then works while the job does.
    pub fn to_synced_file(file: Arc<File>) -> Self {
        let mut this = Self::to_file(file.clone());
        this.syncing = Some((file, 0));
        this
    }

    /// How many bytes it has been given.
    pub fn len(&self) -> u64 {
        self.position - self.start + self.held_back.len() as u64
    }

    pub fn write_parts(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let start = self.position + self.held_back.len() as u64;
        let end = start + parts.iter().map(|part| part.len() as u64).sum::<u64>();
        let mut passed = (end / self.block * self.block).saturating_sub(start) as usize;
        if passed > 0 {
            self.pass_on(parts, passed)?;
        }
        for part in parts {
            self.held_back.extend_from_slice(split_within(part, &mut passed).1);
        }
        Ok(())
    }

    /// Writes what is held back, and then so many bytes `from_parts`.
    fn pass_on(&mut self, parts: &[&[u8]], mut from_parts: usize) -> io::Result<()> {
        let len = (self.held_back.len() + from_parts) as u64;
        let heads = parts.iter().map(|part| split_within(part, &mut from_parts).0);
        if let Some(file) = &self.claimable {
            os::claim(file, self.position, len);
        }
        let written = write_all([&self.held_back[..]].into_iter().chain(heads), &mut self.writer);
        self.position += len;
        self.held_back.clear();
        if let Some((file, synced)) = &mut self.syncing
            && self.position - *synced >= SYNC_STEP
        {
            os::start_sync(file, std::mem::replace(synced, self.position)..self.position);
        }
        if written.is_err()
            && let Some(file) = &self.claimable
        {
            release_claims(file);
        }
        written
    }
}

/// Splits `part` after at most `left` bytes, and takes those off `left`.
fn split_within<'p>(part: &'p [u8], left: &mut usize) -> (&'p [u8], &'p [u8]) {
    let len = part.len().min(*left);
    *left -= len;
    part.split_at(len)
}

/// Writes `parts` without joining them first.
fn write_all<'p>(parts: impl Iterator<Item = &'p [u8]>, mut writer: impl Write) -> io::Result<()> {
    let mut slices: Vec<_> = parts.filter(|part| !part.is_empty()).map(IoSlice::new).collect();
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

/// Space that was claimed past the end would stay taken, unseen.
fn release_claims(file: &File) {
    let _ = file.metadata().and_then(|metadata| file.set_len(metadata.len()));
}

/// A block ends in mid-record, so a job that fails after writing one also writes what is held back.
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
        self.pass_on(&[], 0)?;
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_leaves_a_file_as_plain_writes_would() {
        let mut rng = fastrand::Rng::with_seed(11);
        for appending in [false, true] {
            let mut named = tempfile::NamedTempFile::new().unwrap();
            named.write_all(b"before").unwrap();
            let file = match appending {
                true => File::options().append(true).open(&named).unwrap(),
                false => named.as_file().try_clone().unwrap(),
            };
            let file = Arc::new(file);
            let mut writer = BlockWriter::to_file(file.clone());
            let mut expected = b"before".to_vec();
            for (count, longest) in [(3, 9), (1, MIB), (40, MIB), (1, 9), (5, 99_999), (30, MIB)] {
                let parts: Vec<_> = (0..count).map(|n| vec![n; rng.usize(..longest)]).collect();
                let slices: Vec<_> = parts.iter().map(Vec::as_slice).collect();
                writer.write_parts(&slices).unwrap();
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
