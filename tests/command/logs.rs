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
    sorts("sort -k time", "from 10:00:00\nto 11:00:00\n\nname time\n", &["a 1\n", "b 2\n"]);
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
    sorts(BY_TIME, "", &["23:00:00 time=1709679600\n", "01:00:00 time=1709686800\n"]);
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
    tiersort("sort -k 'level=warn,*'", "10:00:00 INFO a\n10:00:01 [crit] b\n")
        .says(&[":2:", "crit"]);
    let joined = "2024-03-05 09:00:00 a\n".repeat(3) + &"Mar  5 08:00:00 h b\n".repeat(2);
    tiersort(BY_TIME, joined).fails(3, &[":4:", "Mar  5 08:00:00", "--record-start"]);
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

#[test]
fn a_time_at_the_place_starts_a_record_in_any_spelling() {
    let records = [
        "db  | 25/03/2024 09:00:00 a\n",
        "web | 2024-03-25T09:00:01 b\nweb | Mar 25 23:00:00 less full\n  2024-03-25 23:00:00\n",
        "db  | [Mon Mar 25 09:00:02 2024] c\nweb | 1234567890 is no time of these days\n",
        "web | 2024-03-25T09:00:03 d\n",
    ];
    sorts(&format!("{BY_TIME} --allow ambiguous-format"), "", &records);
    let zones = "2024-03-05 09:00:00 a\n2024-03-05 09:00:00 -0500 b\n2024-03-05 10:00:00 c\n";
    tiersort(BY_TIME, zones).fails(3, &["mixed-zones"]);
    let records =
        ["2024-03-05 09:00:00 a\n", "2024-03-05 10:00:00 c\n", "2024-03-05 09:00:00 -0500 b\n"];
    sorts(&format!("{BY_TIME} --zone UTC"), "", &records);
}

#[test]
fn a_time_that_cannot_be_read_is_never_passed_over() {
    let [odd, late, early] =
        ["240305 09:00:01 b\n", "2024-03-05 09:00:02 c\n", "2024-03-05 09:00:00 a\n"];
    let log = [late, odd, early].concat();
    tiersort(BY_TIME, &log).fails(3, &["unread-time", "%y%m%d"]);
    tiersort("sort -k time:date --allow unread-time", &log).gives(&[early, late, odd].concat());
    sorts(&format!("{BY_TIME} --date-format '%y%m%d %T'"), "", &[early, odd, late]);
    tiersort("sort -k time:date", [odd, late, early].concat()).fails(3, &[":1:", "%y%m%d"]);
    let sources =
        "a | 2024-03-05 09:00:02 c\nb | 1:M 05 Mar 2024 09:00:01 b\na | 2024-03-05 09:00:00 a\n";
    tiersort(BY_TIME, sources).fails(3, &[r"--record-start '\d:\d\d:\d\d'"]);
    let records: Vec<_> = sources.split_inclusive('\n').rev().collect();
    sorts(&format!(r"{BY_TIME} --record-start '\d:\d\d:\d\d'"), "", &records);
}

#[test]
fn each_log_settles_its_own_day_and_month() {
    let files = "printf '25/03/2024 09:00 c\\n02/03/2024 09:00 b\\n' > x
        printf '03/26/2024 09:00 d\\n02/03/2024 09:00 a\\n' > y; echo '02/03/2024 09:00 e' > z";
    bash(&format!("{files}; tiersort {BY_TIME} x y | cut -c18")).gives("a\nb\nc\nd\n");
    bash(&format!("{files}; tiersort {BY_TIME} x z")).fails(3, &["z:1:", "--date-format"]);
    bash(&format!("{files}; tiersort inspect -k time:date y | grep -o -e '--date.*'"))
        .gives("--date-format '%m/%d/%Y %H:%M'\n");
}

#[test]
fn the_first_table_settles_day_and_month_for_all() {
    let files = "printf 'd\\n25/03/2024\\n' > x; printf 'd\\n01/04/2024\\n04/03/2024\\n' > y
        printf 'd\\n03/25/2024\\n' > z";
    bash(&format!("{files}; tiersort sort -k d:date x y"))
        .gives("d\n04/03/2024\n25/03/2024\n01/04/2024\n");
    bash(&format!("{files}; tiersort sort -k d:date x z")).fails(3, &["z:2:", "day-month-year"]);
    sorts("sort --strict -k 1:date", "", &["12/31/1999,a\n", "1/2/2000,b\n"]);
    tiersort("sort -k d:date", "d\n1/25/45\n").fails(3, &["century", "%m/%d/%y"]);
}

