//! Tables by their keys, against a stable sort.

use std::cmp::Reverse;
use std::collections::HashMap;

use fastrand::Rng;
use tiersort::twins::{outcome, tiny};
use tiersort::{Format, Input, Options, Order};

use super::{every_way, order, pick, sort_every_way, soup};

const HEADER: &str = "k,n,text\n";

#[derive(Clone)]
struct Row {
    tier: usize,
    number: i64,
    text: String,
    bytes: String,
}

fn rows(rng: &mut Rng) -> Vec<Row> {
    let (spread, count) = (pick(rng, &[1, 5, 100_000]), rng.usize(..300));
    let row = |_| {
        let (tier, number) = (rng.usize(..3), rng.i64(-spread / 4..spread));
        let pieces = [
            "a",
            "b",
            ",",
            "\"",
            "\nhi,1,x\n",
            "\r\n-",
            "a long stretch of words that rows have in common",
        ];
        let text: String =
            (0..rng.usize(..4)).map(|_| pick(rng, &pieces)).collect::<String>() + "z";
        let is_bare = !text.contains([',', '\n']) && !text.starts_with('"') && rng.bool();
        let cell =
            if is_bare { text.clone() } else { format!("\"{}\"", text.replace('"', "\"\"")) };
        let spelling =
            pick(rng, [&["hi", "HI", "\"hi\""], &["lo", " lo ", "Lo"], &["", "x", "y"]][tier]);
        let bytes = format!("{spelling},{number},{cell}{}", pick(rng, &["\n", "\n", "\r\n"]));
        Row { tier, number, text: text.trim_start_matches('\r').into(), bytes }
    };
    (0..count).map(row).collect()
}

fn file(rows: &[Row]) -> Vec<u8> {
    rows.iter().fold(HEADER.to_owned(), |text, row| text + &row.bytes).into()
}

type SortKey = (usize, Reverse<i64>, String);

/// Keys, and the same as a function. The first has tiers.
fn keys(rng: &mut Rng) -> (Order, fn(&Row) -> SortKey) {
    match rng.usize(..4) {
        0 => (order(&["k=hi,lo,*"]), |row| (row.tier, Reverse(0), String::new())),
        1 => (order(&["k=hi,lo,*", "n:num:desc"]), |row| {
            (row.tier, Reverse(row.number), String::new())
        }),
        2 => {
            (order(&["k:desc=hi,lo,*", "text"]), |row| (2 - row.tier, Reverse(0), row.text.clone()))
        }
        _ => (order(&["k=hi,lo,*", "n:num:desc", "text"]), |row| {
            (row.tier, Reverse(row.number), row.text.clone())
        }),
    }
}

fn pieces(rng: &mut Rng, rows: &[Row]) -> Vec<Vec<Row>> {
    let mut pieces = vec![Vec::new()];
    for row in rows {
        pieces.extend((rng.u8(..40) == 0).then(Vec::new));
        pieces.last_mut().unwrap().push(row.clone());
    }
    pieces
}

#[test]
fn sort_is_a_stable_permutation() {
    let mut rng = Rng::with_seed(30);
    for _ in 0..40 {
        let (mut rows, (order, key)) = (rows(&mut rng), keys(&mut rng));
        let files: Vec<_> = pieces(&mut rng, &rows).iter().map(|piece| file(piece)).collect();
        let sorted = sort_every_way(&order, &files, &mut rng);
        rows.sort_by_key(key);
        assert_eq!(sorted.unwrap().0, file(&rows));
    }
}

/// Such records are sorted by reference, apart from the longest and a last one with no line end.
#[test]
fn long_records_of_uneven_length_keep_their_bytes() {
    let mut rng = Rng::with_seed(38);
    for round in 0..8 {
        let row = |id| {
            let number = rng.u32(..400);
            // The long ones share buckets, which then outgrow what a thread copies in one go.
            let len = if id == 250 {
                40_000
            } else if number < 40 {
                1500
            } else {
                rng.usize(..90)
            };
            (number, format!("{number},{id},{}\u{ff}\n", "x".repeat(len)))
        };
        let mut rows: Vec<_> = (0..300).map(row).collect();
        let file = |rows: &[(u32, String)]| {
            rows.iter().fold("n,id,text\n".to_owned(), |text, row| text + &row.1)
        };
        let files = [&rows[..200], &rows[200..]].map(|rows| file(rows).trim_end().into());
        let is_unique = round % 4 == 3;
        let order = order(&[["n:num", "n:natural"][round % 2]]).unique(is_unique);
        let sorted = sort_every_way(&order, &files, &mut rng);
        rows.sort_by_key(|row| row.0);
        rows.dedup_by(|a, b| is_unique && a.0 == b.0);
        assert!(sorted.unwrap().0 == file(&rows).as_bytes());
    }
}

