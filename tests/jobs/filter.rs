//! `filter`, its conditions and its sets, against filters over lists of records.

use std::collections::HashSet;

use fastrand::Rng;
use tiersort::twins::{Outcome, tiny};
use tiersort::{Input, Options, Order, Output};

use super::{every_way, mapping, order, pick};

/// From the worst, each with a name that means the same.
const LEVELS: [[&str; 2]; 4] =
    [["FATAL", "CRITICAL"], ["ERROR", "ERR"], ["WARN", "WARNING"], ["INFO", "info"]];

struct Record {
    second: u32,
    level: usize,
    /// In halves. `None` if it is missing, or no number.
    ms: Option<i32>,
    id: String,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Csv,
    Jsonl,
    Log,
}

const SHAPES: [Shape; 3] = [Shape::Csv, Shape::Jsonl, Shape::Log];

fn id(rng: &mut Rng) -> String {
    format!("{}{}", pick(rng, &["", "0", "k", "a-key-that-is-longer-than-a-word-"]), rng.u8(..40))
}

impl Shape {
    fn record(self, rng: &mut Rng) -> Record {
        let (second, level) = (rng.u32(10..30), rng.usize(..LEVELS.len()));
        let ms = Some(rng.i32(-8..40)).filter(|_| rng.u8(..10) > 0);
        let shown = match ms {
            Some(halves) if rng.bool() => format!("{:.2}", f64::from(halves) / 2.0),
            Some(halves) => (f64::from(halves) / 2.0).to_string(),
            None => pick(rng, &["N/A", "slow"]).into(),
        };
        let id = if rng.u8(..20) == 0 { "N/A".into() } else { id(rng) };
        let (at, name) = (format!("2024-03-05T09:00:{second}"), pick(rng, &LEVELS[level]));
        let has_trace = rng.u8(..4) == 0;
        let text = match self {
            Self::Csv => {
                let note = if has_trace { "\"see\n  trace\"" } else { "x" };
                format!("{at},{name},{shown},{id},{note}\n")
            }
            Self::Jsonl => {
                let note = if has_trace { "trace" } else { "x" };
                format!(
                    r#"{{"time":"{at}","level":"{name}","ms":"{shown}","id":"{id}","n":"{note}"}}"#
                ) + "\n"
            }
            Self::Log => {
                format!(
                    "{at} {name} ms={shown} id={id}\n{}",
                    if has_trace { "  trace\n" } else { "" }
                )
            }
        };
        Record { second, level, ms, id, text }
    }

    fn file<'a>(self, records: impl IntoIterator<Item = &'a Record>) -> String {
        let header = if self == Self::Csv { "time,level,ms,id,note\n" } else { "" };
        records.into_iter().fold(header.into(), |file, record| file + &record.text)
    }
}

type Oracle = Box<dyn Fn(&Record) -> bool>;

/// Adds a condition on one of five things, and gives what that keeps.
fn add_condition(order: Order, which: usize, shape: Shape, rng: &mut Rng) -> (Order, Oracle) {
    let operator = pick(rng, &["<", "<=", ">", ">="]);
    let holds = move |value: i32, bound: i32| match operator {
        "<" => value < bound,
        "<=" => value <= bound,
        ">" => value > bound,
        _ => value >= bound,
    };
    let (text, oracle): (String, Oracle) = match which {
        0 => {
            let bound = rng.i32(-4..30);
            let text =
                format!("ms{}{operator}{}", pick(rng, &["", ":num"]), f64::from(bound) / 2.0);
            (text, Box::new(move |it| it.ms.is_some_and(|ms| holds(ms, bound))))
        }
        1 => {
            let bound = rng.i32(12..28);
            let text = format!("time{operator}2024-03-05 09:00:{bound}");
            (text, Box::new(move |it| holds(it.second as i32, bound)))
        }
        2 if shape != Shape::Csv && rng.bool() => {
            ("level!=error,error".into(), Box::new(|it| it.level != 1))
        }
        2 => (format!("level{operator}warn"), Box::new(move |it| holds(2, it.level as i32))),
        3 => {
            let (listed, is_wanted) = ((0..90).map(|_| id(rng)).collect::<Vec<_>>(), rng.bool());
            let text = format!("id{}={}", if is_wanted { "" } else { "!" }, listed.join(","));
            (text, Box::new(move |it| listed.contains(&it.id) == is_wanted))
        }
        _ => return (order.grep("trace"), Box::new(|it| it.text.contains("trace"))),
    };
    (order.condition(text.parse().unwrap()), oracle)
}

fn filter(order: &Order, limit: Option<usize>, files: &[String], rng: &mut Rng) -> Outcome {
    let files: Vec<_> = files.iter().map(|file| file.clone().into_bytes()).collect();
    let limited = |options: Options| limit.into_iter().fold(options, |it, n| it.limit(n as u64));
    every_way(&files, rng, limited, |inputs: Vec<Input>, output: Output, options: &Options| {
        let mut report = tiersort::filter(order, inputs, output, options)?;
        // Past a limit, a set that is on disk has more records read.
        report.records = report.written;
        Ok(report)
    })
}

