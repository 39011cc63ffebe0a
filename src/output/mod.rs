//! Where ordered records go: a stream, a file replaced all at once, or a folder of tiers.
//!
//! An [`Output`] is what the caller names. Opened, it is a [`Sink`], which compresses, writes in blocks
//! and commits. The engine writes to a [`Destination`]: a [`Stream`] is one sink, and a [`Folder`] opens
//! one for each tier or part.

mod atomic;
mod blocks;
mod compress;
mod file_type;
mod folder;
mod keyed;
mod sink;

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

pub use atomic::{ReplacedInput, true_path};
pub use blocks::BlockWriter;
pub use compress::{Compression, Compressors};
pub use file_type::binary_table;
pub use folder::{Files, Folder, MAX_FILES, PartCutter, PartSize, too_many_files};
pub use keyed::Keyed;
pub use sink::{Sink, Stream};

use crate::error::{Error, Result, path_name};
use crate::os::{self, Descriptor};
use crate::record::Preamble;

/// Somewhere to write records.
pub struct Output<'a>(Kind<'a>);

enum Kind<'a> {
    Path(PathBuf),
    Stdout,
    Writer(Box<dyn Write + Send + 'a>),
}

impl<'a> Output<'a> {
    /// A file, which ends up either as it was or complete. It may be one of the inputs.
    ///
    /// An existing file keeps its permissions and extended attributes, and a symbolic link is
    /// followed. A name that ends in `.gz`, `.bgz`, `.zst` or `.zstd` implies compression. Devices,
    /// FIFOs and `/dev/fd/N` are written straight to.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Path(path.into()))
    }

    /// Standard output.
    pub fn stdout() -> Self {
        Self(Kind::Stdout)
    }

    /// Any writer. It needs no buffering, and is flushed at the end.
    pub fn writer(writer: impl Write + Send + 'a) -> Self {
        Self(Kind::Writer(Box::new(writer)))
    }

    pub(crate) fn name(&self) -> String {
        match &self.0 {
            Kind::Path(path) => path_name(path),
            Kind::Stdout => "<stdout>".into(),
            Kind::Writer(_) => "<output>".into(),
        }
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        if let Kind::Path(path) = &self.0 { Some(path) } else { None }
    }

    /// A file of the job's beside the records, where `-` stands for standard output.
    pub(crate) fn path_or_stdout(path: &Path) -> Self {
        if path == "-" { Self::stdout() } else { Self::path(path) }
    }

    pub(crate) fn is_named_csv(&self) -> bool {
        self.as_path()
            .and_then(file_type::extension)
            .is_some_and(|end| end.eq_ignore_ascii_case("csv"))
    }

    pub(crate) fn is_writer(&self) -> bool {
        matches!(self.0, Kind::Writer(_))
    }

    /// The descriptor that it is written straight to, under whatever name.
    pub(crate) fn descriptor(&self) -> Option<Descriptor> {
        match &self.0 {
            Kind::Path(path) => Descriptor::behind(path),
            Kind::Stdout => Some(Descriptor::STDOUT),
            Kind::Writer(_) => None,
        }
    }

    /// The warning, if the name promises a format that is never written.
    pub(crate) fn false_name(&self) -> Option<Error> {
        let format = file_type::foreign_extension(self.as_path()?)?;
        let cause = format!("this will be no {format} file; tiersort writes text, gzip and zstd");
        Some(
            Error::bad_input(cause)
                .in_file(&self.name())
                .note("end the name in .csv, .gz or the like"),
        )
    }

    pub(crate) fn identity(&self) -> Option<os::Identity> {
        match &self.0 {
            Kind::Path(path) => os::identity_at(path),
            Kind::Stdout => os::identity_of(&os::duplicate(1).ok()?),
            Kind::Writer(_) => None,
        }
    }

    /// Whether it is known to be other than a regular file, such as a device or a pipe.
    pub(crate) fn is_special(&self) -> bool {
        match &self.0 {
            Kind::Path(path) => os::is_special(path),
            Kind::Stdout => {
                let metadata = os::duplicate(1).and_then(|file| file.metadata());
                metadata.is_ok_and(|metadata| !metadata.is_file())
            }
            Kind::Writer(_) => false,
        }
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Output").field(&self.name()).finish()
    }
}

/// Takes the records in their final order. The engine's record writer calls it, from one thread at
/// a time. An error ends the job: the destination is dropped unfinished, and commits nothing.
pub trait Destination: Send {
    /// Whether [`Self::write`] needs true ranks. Otherwise tiers may arrive mixed, as rank 0.
    fn wants_ranks(&self) -> bool {
        false
    }

    /// Present if each rank is to be a part of this size, whatever the keys.
    fn part_size(&self) -> Option<PartSize> {
        None
    }

    /// Called once, before any record.
    fn begin(&mut self, preamble: Preamble) -> Result<()>;

    /// With how many [`GroupName`](crate::record::GroupName)s each payload has to start.
    fn name_count(&self) -> usize {
        0
    }

    /// Called before the first write of each rank, for each of those names whose key, or an earlier
    /// one, differs from the last rank's. `value` is that of the rank's first record.
    fn start_named(&mut self, _depth: usize, _value: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Writes more bytes of the records of one rank. Ranks never decrease.
    fn write(&mut self, rank: usize, parts: &[&[u8]]) -> Result<()>;

    /// Commits the output, and returns how many bytes it has.
    fn finish(self: Box<Self>) -> Result<u64>;
}