/// Such records stay in their mapped file, apart from the chunks of a huge one or of a last one
/// with no line end.
#[test]
fn long_records_in_a_few_tiers_keep_their_bytes() {
    let mut rng = Rng::with_seed(39);
    for round in 0..12 {
        let end = ["\n", "\r\n"][round % 2];
        let row = |id| {
            let tier = rng.usize(..3);
            let len = if id % 97 == 96 { 9000 } else { rng.usize(60..240) };
            let (name, text) = (["high", "low", "other"][tier], "x".repeat(len));
            let row = match round % 3 {
                0 => format!("{id},{name},\"{text}{end}\""),
                1 => format!(r#"{{"level":"{name}","id":{id},"text":"{text}"}}"#),
                _ => format!("2024-01-02 03:04:05 {name} {id}{end}  at {text}"),
            };
            (tier, row + end)
        };
        let mut rows: Vec<_> = (0..400).map(row).collect();
        let header = if round % 3 == 0 { format!("id,level,text{end}") } else { String::new() };
        let file =
            |rows: &[(usize, String)]| rows.iter().fold(header.clone(), |text, row| text + &row.1);
        let files = [file(&rows[..250]).trim_end().into(), file(&rows[250..]).into()];
        let order = order(&["level=high,low,*"]);
        let sorted = sort_every_way(&order, &files, &mut rng);
        rows.sort_by_key(|row| row.0);
        assert!(sorted.unwrap().0 == file(&rows).as_bytes(), "round {round}");
    }
}

#[test]
fn a_mapped_file_that_is_edited_before_its_records_are_written_is_an_error() {
    struct Editor<'a>(&'a std::path::Path);

    impl std::io::Write for Editor<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            let file = std::fs::File::options().write(true).open(self.0)?;
            file.set_modified(std::time::UNIX_EPOCH).map(|()| bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    for key in ["n:num", "n=2,1"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            format!("n,text\n{}", format!("1,{}\n", "x".repeat(199)).repeat(1000)),
        )
        .unwrap();
        let options = super::mapping(tiny(1, 4096, 1 << 20), true);
        let output = tiersort::Output::writer(Editor(file.path()));
        let outcome = tiersort::sort(&order(&[key]), [Input::path(file.path())], output, &options);
        assert_eq!(outcome.is_err_and(|error| error.to_string().contains("rewritten")), cfg!(unix));
    }
}

#[test]
fn a_long_list_orders_every_spelling_of_its_values() {
    let mut rng = Rng::with_seed(37);
    let name = |tier: usize| format!("{}{tier}", ["t", "fourteen-byte", "é"][tier % 3]);
    let list: Vec<_> = (0..700).map(name).collect();
    for (option, column) in [("", "k"), (":desc", "last")] {
        let row = |id| {
            let (tier, quote) = (rng.usize(..=list.len()), pick(&mut rng, &["", "", "\"", " "]));
            let name = if rng.u8(..8) == 0 { name(tier).to_uppercase() } else { name(tier) };
            let end = pick(&mut rng, &["\n", "\r\n"]);
            (tier, format!("{quote}{name}{quote},{id},{quote}{name}{quote}{end}"))
        };
        let mut rows: Vec<_> = (0..2000).map(row).collect();
        let file = |rows: &[(usize, String)]| {
            rows.iter().fold("k,id,last\n".to_owned(), |text, row| text + &row.1).into_bytes()
        };
        let order = order(&[&format!("{column}{option}={},*", list.join(","))]);
        let sorted = sort_every_way(&order, &[file(&rows)], &mut rng);
        rows.sort_by_key(|&(tier, _)| if option.is_empty() { tier } else { list.len() - tier });
        assert!(sorted.unwrap().0 == file(&rows));
    }
}

#[test]
fn a_selection_is_the_head_of_the_full_output() {
    let mut rng = Rng::with_seed(31);
    for _ in 0..60 {
        let (mut rows, (order, key)) = (rows(&mut rng), keys(&mut rng));
        let files = [file(&rows)];
        let (unique, [per_tier, limit]) = (
            rng.bool(),
            [(); 2].map(|()| pick(&mut rng, &[None, None, Some(0), Some(2), Some(40)])),
        );
        rows.sort_by_key(key);
        rows.dedup_by(|a, b| unique && key(a) == key(b));
        let mut seen = HashMap::new();
        rows.retain(|row| {
            per_tier.is_none_or(|most| {
                *seen.entry(row.tier).and_modify(|count| *count += 1).or_insert(1) <= most
            })
        });
        rows.truncate(limit.unwrap_or(1000) as usize);

        let order = per_tier.into_iter().fold(order.unique(unique), Order::limit_per_tier);
        let adjust = |options| limit.into_iter().fold(options, Options::limit);
        let kept = every_way(&files, &mut rng, adjust, |inputs, output, options| {
            tiersort::sort(&order, inputs, output, options)
        });
        assert_eq!(kept.unwrap().0, file(&rows));
    }
}

