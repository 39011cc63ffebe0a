//! Logs through the command: when a file is one, and what is said when it cannot be read.

use crate::common::{bash, tiersort};

const BY_TIME: &str = "sort --strict -k time:date";
const BY_LEVEL: &str = "sort --strict -k 'level=error,warn,*'";

/// Sorts `top` and the records, which are given in the true order, from the reverse of it.
#[track_caller]
fn sorts(arguments: &str, top: &str, records: &[&str]) {
    let reversed: String = records.iter().rev().copied().collect();
    tiersort(arguments, format!("{top}{reversed}")).gives(&format!("{top}{}", records.concat()));
}

#[test]
fn a_banner_stays_on_top_even_if_it_names_the_column() {
    let records = ["2024-03-05 09:00:01,500 ERROR a\n", "2024-03-05 09:00:02,000 INFO b c\n"];
    for banner in
        ["", "The level is time\n", "no level, and no time yet\n\n", "Hello, world\n", "# level\n"]
    {
        sorts(BY_TIME, banner, &records);
        sorts(BY_LEVEL, banner, &records);
    }
}

#[test]
fn a_line_with_a_time_or_pairs_is_no_header() {
    sorts(BY_LEVEL, "", &["10:00:01 ERROR bad value\n", "10:00:00 INFO level set\n"]);
    sorts(BY_LEVEL, "", &["2024-03-05T10:00:00Z,ERROR,x\n", "2024-03-05T10:00:00Z,INFO,level\n"]);
    sorts("sort -k ms:num", "", &["ms=5 a\n", "ms=20 ms\n"]);
}

#[test]
fn a_table_stays_a_table() {
    sorts("sort -k time", "START time CMD\n", &["11:00 0:01 vi a b\n", "10:00 0:02 top\n"]);
    sorts("sort -k level", "at level state\n", &["10:00 1 warn\n", "10:01 2 error\n"]);
    sorts("sort -k time", "from 10:00:00\nto 11:00:00\nname time\n", &["a 1\n", "b 2\n"]);
    tiersort(BY_TIME, "seen,note\n2024-03-05 10:00:00,a\n").fails(3, &["\"time\"", "seen"]);
    tiersort("sort -k nmae", "name seen\nbo 2024-03-05\nal 2024-03-06\n").fails(3, &["\"name\""]);
}

#[test]
fn json_lines_become_a_log_for_what_they_lack() {
    sorts(BY_TIME, "", &["{\"ts\":1700000000.5}\n  at a.b\n", "{\"ts\":1700000001000}\n"]);
    sorts(BY_LEVEL, "", &["{\"lvl\":50}\n", "{\"lvl\":30,\"msg\":\"no error\"}\n"]);
    tiersort(BY_TIME, "{\"time\":1700000000}\n  at a.b\n").fails(3, &[":2:", "JSON"]);
}

#[test]
fn the_place_of_a_time_may_move() {
    let access =
        ["a, b - ann [05/Mar/2024:09:00:00 +0000] 1\n", "c - - [05/Mar/2024:09:00:01 +0000] 2\n"];
    sorts(BY_TIME, "", &access);
    let threads = [
        "ERROR [main pool] 2024-03-05 09:00:00 a\nCaused by: time 2024-03-05 23:00:00\n",
        " INFO [main] 2024-03-05 09:00:01 b\n",
        "INFO  [x y z] 2024-03-05 09:00:02 c\n",
    ];
    sorts(BY_TIME, "", &threads);
    sorts(
        BY_TIME,
        "",
        &["    INFO 10:00:00 a\n", "CRITICAL 10:00:01 b\n", "   DEBUG 10:00:02 c\n"],
    );
    sorts(
        BY_TIME,
        "web | up\n",
        &["db-1 | 1:M 05 Mar 2024 09:00:00.1\n", "web | 1:M 05 Mar 2024 09:00:00.2\n"],
    );
    sorts(
        BY_TIME,
        "",
        &["# Time: 2024-03-05T09:00:00Z\nb;\n", "# Time: 2024-03-05T10:00:00Z\na;\n"],
    );
}

