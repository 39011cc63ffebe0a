//! The formats of compressed output: their names, levels and needs.

use std::io;
use std::path::Path;

use super::bgzf;
use crate::error::{Error, Result};
use crate::memory::MIB;
use crate::names::named;

/// A format for compressed output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// gzip, in the form of BGZF, which any gzip reader takes and tabix can index.
    Gzip,
    /// Zstandard, as several frames with checksums.
    Zstd,
}

named!(Compression, "compression format", { Gzip => "gzip", Zstd => "zstd" });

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
            // The quickest level whose output on tables is within 12% of `gzip -6`.
            Self::Gzip => 3,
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
        for &format in Compression::ALL {
            assert_eq!(format.to_string().parse::<Compression>().unwrap(), format);
        }
        assert!("xz".parse::<Compression>().unwrap_err().to_string().contains("gzip, zstd"));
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
