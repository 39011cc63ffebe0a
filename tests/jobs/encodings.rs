//! One table in several encodings gives one order and the same groups.

use encoding_rs::{Encoding, GBK, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
use fastrand::Rng;
use tiersort::twins::{outcome, plain, tiny};
use tiersort::{Input, Keep, Options, Order, Output};

use super::{order, pick};

/// Letters that all the encodings beside them can write. In GBK and Shift-JIS, the second bytes of
/// some are `\`, `|`, and ASCII letters that differ only in case.
const ALPHABETS: [(&str, &[&Encoding]); 5] = [
    ("aB§°±", &[WINDOWS_1252, WINDOWS_1251, GBK, SHIFT_JIS]),
    ("aЯяЁёЫыЛлЖ", &[WINDOWS_1251, GBK, SHIFT_JIS]),
    ("aAéÉßŒœ€ÿ", &[WINDOWS_1252]),
    ("aアヂソ表ポ北京", &[GBK, SHIFT_JIS]),
    ("a丄乤乗亅北", &[GBK]),
];

fn word(rng: &mut Rng, letters: &[char]) -> String {
    (0..rng.usize(1..3)).map(|_| pick(rng, letters)).collect()
}

#[test]
fn a_table_gives_the_same_in_any_encoding() {
    let mut rng = Rng::with_seed(30);
    for (letters, encodings) in ALPHABETS {
        let letters: Vec<char> = letters.chars().collect();
        let (name, tier) = (format!("k{}", letters[2]), letters[3]);
        let mut table = format!("n,{name},note\n");
        for number in 0..60 {
            let quote = pick(&mut rng, &["", "", "\""]);
            let [key, note] = [(); 2].map(|()| word(&mut rng, &letters));
            table += &format!("{number},{quote}{key}{quote},{note}\n");
        }
        let options = [":natural", ":nocase", ":nocase:desc", ":alpha", &format!("={tier},*")];
        let mut orders = options.map(|option| order(&[&format!("{name}{option}")])).to_vec();
        orders.push(order(&["last:nocase"]).extract(format!(",{tier}?(?<last>.)$")).header(true));
        for order in &orders {
            for job in ["sort", "dedupe", "count"] {
                let expected = run(job, order, &table, UTF_8, &mut rng);
                for encoding in encodings {
                    let found = run(job, order, &table, encoding, &mut rng);
                    assert_eq!(found, expected, "{job} in {}: {order:?}", encoding.name());
                }
            }
        }
    }
}

/// The decoded output of `job`, on `table` written in `encoding`.
fn run(
    job: &str,
    order: &Order,
    table: &str,
    encoding: &'static Encoding,
    rng: &mut Rng,
) -> String {
    let (bytes, _, lacks_letters) = encoding.encode(table);
    assert!(!lacks_letters, "{}", encoding.name());
    let run = |inputs: Vec<Input>, output: Output, options: &Options| match job {
        "sort" => tiersort::sort(order, inputs, output, options),
        "dedupe" => tiersort::dedupe(order, Keep::First, inputs, output, options),
        _ => tiersort::count(order, inputs, output, options),
    };
    let [plainly, fast] = [plain(), tiny(2, 1 << rng.usize(7..12), 1 << 20)].map(|options| {
        let input = Input::reader("in", &bytes[..]);
        outcome(|output| run(vec![input], output, &options.encoding(encoding.name())))
    });
    assert_eq!(fast, plainly, "{job} in {}: {order:?}", encoding.name());
    let written = if job == "count" { UTF_8 } else { encoding };
    written.decode_without_bom_handling(&fast.unwrap().0).0.into()
}
