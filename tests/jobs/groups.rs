//! Tiers that nobody listed, against a map from each key to its records.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use tiersort::twins::{plain, tiny};
use tiersort::{Input, Options, Order, Output};

use super::{every_way, order, pick};

struct Row {
    /// Its key ignores case, so the spelling shows which record of a group was taken.
    name: String,
    number: u8,
    line: String,
}

/// Names of up to `longest` letters, many a prefix of another, and a few far longer ones.
fn rows(rng: &mut Rng, longest: usize) -> Vec<Row> {
    let row = |serial| {
        let mut name: String =
            (0..rng.usize(..=longest)).map(|_| pick(rng, &['a', 'A', 'b', '0'])).collect();
        if rng.u8(..60) == 0 {
            name += &"z".repeat(pick(rng, &[230, 1100]));
        }
        let number = rng.u8(..4);
        Row { line: format!("{name},{number},{serial}\n"), name, number }
    };
    (0..250).map(row).collect()
}

const HEADER: &str = "name,number,serial\n";

fn csv(rows: &[Row]) -> Vec<u8> {
    (HEADER.to_owned() + &lines(rows)).into_bytes()
}

fn lines<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    rows.into_iter().map(|row| row.line.as_str()).collect()
}

fn group_by<K: Ord>(rows: &[Row], key: impl Fn(&Row) -> K) -> Vec<Vec<&Row>> {
    let mut groups = BTreeMap::<K, Vec<&Row>>::new();
    for row in rows {
        groups.entry(key(row)).or_default().push(row);
    }
    groups.into_values().collect()
}

/// The groups by name, each with its largest numbers first.
fn by_name(rows: &[Row]) -> Vec<Vec<&Row>> {
    let mut groups = group_by(rows, |row| row.name.to_lowercase());
    for group in &mut groups {
        group.sort_by_key(|row| Reverse(row.number));
    }
    groups
}

const BY_NAME: [&str; 2] = ["name:nocase", "number:num:desc"];

fn text(outcome: tiersort::twins::Outcome) -> String {
    String::from_utf8(outcome.unwrap().0).unwrap()
}

#[test]
fn a_limit_per_tier_keeps_the_head_of_each_group() {
    let mut rng = Rng::with_seed(40);
    for (longest, unique, limit) in [(1, false, 1000), (2, true, 20), (7, true, 1000)] {
        let rows = rows(&mut rng, longest);
        let per_tier = rng.usize(1..4);
        let mut kept = Vec::new();
        for mut group in by_name(&rows) {
            if unique {
                group.dedup_by_key(|row| row.number);
            }
            kept.extend(group.into_iter().take(per_tier));
        }
        let expected = HEADER.to_owned() + &lines(kept.into_iter().take(limit));

        let limited = order(&BY_NAME).unique(unique).limit_per_tier(per_tier as u64);
        let adjust = |options: Options| options.limit(limit as u64);
        let sorted = every_way(
            &[csv(&rows)],
            &mut rng,
            adjust,
            |inputs: Vec<Input>, out: Output, options: &Options| {
                tiersort::sort(&limited, inputs, out, options)
            },
        );
        assert_eq!(text(sorted), expected);

        let sorted_part = |part| (HEADER.to_owned() + &lines(by_name(part).concat())).into_bytes();
        let parts: Vec<_> = rows.chunks(100).map(sorted_part).collect();
        let merged = every_way(
            &parts,
            &mut rng,
            adjust,
            |inputs: Vec<Input>, out: Output, options: &Options| {
                tiersort::merge(&limited, inputs, out, options)
            },
        );
        assert_eq!(text(merged), expected);
    }
}

