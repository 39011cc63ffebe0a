//! Keys with no type: the order of the written type, with no two texts equal.

use std::collections::BTreeSet;

use fastrand::Rng;
use tiersort::twins::{outcome, plain};
use tiersort::{Format, Input, Options, Order, Output};

use super::{every_way, order, pick, sort_every_way};

type Draw = fn(&mut Rng) -> String;

/// Each type, with few values in many spellings.
const COLUMNS: [(&str, Draw); 7] = [
    ("num", number),
    ("num", |rng| {
        let swap = |c| {
            if c == '.' {
                ','
            } else if c == ',' {
                '.'
            } else {
                c
            }
        };
        number(rng).replace("12,34,", "1,234,").chars().map(swap).collect()
    }),
    ("date", |rng| {
        let day = pick(rng, &["2024-03-05", "2024/03/05", "2024-3-5", "5 Mar 2024", "2024-03-04"]);
        let clocks = ["", "", " 00:00:00", "T00:00:00Z", " 24:00:00", " 01:00:00+01:00"];
        let leaps = [" 23:59:59", " 23:59:60", " 23:59:59.0"];
        format!("{day}{}", pick(rng, &[&clocks[..], &leaps].concat()))
    }),
    ("date", |rng| {
        let days =
            ["25/03/2024", "25.03.2024", "25/3/2024", "25/03/24", "24/04/2023", "2024-03-25"];
        format!("{}{}", pick(rng, &days), pick(rng, &["", "", " 00:00", " 9:30 PM", " 21:30"]))
    }),
    ("duration", |rng| pick(rng, &["60s", "1m", "1:00", "0:01:00", "250ms", "2h", "0"]).into()),
    ("size", |rng| pick(rng, &["1K", "1024B", "1k", "1.0K", "900M", "1.5G", "12 kB"]).into()),
    ("ip", |rng| {
        let addresses = ["10.0.0.9", "10.0.0.9/32", "10.0.0.10", "10.0.0.9:80", "10.0.0.9:080"];
        pick(rng, &[&addresses[..], &["::1", "0::1", "[::1]:443", "fe80::1%a"]].concat()).into()
    }),
];

fn number(rng: &mut Rng) -> String {
    let wholes = ["0", "00", "7", "007", "70", "1000", "1,000", "01000", "1 000", "12,34,567"];
    let whole = pick(rng, &[&wholes[..], &["1,234,567", "123456789012", "0123456789012"]].concat());
    let fraction = pick(rng, &["", "", "", ".", ".0", ".00", ".5", ".50"]);
    let (before, after) = match rng.u8(..12) {
        0..3 => ("-", ""),
        3 => pick(rng, &[("+", ""), ("$", ""), ("", "%"), ("(", ")"), ("", "e0"), ("", "e-70")]),
        _ => ("", ""),
    };
    let whole = if whole == "0" && fraction.len() > 1 && rng.bool() { "" } else { whole };
    format!("{before}{whole}{fraction}{after}")
}

fn table(values: &[String]) -> Vec<u8> {
    let rows = values.iter().map(|value| format!("x\t{value}\n"));
    ["id\tv\n".into()].into_iter().chain(rows).collect::<String>().into()
}

fn column(text: &[u8], skipped: usize) -> Vec<String> {
    let lines = str::from_utf8(text).unwrap().lines().skip(skipped);
    lines.map(|line| line.split_once('\t').unwrap().1.into()).collect()
}

#[track_caller]
fn assert_sorted(order: &Order, text: &[u8]) {
    if let Err(error) = tiersort::check(order, [Input::reader("in", text)], &plain()) {
        panic!("{error}: {order:?}");
    }
}

#[test]
fn a_key_with_no_type_has_the_order_of_its_type_and_keeps_texts_apart() {
    let mut rng = Rng::with_seed(31);
    for (name, draw) in COLUMNS {
        for direction in ["", ":desc"] {
            let value = |_| match rng.u8(..12) {
                0 => pick(&mut rng, &["", "NA", "null", "tbd", "?", "to do"]).into(),
                _ => draw(&mut rng),
            };
            let values: Vec<String> = (0..600).map(value).collect();
            let untyped = order(&[&format!("v{direction}")]).format(Format::Tsv);
            let sorted = sort_every_way(&untyped, &[table(&values)], &mut rng).unwrap().0;
            assert_sorted(&untyped, &sorted);

            let sorted = column(&sorted, 1);
            let mut distinct = sorted.clone();
            distinct.dedup();
            assert_eq!(distinct.len(), BTreeSet::from_iter(&values).len(), "{name}{direction}");
            let (fitting, others) = distinct.split_at(distinct.len() - 6);
            let misfits =
                if direction.is_empty() { ["?", "tbd", "to do"] } else { ["to do", "tbd", "?"] };
            assert_eq!(others, [misfits, ["", "NA", "null"]].concat(), "{name}{direction}");
            let typed = order(&[&format!("v:{name}{direction}")]).format(Format::Tsv);
            assert_sorted(&typed, &table(fitting));

            let count = |inputs: Vec<Input>, output: Output, options: &Options| {
                tiersort::count(&untyped, inputs, output, options)
            };
            let counts =
                every_way(&[table(&values)], &mut rng, |options| options, count).unwrap().0;
            let counted = column(&counts, 0);
            assert_eq!(BTreeSet::from_iter(&counted), BTreeSet::from_iter(&distinct));
            assert_sorted(&typed, &table(&counted[..fitting.len()]));
        }
    }
}