#[test]
fn merging_sorted_pieces_equals_sorting_the_whole() {
    let mut rng = Rng::with_seed(32);
    for _ in 0..40 {
        let (mut rows, (order, key)) = (rows(&mut rng), keys(&mut rng));
        let mut pieces = pieces(&mut rng, &rows);
        for piece in &mut pieces {
            piece.sort_by_key(key);
        }
        let (files, unique) =
            (pieces.iter().map(|piece| file(piece)).collect::<Vec<_>>(), rng.bool());
        let order = order.unique(unique);
        let merged = every_way(
            &files,
            &mut rng,
            |options| options,
            |inputs, output, options| tiersort::merge(&order, inputs, output, options),
        );
        rows.sort_by_key(key);
        rows.dedup_by(|a, b| unique && key(a) == key(b));
        assert_eq!(merged.unwrap().0, file(&rows));
    }
}

#[test]
fn check_accepts_exactly_what_sort_leaves_alone() {
    let mut rng = Rng::with_seed(33);
    for _ in 0..60 {
        let (mut rows, (order, key)) = (rows(&mut rng), keys(&mut rng));
        rows.sort_by_key(key);
        if let (len @ 1.., true) = (rows.len(), rng.bool()) {
            rows.swap(rng.usize(..len), rng.usize(..len));
        }
        let checked = every_way(
            &[file(&rows)],
            &mut rng,
            |options| options,
            |i, _, options| tiersort::check(&order, i, options),
        );
        match (1..rows.len()).find(|&at| key(&rows[at]) < key(&rows[at - 1])) {
            None => assert!(checked.is_ok()),
            Some(at) => {
                let line = 1 + file(&rows[..at]).iter().filter(|&&byte| byte == b'\n').count();
                assert!(checked.unwrap_err().contains(&format!(":{line}: out of order")));
            }
        }
    }
}

#[test]
fn split_files_add_up_to_the_sorted_output() {
    let mut rng = Rng::with_seed(34);
    for _ in 0..30 {
        let (mut rows, (order, key)) = (rows(&mut rng), keys(&mut rng));
        let (folder, input) = (tempfile::tempdir().unwrap(), file(&rows));
        let options = tiny(2, 200, pick(&mut rng, &[1000, 1 << 20]));
        tiersort::split(&order, [Input::reader("in", &input[..])], folder.path(), &options)
            .unwrap();
        let mut paths: Vec<_> =
            folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        rows.sort_by_key(key);
        let tier =
            |rank| file(&rows.iter().filter(|row| key(row).0 == rank).cloned().collect::<Vec<_>>());
        assert_eq!(
            paths.iter().map(|path| std::fs::read(path).unwrap()).collect::<Vec<_>>(),
            [0, 1, 2].map(tier)
        );
    }
}

#[test]
fn records_and_cells_are_those_of_the_csv_crate_at_every_chunk_size() {
    let mut rng = Rng::with_seed(35);
    let cells =
        ["a", "bb", "5\" nail", "\"q,\"", "\"\"\"\"", "\"x\n,\"\"y\"\"\n.\"", "\"c\"d", "\"\n,z\""];
    let order = order(&["2"]).format(Format::Csv).delimiter(b',').header(false);
    for _ in 0..12 {
        let row = |_| {
            format!(
                "{}{}",
                [(); 3].map(|()| pick(&mut rng, &cells)).join(","),
                pick(&mut rng, &["\n", "\r\n"])
            )
        };
        let text: String = (0..8).map(row).collect();
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .terminator(csv::Terminator::Any(b'\n'))
            .from_reader(text.as_bytes());
        let (mut records, mut record, mut start) = (Vec::new(), csv::ByteRecord::new(), 0);
        while reader.read_byte_record(&mut record).unwrap() {
            let end = reader.position().byte() as usize;
            records.push((record[1].to_vec(), &text[std::mem::replace(&mut start, end)..end]));
        }
        records.sort_by(|a, b| a.0.cmp(&b.0));
        let expected: String = records.iter().map(|record| record.1).collect();
        for chunk in 1..=text.len() {
            let sorted = outcome(|out| {
                tiersort::sort(
                    &order,
                    [Input::reader("in", text.as_bytes())],
                    out,
                    &tiny(2, chunk, 1 << 20),
                )
            });
            assert_eq!(
                String::from_utf8(sorted.unwrap().0).unwrap(),
                expected,
                "chunks of {chunk}"
            );
        }
    }
}

#[test]
fn fast_and_plain_scanners_agree_on_any_table() {
    let mut rng = Rng::with_seed(36);
    let untidy = ["\"", ",", " ", "\r", "\n", "#", "\t", "0", "{", "\\", ",,\n", "  at x\n"];
    let shapes = [
        &["hi,1\n", "lo,20\r\n", "\"hi\",300\n", ",4\n", "7,hi\n", "lo,\"-0.50\"\r\n"][..],
        &["1 hi\n", "22\tlo\n"],
        &["{\"k\":\"hi\",\"n\":1}\n", "{\"n\":20,\"a\":{\"k\":\"upper\"},\"k\":\"lo\"}\n"],
    ];
    for choice in (0..=255).cycle().take(1500) {
        let shape = pick(&mut rng, &[0, 0, 0, 1, 2]);
        let header = ["k,n\n", "k n\n", ""][shape].as_bytes();
        tiersort::fuzz::scanners(
            &[&[choice], header, &soup(&mut rng, shapes[shape], &untidy)].concat(),
        );
    }
}
