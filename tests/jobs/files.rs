//! Folders as input, parts as output, and buckets of time, against naive oracles.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::TimeZoneDatabase;

use tiersort::twins::{Trickle, outcome, plain, tiny};
use tiersort::{Compression, Input, Options, Order, Output};

use super::{every_way, order, pick};

const HEADER: &str = "tier,number,text\n";

struct Row {
    tier: usize,
    number: u8,
    line: String,
}

/// Some have a cell of two lines, and a few are far longer than the rest.
fn rows(rng: &mut Rng, count: usize) -> Vec<Row> {
    let row = |serial| {
        let (tier, number) = (rng.usize(..3), rng.u8(..9));
        let text =
            "x".repeat(pick(rng, &[0, 5, 5, 30, 130, 130, 900])) + pick(rng, &["", "", "\n"]);
        Row { tier, number, line: format!("t{tier},{number},\"{text}{serial}\"\n") }
    };
    (0..count).map(row).collect()
}

fn csv<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    rows.into_iter().fold(HEADER.to_owned(), |text, row| text + &row.line)
}

fn ways(rng: &mut Rng) -> [Options; 3] {
    let mapping = super::mapping(tiny(2, 1 << rng.usize(6..12), 1 << 20), true);
    [plain(), tiny(3, 1 << rng.usize(6..10), 1000), mapping]
}

/// Each file's name and text.
fn read_folder(folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let stored = fs::read(entry.path()).unwrap();
        let mut text = String::new();
        if name.ends_with(".gz") {
            flate2::read::MultiGzDecoder::new(&*stored).read_to_string(&mut text).unwrap();
        } else {
            text = String::from_utf8(stored).unwrap();
        }
        files.insert(name, text);
    }
    files
}

/// Adds each row to the last part if it `fits` there, given that part's rows and bytes with it.
fn cut(rows: &[&Row], fits: impl Fn(usize, usize) -> bool) -> Vec<String> {
    let mut parts: Vec<Vec<&Row>> = vec![Vec::new()];
    for &row in rows {
        let last = parts.last().unwrap();
        if !last.is_empty() && !fits(last.len() + 1, csv(last.clone()).len() + row.line.len()) {
            parts.push(Vec::new());
        }
        parts.last_mut().unwrap().push(row);
    }
    parts.into_iter().map(csv).collect()
}

#[test]
fn parts_are_the_sorted_records_cut_greedily() {
    let mut rng = Rng::with_seed(50);
    let inputs = tempfile::tempdir().unwrap();
    let path = inputs.path().join("second");
    for round in 0..16 {
        let rows = rows(&mut rng, if round < 2 { 0 } else { 120 });
        let mut sorted: Vec<_> = rows.iter().collect();
        let order = match round % 4 {
            0 => Order::new([]).header(true),
            1 => {
                sorted.sort_by_key(|row| row.tier);
                order(&["tier=t0,t1,t2"])
            }
            2 => {
                sorted.sort_by_key(|row| row.number);
                order(&["number:num"])
            }
            _ => {
                sorted.sort_by_key(|row| (row.tier, row.number));
                sorted.dedup_by_key(|row| (row.tier, row.number));
                order(&["tier", "number:num"]).unique(true)
            }
        };
        let limit = pick(&mut rng, &[50, 1000, 1000]);
        sorted.truncate(limit);
        let (most_rows, most_bytes) = (rng.usize(15..50), rng.usize(800..4000));
        let (is_by_rows, is_packed) = (round / 4 % 2 == 0, rng.u8(..4) == 0);
        let parts = cut(
            &sorted,
            |rows, bytes| {
                if is_by_rows { rows <= most_rows } else { bytes <= most_bytes }
            },
        );
        let extension = if is_packed { "csv.gz" } else { "csv" };
        let named = |(number, text)| (format!("part-{number:05}.{extension}"), text);
        let expected: BTreeMap<_, _> = parts.into_iter().enumerate().map(named).collect();

        let (first, second) = rows.split_at(rng.usize(..=rows.len() / 4));
        let first = csv(first);
        fs::write(&path, csv(second)).unwrap();
        for options in ways(&mut rng) {
            let mut options = match is_by_rows {
                true => options.limit(limit as u64).rows_per_part(most_rows as u64),
                false => options.limit(limit as u64).bytes_per_part(most_bytes as u64),
            };
            if is_packed {
                options = options.compress(Compression::Gzip);
            }
            let piped = [b"", first.as_bytes()].map(|bytes| Input::reader("in", Trickle(bytes)));
            let folder = tempfile::tempdir().unwrap();
            let inputs = piped.into_iter().chain([Input::path(&path)]);
            let report = tiersort::split(&order, inputs, &folder, &options).unwrap();
            assert_eq!(read_folder(folder.path()), expected, "round {round}");
            assert!(report.spilled_bytes == 0 || round % 4 > 0);
        }
    }
}

#[test]
fn values_that_start_alike_for_long_get_a_file_each() {
    let start = "v".repeat(70_000);
    let input = format!("k\n{start}b\n{start}a\n{start}c\n{start}a\n");
    let folder = tempfile::tempdir().unwrap();
    tiersort::split(&order(&["k"]), [Input::reader("in", input.as_bytes())], &folder, &plain())
        .unwrap();
    let texts = read_folder(folder.path()).into_values();
    let mut texts: Vec<_> = texts.map(|text| text.replace(&start, "")).collect();
    texts.sort();
    assert_eq!(texts, ["k\na\na\n", "k\nb\n", "k\nc\n"]);
}