#[test]
fn split_writes_each_group_under_its_first_value() {
    let mut rng = Rng::with_seed(41);
    for options in [plain(), tiny(3, 64, 1000), tiny(1, 256, 3000)] {
        let mut rows = rows(&mut rng, 3);
        rows.truncate(100);
        rows.retain(|row| row.name.len() < 250);
        let file = |group: Vec<&Row>| {
            let name = if group[0].name.is_empty() { "%empty" } else { &group[0].name };
            (format!("{name}.csv"), HEADER.to_owned() + &lines(group))
        };
        let expected: BTreeMap<_, _> = by_name(&rows).into_iter().map(file).collect();

        let folder = tempfile::tempdir().unwrap();
        let input = csv(&rows);
        tiersort::split(&order(&BY_NAME), [Input::reader("in", &*input)], &folder, &options)
            .unwrap();
        let mut written = BTreeMap::new();
        for entry in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            written.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
        assert_eq!(written, expected);
    }
}

#[test]
fn a_limit_keeps_the_head_of_each_group_of_two_keys() {
    let mut rng = Rng::with_seed(44);
    let listed = ["number=0,1,2,3", "name:nocase", "serial:desc"];
    for (keys, per_tier) in
        [(listed, 1), (listed, 2), (["number", "name:nocase", "serial:desc"], 2)]
    {
        let rows = rows(&mut rng, 2);
        let groups = group_by(&rows, |row| (row.number, row.name.to_lowercase()));
        let kept = groups.into_iter().flat_map(|group| group.into_iter().rev().take(per_tier));
        let limited = order(&keys).group(2).limit_per_tier(per_tier as u64);
        let sorted = super::sort_every_way(&limited, &[csv(&rows)], &mut rng);
        assert_eq!(text(sorted), HEADER.to_owned() + &lines(kept));
    }
}

#[test]
fn split_makes_a_folder_for_each_key_but_the_last() {
    let mut rng = Rng::with_seed(45);
    for options in [plain(), tiny(3, 64, 1000), tiny(1, 256, 3000)] {
        let mut rows = rows(&mut rng, 2);
        rows.retain(|row| row.name.len() < 100);
        let half = |row: &Row| if row.number < 2 { "1-0" } else { "2-other" };
        let mut groups = group_by(&rows, |row| (row.name.to_lowercase(), half(row), row.number));
        let mut expected = BTreeMap::new();
        for in_folder in groups.chunk_by_mut(|a, b| a[0].name.eq_ignore_ascii_case(&b[0].name)) {
            let first = in_folder[0][0];
            let name = if first.name.is_empty() { "%empty" } else { &first.name };
            for group in in_folder {
                let path = format!("{name}/{}/{}.csv", half(group[0]), group[0].number);
                expected.insert(PathBuf::from(path), HEADER.to_owned() + &lines(group.clone()));
            }
        }

        let folder = tempfile::tempdir().unwrap();
        let input = csv(&rows);
        let order = order(&["name:nocase", "number=0|1,*", "number"]).group(3);
        tiersort::split(&order, [Input::reader("in", &*input)], &folder, &options).unwrap();
        let entries = walkdir::WalkDir::new(&folder).into_iter().map(Result::unwrap);
        let file = |entry: walkdir::DirEntry| {
            let path = entry.path().strip_prefix(&folder).unwrap().to_owned();
            (path, fs::read_to_string(entry.path()).unwrap())
        };
        let written = entries.filter(|entry| entry.file_type().is_file()).map(file);
        assert_eq!(BTreeMap::from_iter(written), expected);
    }
}

#[test]
fn count_takes_files_with_other_columns() {
    let mut rng = Rng::with_seed(46);
    let rows = rows(&mut rng, 1);
    let other = |header: &str, rows: &[Row], line: fn(&Row) -> String| {
        (header.to_owned() + &rows.iter().map(line).collect::<String>()).into_bytes()
    };
    let files = [
        csv(&rows[..90]),
        other("number,extra\n", &rows[90..160], |row| format!("{},x\n", row.number)),
        other("a;b;c;number\n", &rows[160..], |row| format!("9;9;9;{}\n", row.number)),
    ];
    let count = |inputs: Vec<Input>, out: Output, options: &Options| {
        tiersort::count(&order(&["number"]), inputs, out, options)
    };
    let groups = group_by(&rows, |row| row.number);
    let totals = groups.iter().map(|group| format!("{}\t{}\n", group.len(), group[0].number));
    assert_eq!(
        text(every_way(&files, &mut rng, |options| options, count)),
        String::from_iter(totals)
    );
}

