//! How to run a job, as opposed to what order it puts records in.

use std::path::PathBuf;

use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::memory::{self, MIB, Plan};
use crate::monitor::Monitor;
use crate::output::Compression;

const LEAST_MEMORY: u64 = 16 * MIB as u64;

/// Settings shared by every job. The defaults suit most.
///
/// ```
/// let options = tiersort::Options::new().memory(256 << 20).threads(4).rejects("bad.csv");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    memory: Option<u64>,
    threads: Option<usize>,
    pub(crate) temp_dir: Option<PathBuf>,
    pub(crate) map_files: bool,
    pub(crate) skip: u64,
    pub(crate) rejects: Option<PathBuf>,
    pub(crate) compression: Option<Compression>,
    pub(crate) compress_level: Option<i32>,
    pub(crate) limit: Option<u64>,
    pub(crate) keyed: bool,
    pub(crate) shard: Option<usize>,
    pub(crate) monitor: Option<Monitor>,
    pub(crate) hooks: TestHooks,
}

/// What the tests turn to reach, with small inputs, the paths that large ones take.
#[derive(Clone, Copy, Debug, Default)]
pub struct TestHooks {
    pub plan: Option<Plan>,
    pub cpu: Cpu,
    pub spill_quota: Option<u64>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The budget in bytes, at least 16 MiB. The job adds no more than this and 32 MiB to the
    /// process's resident size. Default: half of what the machine or its cgroup allows.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The most threads to work on; fewer are used if they would not fit in memory. Default: the
    /// cores that the process may use.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Where to spill what does not fit in memory. Default: [`std::env::temp_dir`].
    pub fn temp_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { temp_dir: Some(folder.into()), ..self }
    }

    /// Maps input files, and in places the output and spill files, into memory, which is a little
    /// faster than reading and writing them. Default: off.
    ///
    /// Turn it on only if nothing changes the files meanwhile, or if you handle `SIGBUS`: that is
    /// what the process gets when a mapped file shrinks.
    pub fn map_files(self, map: bool) -> Self {
        Self { map_files: map, ..self }
    }

    /// Drops the first `lines` of each input.
    pub fn skip(self, lines: u64) -> Self {
        Self { skip: lines, ..self }
    }

    /// Sends invalid records to this file, as they were and in input order, instead of failing.
    /// Like [`Output::path`](crate::Output::path), it ends up either as it was or complete.
    pub fn rejects(self, path: impl Into<PathBuf>) -> Self {
        Self { rejects: Some(path.into()), ..self }
    }

    /// Compresses the output, whatever its name.
    pub fn compress(self, format: Compression) -> Self {
        Self { compression: Some(format), ..self }
    }

    /// How hard to compress: from 1 to 12 for gzip, and from 1 to 19 for zstd.
    pub fn compress_level(self, level: i32) -> Self {
        Self { compress_level: Some(level), ..self }
    }

    /// Keeps only the first `count` records of the output.
    pub fn limit(self, count: u64) -> Self {
        Self { limit: Some(count), ..self }
    }

    /// Writes each record as one line behind an ASCII key that sorts like it, for other engines.
    /// Keys compare only within one version of tiersort and one order; do not store them.
    pub fn keyed(self, keyed: bool) -> Self {
        Self { keyed, ..self }
    }

    /// With [`Self::keyed`]: takes records from the input at `index` alone, counted from 0, but
    /// reads it as a job over all the inputs would. Earlier inputs are only sampled.
    pub fn shard(self, index: usize) -> Self {
        Self { shard: Some(index), ..self }
    }

    /// Lets another thread follow the job, or abandon it.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: Some(monitor.clone()), ..self }
    }

    pub(crate) fn plan(&self) -> Result<Plan> {
        let bytes = self.memory.unwrap_or_else(|| memory::default_budget().max(LEAST_MEMORY));
        if bytes < LEAST_MEMORY {
            let cause = format!(
                "a budget of {} is too small; the least is 16 MiB",
                bytesize::ByteSize(bytes)
            );
            return Err(Error::usage(cause)
                .note("raise --memory; a number without a unit, unlike 512MiB, is bytes"));
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        match self.threads.unwrap_or_else(cores) {
            0 => {
                Err(Error::usage("a job needs at least one thread")
                    .note("give --threads 1 or more"))
            }
            threads => {
                let bytes = usize::try_from(bytes).unwrap_or(usize::MAX).min(usize::MAX / 4);
                Ok(self.hooks.plan.unwrap_or_else(|| Plan::new(bytes, threads)))
            }
        }
    }
}
