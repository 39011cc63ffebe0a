//! The fast path for one record of a log, of JSON Lines or of words, whose keys are short.

use std::ops::Range;

use super::encoder::RowEncoder;
use super::short_item::ShortItem;
use crate::format::Cells;
use crate::memory::Span;
use crate::record::{Target, append_range};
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
        || !plan.has_one_prefix(record.bytes())
        || plan.checks.may_doubt(cells.width())
    {
        return None;
    }
    let scratch = &mut keys.scratch;
    let rank = match &mut output.target {
        Target::Tiers(tiers) => {
            let rank = keys.fast.first()?.cached_rank(chunk, cells)?;
            let buffer = tiers.buffers.get_mut(rank)?;
            if payloads.are_ranges {
                append_range(span, buffer);
            } else {
                if let Some(prefix) = &plan.prefix {
                    buffer.extend(prefix);
                }
                buffer.extend_span::<128>(record);
            }
            rank
        }
        Target::Items(items) => {
            let mut item = ShortItem::new(items)?;
            let rank = item.add_keys(
                &keys.fast[..plan.keys.ordering],
                plan.emit.group_keys,
                #[inline(always)]
                |key, room| key.write_from(chunk, cells, scratch, room),
            )?;
            let len = if plan.emit.payload == Payload::Record { record.len() } else { 0 };
            let size = match (payloads.referrer, &plan.prefix) {
                (Some(referrer), _) => item.with_reference(referrer, span.clone())?,
                (None, Some(prefix)) => item.with_prefixed_copy(prefix, record.bytes())?,
                (None, None) => item.with_copy::<128>(chunk, span.start, len)?,
            };
            items.advance(size);
            items.note_origin(span.start);
            rank
        }
    };
    output.counts.ranks.add(rank);
    output.counts.records += 1;
    Some(())
}
