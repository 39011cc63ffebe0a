//! From a path or a reader to chunks of whole records: map or read, decompress, decode, cut.
//!
//! An [`Input`] is what the caller names. The job's [`Opener`] makes a [`Source`] of it, whose start can be
//! peeked at. The source is then cut into [`Chunk`]s, at the record ends that [`Boundaries`] finds. Each
//! chunk can be scanned on any thread, and its [`Origin`] says which file it is from.

mod ahead;
mod chunk;
mod cut;
mod decode;
mod encoding;
mod file;
mod fingerprint;
mod line_ends;
mod opener;
mod plain_file;
mod source;

use std::fmt;
use std::fs::Metadata;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use ahead::ReadAhead;
pub use chunk::{Chunk, PinnedChunk, RereadChunk, Rereading};
pub use cut::{Boundaries, Cut, FOOTER_REACH};
#[cfg(any(test, feature = "testing"))]
pub use decode::is_text;
pub use encoding::{Encoding, NAME_THE_ENCODING, has_stray_bytes, line_of_utf_16};
pub use file::FileVersion;
pub use line_ends::LineEnds;
pub use opener::Opener;
pub use plain_file::UnreadLines;
pub use source::{Origin, Source};

use crate::error::{path_name, printable};

pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

type Reader<'a> = Box<dyn Read + Send + 'a>;

/// Somewhere to read records from. gzip, zstd, xz, bzip2 and UTF-16 are recognised by content.
pub struct Input<'a>(Kind<'a>);

enum Kind<'a> {
    Path(PathBuf),
    Stdin,
    Reader(String, Reader<'a>),
    /// A file that was opened ahead of its turn. The reader undoes its outermost layer.
    Decoded {
        path: PathBuf,
        layer: &'static str,
        reader: Reader<'a>,
    },
}

impl<'a> Input<'a> {
    /// A file, FIFO or device. It is opened when its turn comes.
    ///
    /// A folder stands for all files below it, in the natural order of their paths. Each is read
    /// once, and rotated logs come oldest first. Names that start with `.`, names that start with `_`
    /// and have no `=`, `*._COPYING_` and links to folders are passed over.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Path(path.into()))
    }

    /// Standard input, which errors call `<stdin>`.
    pub fn stdin() -> Self {
        Self(Kind::Stdin)
    }

    /// Any reader, which errors call `name`. It needs no buffering.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self(Kind::Reader(name.into(), Box::new(reader)))
    }

    pub(crate) fn name(&self) -> String {
        match &self.0 {
            Kind::Path(path) | Kind::Decoded { path, .. } => path_name(path),
            Kind::Stdin => "<stdin>".into(),
            Kind::Reader(name, _) => printable(name.as_bytes(), 4096),
        }
    }

    pub(crate) fn is_stdin(&self) -> bool {
        matches!(self.0, Kind::Stdin) || self.as_path().is_some_and(|path| path == "/dev/stdin")
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        if let Kind::Path(path) = &self.0 { Some(path) } else { None }
    }

    /// `None` for anything but a regular file.
    pub(crate) fn metadata(&self) -> Option<Metadata> {
        let metadata = match &self.0 {
            Kind::Path(path) => path.metadata(),
            Kind::Stdin => crate::os::duplicate(0).and_then(|file| file.metadata()),
            Kind::Reader(..) | Kind::Decoded { .. } => return None,
        };
        metadata.ok().filter(Metadata::is_file)
    }

    /// `None` for anything but a regular file.
    pub(crate) fn identity(&self) -> Option<crate::os::Identity> {
        match &self.0 {
            Kind::Path(path) => self.metadata().and_then(|_| crate::os::identity_at(path)),
            // Windows duplicates only files, and Wine has no metadata for those of a Unix shell.
            Kind::Stdin if cfg!(unix) && self.metadata().is_none() => None,
            Kind::Stdin => crate::os::identity_of(&crate::os::duplicate(0).ok()?),
            Kind::Reader(..) | Kind::Decoded { .. } => None,
        }
    }
}

/// Its name, as messages show it: nothing in it can act on a terminal.
impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name()).finish()
    }
}
