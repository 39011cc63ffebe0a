//! Writing BGZF: gzip in small members that state their size (SAM specification, section 4.1).

use std::io;

use libdeflater::{CompressionLvl, Compressor};

/// The most text that fits in a block of 64 KiB even if it does not compress.
pub const BLOCK_TEXT: usize = 0xff00;

/// A gzip header with the extra field `BC`, up to that field's value: the block's size less one.
const HEADER: &[u8] = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0";

/// The empty block by which a reader knows that a file is whole.
pub const END_MARK: &[u8] =
    b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";

pub fn compress(text: &[u8], level: i32) -> io::Result<Vec<u8>> {
    let level = CompressionLvl::new(level).map_err(|_| io::ErrorKind::InvalidInput)?;
    let mut compressor = Compressor::new(level);
    let mut deflated = vec![0; compressor.deflate_compress_bound(text.len().min(BLOCK_TEXT))];
    let mut blocks = Vec::new();
    for piece in text.chunks(BLOCK_TEXT) {
        let len = compressor.deflate_compress(piece, &mut deflated).map_err(io::Error::other)?;
        let size = HEADER.len() + 2 + len + 8;
        blocks.extend(HEADER);
        blocks.extend(u16::try_from(size - 1).map_err(io::Error::other)?.to_le_bytes());
        blocks.extend(&deflated[..len]);
        blocks.extend(libdeflater::crc32(piece).to_le_bytes());
        blocks.extend((piece.len() as u32).to_le_bytes());
    }
    Ok(blocks)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn noise_fits_its_blocks_and_each_states_its_size() {
        let mut noise = vec![0; BLOCK_TEXT + 9];
        fastrand::Rng::with_seed(3).fill(&mut noise);
        for level in [1, 3, 9, 12] {
            let stream = [&compress(&noise, level).unwrap(), END_MARK].concat();
            let mut rest = &stream[..];
            for expected in [&noise[..BLOCK_TEXT], &noise[BLOCK_TEXT..], b""] {
                let size = usize::from(u16::from_le_bytes([rest[16], rest[17]])) + 1;
                let mut text = Vec::new();
                flate2::read::MultiGzDecoder::new(&rest[..size]).read_to_end(&mut text).unwrap();
                assert!(text == expected);
                rest = &rest[size..];
            }
            assert!(rest.is_empty());
        }
    }
}
