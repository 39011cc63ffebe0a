//! bzip2, every stream of it.

use std::io::{self, Read};

use bzip2::bufread::MultiBzDecoder;

use super::damage::from_decoder;
use super::lookahead::Lookahead;
use crate::memory::{Budget, MIB, Reservation};

/// Four bytes for each of the 900,000 in the largest block, the tables and the read buffer.
pub const MEMORY: usize = 4 * MIB;

pub struct Bzip2Reader<'a> {
    decoder: MultiBzDecoder<Lookahead<'a>>,
    _memory: Reservation,
}

impl<'a> Bzip2Reader<'a> {
    pub fn new(compressed: Lookahead<'a>, budget: &Budget) -> io::Result<Self> {
        let mut memory = budget.reserve("the bzip2 decoder");
        memory.grow_to(MEMORY).map_err(io::Error::other)?;
        Ok(Self { decoder: MultiBzDecoder::new(compressed), _memory: memory })
    }
}

impl Read for Bzip2Reader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(target).map_err(|error| from_decoder("bzip2", error))
    }
}