fn sort(values: &[String]) -> Result<Vec<String>, String> {
    let text = table(values);
    let input = [Input::reader("in", &text[..])];
    let sorted = outcome(|out| tiersort::sort(&order(&["v"]), input, out, &plain()))?;
    Ok(column(&sorted.0, 1))
}

fn values(column: &str) -> Vec<String> {
    column.split('|').map(String::from).collect()
}

#[test]
fn columns_as_tables_have_them() {
    for column in [
        "-$1,200.00|($30.00)|$9.99|$10.00|$1,000.00",
        "-3,5 €|9,50 €|10,00 €|1.200,00 €|n/a",
        "£9|£10|£1,100",
        "-5.00 SEK|9.00 SEK|50.00 SEK",
        "-0.5%|9%|10.25%|100%",
        "9,5 %|10 %|100 %",
        "900|1 200|12\u{a0}000|1'000'000",
        "−4|.5|2|1e1|11|Inf",
        "9|10|100|-|-|-|-|.|NA",
        "9|10|100|<5|unknown",
        "2|10|#N/A|#N/A|#N/A|None",
        "0|500|900|12K|100K",
        "0|0|0|250ms|2s",
        "9:05|10:00|21:31",
        "9:05 AM|10:00 AM|1:30 PM",
        "12/31/99|3/4/2024|3/25/2024|10/1/2024|99/99/9999",
        "31.12.2023|4.3.2024|25.3.2024|31.02.2024",
        "31-Dec-2023|04-Mar-2024|25-Apr-2024",
        "31DEC2023|04MAR2024|25APR2024",
        "December 31, 2023|March 4th, 2024|April 25, 2024|TBD",
        "Sun, 31 Dec 2023 10:00:00 GMT|Mon, 04 Mar 2024 10:00:00 GMT",
        "Sun Dec 31 10:00:00 PST 2023|Mon Mar  4 10:00:00 PST 2024",
        "3/25/2024 9:00 AM|3/25/2024 10:00 AM|3/25/2024 1:00 PM",
        "2023/9/30|2023/10/1|2024/1/2|0000-00-00",
        "Dec 2023|Mar 2024|May 2024|Aug 2024",
        "December 2023|May 2024|August 2024",
        "12/2023|3/2024|10/2024",
        "Mar 5|Mar 10|Apr 1",
        "2024年3月5日|2024年10月1日",
        // These only look typed.
        "1999-00|2000-01|2001-02|2002-03|2013-14",
        "2024-100|2024-400|2025-001",
        "3.10.12|3.11.10|3.12.11",
        "0abc|1234|99|ab12|fe01",
        "|+|-",
    ] {
        let expected = values(column);
        let reversed: Vec<_> = expected.iter().rev().cloned().collect();
        assert_eq!(sort(&reversed), Ok(expected));
    }
}

#[test]
fn a_value_that_a_flag_would_read_stops_the_job() {
    for (column, flag) in [
        ("2.5|3.5|1,5", "--decimal"),
        ("2.5G|3.5G|1,5G", "--decimal"),
        ("03/04/2024|04/03/2024", "--date-format"),
        ("25/03/2024|26/03/2024|03/27/2024", "--date-format"),
        ("2024-03-05|2024-04-05|2024-25-03", "--date-format"),
        ("3/25/55|3/26/62|3/27/75", "--date-format"),
        ("Jan-24|Feb-24|Dec-23", "--date-format"),
        ("2024-03-05 10:00 CST|2024-03-05 11:00 CST", "--zone"),
    ] {
        let message = sort(&values(column)).expect_err(column);
        assert!(message.contains(flag) && message.contains(":text"), "{message}");
    }
}
