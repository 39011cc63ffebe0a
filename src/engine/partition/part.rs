//! One chunk's records of one tier, and passing a tier's parts on.

use std::sync::Arc;

use crate::cpu::prefetch_record;
use crate::engine::store::SlabRef;
use crate::error::Result;
use crate::input::PinnedChunk;
use crate::memory::{Buffer, Plan, Recycler};
use crate::parallel;
use crate::record::ranges;

/// How many parts are written with one call.
const PARTS_PER_WRITE: usize = 1024;
/// How many records ahead of the copy their bytes are asked for.
const AHEAD: usize = 8;

pub struct Part {
    /// The records, or their ranges in `chunk`.
    pub stored: SlabRef,
    pub chunk: Option<Arc<PinnedChunk>>,
}

/// Gives the records of `tier` to `write` in order, and each stored part to `release` once it is
/// written.
pub fn pass_on(
    plan: &Plan,
    tier: Vec<Part>,
    mut write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
    release: impl Fn(SlabRef),
) -> Result<()> {
    let mut unwritten = tier.into_iter();
    while let parts @ [first, ..] = unwritten.as_slice() {
        let refers = first.chunk.is_some();
        let alike = parts.iter().take_while(|part| part.chunk.is_some() == refers);
        let count = if refers {
            let count = alike.count();
            gather(plan, &parts[..count], &mut write)?;
            count
        } else {
            let slices: Vec<_> = alike.take(PARTS_PER_WRITE).map(|part| &*part.stored).collect();
            write(&slices)?;
            slices.len()
        };
        for part in unwritten.by_ref().take(count) {
            release(part.stored);
        }
    }
    Ok(())
}

/// Copies records out of their chunks on all threads, while earlier ones are being written.
fn gather(
    plan: &Plan,
    mut parts: &[Part],
    write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
) -> Result<()> {
    // Two groups of each thread may be waiting, and each ends up to two chunks past this.
    let group_len = plan.bucket.min(plan.work / plan.threads / 16);
    let groups = std::iter::from_fn(|| take_group(&mut parts, group_len));
    let copy = |group: &[Part], buffer: &mut Buffer| {
        let records = || group.iter().flat_map(Part::referenced_records);
        let mut ahead = records().skip(AHEAD);
        for record in records() {
            prefetch_record(ahead.next().unwrap_or_default());
            buffer.extend(record);
        }
        Ok(())
    };
    prepare_and_write(plan.threads, groups, copy, write)
}

/// Has `prepare` fill a buffer for each job, and gives the buffers to `write` in the jobs' order.
/// Two buffers for each of the `threads` may be waiting.
pub fn prepare_and_write<J>(
    threads: usize,
    jobs: impl Iterator<Item = J> + Send,
    prepare: impl Fn(J, &mut Buffer) -> Result<()> + Sync,
    mut write: impl FnMut(&[&[u8]]) -> Result<()> + Send,
) -> Result<()> {
    let buffers = Recycler::new(usize::MAX);
    let work = |(): &mut (), job: J| -> Result<Buffer> {
        let mut buffer = buffers.take().unwrap_or_default();
        prepare(job, &mut buffer)?;
        Ok(buffer)
    };
    parallel::ordered(&mut vec![(); threads], 2 * threads, jobs, work, |buffer| {
        let buffer = buffer?;
        write(&[&buffer])?;
        buffers.give(buffer);
        Ok(())
    })
}

/// Takes from the front of `parts` those that first reach `len` bytes, or all that are left.
fn take_group<'a>(parts: &mut &'a [Part], len: usize) -> Option<&'a [Part]> {
    if parts.is_empty() {
        return None;
    }
    let mut count = 0;
    let mut taken = 0;
    while count < parts.len() && taken < len {
        taken += parts[count].len();
        count += 1;
    }
    parts.split_off(..count)
}

impl Part {
    /// The length of its records.
    pub fn len(&self) -> usize {
        match self.chunk {
            Some(_) => ranges(&self.stored).map(|record| record.len()).sum(),
            None => self.stored.len(),
        }
    }

    #[inline(always)]
    fn referenced_records(&self) -> impl Iterator<Item = &[u8]> {
        let chunk = self.chunk.as_deref().map_or(&[][..], PinnedChunk::bytes);
        ranges(&self.stored).map(move |record| &chunk[record])
    }
}
