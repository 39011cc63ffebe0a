//! The fast path: a name, one separator and a title, matched as one machine word.

use crate::cpu::prefetch;
use crate::format::line::LineFeeds;
use crate::memory::array_at;
use crate::record::{SHORT_HEADER, ScanOutput, Target, short_header};
use crate::task::separators::{PackedWord, is_plain_edge, is_separator};

/// Each title with its tier.
pub const TITLES: [(&str, usize); 4] =
    [("teacher", 0), ("doctor", 0), ("student", 1), ("other", 1)];
/// What follows a name in each tier, padded, and its length.
pub const ENDINGS: [([u8; 8], usize); 2] = [(*b" sensei\n", 8), (*b" san\n\0\0\0", 5)];

/// The fast path reads this much of a line, and takes none that is longer.
const HEAD: usize = 64;
/// It also reads this much before a line, so that even a short one ends in a whole machine word.
const BEFORE: usize = 8;
/// More than a block of lines can put in a buffer, since no line grows.
const MAX_BLOCK_OUTPUT: usize = 2 * LineFeeds::BLOCK;
/// What writing one line may overwrite.
const MAX_WRITTEN: usize = HEAD + 8;

/// A perfect hash of the titles, from their last four letters.
#[inline(always)]
const fn slot(last_bytes: u64) -> usize {
    (((last_bytes >> 32) ^ (last_bytes >> 40)) & 15) as usize
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Title {
    word: PackedWord,
    ending: [u8; 8],
    ending_len: u8,
    /// The length of the title and of the separator before it.
    len: u8,
    is_san: bool,
}

/// The only title that a line can end with, by [`slot`].
const CANDIDATES: [Title; 16] = {
    const fn title((title, tier): (&str, usize)) -> Title {
        let (ending, ending_len) = ENDINGS[tier];
        Title {
            word: PackedWord::new(title.as_bytes()),
            ending,
            ending_len: ending_len as u8,
            len: title.len() as u8 + 1,
            is_san: tier == 1,
        }
    }
    let mut table = [title(TITLES[0]); 16];
    let mut at = 0;
    while at < TITLES.len() {
        table[slot(title(TITLES[at]).word.bytes)] = title(TITLES[at]);
        at += 1;
    }
    table
};

/// For each byte: whether it cannot be a name's edge, and whether it cannot follow a name.
const IS_UNFIT: [[u8; 256]; 2] = {
    let mut table = [[0; 256]; 2];
    let mut byte = 0;
    while byte < 256 {
        table[0][byte] = !is_plain_edge(byte as u8) as u8;
        table[1][byte] = !is_separator(byte as u8) as u8;
        byte += 1;
    }
    table
};

struct Guest<'a> {
    line: &'a [u8; HEAD],
    name_len: usize,
    title: &'static Title,
}

impl<'a> Guest<'a> {
    /// The line at `start`, which has `len` bytes before its LF, if the fast path can take it.
    #[inline(always)]
    fn read<const CRLF: bool>(chunk: &'a [u8], start: usize, len: usize) -> Option<Self> {
        let around = array_at::<{ BEFORE + HEAD }>(chunk, start.wrapping_sub(BEFORE))?;
        let line: &[u8; HEAD] = around.last_chunk().filter(|_| (1..HEAD).contains(&len))?;
        let text_len = len - usize::from(CRLF && line[len - 1] == b'\r');
        let last_bytes = u64::from_le_bytes(*around[text_len..].first_chunk()?);
        let title = &CANDIDATES[slot(last_bytes)];
        let name_len = text_len.wrapping_sub(title.len.into());
        if title.word.mismatch(last_bytes) != 0 || !(1..HEAD).contains(&name_len) {
            return None;
        }
        let is_unfit = |table: usize, at: usize| IS_UNFIT[table][usize::from(line[at])];
        let unfit_bytes = is_unfit(0, 0) + is_unfit(0, name_len - 1) + is_unfit(1, name_len);
        (unfit_bytes == 0).then_some(Self { line, name_len, title })
    }

    /// Returns the length of the line written.
    #[inline(always)]
    fn write(&self, target: &mut [u8]) -> usize {
        target[..HEAD / 2].copy_from_slice(&self.line[..HEAD / 2]);
        if self.name_len > HEAD / 2 {
            target[HEAD / 2..HEAD].copy_from_slice(&self.line[HEAD / 2..]);
        }
        target[self.name_len..][..8].copy_from_slice(&self.title.ending);
        self.name_len + usize::from(self.title.ending_len)
    }
}

/// Takes the lines from `at` to each of a block's `line_feeds` until it declines one, and returns
/// how many it took.
#[inline(always)]
pub fn append_lines(chunk: &[u8], at: usize, line_feeds: &[u32], output: &mut ScanOutput) -> usize {
    let ranks = &mut output.counts.ranks;
    let [sensei, san] = match &mut output.target {
        Target::Tiers(tiers) => tiers.buffers.first_chunk_mut().expect("invite has two tiers"),
        Target::Items(items) => {
            return take_while::<true>(
                chunk,
                at,
                line_feeds,
                #[inline(always)]
                |guest| {
                    let target = items.bytes.spare(SHORT_HEADER + 1 + MAX_WRITTEN);
                    let body_len = 1 + guest.write(&mut target[SHORT_HEADER + 1..][..MAX_WRITTEN]);
                    target[..SHORT_HEADER].copy_from_slice(&short_header(1, 1, body_len));
                    target[SHORT_HEADER] = guest.title.is_san.into();
                    items.advance(SHORT_HEADER + body_len);
                    ranks.add(guest.title.is_san.into());
                },
            );
        }
    };
    let mut targets = [&mut *sensei, &mut *san]
        .map(|buffer| buffer.fixed_spare::<{ MAX_BLOCK_OUTPUT + MAX_WRITTEN }>());
    // Each tier has a half of this, with its bytes below its lines. If they were in memory, each
    // line would wait for the one before.
    let mut totals = 0u64;
    let append = |guest: Guest| {
        let tier = usize::from(guest.title.is_san);
        let at = (totals >> (32 * tier)) as usize % MAX_BLOCK_OUTPUT;
        let len = guest.write(&mut targets[tier][at..][..MAX_WRITTEN]);
        totals += (1 << 16 | len as u64) << (32 * tier);
    };
    // Most files have one kind of line end, and checking for the other would slow every line.
    const SAMPLED_LINES: usize = 4;
    let has_cr = |&line_feed: &u32| chunk[..line_feed as usize].ends_with(b"\r");
    let taken = if line_feeds.iter().take(SAMPLED_LINES).any(has_cr) {
        take_while::<true>(chunk, at, line_feeds, append)
    } else {
        take_while::<false>(chunk, at, line_feeds, append)
    };
    let field = |number: u32| usize::from((totals >> (16 * number)) as u16);
    sensei.advance(field(0));
    san.advance(field(2));
    ranks.add_pair([field(1), field(3)]);
    taken
}

#[inline(always)]
fn take_while<const CRLF: bool>(
    chunk: &[u8],
    mut at: usize,
    line_feeds: &[u32],
    mut take: impl FnMut(Guest),
) -> usize {
    let mut rest = line_feeds;
    while let [line_feed, later @ ..] = rest
        && let Some(guest) = Guest::read::<CRLF>(chunk, at, *line_feed as usize - at)
    {
        prefetch(guest.line, LineFeeds::BLOCK);
        take(guest);
        (at, rest) = (*line_feed as usize + 1, later);
    }
    line_feeds.len() - rest.len()
}
