//! Running a job on the fast paths and on their plain twins, for the tests and the fuzzer.

use std::io::{self, Read};

use crate::cpu::Cpu;
use crate::memory::{MIB, Plan};
use crate::{Input, Options, Output, Report, Result};

/// The output, the counts and the warnings, or the message.
pub type Outcome = Result<(Vec<u8>, [u64; 3], Vec<String>), String>;

/// Options under which a few kilobytes take the paths that gigabytes otherwise do.
pub fn tiny(threads: usize, chunk: usize, store: usize) -> Options {
    let mut options = Options::new().memory(16 << 20);
    // With little working space, ordinary records count as huge ones.
    let plan = Plan { work: if chunk % 3 == 1 { 2000 } else { MIB }, ..Plan::new(16 * MIB, 1) };
    options.hooks.plan =
        Some(Plan { threads, chunk, store, slab: 1024, bucket: 1024, merge_buffer: 128, ..plan });
    options
}

/// Options with the scanners' fast paths off.
pub fn plain() -> Options {
    let mut options = Options::new().memory(16 << 20).threads(1);
    options.hooks.cpu = Cpu::PLAIN;
    options
}

/// Options with the fast paths on. The length of `data` chooses the chunks and the vectors.
pub fn fast_for(data: &[u8]) -> Options {
    let mut options = tiny(1, 64 << (data.len() % 7), 1 << 20);
    options.hooks.cpu = Cpu::BUILDS[data.len() % Cpu::BUILDS.len()];
    options
}

/// `options`, with or without the vector code of this processor.
pub fn portable(mut options: Options, is_portable: bool) -> Options {
    options.hooks.cpu.portable = is_portable;
    options
}

/// `options`, with a disk for spill files that is full after so many bytes.
pub fn with_small_disk(mut options: Options, bytes: u64) -> Options {
    options.hooks.spill_quota = Some(bytes);
    options
}

/// Delivers its bytes a few at a time, as a pipe may.
pub struct Trickle<'a>(pub &'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let len = target.len().min(1 + self.0.len() % 97);
        self.0.read(&mut target[..len])
    }
}

/// Runs `job` into memory.
pub fn outcome(job: impl FnOnce(Output) -> Result<Report>) -> Outcome {
    let mut out = Vec::new();
    let report = job(Output::writer(&mut out)).map_err(|error| error.to_string())?;
    Ok((
        out,
        [report.records, report.rejected, report.dropped],
        report.messages.iter().map(ToString::to_string).collect(),
    ))
}

/// Panics if `job` ends differently on the fast paths and on the plain ones.
pub fn compare(data: &[u8], job: impl Fn(Input, Output, &Options) -> Result<Report>) {
    // With rejects, the comparison goes on past the first invalid record.
    let rejecting = cfg!(unix) && !data.len().is_multiple_of(4);
    let run = |options: Options| {
        let options = if rejecting { options.rejects("/dev/null") } else { options };
        outcome(|out| job(Input::reader("in", Trickle(data)), out, &options))
    };
    assert_eq!(run(fast_for(data)), run(plain()), "{}", data.escape_ascii());
}
