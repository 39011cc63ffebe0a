//! The fast path for one record of a log, of JSON Lines or of words, whose keys are short.

use std::ops::Range;

use super::encoder::RowEncoder;
use super::fast::{KEYS, RECORD};
use crate::format::Cells;
use crate::key::SHORT_KEY_ROOM;
use crate::memory::Span;
use crate::record::{REFERENCE_LEN, SHORT_HEADER, Target, short_header};
use crate::table::plan::Payload;

/// `None` if the record is left for [`RowEncoder::take`].
#[inline(always)]
pub fn take(encoder: &mut RowEncoder, span: Range<usize>, cells: &impl Cells) -> Option<()> {
    let RowEncoder { plan, chunk, output, keys, payloads, .. } = encoder;
    let record = Span::new(chunk, span.clone());
    // The last record may lack its line end.
    let is_unusual = span.end == chunk.len() || record.len() > encoder.longest_unmeasured;
    if is_unusual
        || encoder.has_unseen_columns
        || plan.checks.may_doubt(record.bytes(), cells.width())
    {
        return None;
    }
    let (first, later) = keys.fast.split_first()?;
    let scratch = &mut keys.scratch;
    let rank = match &mut output.target {
        Target::Tiers(buffers) => {
            let rank = first.cached_rank(chunk, cells)?;
            buffers.get_mut(rank)?.extend_span::<128>(record);
            rank
        }
        Target::Items(items) => {
            let room = items.bytes.fixed_room::<{ SHORT_HEADER + KEYS + RECORD }>();
            let body = &mut room[SHORT_HEADER..];
            let (mut key_len, rank) =
                first.write_from(chunk, cells, scratch, body.first_chunk_mut()?)?;
            for key in later {
                let room = body.get_mut(key_len..)?.first_chunk_mut::<SHORT_KEY_ROOM>()?;
                key_len += key.write_from(chunk, cells, scratch, room)?.0;
            }
            let payload = body.get_mut(key_len..).filter(|_| key_len <= KEYS)?;
            let len = if let Some(referrer) = payloads.referrer {
                *payload.first_chunk_mut()? = referrer.to(span.clone())?;
                REFERENCE_LEN
            } else if plan.emit.payload == Payload::Record {
                payload.get_mut(..record.len())?.copy_from_slice(record.bytes());
                record.len()
            } else {
                0
            };
            *room.first_chunk_mut()? = short_header(key_len, key_len, key_len + len);
            items.advance(SHORT_HEADER + key_len + len);
            items.note_origin(span.start);
            rank
        }
    };
    output.counts.ranks.add(rank);
    output.counts.records += 1;
    Some(())
}
