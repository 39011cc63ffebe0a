//! UTF-16 to UTF-8, strictly: a replaced character would be a silent change to the data.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::stream::READ_BUFFER;
use crate::error::Error;

pub struct Utf16Reader<R> {
    encoded: BufReader<R>,
    decoder: Decoder,
    decoded: io::Cursor<Vec<u8>>,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Reading,
    Ended,
    Malformed,
}

impl<R: Read> Utf16Reader<R> {
    pub fn new(reader: R, encoding: &'static Encoding) -> Self {
        Self {
            encoded: BufReader::with_capacity(READ_BUFFER / 2, reader),
            decoder: encoding.new_decoder_without_bom_handling(),
            decoded: io::Cursor::default(),
            state: State::Reading,
        }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let encoded = self.encoded.fill_buf()?;
        let last = encoded.is_empty();
        self.decoded.set_position(0);
        let decoded = self.decoded.get_mut();
        decoded.resize(READ_BUFFER, 0);
        let (result, read, written) =
            self.decoder.decode_to_utf8_without_replacement(encoded, decoded, last);
        decoded.truncate(written);
        self.encoded.consume(read);
        self.state = match result {
            DecoderResult::Malformed(..) => State::Malformed,
            _ if last => State::Ended,
            _ => State::Reading,
        };
        Ok(())
    }
}

impl<R: Read> Read for Utf16Reader<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() && self.state != State::Ended {
            if self.state == State::Malformed {
                let error = Error::bad_input("the UTF-16 text is cut off or has half a character");
                return Err(io::Error::other(error.note("save the file again, as UTF-8")));
            }
            self.decode_more()?;
        }
        self.decoded.read(target)
    }
}
