//! Our DEFLATE decoder against zlib's.

use flate2::{Decompress, FlushDecompress, Status};

use crate::input::Inflater;
use crate::twins::Trickle;

/// DEFLATE makes no byte into more than this many.
const MAX_RATIO: usize = 1032;
/// The fast path keeps away from the end of its input.
const PADDING: [u8; 2048] = [0; _];

pub fn deflate(data: &[u8]) {
    let mut inflater = Inflater::new();
    for stream in [data, &[data, &PADDING].concat()] {
        let (text, rest) = inflater.read_all(stream);
        assert!(inflater.read_all(Trickle(stream)) == (text.clone(), rest.clone()));
        let mut zlib = Decompress::new(false);
        let mut expected = Vec::with_capacity(MAX_RATIO * stream.len());
        let status = zlib.decompress_vec(stream, &mut expected, FlushDecompress::Finish);
        if matches!(status, Ok(Status::StreamEnd)) {
            assert!(text == expected);
            assert!(rest.as_deref() == Some(&stream[zlib.total_in() as usize..]));
        } else {
            assert!(rest.is_none(), "zlib refuses it");
        }
    }
}
