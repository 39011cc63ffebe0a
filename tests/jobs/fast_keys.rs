//! Every key type on the fast loop of every format, against the plain path.

use fastrand::Rng;
use tiersort::twins::compare;
use tiersort::{Format, Input, Order};

use super::{every_way, order, pick, sort_every_way};

/// A key's options, its usual values with `#` for any digit, and its odd ones.
const TYPES: [(&str, &[&str], &[&str]); 12] = [
    ("", &["a#", "bb##", "Zoë#"], &["", "a\u{1}", " a", "a\u{0}b"]),
    (":nocase", &["ab#", "AB#", "Émile#", "straße"], &["", "İ", "e\u{301}"]),
    (":natural", &["chr#", "chr##_#", "x0#"], &["", "chrX"]),
    (":alpha", &["ab#", "Éa", "eb"], &["", "-"]),
    (":num", &["#", "-##.##", "1#,###.#", "0.0##"], &["", "1e3", "x", "1,2", "-0"]),
    (":date", &["202#-0#-1#", "2024-03-1#T1#:2#:3#.###"], &["", "2024-01-01T00:00:00Z", "Jan 3"]),
    (":date", &["2024-03-1#T1#:2#:3#Z", "170000####"], &["2024-01-01", "2024-02-30"]),
    (":size", &["##K", "#.#MiB", "###"], &["", "1X"]),
    (":duration", &["##ms", "#h##m", "#.#s"], &["", "5"]),
    (":ip", &["10.#.1#.#", "::#"], &["", "1.2.3"]),
    (":version", &["#.#.#", "1.#-rc#"], &["", "v"]),
    ("=hi,lo", &["hi", "lo"], &["", "HI", "other"]),
];

fn value(rng: &mut Rng, usual: &[&str], odd: &[&str], odd_share: u8) -> String {
    if rng.u8(..100) >= odd_share {
        let shape = pick(rng, usual);
        return shape.chars().map(|c| if c == '#' { rng.char('1'..='9') } else { c }).collect();
    }
    // Some are as long as a fast loop's room, or longer.
    if rng.bool() { pick(rng, odd).into() } else { "7".repeat(rng.usize(55..270)) }
}

fn record(rng: &mut Rng, format: Format, [a, b]: [String; 2]) -> String {
    let most_padding = pick(rng, &[9, 9, 9, 450]);
    let padding = "p".repeat(rng.usize(1..most_padding));
    let quote = pick(rng, &["", "", "", "\""]);
    match format {
        Format::Csv => format!("{quote}{a}{quote};{padding};{quote}{b}{quote}"),
        Format::Jsonl => serde_json::json!({ "a": a, "p": padding, "b": b }).to_string(),
        Format::Log => format!("2024-03-01 10:00:00 a={quote}{a}{quote} {padding} b={b}"),
        _ => format!("{a} {padding} {b}"),
    }
}

#[test]
fn fast_and_plain_keys_agree_in_every_format() {
    let mut rng = Rng::with_seed(50);
    for round in 0..600 {
        let format = [Format::Csv, Format::Jsonl, Format::Log, Format::Words][round % 4];
        let types = [(); 2].map(|()| pick(&mut rng, &TYPES));
        let (odd_share, end) = (pick(&mut rng, &[0, 2, 20]), pick(&mut rng, &["\n", "\r\n"]));
        let has_header = matches!(format, Format::Csv | Format::Words);
        let mut text = match format {
            Format::Csv => format!("a;p;b{end}"),
            Format::Words => format!("a p b{end}"),
            _ => String::new(),
        };
        for _ in 0..rng.usize(20..80) {
            let values = types.map(|(_, usual, odd)| value(&mut rng, usual, odd, odd_share));
            text += &(record(&mut rng, format, values) + end);
        }
        let mut key = |column: &str, options: &str| {
            format!("{column}{}{options}", pick(&mut rng, &["", ":desc"]))
        };
        let keys = [key("a", types[0].0), key("b", types[1].0)];
        let mut order = order(&[&*keys[0], &*keys[1]][..rng.usize(1..=2)]).format(format);
        if has_header {
            order = order.header(true);
        }
        compare(text.as_bytes(), |input, out, options| {
            tiersort::sort(&order, [input], out, options)
        });
        if odd_share == 0 {
            let inputs = [Input::reader("in", text.as_bytes())];
            let sorted = tiersort::twins::outcome(|out| {
                tiersort::sort(&order, inputs, out, &tiersort::twins::fast_for(text.as_bytes()))
            });
            assert_eq!(sorted.unwrap().0.len(), text.len(), "{keys:?}");
        }
    }
}

#[test]
fn the_time_of_a_rejected_record_says_nothing_about_the_others() {
    let good = "2024-03-01 10:00:00,1\n".repeat(40);
    let files = [format!("t,n\n{good}Jan 3 10:00:00,x\n{good}").into_bytes()];
    let order: Order = order(&["t:date", "n:num"]);
    let folder = tempfile::tempdir().unwrap();
    let sorted = every_way(
        &files,
        &mut Rng::with_seed(51),
        |options| options.rejects(folder.path().join("rejects")),
        |inputs, output, options| tiersort::sort(&order, inputs, output, options),
    );
    let (output, [records, rejected, _], _) = sorted.unwrap();
    assert_eq!((records, rejected), (80, 1));
    assert_eq!(output, format!("t,n\n{good}{good}").as_bytes());
}

#[test]
fn lines_that_are_their_own_keys_sort_as_their_text() {
    let mut rng = Rng::with_seed(52);
    let long = "long".repeat(70);
    for _ in 0..20 {
        // The fast loop stops at the last two.
        let pieces = ["a", "b", "\t", " ", "é", &long, "\u{0}", "\u{1}"];
        let piece = |rng: &mut Rng| {
            let choices = if rng.u16(..500) == 0 { &pieces[..] } else { &pieces[..6] };
            pick(rng, choices)
        };
        let line = |_| (0..rng.usize(..5)).map(|_| piece(&mut rng)).collect::<String>();
        let mut lines: Vec<_> = (0..400).map(line).collect();
        let file = |lines: &[String]| (lines.join("\n") + "\n").into_bytes();
        let order = order(&[]).format(Format::Lines);
        let sorted = sort_every_way(&order, &[file(&lines)], &mut rng);
        lines.sort();
        assert!(sorted.unwrap().0 == file(&lines));
    }
}
