//! How to run a job, as opposed to what order it puts records in.

use std::path::PathBuf;

use crate::cpu::Cpu;
use crate::doubt::Doubt;
use crate::engine::MaxRejects;
use crate::error::{Error, Result};
use crate::memory::{self, MIB, Plan};
use crate::monitor::Monitor;
use crate::output::{Compression, PartSize};
use crate::task::ListColumns;

const MIN_MEMORY: u64 = 16 * MIB as u64;

/// Settings shared by every job. The defaults suit most.
///
/// ```
/// let options = tiersort::Options::new().memory(256 << 20).threads(4).rejects("bad.csv");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) memory: Option<u64>,
    pub(crate) threads: Option<usize>,
    pub(crate) temp_dir: Option<PathBuf>,
    pub(crate) map_files: bool,
    pub(crate) skip: u64,
    pub(crate) encoding: Option<String>,
    pub(crate) columns: ListColumns,
    pub(crate) rejects: Option<PathBuf>,
    pub(crate) max_rejects: Option<MaxRejects>,
    pub(crate) strict: bool,
    pub(crate) allowed: Vec<Doubt>,
    pub(crate) stats_file: Option<PathBuf>,
    pub(crate) compression: Option<Compression>,
    pub(crate) compress_level: Option<i32>,
    pub(crate) limit: Option<u64>,
    pub(crate) part_size: Option<PartSize>,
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
    /// process's resident size. It is lowered to what `ulimit -v` and `ulimit -d` leave. Default:
    /// half of what the machine or its cgroup allows. Flag: `--memory`.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The most threads to work on; fewer are used if they would not fit in memory. Default: the
    /// cores that the process may use. Flag: `--threads`.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Where to spill what does not fit in memory. Default: [`std::env::temp_dir`].
    /// Flag: `--temp-dir`.
    pub fn temp_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { temp_dir: Some(folder.into()), ..self }
    }

    /// Maps input files, and in places the output and spill files, into memory, which is a little
    /// faster than reading and writing them. Default: off.
    ///
    /// # Safety
    ///
    /// With `true`, no thread or process may overwrite or truncate these files during the job.
    /// Appending to an input is fine. Anything else is undefined behaviour, since bytes change
    /// under a `&[u8]`; and a file that shrinks also sends the process `SIGBUS`. The job fails if it
    /// notices such a change, but it may not notice.
    pub unsafe fn map_unchanging_files(self, map: bool) -> Self {
        Self { map_files: map, ..self }
    }

    /// Drops the first `lines` of each input. Flag: `--skip`.
    pub fn skip(self, lines: u64) -> Self {
        Self { skip: lines, ..self }
    }

    /// `--encoding`: that of the inputs that have no byte-order mark, by one of its
    /// [usual names](https://encoding.spec.whatwg.org/#names-and-labels), such as `windows-1252` or
    /// `gbk`. Names, tiers, patterns and keys see decoded text, and records are written as they
    /// were. Default: UTF-8.
    pub fn encoding(self, name: impl Into<String>) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }

    /// For [`invite`](crate::invite) and [`class`](crate::class): reads each input as a table, with
    /// the names in the column with this name, or with this number from 1. Default: a table
    /// is one whose header has the column `name`. Flag: `--name`.
    pub fn name_column(mut self, column: impl Into<String>) -> Self {
        self.columns.name = Some(column.into());
        self
    }

    /// Like [`Self::name_column`], for the titles or the classes. Default: the column that holds
    /// them. Flag: `--title` or `--class`.
    pub fn tier_column(mut self, column: impl Into<String>) -> Self {
        self.columns.tier = Some(column.into());
        self
    }

    /// Sends invalid records to this file, as they were and in input order, instead of failing.
    /// Like [`Output::path`](crate::Output::path), it ends up either as it was or complete.
    /// The name `-` is standard output. Flag: `--rejects`.
    pub fn rejects(self, path: impl Into<PathBuf>) -> Self {
        Self { rejects: Some(path.into()), ..self }
    }

    /// With [`Self::rejects`]: fails, and commits nothing, if more than `count` records are
    /// invalid. There is one such limit, so the last call of either form counts.
    /// Flag: `--max-rejects`.
    pub fn max_rejects(self, count: u64) -> Self {
        Self { max_rejects: Some(MaxRejects::Count(count)), ..self }
    }

    /// Like [`Self::max_rejects`], as a share of all records, from 0 to 100.
    /// Flag: `--max-rejects P%`.
    pub fn max_rejects_percent(self, percent: f64) -> Self {
        Self { max_rejects: Some(MaxRejects::Percent(percent)), ..self }
    }

    /// Makes every warning an error of the kind [`BadInput`](crate::ErrorKind::BadInput). Notes
    /// stay notes. Flag: `--strict`.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Takes the input as it stands, with no error, warning or note of this kind. Call it again for
    /// more kinds. Flag: `--allow`.
    pub fn allow(mut self, doubt: Doubt) -> Self {
        self.allowed.push(doubt);
        self
    }

    /// Writes [`Report::write_json`](crate::Report::write_json) to this file, all or nothing, once
    /// the job has succeeded. The name `-` is standard output. Flag: `--stats-file`.
    pub fn stats_file(self, path: impl Into<PathBuf>) -> Self {
        Self { stats_file: Some(path.into()), ..self }
    }

    /// Compresses the output, whatever its name. Flag: `--compress`.
    pub fn compress(self, format: Compression) -> Self {
        Self { compression: Some(format), ..self }
    }

    /// How hard to compress: from 1 to 12 for gzip, and from 1 to 19 for zstd. Default: 3.
    /// It is an error if nothing is compressed. Flag: `--compress-level`.
    pub fn compress_level(self, level: i32) -> Self {
        Self { compress_level: Some(level), ..self }
    }

    /// Keeps only the first `count` records of the output. Flag: `--limit`.
    pub fn limit(self, count: u64) -> Self {
        Self { limit: Some(count), ..self }
    }

    /// Makes [`split`](crate::split) write the records into parts of `count` each, whatever their
    /// keys: `part-00000.csv` and so on, each with the header. With no key they keep their input
    /// order, and a csv or tsv needs [`Order::header`](crate::Order::header). Flag: `--rows`.
    pub fn rows_per_part(self, count: u64) -> Self {
        Self { part_size: Some(PartSize::Rows(count)), ..self }
    }

    /// Like [`Self::rows_per_part`], for parts of up to so many `bytes`, before compression and with
    /// the header. A larger record gets a part of its own. The last call of either form counts.
    /// Flag: `--bytes`.
    pub fn bytes_per_part(self, bytes: u64) -> Self {
        Self { part_size: Some(PartSize::Bytes(bytes)), ..self }
    }

    /// Writes each record as one line behind an ASCII key that sorts like it, for other engines.
    /// Keys compare only within one version of tiersort and one order; do not store them.
    /// Flag: `--keyed`.
    pub fn keyed(self, keyed: bool) -> Self {
        Self { keyed, ..self }
    }

    /// With [`Self::keyed`]: takes records from the input at `index` alone, counted from 0, but
    /// reads it as a job over all the inputs would. Earlier inputs are only sampled.
    /// Flag: `--shard`, which counts from 1.
    pub fn shard(self, index: usize) -> Self {
        Self { shard: Some(index), ..self }
    }

    /// Lets another thread follow the job, or cancel it.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: Some(monitor.clone()), ..self }
    }

    pub(crate) fn validate(&self, inputs: usize) -> Result<()> {
        if self.shard.is_some_and(|index| index >= inputs || !self.keyed) {
            let cause = "--shard goes with --keyed, and is the number of one of the inputs";
            return Err(Error::usage(cause).note("drop it to sort all the inputs"));
        }
        match self.max_rejects {
            Some(_) if self.rejects.is_none() => {
                Err(Error::usage("--max-rejects goes with --rejects")
                    .note("add --rejects FILE, for the invalid records to go to"))
            }
            Some(MaxRejects::Percent(percent)) if !(0.0..=100.0).contains(&percent) => {
                Err(Error::usage(format!("--max-rejects {percent}% is out of range"))
                    .note("give a share from 0% to 100%"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn plan(&self) -> Result<Plan> {
        let bytes = self.memory.unwrap_or_else(|| memory::default_budget().max(MIN_MEMORY));
        if bytes < MIN_MEMORY {
            let cause = format!(
                "a memory limit of {} is too small; the least is 16 MiB",
                bytesize::ByteSize(bytes)
            );
            return Err(Error::usage(cause)
                .note("raise --memory; a number without a unit, unlike 512MiB, is bytes"));
        }
        let bytes = bytes.min(crate::os::budget_ceiling().max(MIN_MEMORY));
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
