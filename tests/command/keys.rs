//! The key types, through the command and the library.

use crate::common::{bash, tiersort};
use tiersort::{Decimal, ErrorKind, Input, Key, Options, Order, Output};

/// Sorts a table of one column, `k`, whose values are given in the expected order.
#[track_caller]
fn sorts(arguments: &str, values: &[&str]) {
    let table = |values: Vec<&str>| format!("k\n{}\n", values.join("\n"));
    let backwards = table(values.iter().rev().copied().collect());
    tiersort(&format!("sort --format tsv {arguments}"), backwards).gives(&table(values.to_vec()));
}

#[test]
fn each_type_has_its_order() {
    sorts("-k k:size", &["900", "1 kB", "1K", "20Mi", "1.5G"]);
    sorts("-k k:duration", &["900µs", "2s", "0:03", "1h", "1-00:00:00", "P2D"]);
    sorts("-k k:ip", &["9.1.1.1", "10.0.0.0/8", "10.0.0.1:80", "::1", "fe80::1%eth0"]);
    sorts("-k k:version:desc", &["v1.10", "1.9.1+b7", "1.9.1-rc10", "1.9.1-rc9"]);
    sorts("-k k:alpha", &["Åsa", "bo", "Zara"]);
    sorts("-k k:alpha --locale sv", &["bo", "Zara", "Åsa"]);
    sorts("-k k:num", &["(1,200.00)", "30.00-", "$5.00"]);
}

#[test]
fn a_key_leaves_ties_to_the_next() {
    tiersort("sort -k a:size -k b:version:desc", "a,b\n1024,1.9\n1K,1.10\n1kB,1\n")
        .gives("a,b\n1kB,1\n1K,1.10\n1024,1.9\n");
}

#[test]
fn a_value_of_the_type_shows_that_there_is_no_header() {
    for (key, high, low) in [
        ("size", "2G", "3M"),
        ("duration", "1h", "5m"),
        ("ip", "10.0.0.1", "9.0.0.1"),
        ("version", "1.10.0", "1.9.0"),
    ] {
        tiersort(&format!("sort -k 2:{key}"), format!("a,{high}\nb,{low}\n"))
            .gives(&format!("b,{low}\na,{high}\n"));
    }
}

#[test]
fn marks_for_missing_values() {
    sorts("-k k:size:desc --missing - ", &["2K", "1K", "-"]);
    sorts("-k k:ip:missing-first --missing '<none>'", &["<none>", "1.1.1.1"]);
    tiersort("sort -k n:num", "i,n\na,1\nb,?\n").fails(3, &["in:3:", "--missing '?'"]);
    tiersort("sort -k n:missing-first", "n\na\n").fails(2, &[":num"]);
}

#[test]
fn a_mark_that_is_a_number_is_missing_in_every_row() {
    let rows = "a,-999\nb,1\n".repeat(3000);
    let expected = format!("i,n\n{}{}", "b,1\n".repeat(3000), "a,-999\n".repeat(3000));
    tiersort("sort -k n:num --missing=-999", format!("i,n\n{rows}")).gives(&expected);
}

#[test]
fn sizes_and_durations_follow_the_decimal_mark() {
    tiersort("sort -k 1:size", "1,5G\ta\n1,25G\tb\n").gives("1,25G\tb\n1,5G\ta\n");
    tiersort("sort -k s:size", "i;s\na;1.5G\nb;1.25G\n").gives("i;s\nb;1.25G\na;1.5G\n");
    tiersort("sort -k d:duration", "i;d\na;2s\nb;1.234s\n").gives("i;d\nb;1.234s\na;2s\n");
    tiersort("sort -k s:size", "i;s\na;1,5G\nb;1.25G\n").fails(3, &["in:3:", "--decimal point"]);
}

#[test]
fn a_json_number_can_be_a_size_or_a_version() {
    tiersort("sort -k s:size", "{\"s\":\"2K\"}\n{}\n{\"s\":1.5e3}\n")
        .gives("{\"s\":1.5e3}\n{\"s\":\"2K\"}\n{}\n");
    tiersort("sort -k v:version", "{\"v\":3.10}\n{\"v\":3.9}\n")
        .gives("{\"v\":3.9}\n{\"v\":3.10}\n");
}

#[test]
fn wrong_calls_say_what_to_write() {
    tiersort("sort -k k:alpha --locale C", "k\na\n").fails(2, &["byte order"]);
    tiersort("sort -k 3:nr", "a,b,1\n").fails(2, &["did you mean :num:desc?"]);
    tiersort("sort -k k:size:ip", "k\n1\n").fails(2, &["either :size or :ip"]);
    let ran = bash(r"echo k | tiersort sort -k k:alpha --locale $'\e[2J'");
    ran.fails(2, &[r"\u{1b}[2J"]);
}

#[test]
fn a_key_of_sort_gets_a_hint_unless_it_names_a_column() {
    let ran = tiersort("sort -k 3,3nr", "a,b,1\n");
    assert_ne!(ran.code, Some(0));
    ran.says(&["-k 3:num"]);
    tiersort("sort -k 2n", "id,2n\na,y\nb,x\n").gives("id,2n\nb,x\na,y\n");
}

