//! The formats of compressed output: their names, levels and needs.

use std::fmt;
use std::io;
use std::path::Path;
use std::str::FromStr;

use super::bgzf;
use crate::error::{Error, Result, quoted};
use crate::memory::MIB;

/// A format for compressed output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// gzip, in the form of BGZF, which any gzip reader takes and tabix can index.
    Gzip,
    /// Zstandard, as several frames with checksums.
    Zstd,
}

impl FromStr for Compression {
    type Err = Error;

    /// Reads `gzip` or `zstd`.
    fn from_str(name: &str) -> Result<Self> {
        match name {
            "gzip" => Ok(Self::Gzip),
            "zstd" => Ok(Self::Zstd),
            _ => Err(Error::usage(format!("{} is not a compression format", quoted(name)))
                .note("tiersort writes gzip and zstd")),
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        })
    }
}

impl Compression {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Gzip => "gz",
            Self::Zstd => "zst",
        }
    }

    pub(crate) fn implied_by(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" | "bgz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub(crate) fn highest_level(self) -> i32 {
        match self {
            Self::Gzip => 12,
            Self::Zstd => 19,
        }
    }

    pub(crate) fn check_level(self, level: i32) -> Result<()> {
        let highest = self.highest_level();
        if (1..=highest).contains(&level) {
            return Ok(());
        }
        Err(Error::usage(format!("{self} has no level {level}"))
            .note(format!("its --compress-level goes from 1, the fastest, to {highest}")))
    }

    pub(super) fn default_level(self) -> i32 {
        match self {
            Self::Gzip => 4,
            Self::Zstd => zstd::DEFAULT_COMPRESSION_LEVEL,
        }
    }

    /// How much text is compressed at a time: some BGZF blocks, or one zstd frame.
    pub(super) fn batch_size(self) -> usize {
        match self {
            Self::Gzip => 16 * bgzf::BLOCK_TEXT,
            Self::Zstd => MIB,
        }
    }

    /// What the codec allocates to compress one batch.
    pub(super) fn table_memory(self, level: i32) -> usize {
        let mebibytes = match (self, level) {
            (Self::Gzip, ..=9) => 1,
            (Self::Gzip, _) => 9,
            (Self::Zstd, ..=3) => 2,
            (Self::Zstd, 4..=6) => 4,
            (Self::Zstd, 7..=12) => 11,
            (Self::Zstd, _) => 18,
        };
        mebibytes * MIB
    }

    pub(super) fn compress(self, batch: &[u8], level: i32) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => bgzf::compress(batch, level),
            Self::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(level)?;
                compressor.include_checksum(true)?;
                compressor.compress(batch)
            }
        }
    }

    /// What follows the last batch.
    pub(super) fn end_mark(self) -> &'static [u8] {
        match self {
            Self::Gzip => bgzf::END_MARK,
            Self::Zstd => b"",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for format in [Compression::Gzip, Compression::Zstd] {
            assert_eq!(format.to_string().parse::<Compression>().unwrap(), format);
        }
        assert!("xz".parse::<Compression>().unwrap_err().to_string().contains("gzip and zstd"));
    }

    #[test]
    fn the_tables_of_zstd_fit_what_is_reserved() {
        let zstd = Compression::Zstd;
        let batch = vec![0; zstd.batch_size()];
        for level in 1..=zstd.highest_level() {
            let mut compressor = zstd::bulk::Compressor::new(level).unwrap();
            compressor.compress(&batch).unwrap();
            let size = compressor.context_mut().sizeof();
            assert!(size <= zstd.table_memory(level), "{size} bytes at level {level}");
        }
    }
}
