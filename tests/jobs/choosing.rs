//! Windows, `--only`, `dedupe` and the banners of logs, against filters over lists of records.

use std::cmp::Reverse;
use std::collections::HashMap;

use fastrand::Rng;
use tiersort::twins::{Outcome, outcome, tiny};
use tiersort::{ErrorKind, Input, Keep, Options, Order, Output};

use super::{every_way, order, pick};

const LEVELS: [&str; 3] = ["ERROR", "WARN", "INFO"];

#[derive(Clone)]
struct Record {
    /// Since the start of a day. Only a table's row can lack it.
    second: Option<u32>,
    level: usize,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Log,
    Csv,
    /// Its cells span lines, some of which look like rows.
    QuotedCsv,
}

fn time(second: u32) -> String {
    format!("2024-03-05 {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
}

impl Shape {
    fn header(self) -> &'static str {
        if self == Self::Log { "" } else { "time,level,note\n" }
    }

    /// Records with times below `end`, many of them equal.
    fn records(self, rng: &mut Rng, count: usize, end: u32) -> Vec<Record> {
        let record = |serial| {
            let second = Some(rng.u32(..end)).filter(|_| self == Self::Log || rng.u8(..30) > 0);
            let level = rng.usize(..LEVELS.len());
            let (at, name) = (second.map(time).unwrap_or_default(), LEVELS[level]);
            let other = time(rng.u32(..end));
            let text = match (self, rng.u8(..6)) {
                (Self::Log, 0) => format!("{at} {name} n{serial}\n  since {other}\n\n\tat A.b\n"),
                (Self::Log, _) => format!("{at} {name} n{serial}\n"),
                (Self::QuotedCsv, 0) => format!("{at},{name},\"n{serial}\n{other},INFO,x\n\"\n"),
                _ => format!("{at},{name},n{serial}\n"),
            };
            Record { second, level, text }
        };
        (0..count).map(record).collect()
    }

    fn file<'a>(self, records: impl IntoIterator<Item = &'a Record>) -> String {
        self.header().to_owned()
            + &records.into_iter().map(|record| &*record.text).collect::<String>()
    }
}

const SHAPES: [Shape; 3] = [Shape::Log, Shape::Csv, Shape::QuotedCsv];

#[track_caller]
fn text(outcome: Outcome) -> String {
    String::from_utf8(outcome.unwrap().0).unwrap()
}

#[test]
fn a_window_and_tiers_choose_before_every_other_selection() {
    let mut rng = Rng::with_seed(60);
    for shape in SHAPES {
        let records = shape.records(&mut rng, 120, 40);
        let files = [shape.file(&records).into_bytes()];
        let window = rng.u32(..15)..rng.u32(25..45);
        let choose = |order: Order| {
            let order = order.since(time(window.start)).until(time(window.end));
            order.only("level=error,warn".parse().unwrap())
        };
        let mut chosen: Vec<_> = records.iter().filter(|record| record.level < 2).collect();
        chosen.retain(|record| record.second.is_some_and(|second| window.contains(&second)));

        let by_level = choose(order(&["level=warn,error"]));
        let mut expected = chosen.clone();
        expected.sort_by_key(|record| Reverse(record.level));
        let sorted = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, out, options| {
                let report = tiersort::sort(&by_level, inputs, out, options)?;
                assert_eq!((report.records, report.written), (120, chosen.len() as u64));
                Ok(report)
            },
        );
        assert_eq!(text(sorted), shape.file(expected), "{shape:?}");

        let latest = choose(order(&["time:date:desc"])).unique(true);
        let mut expected = chosen.clone();
        expected.sort_by_key(|record| Reverse(record.second));
        expected.dedup_by_key(|record| record.second);
        let sorted = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, out, options| tiersort::sort(&latest, inputs, out, options),
        );
        assert_eq!(text(sorted), shape.file(expected), "{shape:?}");

        let counted = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, out, options| tiersort::count(&by_level, inputs, out, options),
        );
        let warnings = chosen.iter().filter(|record| record.level == 1).count();
        assert_eq!(
            text(counted),
            format!("{warnings}\twarn\n{}\terror\n", chosen.len() - warnings)
        );
    }
}

