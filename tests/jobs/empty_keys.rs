//! A record whose keys are all empty is no repeat.

use fastrand::Rng;
use tiersort::twins::{outcome, plain};
use tiersort::{Doubt, Input, Keep, Options, Order, Output};

use super::{every_way, order, pick, sort_every_way};

type Row = (usize, [&'static str; 2]);

const VALUES: [&str; 9] = ["", "", "N/A", "n/a", "-", "NA", "1", "2", "3"];

fn table(rows: &[Row], is_json: bool) -> Vec<u8> {
    let line = |(id, [a, b]): &Row| match is_json {
        true => format!("{{\"id\":{id},\"a\":\"{a}\",\"b\":\"{b}\"}}\n"),
        false => format!("{id},{a},{b}\n"),
    };
    let header = if is_json { "" } else { "id,a,b\n" };
    [header.into()].into_iter().chain(rows.iter().map(line)).collect::<String>().into()
}

#[test]
fn every_job_keeps_the_records_with_empty_keys() {
    let mut rng = Rng::with_seed(31);
    for keys in [&["a"][..], &["a:num"], &["a:text", "b:desc"]] {
        let rows: Vec<Row> =
            (0..200).map(|id| (id, [(); 2].map(|()| pick(&mut rng, &VALUES)))).collect();
        let is_json = rng.bool();
        let files = [table(&rows[..120], is_json), table(&rows[120..], is_json)];
        let is_empty =
            |value: &&str| VALUES[..5].contains(value) || (*value == "NA" && keys == ["a:num"]);
        let repeats = |row: &Row, others: &[Row]| {
            let key = &row.1[..keys.len()];
            !key.iter().all(is_empty)
                && others.iter().any(|other| other.0 != row.0 && other.1.starts_with(key))
        };
        let kept = |keep| {
            let is_kept = |row: &Row| match keep {
                Keep::First => !repeats(row, &rows[..row.0]),
                Keep::Last => !repeats(row, &rows[row.0..]),
                _ => repeats(row, &rows),
            };
            table(&rows.iter().copied().filter(is_kept).collect::<Vec<_>>(), is_json)
        };
        let all = order(keys).missing("-");
        for keep in [Keep::First, Keep::Last, Keep::Duplicates] {
            let dedupe = |inputs: Vec<Input>, output: Output, options: &Options| {
                tiersort::dedupe(&all, keep, inputs, output, options)
            };
            let found = every_way(&files, &mut rng, |options| options, dedupe).unwrap().0;
            assert_eq!(String::from_utf8(found), String::from_utf8(kept(keep)), "{keys:?}");
        }

        let sort = |order: &Order, text: &[u8]| {
            let input = [Input::reader("in", text)];
            outcome(|out| tiersort::sort(order, input, out, &plain())).unwrap().0
        };
        let unique = all.clone().unique(true);
        let expected = sort(&all, &kept(Keep::First));
        assert_eq!(sort_every_way(&unique, &files, &mut rng).unwrap().0, expected, "{keys:?}");
        let merge = |inputs: Vec<Input>, output: Output, options: &Options| {
            tiersort::merge(&unique, inputs, output, options)
        };
        let sorted = files.each_ref().map(|file| sort(&all, file));
        assert_eq!(every_way(&sorted, &mut rng, |options| options, merge).unwrap().0, expected);
        let check =
            |options| tiersort::check(&unique, [Input::reader("in", &expected[..])], &options);
        assert!(check(plain()).is_ok() && check(plain().allow(Doubt::EmptyKeys)).is_err());

        let keyed = |inputs: Vec<Input>, output: Output, options: &Options| {
            tiersort::sort(&unique, inputs, output, options)
        };
        every_way(&files, &mut rng, |options| options.keyed(true), keyed).unwrap();
    }
}
