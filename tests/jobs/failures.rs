//! A job that fails or is cancelled at any stage leaves the old output whole, and nothing else behind.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use tiersort::twins::{tiny, with_small_disk};
use tiersort::{ErrorKind, Input, Monitor, Options, Output, Phase, Report, Result};

use super::order;

fn people() -> String {
    (0..2000)
        .map(|n| format!("n{}: {} class\n", n * 7919 % 2000, ["upper", "lower"][n % 2]))
        .collect()
}

fn replace_output(
    options: Options,
    job: impl FnOnce(&Path, &Options) -> Result<Report>,
) -> Result<Report> {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    fs::write(&out, "old").unwrap();
    let outcome = job(&out, &options.temp_dir(folder.path()));
    assert_eq!(fs::read(&out).unwrap() == b"old", outcome.is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    outcome
}

#[test]
fn a_full_disk_while_spilling_or_merging() {
    let text = people();
    let class = |out: &Path, options: &Options| {
        tiersort::class([Input::reader("in", text.as_bytes())], Output::path(out), options)
    };
    let one_pass = replace_output(tiny(2, 200, 16_000), class).unwrap().spilled_bytes;
    let all_passes = replace_output(tiny(2, 200, 1000), class).unwrap().spilled_bytes;
    assert!(one_pass > 0 && all_passes > 2 * one_pass, "{one_pass} {all_passes}");
    // The first two fail while runs are written, the others in the passes that merge them.
    for quota in [0, one_pass / 2, one_pass + 100, 2 * one_pass] {
        let options = with_small_disk(tiny(2, 200, 1000), quota);
        let error = replace_output(options, class).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::System);
        assert!(error.to_string().contains("--temp-dir"), "{error}");
    }
}

#[test]
fn a_full_disk_while_a_partition_spills() {
    let text = "ann teacher\nbo other\n".repeat(500);
    let options = with_small_disk(tiny(2, 200, 1000), 5000);
    let outcome = replace_output(options, |out, options| {
        tiersort::invite([Input::reader("in", text.as_bytes())], Output::path(out), options)
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::System);
}

#[test]
fn a_job_that_fits_never_touches_the_disk() {
    let text = people();
    let options = Options::new().temp_dir("no such folder");
    let report = tiersort::class(
        [Input::reader("in", text.as_bytes())],
        Output::writer(Vec::new()),
        &options,
    );
    assert_eq!(report.unwrap().spilled_bytes, 0);
}

#[test]
fn a_small_limit_never_spills() {
    let text = people();
    let report = tiersort::class(
        [Input::reader("in", text.as_bytes())],
        Output::writer(Vec::new()),
        &tiny(1, 200, 8000).limit(5),
    );
    assert_eq!(report.unwrap().spilled_bytes, 0);
}

#[test]
fn a_huge_record_gets_in_beside_what_a_limit_has_kept() {
    let text = format!("{}{}: upper upper class\n", people(), "x".repeat(3000));
    let mut out = Vec::new();
    tiersort::class(
        [Input::reader("in", text.as_bytes())],
        Output::writer(&mut out),
        &tiny(1, 200, 8000).limit(2),
    )
    .unwrap();
    assert_eq!(out, format!("{}\nn0\n", "x".repeat(3000)).as_bytes());
}

/// Cancels a job at the reader's end, or at its first read or write past so many bytes.
struct Canceller<'a> {
    monitor: &'a Monitor,
    unread: &'a [u8],
    cancel_after: usize,
    passed: usize,
}

impl<'a> Canceller<'a> {
    fn new(monitor: &'a Monitor, unread: &'a [u8], cancel_after: usize) -> Self {
        Self { monitor, unread, cancel_after, passed: 0 }
    }

    fn pass(&mut self, len: usize) -> io::Result<usize> {
        self.passed += len;
        if len == 0 || self.passed > self.cancel_after {
            self.monitor.cancel();
        }
        Ok(len)
    }
}

impl Read for Canceller<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let len = self.unread.read(target)?;
        self.pass(len)
    }
}

impl Write for Canceller<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pass(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A megabyte that is in order by its first column.
fn long_table() -> String {
    let row = |n| format!("{n:04},{},{}\n", n % 2, "x".repeat(500));
    ["id,parity,text\n".to_owned()].into_iter().chain((0..2000).map(row)).collect()
}

type TableJob = fn(Input, Output, &Options) -> Result<Report>;

const JOBS: [TableJob; 4] = [
    |input, out, options| tiersort::sort(&order(&["parity=1,0"]), [input], out, options),
    |input, out, options| tiersort::sort(&order(&["id:desc"]), [input], out, options),
    |input, out, options| tiersort::merge(&order(&["id"]), [input], out, options),
    |input, out, options| tiersort::count(&order(&["id", "text"]), [input], out, options),
];

#[test]
fn a_job_that_is_cancelled_while_reading_stops_and_commits_nothing() {
    let text = long_table();
    let check: TableJob = |input, _, options| tiersort::check(&order(&["id"]), [input], options);
    // `split` is the one that writes a folder.
    for job in JOBS.into_iter().chain([check]).map(Some).chain([None]) {
        for cancel_after in [300_000, usize::MAX] {
            let monitor = Monitor::new();
            let mut reader = Canceller::new(&monitor, text.as_bytes(), cancel_after);
            let outcome =
                replace_output(tiny(2, 2048, 100_000).monitor(&monitor), |out, options| {
                    let options = options.clone().rejects(out.with_extension("bad"));
                    let input = Input::reader("in", &mut reader);
                    match job {
                        Some(job) => job(input, Output::path(out), &options),
                        None => tiersort::split(
                            &order(&["parity"]),
                            [input],
                            out.with_extension("d"),
                            &options,
                        ),
                    }
                });
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
            assert!(reader.passed <= cancel_after.saturating_add(100_000));
        }
    }
}

#[test]
fn a_job_that_is_cancelled_while_writing_stops() {
    let text = long_table();
    for job in JOBS {
        for store in [50_000, 1 << 24] {
            let monitor = Monitor::new();
            let mut writer = Canceller::new(&monitor, b"", 0);
            let options = tiny(2, 2048, store).monitor(&monitor);
            let outcome =
                job(Input::reader("in", text.as_bytes()), Output::writer(&mut writer), &options);
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
            assert!((1..600_000).contains(&writer.passed), "{}", writer.passed);
        }
    }
}

#[test]
fn a_job_that_is_cancelled_between_merge_passes_never_begins_to_write() {
    let text = people().repeat(10);
    let monitor = Monitor::new();
    let options = tiny(1, 200, 1000).monitor(&monitor);
    let class = |out: &Path, options: &Options| {
        tiersort::class([Input::reader("in", text.as_bytes())], Output::path(out), options)
    };
    let outcome = std::thread::scope(|scope| {
        let job = scope.spawn(|| replace_output(options, class));
        while monitor.progress().phase == Phase::Reading && !job.is_finished() {
            std::thread::yield_now();
        }
        monitor.cancel();
        job.join().unwrap()
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(monitor.progress().phase, Phase::Merging);
}
