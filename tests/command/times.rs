//! Zones, years and days through the command, and the flags that settle what times leave open.

use crate::common::{bash, tiersort};

/// The call stops with `kind`, and succeeds with each of the flags that the error offers.
#[track_caller]
fn stops(kind: &str, arguments: &str, input: &str, offers: &[&str]) {
    let allow = format!("--allow {kind}");
    for flag in offers.iter().chain([&&*allow]) {
        tiersort(arguments, input).fails(3, &[flag]);
        let ran = tiersort(&format!("{arguments} {flag}"), input);
        assert_eq!(ran.code, Some(0), "{flag}: {}", ran.err);
    }
}

fn syslog(months: &str) -> String {
    months.split(' ').map(|month| format!("{month} 29 10:00:00 host up\n")).collect()
}

#[test]
fn a_window_and_a_day_go_by_the_time_as_written() {
    let [early, late] = ["2024-03-05T01:00:00+09:00 a\n", "2024-03-05T23:00:00+09:00 b\n"];
    let log = [early, late].concat();
    let until = |end: &str| tiersort(&format!("sort -k time:date --until {end}"), &log);
    until("2024-03-05T15:00").gives(early);
    until("2024-03-05T15:00Z").gives(&log);
    until("2024-03-05T15:00 --zone UTC").gives(&log);
    until("2024-03-05T15:00 --since 2024-03-05T00:00+09:00").gives(early);
    tiersort("count -k time:day", &log).gives("2\t2024-03-05\n");
    tiersort("count -k time:hour", early).gives("1\t2024-03-04T16:00Z\n");
}

#[test]
fn a_merge_that_seeks_finds_a_window_as_written() {
    let line =
        |n: u32| format!("2024-03-{:02}T{:02}:00:00-08:00 {n}\n", 1 + n / 2400, n / 100 % 24);
    let log: String = (0..24_000).map(line).collect();
    for trust in ["", "--assume-sorted"] {
        let call = format!("merge -k time:date --since 2024-03-05 --until 2024-03-06 {trust}");
        tiersort(&call, &log).gives(&(9600..12_000).map(line).collect::<String>());
    }
}

#[test]
fn files_with_different_offsets_have_no_days_in_common() {
    let files = "echo 2024-03-05T23:00:00-05:00 a > x; echo 2024-03-06T04:00:00Z b > y";
    let run = |call: &str| bash(&format!("{files}; tiersort {call} x y"));
    run("count -k time:day").fails(3, &["y:1:", "mixed-zones", "--zone UTC"]);
    run("sort -k time:date --since 2024-03-06").fails(3, &["mixed-zones"]);
    run("count -k time:day --zone UTC").gives("2\t2024-03-06\n");
    run("count -k time:hour").gives("2\t2024-03-06T04:00Z\n");
    let log = "2024-03-05 09:00:00 a\n2024-03-05 09:00:00 -0500 b\n";
    stops("mixed-zones", "sort -k time:date", log, &["--zone UTC", "--zone Europe/Paris"]);
    tiersort("count -k time:day", log).gives("2\t2024-03-05\n");
}

#[test]
fn a_w3c_log_is_in_utc_however_it_is_read() {
    let log = "#Fields: date time s\n2024-12-31 20:00:00 a\n";
    for format in ["", "--format log"] {
        tiersort(&format!("count -k time:year --zone Asia/Tokyo {format}"), log).gives("1\t2025\n");
    }
}

