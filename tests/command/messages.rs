//! Standard error as JSON, and the warning about an output's name.

use serde_json::{Value, json};

use crate::common::{Ran, bash};

fn objects(ran: &Ran) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{}", ran.err));
    ran.err.lines().map(parse).collect()
}

/// The exit code, and the level, kind, file and line of the one message.
fn outline(script: &str) -> Value {
    let ran = bash(&format!("t() {{ tiersort --message-format json \"$@\"; }}; {script}"));
    let [message] = &objects(&ran)[..] else { panic!("{script}: {}", ran.err) };
    assert!(message["message"].as_str().is_some_and(|text| !text.contains('\n')), "{message}");
    assert!(message["help"].as_array().unwrap().iter().all(Value::is_string), "{message}");
    json!([ran.code, message["level"], message["kind"], message["file"], message["line"]])
}

#[test]
fn every_message_is_one_object() {
    let sums = r"printf 'id,n\n7,5\n3,20\nTotal,25\n' > s;";
    let usage = json!([2, "error", "usage", null, null]);
    for (script, expected) in [
        ("t sort --nope", usage.clone()),
        ("t split", usage.clone()),
        ("t", usage.clone()),
        ("t sort -j many", usage.clone()),
        ("t sort -nr", usage.clone()),
        ("t sort -k a:nmu", usage.clone()),
        ("tiersort sort --nope --message-format=json", usage.clone()),
        ("t generate invite --rows 1 --variant deep", usage),
        ("t sort absent", json!([4, "error", "system", "absent", null])),
        ("t man > /dev/full", json!([4, "error", "system", "<stdout>", null])),
        ("seq 9 10 | t check", json!([1, "error", "out-of-order", "<stdin>", 2])),
        ("echo a chef | t invite", json!([3, "error", "bad-input", "<stdin>", 1])),
        (&format!("{sums} t sort -k n:num s"), json!([0, "warning", "total-row", "s", 4])),
        (&format!("{sums} t sort -k n:num s --strict"), json!([3, "error", "total-row", "s", 4])),
        ("t generate table --rows 1 -o t.xz", json!([3, "error", "output-name", "t.xz", null])),
    ] {
        assert_eq!(outline(script), expected, "{script}");
    }
}

#[test]
fn the_stats_come_last_and_progress_is_not_shown() {
    let flags = "--message-format json --progress --stats --rejects bad --strict";
    let ran = bash(&format!("printf 'a other\\nb chef\\n' | tiersort invite {flags}"));
    let [note, stats] = &objects(ran.gives("a san\n"))[..] else { panic!("{}", ran.err) };
    assert_eq!(
        json!([note["level"], note["kind"], stats["rejected"]]),
        json!(["note", "rejects", 1])
    );
}

#[test]
fn a_name_that_promises_another_format_stops_the_run() {
    for name in ["o.xlsx", "o.PARQUET", "o.bam", "o.csv.xz", "o.tar.gz"] {
        let sort = format!("tiersort sort -o {name} <<< a");
        bash(&format!("{sort}; echo $?; ls")).gives("3\n").says(&[name, "--allow output-name"]);
        assert_eq!(bash(&format!("{sort} --strict --allow output-name")).gives("").err, "");
    }
}

#[test]
fn a_binary_table_is_never_replaced_by_text() {
    for make in [r"printf 'PK\3\4..'", r"printf 'PAR1\25..'", r"printf 'BAM\1..' | gzip"] {
        for flag in ["-o", "--rejects", "--stats-file"] {
            let sort = format!("echo a | tiersort sort --allow output-name {flag} f");
            bash(&format!("{make} | tee old > f; {sort}; echo $?; cmp f old")).gives("2\n");
        }
    }
    bash("echo b > f.xlsx; echo a | tiersort sort --allow output-name -o f.xlsx; cat f.xlsx")
        .gives("a\n");
}
