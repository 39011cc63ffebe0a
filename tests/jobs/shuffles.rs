//! Shuffles, against a plain model of their order.

use fastrand::Rng;
use tiersort::twins::tiny;
use tiersort::{Input, Options, Order, Output};

use super::{every_way, order, pick};

const HEADER: &str = "name,number,text\n";
const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}

fn by_position<'a>(records: impl Iterator<Item = &'a String>, seed: u64) -> Vec<&'a str> {
    let hash = |number: u64| mix(mix(seed).wrapping_add(number.wrapping_mul(STEP)));
    let mut hashed: Vec<_> = (1..).map(hash).zip(records).collect();
    hashed.sort();
    hashed.into_iter().map(|(_, record)| record.as_str()).collect()
}

fn hash_of_text(text: &str, seed: u64) -> u64 {
    let step = |hash: u64, byte| {
        (hash.rotate_left(8) ^ u64::from(byte)).wrapping_add(1).wrapping_mul(STEP)
    };
    mix(text.bytes().fold(mix(seed), step).wrapping_add(STEP))
}

/// Of about `len` bytes. Some have a cell of two lines.
fn rows(rng: &mut Rng, len: usize) -> Vec<String> {
    let row = |serial| {
        let name: String = (0..rng.usize(..4)).map(|_| pick(rng, &['a', 'A', 'b'])).collect();
        let text = "x".repeat(rng.usize(..=2 * len)) + pick(rng, &["", "", "", "", "\n"]);
        format!("{name},{},\"{text}{serial}\"\n", rng.u8(..3))
    };
    (0..200).map(row).collect()
}

fn shuffled(
    order: &Order,
    seed: u64,
    limit: Option<u64>,
    files: &[String],
    rng: &mut Rng,
) -> String {
    let files: Vec<_> = files.iter().map(|file| file.clone().into_bytes()).collect();
    let adjust = |options| limit.into_iter().fold(options, Options::limit);
    let job = |inputs: Vec<Input>, output: Output, options: &Options| {
        tiersort::shuffle(order, seed, inputs, output, options)
    };
    String::from_utf8(every_way(&files, rng, adjust, job).unwrap().0).unwrap()
}

fn tables(rows: &[String], rng: &mut Rng) -> Vec<String> {
    rows.chunks(rng.usize(60..220)).map(|rows| HEADER.to_owned() + &rows.concat()).collect()
}

#[test]
fn lines_go_by_their_positions_across_files() {
    let mut rng = Rng::with_seed(90);
    for (len, limit) in [(3, None), (100, None), (30, Some(7))] {
        let line = |serial| format!("{}{serial}\n", "x".repeat(rng.usize(..2 * len)));
        let lines: Vec<_> = (0..300).map(line).collect();
        let mut files: Vec<_> = lines.chunks(rng.usize(50..200)).map(<[_]>::concat).collect();
        files[0].pop();
        files.insert(1, String::new());
        let seed = rng.u64(..);
        let mut expected = by_position(lines.iter(), seed);
        expected.truncate(limit.unwrap_or(300) as usize);
        assert_eq!(shuffled(&order(&[]), seed, limit, &files, &mut rng), expected.concat());
    }
}

#[test]
fn only_the_rows_that_are_kept_have_positions() {
    let mut rng = Rng::with_seed(91);
    for (len, chooses) in [(5, false), (100, false), (20, true)] {
        let rows = rows(&mut rng, len);
        let kept = rows.iter().filter(|row| !chooses || !row.contains(",2,"));
        let expected = HEADER.to_owned() + &by_position(kept, 4).concat();
        let order =
            if chooses { order(&[]).only("number=0,1".parse().unwrap()) } else { order(&[]) };
        assert_eq!(shuffled(&order, 4, None, &tables(&rows, &mut rng), &mut rng), expected);
    }
}

#[test]
fn equal_keys_stay_together_in_input_order() {
    let mut rng = Rng::with_seed(92);
    for (key, len, limit) in [("name", 5, 200), ("name:nocase:desc", 150, 200), ("name", 20, 30)] {
        let mut rows = rows(&mut rng, len);
        let files = tables(&rows, &mut rng);
        rows.sort_by_key(|row| {
            let name = row.split(',').next().unwrap();
            hash_of_text(&if key == "name" { name.into() } else { name.to_lowercase() }, 9)
        });
        let expected = HEADER.to_owned() + &rows[..limit].concat();
        let limit = (limit < rows.len()).then_some(limit as u64);
        assert_eq!(shuffled(&order(&[key]), 9, limit, &files, &mut rng), expected);
    }
}

#[test]
fn a_sample_never_spills() {
    let input: String = (0..20_000).map(|number| format!("{number}\n")).collect();
    let inputs = [Input::reader("in", input.as_bytes())];
    let options = tiny(2, 200, 8000).limit(10);
    let report = tiersort::shuffle(&order(&[]), 0, inputs, Output::writer(Vec::new()), &options);
    assert_eq!(report.map(|report| (report.written, report.spilled_bytes)).unwrap(), (10, 0));
}
