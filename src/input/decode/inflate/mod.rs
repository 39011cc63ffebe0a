//! Decoding a DEFLATE stream. One thread has to do that for a whole gzip file, and so sets the pace.

mod huffman;
mod steps;
#[cfg(test)]
mod tests;
mod window;

use std::io::{self, BufRead, ErrorKind, Read};

use self::huffman::{Bits, Code, Codes, Corrupt, END_OF_BLOCK, distance_of, length_of};
use self::steps::Steps;
use self::window::{FULL, Window, copy_match};
use super::lookahead::Lookahead;
use crate::cpu::{Cpu, Kernel, Vectors};

/// More than the longest header of a block.
const MAX_PART_LEN: usize = 1024;
/// A block that ends sooner is not worth making the fast path's tables for.
const PLAIN_SYMBOLS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum State {
    BetweenBlocks,
    /// With so many bytes left.
    Stored(usize),
    /// After so many symbols on the plain path.
    Coded(usize),
    Ended,
    /// It fails once the text before the damage has been read.
    Failed(ErrorKind),
}

pub struct Inflater {
    state: State,
    is_last_block: bool,
    /// How many bits of the next byte have been used.
    used_bits: usize,
    window: Window,
    /// How much of the window has been read.
    taken: usize,
    codes: Box<Codes>,
    steps: Box<Steps>,
}

impl Inflater {
    pub const MEMORY: usize = size_of::<window::Bytes>() + size_of::<Codes>() + size_of::<Steps>();

    pub fn new() -> Self {
        Self {
            state: State::Ended,
            is_last_block: false,
            used_bits: 0,
            window: Window::new(),
            taken: 0,
            codes: Box::new(Codes { literals: Code::EMPTY, distances: Code::EMPTY }),
            steps: Box::new(Steps::new()),
        }
    }

    /// Makes it ready for a new stream.
    pub fn start(&mut self) {
        self.state = State::BetweenBlocks;
        self.used_bits = 0;
        self.window.len = 0;
        self.taken = 0;
    }

    /// At the end of the stream it gives 0, and `compressed` stands at the byte after it.
    pub fn read(&mut self, compressed: &mut Lookahead, target: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.window.len {
            match self.state {
                State::Ended => return Ok(0),
                State::Failed(kind) => return Err(kind.into()),
                _ => self.decode(compressed)?,
            }
        }
        let read = (&self.window.bytes[self.taken..self.window.len]).read(target)?;
        self.taken += read;
        Ok(read)
    }

    /// The text of a new stream up to any damage, and what follows the stream if it is whole.
    #[cfg(any(test, feature = "testing"))]
    pub fn read_all(&mut self, stream: impl Read + Send) -> (Vec<u8>, Option<Vec<u8>>) {
        let mut compressed = Lookahead::new(Box::new(stream));
        let mut text = Vec::new();
        let mut target = [0; 5000];
        self.start();
        loop {
            match self.read(&mut compressed, &mut target) {
                Ok(0) => return (text, compressed.bytes().collect::<io::Result<_>>().ok()),
                Ok(read) => text.extend(&target[..read]),
                Err(_) => return (text, None),
            }
        }
    }

    /// Decodes what `compressed` has at hand, as far as the window has room.
    fn decode(&mut self, compressed: &mut Lookahead) -> io::Result<()> {
        self.window.slide();
        self.taken = self.window.len;
        let mut input = Bits { bytes: compressed.peek(MAX_PART_LEN)?, at: self.used_bits };
        Cpu::default().run(Decoding(self, &mut input));
        let end = input.at.min(8 * input.bytes.len());
        self.used_bits = end % 8;
        compressed.consume(if self.state == State::Ended { end.div_ceil(8) } else { end / 8 });
        Ok(())
    }

    #[inline(always)]
    fn decode_parts(&mut self, input: &mut Bits, vectors: impl Vectors) {
        // The end of the bytes at hand is the end of the input only if they are few.
        let last_start = input.bytes.len().checked_sub(MAX_PART_LEN).unwrap_or(usize::MAX);
        while self.window.len < FULL && input.at / 8 <= last_start {
            let len = self.window.len;
            let next = match self.state {
                State::BetweenBlocks => self.start_block(input),
                State::Stored(left) => Ok(self.copy_stored(left, input)),
                State::Coded(count) => self.decode_symbol(count, input),
                State::Ended | State::Failed(_) => return,
            };
            self.state = next.unwrap_or(State::Failed(ErrorKind::InvalidData));
            if input.is_past_end() {
                self.window.len = len;
                self.state = State::Failed(ErrorKind::UnexpectedEof);
            }
            if self.state == State::Coded(PLAIN_SYMBOLS) {
                vectors.apart(
                    #[inline(always)]
                    || self.steps.run(input, &mut self.window),
                );
            }
        }
    }

    fn start_block(&mut self, input: &mut Bits) -> Result<State, Corrupt> {
        self.is_last_block = input.take(1) == 1;
        match input.take(2) {
            0 => {
                input.at = input.at.next_multiple_of(8);
                let len = input.take(16);
                return if input.take(16) == len ^ 0xffff {
                    Ok(State::Stored(len))
                } else {
                    Err(Corrupt)
                };
            }
            1 => self.codes.set_fixed()?,
            2 => self.codes.read(input)?,
            _ => return Err(Corrupt),
        }
        Ok(State::Coded(0))
    }

    fn after_block(&self) -> State {
        if self.is_last_block { State::Ended } else { State::BetweenBlocks }
    }

    fn copy_stored(&mut self, left: usize, input: &mut Bits) -> State {
        let Window { bytes, len } = &mut self.window;
        let rest = &input.bytes[input.at / 8..];
        let count = left.min(rest.len()).min(FULL - *len);
        bytes[*len..][..count].copy_from_slice(&rest[..count]);
        *len += count;
        input.at += 8 * count;
        match left - count {
            0 => self.after_block(),
            _ if rest.is_empty() => State::Failed(ErrorKind::UnexpectedEof),
            left => State::Stored(left),
        }
    }

    /// The plain path: one literal, one match, or the end of the block. `count` came before it.
    #[inline(always)]
    fn decode_symbol(&mut self, count: usize, input: &mut Bits) -> Result<State, Corrupt> {
        let Window { bytes, len } = &mut self.window;
        match self.codes.literals.read(input)? {
            END_OF_BLOCK => return Ok(self.after_block()),
            literal @ ..END_OF_BLOCK => {
                bytes[*len] = literal as u8;
                *len += 1;
            }
            symbol => {
                let (least, extra) = length_of(symbol).ok_or(Corrupt)?;
                let match_len = least + input.take(extra);
                let (least, extra) =
                    distance_of(self.codes.distances.read(input)?).ok_or(Corrupt)?;
                let distance = least + input.take(extra);
                if distance > *len {
                    return Err(Corrupt);
                }
                copy_match(bytes, *len, distance, match_len);
                *len += match_len;
            }
        }
        if count + 1 == PLAIN_SYMBOLS {
            self.steps.set(&self.codes);
        }
        Ok(State::Coded(PLAIN_SYMBOLS.min(count + 1)))
    }
}

struct Decoding<'a, 'b>(&'a mut Inflater, &'a mut Bits<'b>);

impl Kernel for Decoding<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run(self, vectors: impl Vectors) {
        self.0.decode_parts(self.1, vectors);
    }
}
