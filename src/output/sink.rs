//! One stream of output bytes.

use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::sync::Arc;

use super::atomic::{self, AtomicFile};
use super::compress::{Compressors, Encoder};
use super::{Destination, Kind, Output, mapped};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::KIB;
use crate::monitor::Monitor;
use crate::os;
use crate::record::Top;

/// Writes shorter than this are gathered first.
const SMALL_WRITE: usize = 64 * KIB;

/// An open output. Dropped unfinished, it leaves a file as it was.
pub struct Sink<'a> {
    name: String,
    writer: Gatherer<'a>,
    encoder: Option<Encoder>,
}

/// Like `BufWriter`, but it passes large vectored writes on whole, and writes nothing when dropped.
struct Gatherer<'a> {
    target: Target<'a>,
    gathered: Vec<u8>,
    may_map: bool,
    written: u64,
}

enum Target<'a> {
    Writer(Box<dyn Write + Send + 'a>),
    File(File),
    Atomic(AtomicFile),
}

impl<'a> Sink<'a> {
    pub fn open(
        output: Output<'a>,
        compressors: Option<Arc<Compressors>>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let name = output.name();
        let target =
            Target::open(output, monitor).map_err(|error| Error::io("create", &name, error))?;
        if let Target::File(file) = &target {
            os::widen_pipe(file);
        }
        Ok(Self::new(name, target, compressors))
    }

    pub(super) fn to_file(name: String, file: File, compressors: Option<Arc<Compressors>>) -> Self {
        Self::new(name, Target::File(file), compressors)
    }

    fn new(name: String, target: Target<'a>, compressors: Option<Arc<Compressors>>) -> Self {
        let writer = Gatherer { target, gathered: Vec::new(), may_map: false, written: 0 };
        Self { name, writer, encoder: compressors.map(Encoder::new) }
    }

    /// Lets large batches be written through mapped windows.
    pub fn mapping(mut self, may_map: bool) -> Self {
        self.writer.may_map = may_map;
        self
    }

    pub fn write(&mut self, parts: &[&[u8]]) -> Result<()> {
        let written = match &mut self.encoder {
            Some(encoder) => {
                parts.iter().try_for_each(|part| encoder.write(part, &mut self.writer))
            }
            None => self.writer.write_parts(parts),
        };
        written.map_err(|error| failure(&self.name, error))
    }

    /// Commits the output, and returns how many bytes it has.
    pub fn finish(mut self) -> Result<u64> {
        let finish = || {
            if let Some(encoder) = self.encoder {
                encoder.finish(&mut self.writer)?;
            }
            self.writer.flush()?;
            let Gatherer { target, written, .. } = self.writer;
            match target {
                Target::Writer(_) => {}
                Target::File(file) => os::close(file)?,
                Target::Atomic(file) => file.commit()?,
            }
            Ok(written)
        };
        finish().map_err(|error| failure(&self.name, error))
    }
}

fn failure(name: &str, error: io::Error) -> Error {
    let closed = error.kind() == io::ErrorKind::BrokenPipe;
    let error = Error::io("write", name, error);
    if closed { error.with_kind(ErrorKind::ClosedPipe) } else { error }
}

pub fn write_all<'p>(
    writer: &mut dyn Write,
    parts: impl Iterator<Item = &'p [u8]>,
) -> io::Result<()> {
    let filled = parts.filter(|part| !part.is_empty());
    let mut slices: Vec<_> = filled.map(IoSlice::new).collect();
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

impl<'a> Target<'a> {
    fn open(output: Output<'a>, monitor: &Monitor) -> io::Result<Self> {
        let path = match output.0 {
            Kind::Writer(writer) => return Ok(Self::Writer(writer)),
            // std's handle would search every write for a line end.
            Kind::Stdout if cfg!(unix) => {
                io::stdout().flush()?;
                return os::duplicate(1).map(Self::File);
            }
            Kind::Stdout => return Ok(Self::Writer(Box::new(io::stdout()))),
            Kind::Path(path) => atomic::resolve(&path)?,
        };
        if let Some(descriptor) = atomic::descriptor(&path) {
            os::duplicate(descriptor).map(Self::File)
        } else if path.metadata().is_ok_and(|it| !it.is_file()) {
            File::options().write(true).open(path).map(Self::File)
        } else {
            AtomicFile::create(path, monitor).map(Self::Atomic)
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Writer(writer) => writer,
            Self::File(file) | Self::Atomic(AtomicFile { file, .. }) => file,
        }
    }
}

impl Gatherer<'_> {
    fn write_parts(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        self.written += len as u64;
        if self.gathered.len() + len < SMALL_WRITE {
            parts.iter().for_each(|part| self.gathered.extend_from_slice(part));
            return Ok(());
        }
        // A single part comes from a sort, whose other threads are busy.
        if self.may_map && parts.len() > 1 {
            self.pass_on(&[])?;
            if let Target::File(file) | Target::Atomic(AtomicFile { file, .. }) = &self.target
                && mapped::write(file, parts)?
            {
                return Ok(());
            }
        }
        self.pass_on(parts)
    }

    fn pass_on(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        let all = [&self.gathered[..]].into_iter().chain(parts.iter().copied());
        write_all(self.target.writer(), all)?;
        self.gathered.clear();
        Ok(())
    }
}

impl Write for Gatherer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_parts(&[bytes]).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on(&[])?;
        self.target.writer().flush()
    }
}

/// The top and then the records, in one sink.
pub struct Stream<'a> {
    sink: Sink<'a>,
    missing_end: &'static [u8],
}

impl<'a> Stream<'a> {
    pub fn new(sink: Sink<'a>) -> Self {
        Self { sink, missing_end: b"" }
    }
}

impl Destination for Stream<'_> {
    fn begin(&mut self, top: Top) -> Result<()> {
        self.missing_end = top.missing_end;
        self.sink.write(&[&top.bytes])
    }

    fn write(&mut self, _rank: usize, parts: &[&[u8]]) -> Result<()> {
        if !self.missing_end.is_empty() && parts.iter().any(|part| !part.is_empty()) {
            self.sink.write(&[std::mem::take(&mut self.missing_end)])?;
        }
        self.sink.write(parts)
    }

    fn finish(self: Box<Self>) -> Result<u64> {
        self.sink.finish()
    }
}
