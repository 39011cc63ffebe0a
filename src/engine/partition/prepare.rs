//! Preparing the next bytes of a tier while earlier ones are being written.

use crate::error::Result;
use crate::memory::{Buffer, Recycler};
use crate::parallel;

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
