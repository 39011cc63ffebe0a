//! Folders as input and parts as output, where the command and the file system come in.

use crate::common::{Ran, bash, tiersort};

const FOLDER: &str =
    r"mkdir -p in/sub; printf 'k\nb\n' > in/1.csv; printf 'k\na\n' > in/sub/2.csv;";

#[test]
fn every_command_reads_a_folder() {
    let run = |script: &str| bash(&format!("{FOLDER} {script}"));
    run("tiersort merge -k k in/").gives("k\na\nb\n");
    run("tiersort count -k k in in/sub").gives("2\ta\n1\tb\n");
    run("tiersort check -k k in").fails(1, &["in/sub/2.csv:2"]);
    run("tiersort inspect in | grep ^in").gives("in/1.csv\nin/sub/2.csv\n");
    run("tiersort sort --format lines --with-filename in/sub")
        .gives("in/sub/2.csv:a\nin/sub/2.csv:k\n");
    run("cd in; tiersort sort -k k .").gives("k\na\nb\n");
    bash("mkdir in; echo a other > in/1; echo b doctor > in/2; tiersort invite in")
        .gives("b sensei\na san\n");
}

#[test]
fn an_empty_folder_is_an_empty_input() {
    for command in ["sort -k k", "merge", "check", "count", "invite", "class", "inspect"] {
        bash(&format!("mkdir in; touch in/_SUCCESS; tiersort {command} in <<< x")).gives("");
    }
    bash("mkdir in; tiersort split --rows 5 --into o in; wc -c < o/part-00000.txt").gives("0\n");
}

#[test]
fn links_to_files_are_read_and_links_to_folders_are_not() {
    let links = "ln -s .. in/sub/up; ln -s 1.csv in/again; ln -s in link;";
    bash(&format!("{FOLDER} {links} tiersort sort -k k link")).gives("k\na\nb\n");
    bash(&format!("{FOLDER} ln -s gone in/x; tiersort sort -k k in")).fails(4, &["in/x"]);
}

/// The files that are read from a folder with these `files`, after `script` has run in it.
fn files_read(files: &str, script: &str) -> Ran {
    bash(&format!(
        "mkdir in; cd in; for f in {files}; do mkdir -p $(dirname $f); echo x > $f; done; {script}
        tiersort inspect --allow folder-values . | sed -n 's,^[.]/,,p' | paste -sd' '"
    ))
}

#[test]
fn only_hidden_and_unfinished_files_are_passed_over() {
    files_read("_c1=x/a _k=v .k=v/a _temporary/k=v/a b._COPYING_ b _b", "")
        .gives("_c1=x/a _k=v b\n");
}

#[test]
fn a_file_is_read_once_under_its_own_name() {
    files_read("m ../far", "ln -s m a; ln m z; ln -s ../far x; ln -s ../far y").gives("m x\n");
}

#[test]
fn rotated_logs_come_oldest_first() {
    files_read("a b b.1 b.9.gz b.10.zst b.x c.1 c.2 d/b.1 d/b.2", "")
        .gives("a b.10.zst b.9.gz b.1 b b.x c.1 c.2 d/b.1 d/b.2\n");
    files_read("n1.log n1.log-20240302 n1.log-20240301.gz n1.log-2", "")
        .gives("n1.log-20240301.gz n1.log-20240302 n1.log n1.log-2\n");
    files_read("10.0.0.7 10.0.0.7.1 x x.2024-03-05", "")
        .gives("10.0.0.7.1 10.0.0.7 x.2024-03-05 x\n");
}

#[test]
fn a_folder_with_a_transaction_log_is_refused() {
    for log in ["_delta_log", "t/k=1/_spark_metadata"] {
        let ran = bash(&format!("{FOLDER} mkdir -p in/{log}; tiersort sort -k k in"));
        ran.fails(3, &[log]);
    }
}