#[test]
fn dedupe_keeps_the_first_the_last_or_all_repeats_in_input_order() {
    let mut rng = Rng::with_seed(61);
    for longest in [1, 5] {
        let name = |rng: &mut Rng| {
            let name: String =
                (0..rng.usize(..=longest)).map(|_| pick(rng, &['a', 'A', 'b'])).collect();
            name + &"z".repeat(pick(rng, &[0, 0, 0, 0, 0, 0, 300]))
        };
        let names: Vec<_> = (0..200).map(|_| name(&mut rng)).collect();
        let row = |at: usize| format!("{at},{}\n", names[at]);
        let files = [0..120, 120..200]
            .map(|rows| ("n,name\n".to_owned() + &rows.map(row).collect::<String>()).into_bytes());
        let mut places = HashMap::<_, Vec<_>>::new();
        for (at, name) in names.iter().enumerate() {
            places.entry(name.to_lowercase()).or_default().push(at);
        }
        for (keep, limit) in
            [(Keep::First, 999), (Keep::Last, 999), (Keep::Last, 3), (Keep::Duplicates, 999)]
        {
            let is_kept = |at: &usize| {
                let places = &places[&names[*at].to_lowercase()];
                match keep {
                    _ if names[*at].is_empty() => keep != Keep::Duplicates,
                    Keep::First => places.first() == Some(at),
                    Keep::Last => places.last() == Some(at),
                    _ => places.len() > 1,
                }
            };
            let expected: String = (0..200).filter(is_kept).take(limit).map(row).collect();
            let adjust = |options: Options| options.limit(limit as u64);
            let kept = every_way(&files, &mut rng, adjust, |inputs, out, options| {
                tiersort::dedupe(&order(&["name:nocase"]), keep, inputs, out, options)
            });
            assert_eq!(text(kept), "n,name\n".to_owned() + &expected, "{keep:?}");
        }
    }
}

#[test]
fn dedupe_and_count_agree_on_lines_that_stay_in_their_mapped_files() {
    let mut rng = Rng::with_seed(63);
    // With few values, the table soon stops referring to the file.
    for values in [40, 400, 4000] {
        let line = |rng: &mut Rng| {
            let value = rng.usize(..values);
            let odd = if value.is_multiple_of(50) { "\u{1}\"\\" } else { "" };
            format!("https://example.org/{}/{value}{odd}", "long".repeat(value % 9))
        };
        let lines: Vec<_> = (0..600).map(|_| line(&mut rng)).collect();
        let files = [lines[..400].join("\n").into_bytes(), lines[400..].join("\n").into_bytes()];
        let mut places = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (at, line) in lines.iter().enumerate() {
            places.entry(line).or_default().push(at);
        }
        for keep in [Keep::First, Keep::Last, Keep::Duplicates] {
            let is_kept = |&at: &usize| match (keep, &places[&lines[at]]) {
                (Keep::First, places) => places.first() == Some(&at),
                (Keep::Last, places) => places.last() == Some(&at),
                (_, places) => places.len() > 1,
            };
            let expected: String =
                (0..600).filter(is_kept).map(|at| lines[at].clone() + "\n").collect();
            let kept = every_way(
                &files,
                &mut rng,
                |options| options,
                |inputs, out, options| tiersort::dedupe(&order(&[]), keep, inputs, out, options),
            );
            assert_eq!(text(kept), expected, "{keep:?}");
        }
        let counted = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, out, options| tiersort::count(&order(&[]), inputs, out, options),
        );
        let escaped = |line: &str| line.replace('\\', "\\\\").replace('\u{1}', "\\x01");
        let counts = places.iter().map(|(line, at)| format!("{}\t{}\n", at.len(), escaped(line)));
        assert_eq!(text(counted), counts.collect::<String>());
    }
}