#[test]
fn a_split_by_any_values_reads_back_as_every_record_once() {
    let mut rng = Rng::with_seed(29);
    let long = "x".repeat(250);
    let pieces = [
        "_",
        "-",
        ".",
        "=",
        "/",
        "%",
        "a",
        "é",
        " ",
        "\"",
        ",",
        "\n",
        "\u{1b}",
        "#",
        ".1",
        ".gz",
        ".csv",
        "._COPYING_",
        "_delta_log",
        "_SUCCESS",
        "%5F",
        "empty",
        &long,
    ];
    for round in 0..20 {
        let mut row = |serial| {
            let value: String = (0..rng.usize(..4)).map(|_| pick(&mut rng, &pieces)).collect();
            format!("{serial},\"{}\"\n", value.replace('"', "\"\""))
        };
        let table = "n,value\n".to_owned() + &(0..100).map(&mut row).collect::<String>();
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("out");
        let mut options = tiny(2, 256, 3000);
        if round % 4 == 0 {
            options = Options::new().compress(Compression::Gzip);
        }
        let input = Input::reader("in", table.as_bytes());
        tiersort::split(&order(&["value"]), [input], &folder, &options).unwrap();
        let mut back = Vec::new();
        let (inputs, output) = ([Input::path(&folder)], Output::writer(&mut back));
        tiersort::sort(&order(&["n:num"]), inputs, output, &Options::new()).unwrap();
        assert_eq!(String::from_utf8(back).unwrap(), table, "round {round}");
    }
}

#[test]
fn a_folder_is_its_files_in_natural_order() {
    let mut rng = Rng::with_seed(51);
    let in_order = ["02", "2", "10", "a.csv", "a/b/9", "a/b/10", "a/c", "a2/x", "a10/x", "b"];
    for _ in 0..3 {
        let folder = tempfile::tempdir().unwrap();
        let rows = rows(&mut rng, 10 * in_order.len());
        let mut files: Vec<_> = in_order.into_iter().zip(rows.chunks(10).map(csv)).collect();
        files.extend(
            [".crc", "_SUCCESS", "a/_temporary/0", ".git/x"].map(|name| (name, "junk".into())),
        );
        rng.shuffle(&mut files);
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut sorted: Vec<_> = rows.iter().collect();
        sorted.sort_by_key(|row| row.tier);
        for options in ways(&mut rng) {
            let inputs = [Input::path(folder.path())];
            let written = outcome(|out| tiersort::sort(&order(&["tier"]), inputs, out, &options));
            assert_eq!(written.unwrap().0, csv(sorted.clone()).as_bytes());
        }
    }
}

#[test]
fn buckets_count_and_split_by_the_local_calendar() {
    let mut rng = Rng::with_seed(52);
    let units = [("minute", "%FT%R"), ("hour", "%FT%H:00"), ("day", "%F"), ("month", "%Y-%m")];
    // The clocks went back at each of these times.
    for (name, change) in [("Europe/Paris", 1_729_990_800), ("America/New_York", -195_066_000)] {
        let zone = TimeZoneDatabase::bundled().get(name).unwrap();
        for (scale, (unit, pattern)) in units.into_iter().enumerate() {
            let reach = 300 * 25i64.pow(scale as u32);
            let mut draw = || Timestamp::from_second(change + rng.i64(-reach..reach)).unwrap();
            let times: Vec<_> = (0..150).map(|_| draw()).collect();
            let bucket = |time: &Timestamp| {
                let local = zone.to_datetime(*time).strftime(pattern).to_string();
                let hours = zone.to_offset(*time).seconds() / 3600;
                if scale < 2 { format!("{local}{hours:+03}:00") } else { local }
            };
            let lines = |name: Option<&String>| {
                let chosen =
                    times.iter().filter(|time| name.is_none_or(|name| bucket(time) == *name));
                chosen.fold("seen,n\n".to_owned(), |text, time| text + &format!("{time},1\n"))
            };
            let mut sorted = times.clone();
            sorted.sort();
            let names: Vec<_> = sorted.iter().map(bucket).collect();
            let input = [lines(None).into_bytes()];

            // Beside a number, a bucket's name comes from its record and not from the key.
            for (keys, more) in [(&[][..], ""), (&["n:num"], "\t1")] {
                let line = |run: &[String]| format!("{}\t{}{more}\n", run.len(), run[0]);
                let expected: String = names.chunk_by(|a, b| a == b).rev().map(line).collect();
                let order = order(&[&[&*format!("seen:{unit}:desc")], keys].concat()).zone(name);
                let count = |inputs: Vec<Input>, out: Output, options: &Options| {
                    tiersort::count(&order, inputs, out, options)
                };
                let counted = every_way(&input, &mut rng, |options| options, count);
                assert_eq!(String::from_utf8(counted.unwrap().0).unwrap(), expected);
            }

            let file = |name: &String| (name.replace(':', "%3A") + ".csv", lines(Some(name)));
            let folder = tempfile::tempdir().unwrap();
            let order = order(&[&format!("seen:{unit}")]).zone(name);
            tiersort::split(
                &order,
                [Input::reader("in", &*input[0])],
                &folder,
                &tiny(2, 128, 1000),
            )
            .unwrap();
            assert_eq!(read_folder(folder.path()), names.iter().map(file).collect());
        }
    }
}