#[test]
fn months_that_may_span_a_new_year() {
    let call = "sort -k time:date";
    stops("year-end", call, &syslog("Feb Oct"), &["--year 2023-10", "--year 2024-01"]);
    tiersort(&format!("{call} --year 2024"), syslog("Oct Jan")).fails(3, &["--year 2024-10"]);
    let year = syslog("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
    tiersort(call, &year).gives(&year);
    tiersort(call, syslog("Jul Jan")).gives(&syslog("Jan Jul"));
    stops("year-end", call, &(year + &syslog("Jan")), &["--year 2024-01"]);
    tiersort("check -k time:date", syslog("Dec Jan")).fails(3, &["year-end", "--year 2023-12"]);
}

#[test]
fn the_repeated_hour_stops_only_what_it_would_spoil() {
    let table = "t\n2024-11-03 01:30\n";
    let call = |flags: &str| format!("count --zone America/Chicago -k {flags}");
    stops("repeated-hour", &call("t:hour"), table, &[]);
    stops("repeated-hour", &call("t:day --since 2024-11-03T01:10"), table, &[]);
    tiersort(&call("t:day --since 2024-11-03"), table).gives("1\t2024-11-03\n");
    tiersort(&call("t:hour"), "t\n2024-11-03 01:30 CST\n").gives("1\t2024-11-03T01:00-06:00\n");
}

#[test]
fn a_date_without_its_time_of_day() {
    let words = "2024-03-05 10:00:00 b\n2024-03-05 09:00:00 a\n";
    stops("partial-date", "sort -k 1:date", words, &["-k 2"]);
    tiersort("count -k 1:day", words).gives("2\t2024-03-05\n");
    let table = "day,at\n2024-03-05,10:00\n2024-03-05,09:00\n";
    tiersort("sort -k day:date --since 2024-03-05 --strict", table).gives(table);
    stops("partial-date", "sort -k day:date -k at --since 2024-03-05T09:30", table, &[]);
    let log = "2024-03-05 web 10:00:00 b\n2024-03-05 web 09:00:00 a\n";
    let by_clock = r"--extract '(?<clock>\d\d:\d\d[:.\d]*)' -k time:day -k clock:text";
    tiersort("sort -k time:date", log).fails(3, &["partial-date", by_clock]);
    tiersort(&format!("sort {by_clock}"), log)
        .gives("2024-03-05 web 09:00:00 a\n2024-03-05 web 10:00:00 b\n");
}

#[test]
fn lines_whose_times_would_be_passed_over() {
    let line = "2024-03-05 09:00:00 up\n";
    let elsewhere = [line, line, "on db 2024-03-05 08:00:00 down\n", line].concat();
    stops("ambiguous-format", "sort -k time:date", &elsewhere, &[r"--record-start '\d:\d\d:\d\d'"]);
    let unread = [line, "240305 09:00:01 b\n", line].concat();
    stops("unread-time", "sort -k time:date", &unread, &[]);
    let banner = format!("Log file created at: 2024/03/05 08:00:00\n{line}");
    tiersort("sort -k time:date", &banner).gives(&banner);
}

#[test]
fn a_time_is_not_picked_from_several_fields() {
    let record = "{\"due\":\"2025-01-01T00:00:00Z\",\"sent\":1709632800}\n";
    stops("ambiguous-format", "sort -k time:date", record, &[]);
    tiersort("sort -k time:date", record).fails(3, &["\"sent\"", "-k \"due:date\""]);
    tiersort("sort -k due:date", record).gives(record);
}

/// Each is the start of a line, as a `strftime` pattern. Those between bars share a file.
#[test]
fn the_logs_of_appliances() {
    for heads in [
        "<166>%b %d %Y %T: %%ASA-6-302013:|<166>fw1 %b %d %Y %T: %%ASA-4-106023:",
        "<189>7: *%b %e %T.123: %%LINK-3-UPDOWN:|<189>8: sw1: 12: .%b %e %T.123: %%SYS-5-X:",
        "7: *%b %e %T.123: %%LINK-3-UPDOWN:|8: %b %e %T.123: %%LINK-3-UPDOWN:",
        "%%%b %e %T:123 %Y H3C SHELL/5/X:",
        "<189>date=%F time=%T devname=fw tz=\"+0000\"",
        "time=%T devname=fw date=%F",
        "{\"time\":\"%T\",\"id\":7,\"date\":\"%F\"}",
        "<134>1 %s.1234 MX84 flows mac=00:18:0A:10:20:30|<134>1 %s.5 MR18 ap='10:20:30:AA:BB:CC'",
        "%s gw from fe80::10:20",
        "%s host %T",
        "CEF:0¦V¦P¦1¦100¦n¦10¦start=Jan 01 2020 00:00:00 rt=%b %d %Y %T act=x",
        "<30>%Y:%m:%d-%T utm ulogd[1]:",
    ] {
        let heads: Vec<_> = heads.split('|').map(|head| head.replace('¦', "|")).collect();
        let line = |number: usize| {
            let time =
                jiff::Timestamp::from_second(1_710_000_000 + 61_000 * number as i64).unwrap();
            format!("{}\n", time.strftime(&heads[number % heads.len()]))
        };
        tiersort("sort -k time --strict", [4, 1, 5, 0, 3, 2].map(line).concat())
            .gives(&(0..6).map(line).collect::<String>());
    }
}

#[test]
fn a_field_s_offset_goes_with_its_date_and_time() {
    let [a, b] =
        ["date=2024-03-05 time=12:00:00 tz=+0900\n", "date=2024-03-05 time=09:00:00 tz=-0500\n"];
    tiersort("sort -k time:date", [b, a].concat()).gives(&[a, b].concat());
}

#[test]
fn levels_that_are_not_spelled_out() {
    let count = "count -k 'level=error,info' --strict";
    let expected = "1\terror\n1\tinfo\n";
    for log in [
        "<14>1 2024-03-05T10:00:00Z h a - - - up\n<10>1 - h a - - - due 2030-01-01T00:00:00Z\n",
        "Mar  5 10:00:00: %LINK-3-UPDOWN: info\nMar  5 10:00:01: %SYS-6-X: no error\n",
        "{\"@t\":\"2024-03-05\",\"@m\":\"no error\"}\n{\"@t\":\"2024-03-06\",\"@l\":\"Fatal\"}\n",
        "{\"level\":\"ERROR2\"}\n{\"level\":30}\n",
    ] {
        tiersort(count, log).gives(expected);
    }
    let relabel = "sort -k 'level=error,*' --relabel bad,other";
    tiersort(relabel, "{\"level\":\"fatal\"}\n").gives("{\"level\":\"other\"}\n");
}