#[test]
fn a_time_field_must_hold_a_whole_time() {
    sorts(BY_TIME, "", &["time=9ms ts=1700000000\n", "time=1ms ts=1700000001\n"]);
    sorts(BY_TIME, "", &["date=2024-03-05 time=23:00:00\n", "date=2024-03-06 time=01:00:00\n"]);
    sorts(BY_TIME, "", &["time=2024-03-05 01:00:00 a=1\n", "time=2024-03-05 02:00:00 a=1\n"]);
    sorts(BY_TIME, "", &["10:00:00 due time=1700000001\n", "10:00:01 due time=1700000000\n"]);
}

#[test]
fn a_time_in_a_message_gives_the_file_no_times() {
    let records = ["level=error a=1\n", "level=warn a=2\n", "level=info msg=\"due 10:00:00\"\n"];
    sorts(BY_LEVEL, "", &records);
}

#[test]
fn an_ambiguous_or_impossible_time_is_refused() {
    let log = "05/03/24 09:00:00 a\n13/03/24 08:00:00 b\n";
    tiersort(BY_TIME, log).fails(3, &[":1:", "05/03/24 09:00:00", "--date-format"]);
    tiersort(&format!("{BY_TIME} --date-format '%m/%d/%y %T'"), log).fails(3, &[":2:", "%m/%d/%y"]);
    tiersort(&format!("{BY_TIME} --date-format '%d/%m/%y %T'"), log).gives(log);
    tiersort(BY_TIME, "2024-03-05 09:00:00 a\n2024-02-30 09:00:00 b\n").fails(3, &[":2:", "exist"]);
    tiersort(&format!("{BY_TIME} --year 2023"), "02-29 10:00:00.123 a\n")
        .fails(3, &["29 February"]);
    tiersort(BY_TIME, "[ 1.5] up\n[ 2.5] on and on\n").fails(3, &["--date-format"]);
    sorts(BY_LEVEL, "", &["17/06/09 20:10:40 ERROR a\n  b\n", "17/06/09 20:10:40 INFO c\n"]);
}

#[test]
fn a_pattern_is_for_the_files_that_it_fits() {
    bash(
        "echo '05.03.2024 10:00:00 b' > x; printf '2024-03-05 11:00:00 c\\n2024-03-05 09:00:00 a\\n' > y
        tiersort sort --strict -k time:date --date-format '%d.%m.%Y %T' x y | cut -c21",
    )
    .gives("a\nb\nc\n");
}

#[test]
fn doubts_about_a_log() {
    tiersort(BY_LEVEL, "10:00:00 INFO a\n10:00:01 [crit] b\n").fails(3, &[":2:", "crit"]);
    let joined = "2024-03-05 09:00:00 a\n".repeat(3) + &"Mar  5 08:00:00 h b\n".repeat(2);
    tiersort(BY_TIME, joined).fails(3, &[":3:", "Mar  5 08:00:00", "--record-start"]);
    tiersort(&format!("{BY_TIME} --date-format '%d/%m/%Y %T'"), "05/03/2024 09:00:00.5 a\n")
        .fails(3, &["stops short"]);
    bash("echo '2024-03-05 09:00:00 a' > x; echo '[1.5] b' > y; tiersort sort --strict -k time:date x y")
        .fails(3, &["y:1:", "--date-format"]);
}

#[test]
fn record_start_overrides_the_times() {
    let records = ["> 2024-03-05 09:00:00 a\n2024-03-05 23:00:00 b\n", "> c 2024-03-05 10:00:00\n"];
    sorts(&format!("{BY_TIME} --record-start '^>'"), "top\n", &records);
}

#[test]
fn check_and_split_take_a_log() {
    let log = "printf '10:00:01 INFO a\\n10:00:00 ERROR b\\n  c\\n' > x";
    bash(&format!("{log}; tiersort check -k time:date x")).fails(1, &["x:2"]);
    bash(&format!("{log}; tiersort split -k level=error,info --into d x && cat d/*error.log"))
        .gives("10:00:00 ERROR b\n  c\n");
}

#[test]
fn a_label_suits_its_line() {
    let relabel = "sort -k level=error,info --relabel bad,ok";
    tiersort(relabel, "10:00:00 [SEVERE] a\n").gives("10:00:00 [bad] a\n");
    tiersort(relabel, "{\"lvl\":50}\n").gives("{\"lvl\":\"bad\"}\n");
    tiersort(relabel, "E0305 10:00:00.1 a\n").fails(2, &["bad"]);
}