fn sorted(key: Key, table: &str) -> tiersort::Result<String> {
    let mut out = Vec::new();
    let input = Input::reader("table", table.as_bytes());
    tiersort::sort(&Order::new([key]), [input], Output::writer(&mut out), &Options::default())?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn tiers_from_data_are_only_values() -> tiersort::Result<()> {
    let key = Key::named("7")?.tiers(["@file", "a|b", "*"]);
    let table = "id,7\n1,*\n2,a|b\n3,@file\n";
    let expected = "id,7\n3,@file\n2,a|b\n1,*\n";
    assert_eq!(sorted(key.clone(), table)?, expected);
    assert_eq!(sorted(key.to_string().parse()?, table)?, expected);
    assert_eq!(sorted(key, "id,7\n1,a\n").unwrap_err().kind(), ErrorKind::BadInput);
    Ok(())
}

#[test]
fn built_keys_take_files_and_levels() -> tiersort::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a,b");
    std::fs::write(&path, "y\nx\n").unwrap();
    let key = Key::numbered(1)?.rest_tier().tier_file(path).joined_tier(["p", "q"]).descending();
    assert_eq!(sorted(key, "y,1\nz,2\nq,3\nx,4\np,5\n")?, "q,3\np,5\nx,4\ny,1\nz,2\n");
    let key = Key::named("c")?.class().tiers(["hi", "mid", "lo"]);
    assert_eq!(sorted(key, "i,c\n1,lo hi\n2,hi\n")?, "i,c\n2,hi\n1,lo hi\n");
    Ok(())
}

#[test]
fn a_decimal_mark_parses_from_its_name() {
    for mark in [Decimal::Point, Decimal::Comma] {
        assert_eq!(mark.to_string().parse::<Decimal>().unwrap(), mark);
    }
    assert_eq!("dot".parse::<Decimal>().unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_key_with_no_type_is_typed_wherever_it_orders() {
    let table = "day,n\n5 Mar 2024,10\n1 Apr 2024,9\nsoon,100\n5 Mar 2024,9\n";
    tiersort("count -k day", table).gives("2\t5 Mar 2024\n1\t1 Apr 2024\n1\tsoon\n");
    tiersort("sort -k n -k day --since 2024-03-06", table).gives("day,n\n1 Apr 2024,9\n");
    tiersort("sort -k n --limit-per-tier 1", table)
        .gives("day,n\n1 Apr 2024,9\n5 Mar 2024,10\nsoon,100\n");
    tiersort("check -k n", table).fails(1, &["numbers", ":text"]);
    assert!(tiersort("inspect -k n", table).out.contains("n  numbers: \"10\""));
    tiersort("sort -k k --locale sv", "k\nÅsa\nZara\nbo\n").gives("k\nbo\nZara\nÅsa\n");
    tiersort("dedupe -k k", "k\n03/04/2024\n03/04/2024\n").gives("k\n03/04/2024\n");
    tiersort("sort -k n", b"k;n\nb;100 \x80\na;9 \x80\n").fails(3, &["--encoding"]);
}

#[test]
fn numbers_and_dates_that_cannot_be_read_are_not_sorted_as_they_stand() {
    let packed = "k,n\n20012024,1\n31122023,2\n";
    tiersort("sort -k k", packed).fails(3, &["%d%m%Y"]);
    tiersort("sort -k k --date-format %d%m%Y", packed).gives("k,n\n31122023,2\n20012024,1\n");
    tiersort("sort -k k:num", packed).gives(packed);
    tiersort("sort -k k", "k,n\n10012002,1\n10012001,2\n").gives("k,n\n10012001,2\n10012002,1\n");
    let quoted = "n;k\n'a';'9.3'\n'b';'1498.87'\n";
    tiersort("sort -k k", quoted).fails(3, &["--quote"]);
    tiersort("sort -k k --quote \"'\"", quoted).gives(quoted);
    tiersort("sort -k k", "k,n\n100.00 CR,1\n20.00 DR,2\n").fails(3, &[":text"]);
}

#[test]
fn the_time_and_level_of_a_log_need_no_type() {
    let lines =
        ["Mar  9 09:00:02 WARNING a\n", "Mar 10 09:00:01 WARN b\n", "Apr  1 08:00:00 INFO c\n"];
    let log = [lines[2], lines[1], lines[0]].concat();
    tiersort("sort -k time", &log).gives(&lines.concat());
    tiersort("sort -k level -k time", &log).gives(&lines.concat());
    tiersort("sort -k level", "{\"level\":\"debug\"}\n{\"level\":\"warn\"}\n")
        .gives("{\"level\":\"warn\"}\n{\"level\":\"debug\"}\n");
}

#[test]
fn a_field_named_severity_goes_by_level_if_it_holds_levels() {
    let lines =
        |values: [&str; 3]| values.map(|value| format!("{{\"severity\":\"{value}\"}}\n")).concat();
    tiersort("sort -k severity", lines(["INFO", "ERROR", "WARNING"]))
        .gives(&lines(["ERROR", "WARNING", "INFO"]));
    tiersort("sort -k severity", lines(["low", "critical", "high"]))
        .gives(&lines(["critical", "high", "low"]));
}