#[test]
fn split_leaves_out_only_a_footer_that_is_named() {
    let table = r"printf 'k,n\nb,1\na,2\nend,x\nc,3\n' > t";
    bash(&format!("{table}; tiersort split -k k --footer-start ^end --into o t; cat o/*"))
        .gives("k,n\na,2\nk,n\nb,1\n");
    let gff = r"printf '##gff-version 3\nc1\t.\tgene\n##FASTA\n>c1\n' > t";
    bash(&format!("{gff}; tiersort split -k 1 --into o t")).fails(2, &["--footer-start"]);
    bash(&format!("{gff}; tiersort split -k 1 --footer-start ^##FASTA --into o t; ls o"))
        .gives("c1.tsv\n");
}

#[test]
fn a_run_with_only_invalid_records_replaces_nothing() {
    for command in ["sort -k n:num", "merge -k n:num", "count -k n:num", "dedupe -k n:num"] {
        let run = format!("tiersort {command} --rejects r t -o t");
        bash(&format!(r"printf 'k,n\na,x\n' > t; {run}; echo $?; ls; cat t"))
            .gives("3\nt\nk,n\na,x\n");
    }
}

#[test]
fn the_flags_of_inspect_stand_for_all_that_it_was_given() {
    let table = r"printf 'n,at\nn,at\n-,a=2|03|2024\n7,a=1|04|2024\n' > t";
    let given = "--skip 1 --missing - --extract 'a=(?<day>.*)' --date-format '%d|%m|%Y' --zone CET";
    let keys = "-k n:num -k day:date";
    let flags =
        format!("tiersort inspect {given} --allow rejects {keys} t | sed -n 's/^ *flags://p'");
    bash(&format!(
        "{table}; {flags} > f; eval tiersort sort {keys} \"$(cat f)\" t && ! grep allow f"
    ))
    .gives("n,at\n7,a=1|04|2024\n-,a=2|03|2024\n");
}