#[test]
fn in_a_merge_a_banner_goes_with_its_first_record_under_every_selection() {
    let mut rng = Rng::with_seed(62);
    for round in 0..12 {
        let by_level = round % 2 == 1;
        let key = |record: &Record| (if by_level { record.level } else { 0 }, record.second);
        let mut logs = [(); 3].map(|()| Shape::Log.records(&mut rng, 12, 6));
        for (number, log) in logs.iter_mut().enumerate() {
            log.sort_by_key(key);
            if number > 0 {
                log[0].text.insert_str(0, &"Starting, with no error\n\n".repeat(rng.usize(1..9)));
            }
        }
        let files = logs.each_ref().map(|log| Shape::Log.file(log).into_bytes());
        let mut all = logs.concat();
        all.sort_by_key(key);
        let keys: &[_] =
            if by_level { &["level=error,warn,info", "time:date"] } else { &["time:date"] };
        let mut order = order(keys);
        let mut limit = 99;
        match round / 2 {
            0 => order = order.record_start("^2024").format(tiersort::Format::Log),
            1 => {
                order = order.unique(true);
                all.dedup_by_key(|record| key(record));
            }
            2 => {
                order = order.limit_per_tier(1);
                all.dedup_by_key(
                    |record| if by_level { Some(record.level as u32) } else { record.second },
                );
            }
            3 => {
                order = order.only("level=error,info".parse().unwrap());
                all.retain(|record| record.level != 1);
            }
            4 => {
                order = order.since(time(1)).assume_sorted(round % 2 == 0);
                all.retain(|record| record.second >= Some(1));
            }
            _ => limit = 7,
        }
        all.truncate(limit);
        let adjust = |options: Options| options.limit(limit as u64);
        let merged = every_way(&files, &mut rng, adjust, |inputs, out, options| {
            let mut report = tiersort::merge(&order, inputs, out, options)?;
            // How many records a seek reads depends on the chunks.
            report.records = 0;
            Ok(report)
        });
        assert_eq!(text(merged), Shape::Log.file(&all), "round {round}");
    }
}

#[test]
fn a_file_s_name_goes_before_every_line_however_its_record_travels() {
    let mut rng = Rng::with_seed(63);
    // Long records are referred to, and short ones copied.
    for padding in [0, 150] {
        let mut records = Shape::Log.records(&mut rng, 80, 1000);
        for record in &mut records {
            record.text = record.text.replacen('\n', &format!(" {}\n", "x".repeat(padding)), 1);
        }
        let files = [Shape::Log.file(&records).into_bytes()];
        for key in ["time:date", "level=error,warn,info"] {
            let mut expected = records.clone();
            expected.sort_by_key(|record| {
                if key == "time:date" { record.second } else { Some(record.level as u32) }
            });
            let order = order(&[key]).with_filename(true);
            let sorted = text(every_way(
                &files,
                &mut rng,
                |options| options,
                |inputs, out, options| tiersort::sort(&order, inputs, out, options),
            ));
            let name = &sorted[..=sorted.find(":2024").unwrap()];
            let lines = sorted.split_inclusive('\n').map(|line| line.strip_prefix(name).unwrap());
            assert_eq!(lines.collect::<String>(), Shape::Log.file(&expected));
        }
    }
}

/// Merges the file with this text, and gives the output and how many bytes were read.
fn merge_file(order: &Order, file: &str, options: &Options) -> tiersort::Result<(String, usize)> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, file).unwrap();
    let mut out = Vec::new();
    let report = tiersort::merge(order, [Input::path(&path)], Output::writer(&mut out), options)?;
    Ok((String::from_utf8(out).unwrap(), report.bytes_in as usize))
}

