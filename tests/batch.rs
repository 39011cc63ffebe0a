//! The command as a stage in a batch job: codecs, limits, failed writes, signals.

#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use common::{BINARY, Shell, bash, tiersort};

const GUESTS: &str = "tiersort generate invite --rows 200000 > in";

#[test]
fn compressed_output_is_the_same_on_any_threads_and_reads_back() {
    for name in ["out.gz", "out.zst"] {
        bash(&format!(
            "tiersort generate table --rows 60000 > in; tiersort sort -k host in > plain
            tiersort sort -k host -j1 in -o {name}; mv {name} one; tiersort sort -k host -j3 -m 200M in -o {name}
            cmp one {name} && tiersort sort -k host {name} | cmp - plain"
        ))
        .gives("");
        bash(&format!("tiersort invite -o {name} && test -s {name} && tiersort invite {name}"))
            .gives("");
    }
}

#[test]
fn damaged_streams_are_bad_input() {
    for format in ["gzip", "zstd"] {
        let whole = format!(
            "tiersort generate table --rows 9000 | tiersort sort -k id --compress {format} > whole"
        );
        bash(&format!("{whole}; head -c -3 whole > in; tiersort sort -k id in"))
            .fails(3, &["in:", format]);
        bash(&format!("{whole}; (cat whole; echo junk) > in; tiersort sort -k id in"))
            .fails(3, &[format]);
    }
    tiersort("invite", b"\xff\xfea\0 \0\x00\xd8x\0").fails(3, &["UTF-16"]);
}

