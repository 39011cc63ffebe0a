//! What the name of an output file promises, and what is already stored under it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::compress::Compression;

const FOREIGN_EXTENSIONS: [&str; 23] = [
    "xz", "bz2", "lz4", "lz", "lzma", "7z", "zip", "tar", "tgz", "xls", "xlsx", "xlsm", "xlsb",
    "ods", "parquet", "orc", "avro", "arrow", "feather", "sqlite", "bam", "bcf", "cram",
];

/// Tables that are not text, by their first bytes.
const BINARY_TABLES: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a workbook or another zip archive"),
    (b"\xd0\xcf\x11\xe0", "an xls workbook"),
    (b"PAR1\x15", "a Parquet file"),
    (b"PAR1\0", "a Parquet file"),
    (b"BAM\x01", "a BAM file"),
    (b"BCF\x02", "a BCF file"),
];

/// The extension of `path`, or the one before its `.gz`.
pub fn extension(path: &Path) -> Option<&OsStr> {
    let name = match Compression::implied_by(path) {
        Some(_) => Path::new(path.file_stem()?),
        None => path,
    };
    name.extension()
}

/// Its [`extension`], if that is of a format that is never written.
pub fn foreign_extension(path: &Path) -> Option<&'static str> {
    let extension = extension(path)?;
    FOREIGN_EXTENSIONS.into_iter().find(|foreign| extension.eq_ignore_ascii_case(foreign))
}

/// What the regular file at `path` is, if it is a table that text cannot stand in for.
pub fn binary_table(path: &Path) -> Option<&'static str> {
    let open = || File::open(Some(path).filter(|path| path.is_file())?).ok();
    let mut head = first_bytes(open()?);
    // BAM and BCF are gzip on the outside.
    if head.starts_with(b"\x1f\x8b") {
        head = first_bytes(flate2::read::GzDecoder::new(open()?));
    }
    BINARY_TABLES.iter().find(|(signature, _)| head.starts_with(signature)).map(|(_, what)| *what)
}

/// A file that cannot be read may still be replaced.
fn first_bytes(reader: impl Read) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = reader.take(8).read_to_end(&mut head);
    head
}
