//! gzip, member by member. Whole BGZF blocks take the fast path, and flate2 decodes the rest.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use flate2::GzHeader;
use flate2::bufread::GzDecoder;

use super::bgzf::{self, BlockReader, Workers};
use super::stream::{Lookahead, READ_BUFFER, damaged, from_decoder};
use crate::error::Error;
use crate::memory::{Budget, KIB, Reservation};

/// The read buffer, and the decoder's window and tables.
pub const MEMORY: usize = READ_BUFFER + 288 * KIB;

pub struct GzipReader<'a> {
    /// It holds the stream, between members too.
    decoder: GzDecoder<Lookahead<'a>>,
    is_in_member: bool,
    blocks: Option<BlockReader>,
    /// Whether the last member was a BGZF block with text in it. BGZF ends in an empty block, since
    /// it would otherwise be valid wherever its writer was stopped.
    needs_end_mark: bool,
    _memory: Reservation,
}

impl<'a> GzipReader<'a> {
    /// Without `workers`, every member takes the plain path.
    pub fn new(
        mut compressed: Lookahead<'a>,
        budget: &Budget,
        workers: Option<Arc<Workers>>,
    ) -> io::Result<Self> {
        let is_bgzf = bgzf::next_block(&mut compressed)?.is_some();
        let workers = workers.filter(|_| is_bgzf);
        let mut memory = budget.reserve("the gzip decoder");
        let for_blocks = if workers.is_some() { BlockReader::MEMORY } else { 0 };
        memory.grow_to(MEMORY + for_blocks).map_err(io::Error::other)?;
        let blocks = workers.map(BlockReader::new);
        // It would read a header at once, which may be that of a block for the fast path.
        let mut decoder = GzDecoder::new(Lookahead::default());
        *decoder.get_mut() = compressed;
        Ok(Self { decoder, is_in_member: false, blocks, needs_end_mark: false, _memory: memory })
    }

    /// False at the end of the stream.
    fn start_member(&mut self) -> io::Result<bool> {
        if matches!(self.decoder.get_mut().fill_buf()?, [] | [0, ..]) {
            self.check_end_mark()?;
            self.skip_padding()?;
            return Ok(false);
        }
        let compressed = std::mem::take(self.decoder.get_mut());
        self.decoder.reset(compressed);
        // A read of nothing takes the header alone.
        let _nothing = self.decoder.read(&mut [])?;
        if !self.decoder.header().is_some_and(is_bgzf) {
            self.check_end_mark()?;
        }
        self.needs_end_mark = false;
        self.is_in_member = true;
        Ok(true)
    }

    /// Gives 0 once the member has ended, or if there is none.
    fn read_member(&mut self, target: &mut [u8]) -> io::Result<usize> {
        if !self.is_in_member {
            return Ok(0);
        }
        let read = self.decoder.read(target)?;
        self.is_in_member = read > 0;
        self.needs_end_mark |= read > 0 && self.decoder.header().is_some_and(is_bgzf);
        Ok(read)
    }

    fn check_end_mark(&self) -> io::Result<()> {
        if !self.needs_end_mark {
            return Ok(());
        }
        let error = Error::bad_input("the gzip stream is cut off: it is BGZF without the end mark")
            .note("fetch or make the file again; if you know that it is whole, pipe it from zcat");
        Err(io::Error::other(error))
    }

    /// Tapes and block devices pad a file with zeros, and gzip accepts that.
    fn skip_padding(&mut self) -> io::Result<()> {
        loop {
            let padding = self.decoder.get_mut().fill_buf()?;
            if padding.is_empty() {
                return Ok(());
            }
            if padding.iter().any(|&byte| byte != 0) {
                return Err(damaged("gzip", "there are zeros in the middle of it"));
            }
            let len = padding.len();
            self.decoder.get_mut().consume(len);
        }
    }
}

impl Read for GzipReader<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        while !target.is_empty() {
            let read = self.read_member(target).map_err(|error| from_decoder("gzip", error))?;
            if read > 0 {
                return Ok(read);
            }
            if let Some(blocks) = &mut self.blocks {
                let read = blocks.read(self.decoder.get_mut(), target)?;
                if read > 0 {
                    return Ok(read);
                }
                if let Some(len) = blocks.last_text_len.take() {
                    self.needs_end_mark = len > 0;
                }
            }
            if !self.start_member().map_err(|error| from_decoder("gzip", error))? {
                break;
            }
        }
        Ok(0)
    }
}