#[test]
fn a_zstd_window_counts_against_the_budget() {
    let mut encoder = zstd::Encoder::new(b"\x50\x2a\x4d\x18\0\0\0\0".to_vec(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.write_all(b"a other\n").unwrap();
    encoder.flush().unwrap();
    let stream = encoder.finish().unwrap();
    tiersort("invite -m 64M --rejects bad", &stream).fails(3, &["zstd window", "--memory"]);
    tiersort("invite -m 1G", &stream).gives("a san\n");
}

#[test]
fn other_formats_are_named() {
    let formats: [(&[u8], _); 5] = [
        (b"PK\x03\x04", "xlsx"),
        (b"PAR1\x15", "Parquet"),
        (b"\xfd7zXZ\0", "xz"),
        (b"BZh91AY&SY", "bzip2"),
        (b"a\0,\0b\0\n\0", "UTF-16"),
    ];
    formats.iter().for_each(|(start, name)| tiersort("sort -k 1", start).fails(3, &[name]));
    tiersort("sort -k 1", "PAR1 x\nBZh y\n").gives("BZh y\nPAR1 x\n");
    bash("tiersort invite .").fails(4, &["directory"]);
}

#[test]
fn a_record_may_be_an_eighth_of_the_budget() {
    let line = |len: usize| format!("a other\n{} doctor\n", "x".repeat(len - 7));
    assert_eq!(tiersort("invite -m 16M", line(2 << 20)).out.len(), (2 << 20) + 7);
    tiersort("invite -m 16M --rejects bad", line((2 << 20) + 1))
        .fails(3, &["in:2:", "2.0 MiB", "--memory"]);
    tiersort("sort -k k -m 16M", format!("k,v\na,\"{}", "b,c\n".repeat(1 << 20)))
        .fails(3, &["in:2:", "quote"]);
}

#[test]
fn a_failed_write_leaves_everything_as_it_was() {
    let after = "echo $?; cat out bad; ls -A";
    let before = "echo old > out; echo older > bad; ulimit -f 100";
    bash(&format!("{GUESTS}; {before}; tiersort invite in -o out; {after}"))
        .gives("4\nold\nolder\nbad\nin\nout\n")
        .says(&["out:"]);
    bash(&format!("{GUESTS}; {before}; tiersort class in -o out --rejects bad; {after}"))
        .gives("4\nold\nolder\nbad\nin\nout\n")
        .says(&["bad:"]);
    bash(&format!(
        "{GUESTS}; ulimit -f 100; tiersort split --skip 1 -k '2=*' --into d in; echo $?; ls -A"
    ))
    .gives("4\nin\n");
}

#[test]
fn a_failed_merge_ends_on_a_whole_record() {
    let merge = "(echo n,p; seq -f '%g,hello' 99999; echo 5,bad) > in; tiersort merge -k n:num -m 16M in in";
    bash(&format!("{merge} | tail -c 7; echo $?; {merge} > out; tail -c 7 out"))
        .gives(",hello\n1\n,hello\n");
}

#[test]
fn a_redirected_file_is_shared_and_left_as_plain_writes_would() {
    let sort = "tiersort sort -j2 -k 'severity=low,*' in";
    bash(&format!(
        "tiersort generate table --size 24MB > in; {{ {sort} & {sort}; wait; }} > out
        echo $(($(wc -c < out) - 2 * $(wc -c < in))) $(tr -cd '\\0' < out | wc -c)
        for j in 1 2; do (ulimit -f 100; tiersort sort -j$j -k 'severity=*' in > out); echo $? $(($(du -k out | cut -f1) < 999)); done"
    ))
    .gives("0 0\n4 1\n4 1\n");
}

#[test]
fn outputs_that_are_not_plain_files() {
    bash("{ echo a; echo b other | tiersort invite -o /dev/stdout; echo c; } > f; cat f")
        .gives("a\nb san\nc\n");
    bash("echo a > f; echo b other | tiersort invite -o /dev/fd/5 5>> f; cat f")
        .gives("a\nb san\n");
    bash("mkfifo p; cat p & echo b other | tiersort invite -o p; wait; test -p p").gives("b san\n");
    bash("ln -s new link; echo b other | tiersort invite -o link; cat new").gives("b san\n");
    bash("tiersort invite -o nowhere/out").fails(4, &["nowhere/out"]);
}

#[test]
fn an_output_that_is_not_what_it_seems() {
    bash("echo b other > f; tiersort invite f > f").fails(2, &["also an input", "-o"]);
    bash("echo b other > f; tiersort invite < f >> f; echo $?; cat f").gives("2\nb other\n");
    bash("tiersort invite < /dev/null > /dev/null").gives("");
    bash("echo b other | tiersort invite -o f.XZ; cat f.XZ").gives("b san\n").says(&["no xz file"]);
}

#[test]
fn rejects_never_replace_anything_that_the_job_needs() {
    for clash in [
        "--rejects in < in",
        "--rejects link in",
        "--rejects tiers in",
        "--rejects ./new -o new in",
        "--rejects o in > o",
    ] {
        bash(&format!(
            "echo a > tiers; echo b > in; ln in link; tiersort sort -k 1=@tiers {clash}"
        ))
        .fails(2, &["--rejects"]);
    }
}

#[test]
fn spilling_and_merging_need_few_descriptors() {
    bash(
        "tiersort generate table --rows 400000 > in; tiersort sort -k host in > want; ulimit -n 24
        tiersort sort -k host -m 16M --stats in 2> stats -o out && cmp out want && grep -c 'spilled_bytes\":[1-9]' stats
        for i in $(seq 60); do printf 'n\\n%s\\n' $i > $i.csv; done; tiersort merge -k n:num *.csv | cmp - <(echo n; seq 60)",
    )
    .gives("1\n");
}

#[test]
fn stats_are_one_json_line() {
    let ran = tiersort(
        "sort -k 'k:desc=a\"b,*' --stats --rejects bad",
        "k,v\na\"b,1\n\nx,2\ny,3\nz,4,5\n",
    );
    let stats: serde_json::Value = serde_json::from_str(ran.err.lines().last().unwrap()).unwrap();
    let counts = ["records", "rejected", "dropped", "bytes_in", "bytes_out", "spilled_bytes"]
        .map(|name| stats[name].as_u64());
    assert_eq!(counts, [3, 1, 1, 25, 18, 0].map(Some));
    assert_eq!(
        stats["tiers"],
        serde_json::json!([{"label": "other", "count": 2}, {"label": "a\"b", "count": 1}])
    );
}

fn start(shell: &Shell, arguments: &str) -> Child {
    let mut command = Command::new(BINARY);
    command.args(arguments.split(' ')).current_dir(shell.0.path()).env("TMPDIR", shell.0.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_kill_in_mid_run_leaves_the_old_output_and_nothing_else() {
    let jobs = [("sort -k 2 -o out", &[9, 15][..]), ("split -k 2=* --into d", &[1, 2, 15])];
    for (job, signal) in
        jobs.iter().flat_map(|(job, signals)| signals.iter().map(move |signal| (job, signal)))
    {
        // A signal that the tests inherited as ignored is rightly ignored.
        if bash(&format!("trap -p {signal}")).out.contains("''") {
            continue;
        }
        let shell = Shell::new();
        fs::write(shell.0.path().join("out"), "old").unwrap();
        let mut child = start(&shell, &format!("{job} -m 16M --rejects bad"));
        // Once it has taken this much, it has spilled, and it waits for more.
        let mut stdin = child.stdin.take().unwrap();
        stdin
            .write_all("some words to be sorted and spilled\n".repeat(600_000).as_bytes())
            .unwrap();
        shell.run(&format!("kill -{signal} {}", child.id())).gives("");
        assert_eq!(child.wait().unwrap().signal(), Some(*signal));
        shell.run("ls -A; cat out").gives("out\nold");
    }
}

#[test]
fn a_file_that_shrinks_is_a_message_not_a_crash() {
    for input in ["in", "-"] {
        let shell = Shell::new();
        fs::write(shell.0.path().join("in"), "a chef\n".repeat(2_000_000)).unwrap();
        // Nobody reads the rejects at first, which holds the job in the middle of the file.
        let script = format!("exec {BINARY} invite -j2 --rejects /dev/stdout -o out {input} < in");
        let mut command = Command::new("bash");
        command.args(["-c", &script]).current_dir(shell.0.path());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        fs::write(shell.0.path().join("in"), "").unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(4));
        assert!(String::from_utf8_lossy(&output.stderr).contains(": the file shrank"));
        shell.run("ls -A").gives("in\n");
    }
}

#[test]
fn help_completions_and_the_manual() {
    for command in
        ["invite", "class", "sort", "check", "merge", "split", "generate", "completions", "man"]
    {
        assert!(bash(&format!("tiersort {command} --help")).out.contains("Examples:"), "{command}");
    }
    assert!(bash("tiersort completions bash").out.contains("--limit-per-tier"));
    let page = bash("tiersort man").out;
    assert!(page.contains(".SH \"TIERSORT MERGE\"") && page.contains(".SS RUNNING"), "{page}");
    bash("tiersort completions zsh | true; tiersort generate table --size 1TB | head -c1")
        .gives("i");
    bash("tiersort invite --progress").says(&["ing 0 B", "B/s"]);
}