#[test]
fn all_conditions_hold_for_what_is_kept_and_for_nothing_else() {
    let mut rng = Rng::with_seed(320);
    for shape in SHAPES.repeat(8) {
        let records: Vec<_> = (0..90).map(|_| shape.record(&mut rng)).collect();
        let (mut order, mut kept) = (order(&[]), Vec::from_iter(&records));
        for which in rng.choose_multiple(0..5, 2) {
            let oracle;
            (order, oracle) = add_condition(order, which, shape, &mut rng);
            kept.retain(|record| oracle(record));
        }
        let limit = pick(&mut rng, &[None, None, Some(0), Some(1), Some(9)]);
        kept.truncate(limit.unwrap_or(usize::MAX));
        let files = [shape.file(&records[..50]), shape.file(&records[50..])];
        let (out, [written, ..], _) = filter(&order, limit, &files, &mut rng).unwrap();
        assert_eq!(written, kept.len() as u64, "{order:?}");
        assert_eq!(String::from_utf8(out).unwrap(), shape.file(kept), "{order:?}");
    }
}

#[test]
fn nothing_after_the_limit_is_an_error_a_reject_or_a_footer() {
    let mut rng = Rng::with_seed(321);
    let rows = |numbers: std::ops::Range<u32>| -> String {
        numbers.map(|number| format!("{number},{}\n", number % 3)).collect()
    };
    let file =
        format!("n,k\n{}1,2,3\n{}4,5,6\nn,k\n{}END\n", rows(0..50), rows(50..100), rows(0..9));
    let files = [file.into_bytes(), b"other,columns\n1,2\n".into()];
    let order = order(&[]).condition("k>1".parse().unwrap()).footer_start("^END");
    let folder = tempfile::tempdir().unwrap();
    let rejects = folder.path().join("rejects");
    let adjust = |options: Options| options.limit(33).rejects(&rejects);
    let job = |inputs: Vec<Input>, output: Output, options: &Options| {
        let report = tiersort::filter(&order, inputs, output, options)?;
        assert_eq!(std::fs::read(&rejects).unwrap(), b"1,2,3\n");
        Ok(report)
    };
    let (out, counts, _) = every_way(&files, &mut rng, adjust, job).unwrap();
    assert!(out.starts_with(b"n,k\n2,2\n") && out.ends_with(b"\n95,2\n98,2\n"));
    assert_eq!(counts, [99, 1, 0]);
}

#[test]
fn a_mapped_file_is_read_again_and_not_copied_to_disk() {
    let folder = tempfile::tempdir().unwrap();
    let [input, set] = ["input", "set"].map(|name| folder.path().join(name));
    let row = |id: usize| format!("{id},{}\n", "x".repeat(300));
    let rows = |step| "id,note\n".to_owned() + &String::from_iter((0..400).step_by(step).map(row));
    std::fs::write(&input, rows(1)).unwrap();
    std::fs::write(&set, rows(2)).unwrap();
    let (order, options) = (order(&["id"]).is_in(set), mapping(tiny(2, 2000, 6000), true));
    let mut out = Vec::new();
    let report = tiersort::filter(&order, [Input::path(input)], Output::writer(&mut out), &options);
    let spilled = report.unwrap().spilled_bytes as usize;
    assert!(out == rows(2).as_bytes());
    assert!((1..rows(1).len() / 2).contains(&spilled), "{spilled}");
}

#[test]
fn sets_keep_the_same_records_in_memory_and_on_disk() {
    let mut rng = Rng::with_seed(322);
    let folder = tempfile::tempdir().unwrap();
    for shape in SHAPES.repeat(6) {
        let mut records: Vec<_> = (0..150).map(|_| shape.record(&mut rng)).collect();
        // Neighbours with one key are looked up once.
        records[..rng.usize(..150)].sort_by(|a, b| a.id.cmp(&b.id));
        let is_whole = rng.u8(..3) == 0;
        let key = |record: &Record| if is_whole { record.text.clone() } else { record.id.clone() };
        let mut order = order(if is_whole { &[] } else { &["id"] });
        let mut kept = Vec::from_iter(&records);
        for &is_in in pick(&mut rng, &[&[true][..], &[false], &[true, false]]) {
            let count = pick(&mut rng, &[0, 30, 100, 100]);
            let members: Vec<_> = (0..count).map(|_| &records[rng.usize(..150)]).collect();
            let ids = || members.iter().map(|it| it.id.clone() + "\n").collect::<String>();
            let file = match rng.u8(..4) {
                _ if is_whole => shape.file(members.clone()),
                0 => ids(),
                1 => "id\n".to_owned() + &ids(),
                _ => {
                    let shape = pick(&mut rng, &SHAPES);
                    let with_id = |member: &&Record| {
                        let other = std::iter::repeat_with(|| shape.record(&mut rng));
                        other.into_iter().find(|other| other.id == member.id).unwrap()
                    };
                    shape.file(&members.iter().map(with_id).collect::<Vec<_>>())
                }
            };
            let path = folder.path().join(is_in.to_string());
            std::fs::write(&path, file).unwrap();
            order = if is_in { order.is_in(path) } else { order.not_in(path) };
            let set: HashSet<_> = members.into_iter().map(key).filter(|key| key != "N/A").collect();
            kept.retain(|record| set.contains(&key(record)) == is_in);
        }
        if rng.bool() {
            let oracle;
            (order, oracle) = add_condition(order, pick(&mut rng, &[0, 4]), shape, &mut rng);
            kept.retain(|record| oracle(record));
        }
        let limit = pick(&mut rng, &[None, None, Some(7)]);
        kept.truncate(limit.unwrap_or(usize::MAX));
        let (out, ..) = filter(&order, limit, &[shape.file(&records)], &mut rng).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), shape.file(kept), "{order:?}");
    }
}
