//! What holds for every key type.

use fastrand::Rng;

use super::ValueOptions;
use super::testing::{Subject, text_of};
use crate::memory::Buffer;

/// Each type that has missing values, with its lowest and highest values, or nearly so.
const EXTREMES: [(&str, &str, &str); 6] = [
    ("num", "-inf", "inf"),
    ("date", "0000-01-01", "9999-12-31T23:59:59"),
    ("size", "-1e32", "1e32"),
    ("duration", "-1e23s", "1e23s"),
    ("ip", "0.0.0.0/0", "[ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff]:65535"),
    ("version", "0-0", "99999999999999999999999"),
];

#[test]
fn missing_values_stay_at_their_end_in_both_directions() {
    let options = ValueOptions { missing: vec!["-".into(), r"\N".into()], ..Default::default() };
    for (name, low, high) in EXTREMES {
        let key = |more: &str| Subject::with(&format!("k:{name}{more}"), &options);
        let missing = r"- = \N =  = NA = n/a = NaN = NULL";
        key("").orders(&format!("{low} < {high} < {missing}"));
        key(":desc").orders(&format!("{high} < {low} < {missing}"));
        key(":missing-first").orders(&format!("{missing} < {low} < {high}"));
        key(":desc:missing-first").orders(&format!("{missing} < {high} < {low}"));
        key("").refuses(&[".", r"\n"]);
    }
}

#[test]
fn a_mark_wins_over_a_reading() {
    let options = ValueOptions { missing: vec!["-999".into()], ..Default::default() };
    Subject::with("k:num", &options).orders("-1000 < -999.0 < 5 < -999 = NA");
    Subject::with("k", &options).orders("-999 < 5");
    assert_eq!(Subject::with("k:num", &options).ascending.number_form(), None);
}

#[test]
fn any_value_is_encoded_within_its_bound_or_explained_in_plain_text() {
    let pieces = [
        "0",
        "1",
        "59",
        "99999999999999999999",
        "e",
        "-",
        "+",
        ".",
        ",",
        ":",
        "::",
        " ",
        "/",
        "%",
        "(",
        ")",
        "[",
        "]",
        "K",
        "s",
        "y",
        "PT",
        "v",
        "rc",
        "upper",
        "µ",
        "\u{a0}",
        "\u{1d160}",
        "\0",
        "\x1b",
    ];
    let mut rng = Rng::with_seed(14);
    let values: Vec<_> = (0..1500).map(|_| text_of(&mut rng, &pieces, 6)).collect();
    let others = ["k", "k:nocase:natural", "k:alpha", "k:class", "k=0,1|K"].map(String::from);
    let mut key = Buffer::new();
    for text in EXTREMES.map(|(name, ..)| format!("k:{name}")).into_iter().chain(others) {
        let subject = Subject::new(&text);
        for value in &values {
            let _ = subject.keys(value.as_bytes(), &mut key);
        }
    }
}
