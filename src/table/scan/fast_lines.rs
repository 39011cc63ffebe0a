//! The fast path for lines that are their own keys, as in a sort without `-k`.

use super::encoder::RowEncoder;
use crate::cpu::{CACHE_LINE, Cpu, Kernel, Vectors, prefetch};
use crate::format::Format;
use crate::format::line::LineFeeds;
use crate::input::LineEnds;
use crate::memory::Span;
use crate::record::{ScanOutput, Target};

/// Takes the lines at the start of the chunk that need no closer look, counts them, and
/// says where they end.
pub fn take(encoder: &mut RowEncoder, cpu: Cpu) -> usize {
    let plan = encoder.plan;
    let is_possible = encoder.payloads.are_keys
        && plan.syntax.format() == Format::Lines
        && plan.ends == LineEnds::Lf;
    if !is_possible {
        return 0;
    }
    let end = cpu.run(OwnKeys(encoder));
    let counts = &mut encoder.output.counts;
    counts.lines = Some(counts.records);
    end
}

struct OwnKeys<'s, 'e, 'o>(&'s mut RowEncoder<'e, 'o>);

impl Kernel for OwnKeys<'_, '_, '_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> usize {
        let RowEncoder { plan, chunk, longest_unmeasured, .. } = *self.0;
        let ScanOutput { target: Target::Items(items), counts, scratch, .. } = self.0.output else {
            return 0;
        };
        let mut line_feeds = LineFeeds::new(scratch);
        let mut start = 0;
        // The plain path takes the last line, and so sees the chunk's column and its end.
        let body = &chunk[..chunk.len().saturating_sub(1)];
        for (number, block) in body.chunks(LineFeeds::BLOCK).enumerate() {
            // These two need escapes in a key.
            if memchr::memchr2(0, 1, block).is_some() {
                break;
            }
            for &line_feed in line_feeds.find(body, number * LineFeeds::BLOCK, vectors) {
                let line = Span::new(chunk, start..line_feed as usize + 1);
                if line.len() > longest_unmeasured || plan.checks.is_header(line.bytes()) {
                    return start;
                }
                prefetch(chunk, start + LineFeeds::BLOCK);
                prefetch(chunk, start + LineFeeds::BLOCK + CACHE_LINE);
                let key_start = items.begin();
                items.bytes.extend_span::<128>(line);
                items.finish(key_start, line.len() - 1, 0);
                items.note_origin(start);
                counts.ranks.add(0);
                counts.records += 1;
                start += line.len();
            }
        }
        start
    }
}
