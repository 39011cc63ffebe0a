//! One output, from opening it to committing it.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use super::atomic::{self, AtomicFile};
use super::blocks::BlockWriter;
use super::compress::{CompressedStream, Compressors};
use super::{Kind, Output};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;
use crate::os;

/// An open output. Dropped unfinished, it leaves a file as it was.
pub struct Sink<'a> {
    name: String,
    writer: BlockWriter<'a>,
    compressed: Option<CompressedStream>,
    ending: Ending,
}

/// What is left to do after the last write.
enum Ending {
    Nothing,
    Close(Arc<File>),
    Commit(AtomicFile),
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

    pub(super) fn to_file(name: String, file: File, compressors: Option<Arc<Compressors>>) -> Self {
        Self::new(name, straight_to(file), compressors)
    }

    fn new(name: String, opened: Opened<'a>, compressors: Option<Arc<Compressors>>) -> Self {
        let (writer, ending) = opened;
        Self { name, writer, compressed: compressors.map(CompressedStream::new), ending }
    }

    /// Lets large batches be written through mapped windows.
    pub fn mapping(mut self, may_map: bool) -> Self {
        self.writer.may_map = may_map;
        self
    }

    pub fn write(&mut self, parts: &[&[u8]]) -> Result<()> {
        let written = match &mut self.compressed {
            Some(stream) => parts.iter().try_for_each(|part| stream.write(part, &mut self.writer)),
            None => self.writer.write_parts(parts),
        };
        written.map_err(|error| failure(&self.name, error))
    }

    /// Commits the output, and returns how many bytes it has.
    pub fn finish(self) -> Result<u64> {
        let Self { name, mut writer, compressed, ending } = self;
        let finish = || {
            compressed.map_or(Ok(()), |stream| stream.finish(&mut writer))?;
            writer.flush()?;
            let written = writer.len();
            drop(writer);
            match ending {
                Ending::Nothing => {}
                Ending::Close(file) => Arc::into_inner(file).map_or(Ok(()), os::close)?,
                Ending::Commit(file) => file.commit()?,
            }
            Ok(written)
        };
        finish().map_err(|error| failure(&name, error))
    }
}

fn failure(name: &str, error: io::Error) -> Error {
    let closed = error.kind() == io::ErrorKind::BrokenPipe;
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
            return os::duplicate(1).map(straight_to);
        }
        Kind::Stdout => return Ok((BlockWriter::new(Box::new(io::stdout())), Ending::Nothing)),
        Kind::Path(path) => atomic::resolve(&path)?,
    };
    if let Some(descriptor) = atomic::descriptor(&path) {
        os::duplicate(descriptor).map(straight_to)
    } else if path.metadata().is_ok_and(|it| !it.is_file()) {
        File::options().write(true).open(path).map(straight_to)
    } else {
        let atomic = AtomicFile::create(path, monitor)?;
        Ok((BlockWriter::to_file(atomic.file.clone()), Ending::Commit(atomic)))
    }
}

fn straight_to<'a>(file: File) -> Opened<'a> {
    os::widen_pipe(&file);
    let file = Arc::new(file);
    (BlockWriter::to_file(file.clone()), Ending::Close(file))
}
