use std::io::{BufRead, Read, Write};

use fastrand::Rng;
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::Inflater;
use crate::twins::Trickle;

/// Literals of few or many kinds, and matches that are short, long, near and far.
fn text(rng: &mut Rng) -> Vec<u8> {
    let len = rng.choice([0, 1, 100, 3000, 150_000]).unwrap();
    let last_letter = rng.choice([0, 9, 60, 255]).unwrap();
    let longest = rng.choice([0, 8, 40, 600]).unwrap();
    let mut text = Vec::new();
    while text.len() < len {
        for _ in 0..rng.usize(1..4) {
            // Some letters are rare, and get the longest words.
            text.push(rng.u8(..=last_letter) >> rng.u8(..6).saturating_sub(3));
        }
        let farthest = text.len().min(1 << rng.usize(..17));
        let distance = rng.usize(1..=farthest);
        for _ in 0..rng.usize(..=longest) {
            text.push(text[text.len() - distance]);
        }
    }
    text
}

fn compress(text: &[u8], rng: &mut Rng) -> Vec<u8> {
    let level = Compression::new(rng.choice([0, 1, 2, 6]).unwrap());
    let mut encoder = DeflateEncoder::new(Vec::new(), level);
    for block in text.chunks(rng.choice([50, 5000, 1 << 20]).unwrap()) {
        encoder.write_all(block).unwrap();
        encoder.flush().unwrap();
    }
    encoder.finish().unwrap()
}

#[test]
fn it_reads_what_zlib_writes() {
    let mut rng = Rng::with_seed(40);
    let mut inflater = Inflater::new();
    for _ in 0..150 {
        let text = text(&mut rng);
        let after = vec![b'x'; rng.choice([0, 8, 2000]).unwrap()];
        let stream = [compress(&text, &mut rng), after.clone()].concat();
        let expected = (text, Some(after));
        assert!(inflater.read_all(&stream[..]) == expected);
        assert!(inflater.read_all(Trickle(&stream)) == expected);
    }
}

#[test]
fn a_stream_that_is_cut_off_fails_after_a_start_of_its_text() {
    let mut rng = Rng::with_seed(41);
    let mut inflater = Inflater::new();
    for _ in 0..150 {
        let text = text(&mut rng);
        let stream = compress(&text, &mut rng);
        let stream = &stream[..rng.usize(..stream.len())];
        let (start, after) = inflater.read_all(stream);
        assert!(after.is_none() && text.starts_with(&start));
        assert!(inflater.read_all(Trickle(stream)) == (start, None));
    }
}

#[test]
fn a_damaged_stream_reads_as_in_zlib_if_that_takes_it() {
    let mut rng = Rng::with_seed(42);
    let mut inflater = Inflater::new();
    let mut taken = 0;
    for _ in 0..40 {
        let whole = compress(&text(&mut rng), &mut rng);
        for _ in 0..20 {
            let mut stream = whole.clone();
            let reach = rng.choice([40, usize::MAX]).unwrap().min(stream.len());
            stream[rng.usize(..reach)] ^= 1 << rng.u8(..8);
            let ours = inflater.read_all(&stream[..]);
            assert!(inflater.read_all(Trickle(&stream)) == ours);
            let mut zlib = DeflateDecoder::new(&stream[..]);
            let mut text = Vec::new();
            if zlib.read_to_end(&mut text).is_ok() && zlib.get_mut().fill_buf().unwrap().is_empty()
            {
                assert!(ours.0 == text);
                taken += usize::from(ours.1.is_some());
            }
        }
    }
    assert!(taken > 100, "{taken}");
}