#[test]
fn seeking_equals_the_full_scan() {
    let mut rng = Rng::with_seed(64);
    for (shape, key) in SHAPES
        .into_iter()
        .flat_map(|shape| ["time:date", "time:date:desc", "time:minute"].map(|key| (shape, key)))
    {
        let mut records = shape.records(&mut rng, 30_000, 3000);
        records.sort_by_key(|record| match (record.second, key) {
            (None, _) => u32::MAX,
            (Some(second), "time:date") => second,
            (Some(second), "time:minute") => second / 60,
            (Some(second), _) => 3000 - second,
        });
        let file = shape.file(&records);
        for start in [0, rng.u32(..3000), rng.u32(..3000), 2990, 3100] {
            let window = start..start + pick(&mut rng, &[1, 20]);
            let is_in = |record: &&Record| record.second.is_some_and(|at| window.contains(&at));
            let order = order(&[key]).since(time(window.start)).until(time(window.end));
            let order = order.assume_sorted(shape != Shape::QuotedCsv);
            let options = tiny(2, 1 << rng.usize(9..14), 1 << 20);
            let (out, read) = merge_file(&order, &file, &options).unwrap();
            assert_eq!(out, shape.file(records.iter().filter(is_in)), "{shape:?} {key} {window:?}");
            assert!(shape == Shape::QuotedCsv || read < file.len() / 2, "{read} of {}", file.len());
        }
    }
}

#[test]
fn a_seek_reports_disorder_and_invalid_records_at_their_lines() {
    let row = |second: u32| format!("{},INFO,n\n", time(second));
    let file = |change: &dyn Fn(u32) -> String| {
        Shape::Csv.header().to_owned() + &(0..40_000).map(change).collect::<String>()
    };
    let order = order(&["time:date"]).since(time(30_000)).until(time(30_010)).assume_sorted(true);
    let failure = |file: String| {
        let error = merge_file(&order, &file, &Options::new()).unwrap_err();
        (error.kind(), error.line().unwrap())
    };
    let with =
        |at: u32, text: &str| file(&|second| if second == at { text.into() } else { row(second) });
    assert_eq!(failure(with(30_005, &row(30_001))), (ErrorKind::OutOfOrder, 30_007));
    assert_eq!(failure(with(30_005, "soon,INFO,n\n")), (ErrorKind::BadInput, 30_007));
    assert_eq!(failure(file(&|second| row(40_000 - second))), (ErrorKind::OutOfOrder, 3));
    // What is skipped is not held against the file.
    let (out, _) = merge_file(&order, &with(29_000, "soon,INFO,n\n"), &Options::new()).unwrap();
    assert_eq!(out.lines().count(), 11);
}

#[test]
fn a_window_alone_lets_a_merge_skip_nothing() {
    let rows = |seconds: std::ops::Range<u32>| -> String {
        seconds.map(|second| format!("{},INFO,n\n", time(second))).collect()
    };
    let header = Shape::Csv.header();
    let order = order(&["time:date"]).since(time(10_000)).until(time(10_010));
    let joined = format!("{header}{}{}", rows(20_000..40_000), rows(0..20_000));
    let error = merge_file(&order, &joined, &Options::new()).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::OutOfOrder, Some(20_002)));
    let (before, cell, after) = (rows(0..2000), rows(2001..30_000), rows(30_000..32_000));
    let quoting = format!("{header}{before}{},INFO,\"\n{cell}\"\n{after}", time(2000));
    let merged = merge_file(&order, &quoting, &Options::new()).unwrap();
    assert_eq!(merged, (header.into(), quoting.len()));
}

#[test]
fn each_of_two_long_records_in_a_row_has_the_whole_limit() {
    let limit = 2 << 20;
    let record = |len: usize| format!("{} INFO {}\n", time(2), "y".repeat(len - 26));
    let head = format!("{} INFO a\n", time(1)).repeat(5000);
    let sort = |log: &str| {
        let input = Input::reader("in", log.as_bytes());
        outcome(|out| {
            tiersort::sort(&order(&["time:date"]), [input], out, &Options::new().memory(16 << 20))
        })
    };
    for lens in [[limit / 2 + 9, limit / 2 + 9], [limit, limit], [limit - 5, 40]] {
        let log = head.clone() + &record(lens[0]) + &record(lens[1]) + &record(30);
        assert!(text(sort(&log)) == log, "{lens:?}");
    }
    for trace_len in [100, limit / 2] {
        let log = head.clone() + &record(limit - 50) + &" ".repeat(trace_len) + "x\n" + &record(30);
        assert!(sort(&log).unwrap_err().contains("longer than the limit"));
    }
}
