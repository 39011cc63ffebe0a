//! One output, from opening it to committing it.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use super::atomic::{AtomicFile, ReplacedInput};
use super::blocks::BlockWriter;
use super::compress::{CompressedStream, Compressors};
use super::{Destination, Kind, Output};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;
use crate::os::{self, Descriptor};
use crate::record::Preamble;

/// An open output. Dropped unfinished, it leaves a file as it was.
pub struct Sink<'a> {
    name: String,
    writer: BlockWriter<'a>,
    compressed: Option<CompressedStream>,
    ending: Ending,
    outlives_reader: bool,
    reader_left: bool,
}

/// What is left to do after the last write.
enum Ending {
    Nothing,
    Close(Arc<File>),
    Commit(AtomicFile),
}

impl Ending {
    fn run(self) -> io::Result<()> {
        match self {
            Self::Nothing => Ok(()),
            Self::Close(file) => match Arc::into_inner(file) {
                Some(file) => os::close(file),
                None => Ok(()),
            },
            Self::Commit(file) => file.commit(),
        }
    }
}

impl<'a> Sink<'a> {
    pub fn open(
        output: Output<'a>,
        compressors: Option<Arc<Compressors>>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let name = output.name();
        let opened = open(output, monitor).map_err(|error| Error::io("create", &name, error))?;
        Ok(Self::new(name, opened, compressors))
    }

    /// For a new file that the caller is going to sync.
    pub(super) fn to_file(name: String, file: File, compressors: Option<Arc<Compressors>>) -> Self {
        let file = Arc::new(file);
        Self::new(
            name,
            (BlockWriter::to_synced_file(file.clone()), Ending::Close(file)),
            compressors,
        )
    }

    fn new(name: String, opened: Opened<'a>, compressors: Option<Arc<Compressors>>) -> Self {
        let (writer, ending) = opened;
        let compressed = compressors.map(CompressedStream::new);
        Self { name, writer, compressed, ending, outlives_reader: false, reader_left: false }
    }

    /// Makes the commit fail if `input` has changed by then.
    pub fn replacing(mut self, input: Option<ReplacedInput>) -> Self {
        if let Ending::Commit(file) = &mut self.ending {
            file.replaced_input = input;
        }
        self
    }

    /// Makes a closed pipe no failure: the rest of the output is dropped, and the job goes on.
    pub fn outliving_reader(mut self, outlives: bool) -> Self {
        self.outlives_reader = outlives;
        self
    }

    pub fn write(&mut self, parts: &[&[u8]]) -> Result<()> {
        if self.reader_left {
            return Ok(());
        }
        let outcome = match &mut self.compressed {
            Some(stream) => parts.iter().try_for_each(|part| stream.write(part, &mut self.writer)),
            None => self.writer.write_parts(parts),
        };
        self.check_written(outcome)
    }

    /// Lets `write` write bytes that are not records, and commits them.
    pub fn write_with(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<u64> {
        write(&mut SinkWriter(&mut self)).map_err(|error| failure(&self.name, error))?;
        self.finish()
    }

    /// Commits the output, and returns how many bytes it has.
    pub fn finish(mut self) -> Result<u64> {
        if !self.reader_left {
            let outcome = self.write_rest();
            self.check_written(outcome)?;
        }
        let written = self.writer.len();
        drop(self.writer);
        self.ending.run().map_err(|error| failure(&self.name, error))?;
        Ok(written)
    }

    fn write_rest(&mut self) -> io::Result<()> {
        if let Some(stream) = self.compressed.take() {
            stream.finish(&mut self.writer)?;
        }
        self.writer.flush()
    }

    fn check_written(&mut self, outcome: io::Result<()>) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        self.reader_left = self.outlives_reader && os::is_closed_pipe(&error);
        if self.reader_left { Ok(()) } else { Err(failure(&self.name, error)) }
    }
}

struct SinkWriter<'s, 'a>(&'s mut Sink<'a>);

impl Write for SinkWriter<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(&[bytes]).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn failure(name: &str, error: io::Error) -> Error {
    let closed = os::is_closed_pipe(&error);
    let error = Error::io("write", name, error);
    if closed { error.with_kind(ErrorKind::ClosedPipe) } else { error }
}

type Opened<'a> = (BlockWriter<'a>, Ending);

fn open<'a>(output: Output<'a>, monitor: &Monitor) -> io::Result<Opened<'a>> {
    let path = match output.0 {
        Kind::Writer(writer) => return Ok((BlockWriter::new(writer), Ending::Nothing)),
        // std's handle would search every write for a line end.
        Kind::Stdout if cfg!(unix) => {
            io::stdout().flush()?;
            return os::duplicate_for_writing(1).map(straight_to);
        }
        Kind::Stdout => return Ok((BlockWriter::new(Box::new(io::stdout())), Ending::Nothing)),
        Kind::Path(path) => os::follow_links(&path)?,
    };
    if let Some(descriptor) = Descriptor::named_by(&path) {
        descriptor.open_for_writing().map(straight_to)
    } else if os::is_special(&path) {
        File::options().write(true).open(path).map(straight_to)
    } else {
        let atomic = AtomicFile::create(path, monitor)?;
        Ok((BlockWriter::to_synced_file(atomic.file.clone()), Ending::Commit(atomic)))
    }
}

fn straight_to<'a>(file: File) -> Opened<'a> {
    os::widen_pipe(&file);
    let file = Arc::new(file);
    (BlockWriter::to_file(file.clone()), Ending::Close(file))
}

/// The destination that writes the preamble and then all records to one sink.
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
    fn begin(&mut self, preamble: Preamble) -> Result<()> {
        self.missing_end = preamble.missing_end;
        self.sink.write(&[&preamble.bytes])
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
