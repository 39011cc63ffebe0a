//! A write that fails at any stage leaves the old output whole, and nothing else behind.

use std::fs;

use crate::twins::tiny;
use crate::{ErrorKind, Input, Options, Output, Report, Result};

fn people() -> String {
    (0..2000)
        .map(|n| format!("n{}: {} class\n", n * 7919 % 2000, ["upper", "lower"][n % 2]))
        .collect()
}

fn replace_output(
    options: Options,
    job: impl Fn(Output, &Options) -> Result<Report>,
) -> Result<Report> {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    fs::write(&out, "old").unwrap();
    let outcome = job(Output::path(&out), &options.temp_dir(folder.path()));
    assert_eq!(fs::read(&out).unwrap() == b"old", outcome.is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    outcome
}

#[test]
fn a_full_disk_while_spilling_or_merging() {
    let text = people();
    let class = |out: Output, options: &Options| {
        crate::class([Input::reader("in", text.as_bytes())], out, options)
    };
    let one_pass = replace_output(tiny(2, 200, 16_000), class).unwrap().spilled_bytes;
    let all_passes = replace_output(tiny(2, 200, 1000), class).unwrap().spilled_bytes;
    assert!(one_pass > 0 && all_passes > 2 * one_pass, "{one_pass} {all_passes}");
    // The first two fail while runs are written, the others in the passes that merge them.
    for quota in [0, one_pass / 2, one_pass + 100, 2 * one_pass] {
        let mut options = tiny(2, 200, 1000);
        options.hooks.spill_quota = Some(quota);
        let error = replace_output(options, class).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::System);
        assert!(error.to_string().contains("--temp-dir"), "{error}");
    }
}

#[test]
fn a_full_disk_while_a_partition_spills() {
    let text = "ann teacher\nbo other\n".repeat(500);
    let mut options = tiny(2, 200, 1000);
    options.hooks.spill_quota = Some(5000);
    let outcome = replace_output(options, |out, options| {
        crate::invite([Input::reader("in", text.as_bytes())], out, options)
    });
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::System);
}

#[test]
fn a_job_that_fits_never_touches_the_disk() {
    let (text, options) = (people(), Options::new().temp_dir("no such folder"));
    let report =
        crate::class([Input::reader("in", text.as_bytes())], Output::writer(Vec::new()), &options);
    assert_eq!(report.unwrap().spilled_bytes, 0);
}

#[test]
fn a_small_limit_never_spills() {
    let text = people();
    let report = crate::class(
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
    crate::class(
        [Input::reader("in", text.as_bytes())],
        Output::writer(&mut out),
        &tiny(1, 200, 8000).limit(2),
    )
    .unwrap();
    assert_eq!(out, format!("{}\nn0\n", "x".repeat(3000)).as_bytes());
}