/// Whether one of the header's extra fields is BGZF's, `BC` with two bytes.
fn is_bgzf(header: &GzHeader) -> bool {
    let mut fields = header.extra().unwrap_or_default();
    while let [first, second, low, high, rest @ ..] = fields {
        let len = usize::from(u16::from_le_bytes([*low, *high]));
        if [*first, *second] == *b"BC" && len == 2 {
            return true;
        }
        fields = rest.get(len..).unwrap_or_default();
    }
    false
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use fastrand::Rng;
    use flate2::GzBuilder;

    use super::*;
    use crate::memory::{MIB, Plan};

    const BGZF_FIELD: &[u8] = b"BC\x02\0??";

    /// A member whose header ends in the size of a BGZF block, if it has extra `fields`.
    fn member(text: &[u8], fields: &[u8]) -> Vec<u8> {
        let builder = GzBuilder::new();
        let builder = if fields.is_empty() { builder } else { builder.extra(fields) };
        let mut encoder = builder.write(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text).unwrap();
        let mut member = encoder.finish().unwrap();
        if !fields.is_empty() {
            let size = (member.len() as u16 - 1).to_le_bytes();
            member[10 + fields.len()..][..2].copy_from_slice(&size);
        }
        member
    }

    /// `None` for a stream that is refused.
    fn decode(stream: &[u8], threads: Option<usize>) -> Option<Vec<u8>> {
        let budget = Budget::new(Plan::new(64 * MIB, threads.unwrap_or(1)));
        let workers = threads.map(|_| Arc::new(Workers::new(&budget)));
        let compressed = Lookahead::new(Box::new(stream));
        let mut text = Vec::new();
        GzipReader::new(compressed, &budget, workers).ok()?.read_to_end(&mut text).ok()?;
        Some(text)
    }

    #[track_caller]
    fn assert_every_way(stream: &[u8], expected: Option<&[u8]>) {
        for threads in [None, Some(1), Some(3)] {
            assert!(decode(stream, threads).as_deref() == expected, "on {threads:?} threads");
        }
    }

    #[test]
    fn the_fast_path_reads_and_refuses_what_the_plain_one_does() {
        let mut rng = Rng::with_seed(5);
        let end_mark = member(b"", BGZF_FIELD);
        let texts = [0, 1, 300, 9000, 65_280, 65_536]
            .map(|len| (0..len).map(|at| b'a' + (at % 7 * rng.u32(..50) / 290) as u8).collect());
        let texts: [Vec<u8>; 6] = texts;
        let blocks = texts.each_ref().map(|text| member(text, BGZF_FIELD));
        for _ in 0..8 {
            let mut stream = Vec::new();
            let mut text = Vec::new();
            for _ in 0..rng.usize(1..40) {
                let choice = rng.usize(..texts.len());
                stream.extend(&blocks[choice]);
                text.extend(&texts[choice]);
                match rng.u8(..30) {
                    0 => stream.extend([end_mark.clone(), member(b"other", b"")].concat()),
                    1 => stream.extend(member(b"other", b"XY\x01\0.BC\x02\0??")),
                    _ => continue,
                }
                text.extend(b"other");
            }
            stream.extend(&blocks[2]);
            text.extend(&texts[2]);
            assert_every_way(&stream, None);
            let last_block = stream.len() - blocks[2].len();
            stream.extend(&end_mark);
            assert_every_way(&stream, Some(&text));
            assert_every_way(&stream[..rng.usize(last_block + 1..stream.len())], None);

            // A header has bytes that mean nothing, so a flipped bit may also be harmless.
            let at = rng.usize(..stream.len());
            stream[at] ^= 1 << rng.u8(..8);
            for threads in [Some(1), Some(3)] {
                assert!(decode(&stream, threads).is_none_or(|decoded| decoded == text));
            }
        }
    }

    #[test]
    fn a_block_size_that_takes_in_the_next_block_loses_nothing() {
        let mut stream = [b"a", b"b", &b""[..]].map(|text| member(text, BGZF_FIELD)).concat();
        stream[16] = 2 * stream[16] + 1;
        assert_eq!(decode(&stream, Some(1)), None);
    }

    #[test]
    fn a_member_that_is_cut_off_or_damaged_anywhere_is_refused() {
        let text: Vec<_> = (0..300).flat_map(|n| format!("{}\n", n * n).into_bytes()).collect();
        let whole = member(&text, b"");
        for at in 1..whole.len() {
            assert_eq!(decode(&whole[..at], None), None, "cut at {at}");
            assert_eq!(decode(&[&whole, &whole[..at]].concat(), None), None, "cut at {at}");
            let mut damaged = whole.clone();
            damaged[at] ^= 1;
            assert!(decode(&damaged, None).is_none_or(|decoded| decoded == text), "at {at}");
        }
    }

    #[test]
    fn zeros_may_only_end_a_stream() {
        let plain = member(b"a", b"");
        let zeros = vec![0; 100_000];
        assert_every_way(&[&plain[..], &zeros].concat(), Some(b"a"));
        assert_every_way(&[&plain[..], &zeros, &plain].concat(), None);
        assert_every_way(&[member(b"a", BGZF_FIELD), zeros].concat(), None);
        assert_every_way(&[member(b"a", BGZF_FIELD), plain].concat(), None);
    }
}