#[test]
fn a_field_wins_over_a_message() {
    let records = [
        "{\"m\":\"due 2030-01-01 00:00:00\",\"n\":1900000000,\"at\":\"2024-03-05T09:00:00Z\",\"k\":\"Error\"}\n",
        "{\"m\":\"an error\",\"n\":1800000000,\"at\":\"2024-03-05T09:00:01Z\",\"k\":\"WARN+2\"}\n",
        "{\"m\":\"an error, due 2020-01-01 00:00:00\"}\n",
    ];
    sorts(&format!("{BY_TIME} --allow ambiguous-format"), "", &records);
    sorts(BY_LEVEL, "", &records);
    sorts(
        BY_LEVEL,
        "",
        &["{\"level\":400,\"name\":\"ERROR\"}\n", "{\"level\":300,\"name\":\"WARNING\"}\n"],
    );
    sorts(BY_LEVEL, "", &["{\"PRIORITY\":\"3\"}\n", "{\"PRIORITY\":\"6\",\"m\":\"no error\"}\n"]);
    sorts(BY_LEVEL, "", &["level=3 severity=error\n", "level=4 severity=warning\n"]);
    sorts(BY_LEVEL, "", &["x priority=6 error\n", "x priority=3\n"]);
    sorts(BY_TIME, "", &["ts=1700000000 body={\"ts\":1700000009}\n", "ts=1700000001 a=1\n"]);
}

#[test]
fn an_object_may_span_lines() {
    let object = |day, level| {
        format!(
            "{{\n  \"rows\": [\n    {{\"ts\": 1700000000}}\n  ],\n  \"ts\": \"2024-03-0{day}\",\n  \"level\": \"{level}\"\n}}\n"
        )
    };
    for arguments in [BY_TIME, BY_LEVEL] {
        sorts(&format!("{arguments} --format log"), "", &[&object(4, "error"), &object(5, "warn")]);
    }
}

#[test]
fn a_priority_yields_to_a_label() {
    let records = [
        "<11>Mar  5 09:00:00 h a\n",
        "<14>Mar  5 09:00:00 h [warn] b\n",
        "<14>Mar  5 09:00:00 h no error\n",
    ];
    sorts(BY_LEVEL, "", &records);
    tiersort("count -k level", records.concat()).gives("1\terr\n1\twarn\n1\tinfo\n");
    tiersort("sort -k 'level=error,*' --relabel bad,ok", records[0]).fails(2, &["bad"]);
}

#[test]
fn a_priority_yields_to_a_level_in_a_field_or_a_code() {
    let records = [
        "<30>Mar  5 09:00:00 h app: level=error msg=down\n",
        "<30>Mar  5 09:00:00 h app: {\"level\":\"error\"}\n",
        "<30>Mar  5 09:00:00 h app: crlevel=critical level=\"warning\"\n",
        "<30>Mar  5 09:00:00 h %ASA-4-106014: denied\n",
        "<28>Mar  5 09:00:00 h app: severity=high action=alert\n",
        "<30>Mar  5 09:00:00 h app: the level error is gone\n",
    ];
    tiersort("count -k level", records.concat()).gives("2\terror\n3\twarning\n1\tinfo\n");
    let mixed = "<30>1 2024-03-05T09:00:00Z h app - - - level=error msg=down\n".repeat(2)
        + "time=2024-03-05T09:00:00Z level=info\n";
    tiersort("count -k level --record-start .", mixed).gives("2\terror\n1\tinfo\n");
}

#[test]
fn a_slow_query_keeps_its_unix_time() {
    let query = |second: u8| {
        format!(
            "# Time: 2024-03-05T10:00:0{second}Z\n# Rows: 1\nSET timestamp=170963280{second};\nselect 1;\n"
        )
    };
    sorts(BY_TIME, "", &[&query(1), &query(2), &query(3)]);
}

