//! Temporary files. They have no names, so not even SIGKILL leaves one behind.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result, path_name};
use crate::memory::Buffer;
use crate::os;
use crate::output::BlockWriter;

/// The folder to spill in. It is not touched until something is spilled.
#[derive(Clone)]
pub struct SpillArea(Arc<Area>);

struct Area {
    folder: PathBuf,
    written: AtomicU64,
    /// Lets the tests fill the disk.
    quota: u64,
}

impl Area {
    fn failure(&self, action: &str, error: io::Error) -> Error {
        Error::io(&format!("{action} a temporary file"), &path_name(&self.folder), error)
            .note("name a folder with free space with --temp-dir, or raise --memory")
    }
}

impl SpillArea {
    pub fn new(folder: PathBuf, quota: Option<u64>) -> Self {
        Self(Arc::new(Area {
            folder,
            written: AtomicU64::new(0),
            quota: quota.unwrap_or(u64::MAX),
        }))
    }

    pub fn written(&self) -> u64 {
        self.0.written.load(Relaxed)
    }

    pub fn writer(&self) -> SpillWriter {
        SpillWriter { area: self.0.clone(), open: None, extent_start: 0 }
    }
}

struct SpillFile {
    file: Arc<File>,
    area: Arc<Area>,
}

/// Appends extents to one file, so that any number of them take one descriptor.
pub struct SpillWriter {
    area: Arc<Area>,
    open: Option<(Arc<SpillFile>, BlockWriter<'static>)>,
    extent_start: u64,
}

impl SpillWriter {
    pub fn append(&mut self, parts: &[&[u8]]) -> Result<()> {
        let len = parts.iter().map(|part| part.len() as u64).sum::<u64>();
        let area = &self.area;
        let (_, writer) = match &mut self.open {
            Some(open) => open,
            None if len == 0 => return Ok(()),
            None => {
                let file = tempfile::tempfile_in(&area.folder)
                    .map_err(|error| area.failure("create", error))?;
                // Only a file system without permissions refuses, and the file has no name there either.
                let _ = os::make_private(&file);
                let spill = SpillFile { file: Arc::new(file), area: area.clone() };
                let writer = BlockWriter::to_file(spill.file.clone());
                self.open.insert((Arc::new(spill), writer))
            }
        };
        if area.written.fetch_add(len, Relaxed) + len > area.quota {
            return Err(area.failure("write", io::ErrorKind::StorageFull.into()));
        }
        writer.write_parts(parts).map_err(|error| area.failure("write", error))
    }

    /// Everything appended since the last call.
    pub fn end_extent(&mut self) -> Result<Extent> {
        let Some((file, writer)) = &mut self.open else {
            return Ok(Extent { file: None, range: 0..0 });
        };
        let range = self.extent_start..writer.len();
        self.extent_start = range.end;
        writer.flush().map_err(|error| self.area.failure("write", error))?;
        Ok(Extent { file: Some(file.clone()), range })
    }
}

/// Spilled bytes. Their file goes when its last extent does.
pub struct Extent {
    file: Option<Arc<SpillFile>>,
    range: Range<u64>,
}

impl Extent {
    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Splits off up to `len` bytes from the front.
    pub fn take(&mut self, len: usize) -> Self {
        let start = self.range.start;
        self.range.start += self.len().min(len as u64);
        Self { file: self.file.clone(), range: start..self.range.start }
    }

    /// The extent in blocks of `len` bytes.
    pub fn blocks(mut self, len: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || (self.len() > 0).then(|| self.take(len)))
    }

    pub fn append_to(&self, buffer: &mut Buffer) -> Result<()> {
        let Some(spill) = &self.file else { return Ok(()) };
        let len = self.len() as usize;
        os::read_at(&spill.file, &mut buffer.spare(len)[..len], self.range.start)
            .map_err(|error| spill.area.failure("read", error))?;
        buffer.advance(len);
        Ok(())
    }
}