#[test]
fn an_input_that_changes_during_the_run_is_not_replaced() {
    for (change, left) in [("echo 3 >> f", "2\n1\n3\n"), ("mv f f.1; echo 4 > f", "4\n")] {
        let run = "tiersort sort --rejects r --format lines f pipe -o f";
        // The pipe takes more than it can hold only once the run has read the file before it.
        let meanwhile = format!("(seq 500000; {change}) > pipe");
        bash(&format!(r"printf '2\n1\n' > f; mkfifo pipe; {meanwhile} & {run}; echo $?; cat [fr]"))
            .gives(&format!("4\n{left}"))
            .says(&["grew or changed"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_file_is_not_replaced() {
    let prepare = r#"chmod 777 .; cp "$(type -P tiersort)" .; echo old > o; chmod 444 o
        [ $UID = 0 ] && user='setpriv --reuid 65534'"#;
    for flag in ["-o", "--rejects", "--stats-file"] {
        bash(&format!("{prepare}; echo a | $user ./tiersort sort {flag} o; echo $?; cat o"))
            .gives("4\nold\n")
            .says(&["read-only"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn temporary_files_are_private() {
    let modes = r"find /proc/$!/fd -lname '*/spill/*' -exec stat -Lc %a {} + | uniq";
    let run = "TMPDIR=spill tiersort sort -m 16MiB --format lines pipe > /dev/null";
    bash(&format!(
        "mkdir spill; mkfifo pipe; {run} & (seq 3000000; {modes} >&3) 3>&1 > pipe; wait"
    ))
    .gives("600\n");
}

#[test]
fn too_many_files_are_refused_before_one_is_made() {
    // No file could take its header.
    let split =
        "(echo id; seq 100001) > t; seq 100001 > ids; ulimit -f 0; tiersort split --into o t";
    bash(&format!("{split} -k id")).fails(3, &["100,000 values"]);
    bash(&format!("{split} -k id=@ids")).fails(2, &["100,000 tiers"]);
    bash("(echo id; seq 100001) | tiersort split -k id --limit 1 --into o; ls o").gives("1.csv\n");
}

#[test]
fn only_a_sam_file_that_keeps_its_order_still_claims_it() {
    let records = "b\t0\tc\t1\t9\t1M\t*\t0\t0\tA\tI\n";
    let sam = format!("@HD\tSO:coordinate\tVN:1.6\tSS:coordinate:x\n@CO\tSO:x\n{records}");
    let unknown = format!("@HD\tSO:unknown\tVN:1.6\n@CO\tSO:x\n{records}");
    for (command, expected) in [("sort", &unknown), ("merge", &unknown), ("dedupe", &sam)] {
        tiersort(&format!("{command} -k QNAME"), &sam).gives(expected);
    }
}

#[test]
fn a_file_that_is_not_text_stops_the_run_by_name() {
    let image = r"printf '\211PNG\r\n\32\n\0\0\0\rIHDR'";
    for make in
        [&format!("{image} >"), &format!("{image} | gzip >"), r"printf 'PAR1\25' >", "mkfifo"]
    {
        for command in ["sort", "merge -k k", "inspect >/dev/null"] {
            bash(&format!("{FOLDER} {make} in/odd; tiersort {command} in")).fails(3, &["in/odd"]);
        }
    }
    bash(r"mkdir in; printf 'bb\0aa\0' > in/x; tiersort sort -z in").gives("aa\0bb\0");
}

#[test]
fn an_earlier_result_in_an_input_folder_is_not_read_again() {
    for flag in ["-o", "--rejects", "--stats-file"] {
        let sort = format!("tiersort sort -k k {flag} in/result in > /dev/null");
        bash(&format!("{FOLDER} {sort} && {sort}")).fails(2, &["in/result"]);
    }
    let sort = "tiersort sort -k k -o in/_all.csv in";
    bash(&format!("{FOLDER} {sort} && {sort} && cat in/_all.csv")).gives("k\na\nb\n");
    bash(&format!("{FOLDER} tiersort sort -k k in > in/all.csv")).fails(2, &["also an input"]);
}

#[test]
fn values_in_the_names_of_folders_get_one_note() {
    let ran = bash(&format!("{FOLDER} mkdir in/dt=2 in/dt=1; tiersort sort -k k --strict in"));
    ran.gives("k\na\nb\n").says(&["note: in/dt=1"]);
    assert_eq!(ran.err.matches("folder-values").count(), 1);
}

#[test]
fn without_a_key_the_shape_decides_what_a_record_is() {
    let parts = |text: &str, flags: &str| {
        bash(&format!(
            "printf '{text}' | tiersort split --rows 1 --into o {flags} && cd o && ls | tail -1 && cat *1.*"
        ))
    };
    parts(r"b c\n\na\n", "").gives("part-00002.txt\n\n");
    parts(r#"{"b":1}\n{"a":2}\n"#, "").gives("part-00001.jsonl\n{\"a\":2}\n");
    parts(r"2024-03-05 10:00:00 b\n2024-03-05 09:00:00 a\n  at x\n", "")
        .gives("part-00001.log\n2024-03-05 09:00:00 a\n  at x\n");
    parts(r#"k;n\nb;1\n"a\nx";2"#, "--header").gives("part-00001.csv\nk;n\n\"a\nx\";2\n");
    parts(r"##x\n#C\tP\nb\t1\na\t2\n", "--no-header").gives("part-00001.tsv\n##x\n#C\tP\na\t2\n");
    parts(r"mail\nb@x\na@x\n", "--header").gives("part-00001.txt\nmail\na@x\n");
    parts(r"k,n\nb,1\na,2\n", "").gives("part-00001.csv\nk,n\na,2\n");
    parts(r"k,v\nb,x\n", "").fails(2, &["--header", "--no-header"]);
    parts(r"b\na\n", "-u").fails(2, &["--unique"]);
}

#[test]
fn parts_are_all_or_nothing() {
    let broken = r#"(echo k,n; seq -f %g,1 200000; echo '"open,1') > t"#;
    bash(&format!("{broken}; tiersort split --rows 50k --header --into o t; echo $?; ls -A"))
        .gives("3\nt\n");
    for size in ["--rows 0", "--bytes 0", "--rows 1 --bytes 1", "--rows 1.5"] {
        bash(&format!("echo a | tiersort split {size} --into o")).fails(2, &[]);
    }
}