/// Compares `count` with `totals`: whole, cut short, and by frequency.
fn assert_counts(rng: &mut Rng, rows: &[Row], keys: &[&str], mut totals: Vec<(usize, String)>) {
    let mut count = |order: Order, limit: usize| {
        let adjust = |options: Options| options.limit(limit as u64);
        text(every_way(
            &[csv(rows)],
            rng,
            adjust,
            |inputs: Vec<Input>, out: Output, options: &Options| {
                tiersort::count(&order, inputs, out, options)
            },
        ))
    };
    let printed = |totals: &[(usize, String)], limit| -> String {
        totals.iter().take(limit).map(|(count, values)| format!("{count}\t{values}\n")).collect()
    };
    for limit in [2, 1000] {
        assert_eq!(count(order(keys), limit), printed(&totals, limit));
    }
    totals.sort_by_key(|(count, _)| Reverse(*count));
    for (top, limit) in [(3, 1000), (1000, 60)] {
        assert_eq!(count(order(keys).top(top as u64), limit), printed(&totals, top.min(limit)));
    }
}

#[test]
fn counts_are_the_sizes_of_the_groups() {
    let mut rng = Rng::with_seed(42);
    for longest in [1, 7] {
        let rows = rows(&mut rng, longest);
        let groups = group_by(&rows, |row| (row.name.to_lowercase(), Reverse(row.number)));
        let total =
            |group: Vec<&Row>| (group.len(), format!("{}\t{}", group[0].name, group[0].number));
        assert_counts(&mut rng, &rows, &BY_NAME, groups.into_iter().map(total).collect());
    }
}

#[test]
fn listed_tiers_are_counted_even_without_records() {
    let mut rng = Rng::with_seed(43);
    let rows = rows(&mut rng, 1);
    let size = |numbers: &[u8]| rows.iter().filter(|row| numbers.contains(&row.number)).count();
    let totals =
        [(0, "9"), (size(&[2, 0]), "2"), (0, "8"), (size(&[1, 3]), "*"), (0, "7"), (0, "6")];
    let totals = totals.map(|(count, value)| (count, value.to_owned())).to_vec();
    assert_counts(&mut rng, &rows, &["number=9,2|0,8,*,7,6"], totals);
}

#[test]
fn a_count_that_gives_way_to_the_sort_adds_up_later_repeats() {
    let names = || (0..600).map(|number| format!("n{:03}", number * 7 % 600));
    let rows = names().chain(names().map(|name| name.to_uppercase())).map(|name| name + "\n");
    let file = "name\n".to_owned() + &String::from_iter(rows);
    let counted = every_way(
        &[file.into_bytes()],
        &mut Rng::with_seed(44),
        |options| options,
        |inputs, out, options| tiersort::count(&order(&["name:nocase"]), inputs, out, options),
    );
    assert_eq!(text(counted), String::from_iter((0..600).map(|n| format!("2\tn{n:03}\n"))));
}

#[test]
fn counting_few_values_never_spills() {
    let input = format!("name\n{}", "a\nb\nc\nb\n".repeat(5000));
    let mut out = Vec::new();
    let inputs = [Input::reader("in", input.as_bytes())];
    let report = tiersort::count(
        &order(&["name"]).top(2),
        inputs,
        Output::writer(&mut out),
        &tiny(2, 200, 8000),
    );
    assert_eq!(report.unwrap().spilled_bytes, 0);
    assert_eq!(out, b"10000\tb\n5000\ta\n");
}
