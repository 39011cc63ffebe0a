//! The command as a stage in a batch job: limits, failed writes, signals.

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::common::{BINARY, Shell, bash, tiersort};

const GUESTS: &str = "tiersort generate invite --rows 200000 > in";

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
    let sort = "sort -k 2 -o out";
    let split = "split -k 2=* --into d";
    let jobs = [(sort, 9), (sort, 15), (split, 1), (split, 2), (split, 15)];
    for (job, signal) in jobs {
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
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        shell.run("ls -A; cat out").gives("out\nold");
    }
}

#[test]
fn process_1_ends_on_sigterm_with_the_usual_code() {
    let isolated = "unshare --map-root-user --pid --fork";
    if bash(&format!("{isolated} true")).code != Some(0) {
        eprintln!("skipped: this system gives us no namespace");
        return;
    }
    // The job has opened its folder by the time that it opens the FIFO.
    bash(&format!(
        "mkfifo in; {isolated} tiersort split -k '1=*' --into d in & exec 5> in
        kill -TERM $(cat /proc/$!/task/$!/children); wait $!; echo $?; ls -A"
    ))
    .gives("143\nin\n");
}

#[test]
fn any_budget_is_held_to_what_ulimit_leaves() {
    let shell = Shell::new();
    let record = format!("a {}\n", "x".repeat(1000));
    fs::write(shell.0.path().join("in"), record.repeat(130_000)).unwrap();
    for (limit, budget) in [("-v 150000", ""), ("-d 100000", ""), ("-v 150000", "-m 4G")] {
        shell
            .run(&format!("ulimit {limit}; tiersort sort -k 1 -j8 {budget} in | cmp - in"))
            .gives("");
    }
    shell
        .run("ulimit -d 12000; cat in | tiersort sort -k 1 -j1 -o out; echo $?; ls -A")
        .gives("4\nin\n")
        .says(&["memory"]);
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