#[test]
fn a_time_with_no_type_has_to_be_read() {
    for second_time in ["240305  9:00:01", "240305 09:00:01"] {
        let log = format!("240305 09:00:00 started\n{second_time} ready\n");
        tiersort("sort -k time", log).fails(3, &["--date-format"]);
    }
    tiersort("sort -k time", "2024-03-05 10:00:01 a\n2024-03-05 10:00:83 b\n")
        .fails(3, &["10:00:83"]);
}

#[test]
fn rejects_are_offered_only_where_some_record_is_valid() {
    let offers = |log: &str| tiersort("sort -k time", log).err.contains("--rejects");
    assert!(offers("2024-03-05 10:00:83 a\n2024-03-05 10:00:02 b\n"));
    assert!(!offers("07/11/2022-10:29:01.8 a\n07/11/2022-10:29:02.8 b\n"));
}

#[test]
fn another_log_on_top_is_no_banner() {
    let requests = "127.0.0.1 -  05/Mar/2024:10:00:10 +0000 \"GET /\" 200\n".repeat(30);
    let log = "[05-Mar-2024 10:00:00] NOTICE: fpm is running\n".repeat(2) + &requests;
    tiersort("count -k time:day", &log).fails(3, &["in:1:", "--record-start"]);
    tiersort(r"count -k time:day --record-start '\d:\d\d:\d\d'", &log).gives("32\t2024-03-05\n");
}

#[test]
fn a_cef_event_has_its_severity_as_its_level() {
    let records = [
        "Mar  5 09:00:00 h CEF:0|V|P|1|2|Worm \\| found|10|src=a\n",
        "Mar  5 09:00:00 h CEF:0|V|P|1|3|Scan|Medium|src=b\n",
        "Mar  5 09:00:00 h CEF:0|V|P|1|1|No error|1|src=c\n",
    ];
    sorts(BY_LEVEL, "", &records);
    sorts("sort -k level", "", &records);
}

#[test]
fn the_field_that_most_lines_use_is_their_time() {
    let records = [
        "ts=2024-03-05T09:00:00Z msg=due time=2024-04-01T00:00:00Z\n",
        "time=2024-03-05T09:30:00Z msg=other\n",
        "ts=2024-03-05T10:00:00Z msg=a\n",
        "ts=2024-03-05T11:00:00Z msg=b\n",
        "ts=2024-03-05T12:00:00Z msg=c\n",
    ];
    sorts("sort -k time", "", &records);
    sorts("sort -k time --format log", "", &records);
}

#[test]
fn a_stray_unix_time_is_no_file_s_time() {
    let log = "user=ann level=warn\nSET timestamp=1709632809\nuser=bo level=error\n";
    tiersort(BY_LEVEL, log)
        .gives("user=bo level=error\nuser=ann level=warn\nSET timestamp=1709632809\n");
}

#[test]
fn a_w3c_log_has_its_date_in_its_time() {
    let records = ["2024-03-05 23:00:00 a\n", "2024-03-06 01:00:00 b\n"];
    sorts(BY_TIME, "#Fields: date time s\n", &records);
    sorts(
        &format!("{BY_TIME} --date-format %T"),
        "#Fields: date time s\n",
        &[records[1], records[0]],
    );
}

#[test]
fn pm_counts_in_a_log_whose_hours_are_mostly_of_one_digit() {
    let records = ["9:00:00 AM", "12:30:00 PM", "1:00:00 PM", "2:00:00 PM", "11:00:00 PM"]
        .map(|clock| format!("Mar 5, 2024 {clock} up\n"));
    sorts(BY_TIME, "", &records.each_ref().map(String::as_str));
}

#[test]
fn prose_settles_no_field_and_starts_no_record() {
    sorts(
        BY_LEVEL,
        "",
        &["10:00:00 uid=0 an error\n", "10:00:01 uid=0 a warning\n", "10:00:02 up status=error\n"],
    );
    let records =
        ["1 n1 hw up 1709632801\nIt was due at 2030-01-01 00:00:00\n", "2 n2 hw up 1709632802\n"];
    sorts(&format!("{BY_TIME} --allow ambiguous-format"), "", &records);
}
