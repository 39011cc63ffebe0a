use fastrand::Rng;
use serde_json::Value;

use super::plain::{MAX_STEPS, Unreadable};
use super::{Finder, paths};
use crate::cpu::Cpu;
use crate::format::text::are_alike;

/// The fast finder, and the plain one.
fn twins<'p>(paths: &[&'p str]) -> [Finder<'p>; 2] {
    [Cpu::default(), Cpu::PLAIN]
        .map(|cpu| Finder::new(paths.iter().map(|path| path.as_bytes()), cpu))
}

/// The text at `path`, or "ambiguous", or "none". The fast and the plain finder have to agree.
fn find<'a>(path: &str, line: &'a str) -> Result<&'a str, Unreadable> {
    let [fast, plain] = twins(&[path]).map(|mut finder| {
        finder.search(line.as_bytes().into())?;
        let field = finder.fields.remove(0);
        Ok(if field.ambiguous { "ambiguous" } else { field.value.map_or("none", |at| &line[at]) })
    });
    assert_eq!(fast, plain);
    fast
}

#[test]
fn the_most_literal_name_wins() {
    assert_eq!(find("a.b", r#"{"a":{"b":1}}"#), Ok("1"));
    assert_eq!(find("a.b", r#"{"a.b":2,"a":{"b":1}}"#), Ok("2"));
    assert_eq!(find("a.b.c", r#"{"a":{"b.c": [3] }}"#), Ok("[3]"));
    assert_eq!(find("k", r#"{"k":1,"K":2,"x":{"k":3}}"#), Ok("1"));
    assert_eq!(find("k", r#"{"\u004b":2}"#), Ok("2"));
    assert_eq!(find("größe.é", r#"{"GRÖSSE":{"e\u0301":2}}"#), Ok("2"));
    assert_eq!(find("ab", r#"{"Ab":1,"AB":2}"#), Ok("ambiguous"));
    assert_eq!(find("k", r#"{"x":{"k":3}}"#), Ok("none"));
}

#[test]
fn a_repeated_field_replaces_the_first_with_all_in_it() {
    assert_eq!(find("k", r#"{"k":1,"k":2}"#), Ok("2"));
    assert_eq!(find("k", r#"{"K":1,"\u004b":2}"#), Ok("2"));
    assert_eq!(find("a.b", r#"{"a":{"b":1},"a":{"c":2}}"#), Ok("none"));
    assert_eq!(find("a.b", r#"{"a":{"b":1},"a":null}"#), Ok("none"));
    assert_eq!(find("a.b", r#"{"a":{"b":1},"A":{"c":2}}"#), Ok("1"));
    assert_eq!(find("a.b", r#"{"A":{"b":1},"a":{"b":2},"a":{}}"#), Ok("1"));
    assert_eq!(find("k", &format!(r#"{{{}"k":2}}"#, r#""k":1,"#.repeat(1000))), Ok("2"));
}

#[test]
fn countless_spellings_of_a_name_are_ambiguous() {
    let field = |spaces| format!(r#""k{}":1,"#, "\u{a0}".repeat(spaces));
    let line = format!(r#"{{{}"k":2}}"#, (1..50).map(field).collect::<String>());
    assert_eq!(find("k", &line), Ok("ambiguous"));
}

#[test]
fn only_one_whole_object_is_valid() {
    for line in r#"{"k":1 {"k":1}, {"k":1}{"k":2} [1] 1 {"k":1,} {"k":tru} {"v":[1}]}"#.split(' ') {
        assert!(matches!(find("k", line), Err(Unreadable::Malformed(_))), "{line}");
    }
    assert_eq!(find("k", r#"{"m":"cut \ud83d","k":1}"#), Ok("1"));
    assert_eq!(find("😀", r#"{"m":"cut \ud83d","\ud83d\ude00":1}"#), Ok("1"));
}

#[test]
fn the_limits_are_those_that_messages_name() {
    let nested = |depth| format!(r#"{{"k":1,"v":{}0{}}}"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(find("k", &nested(200)), Ok("1"));
    assert_eq!(find("k", &nested(201)), Err(Unreadable::TooDeep));

    let long = |digits| format!(r#"{{"k":1,"v":-{}.5}}"#, "7".repeat(digits));
    assert_eq!(find("k", &long(4300)), Ok("1"));
    assert_eq!(find("k", &long(4301)), Err(Unreadable::TooManyDigits));

    for (steps, expected) in [(MAX_STEPS, Ok("1")), (MAX_STEPS + 1, Err(Unreadable::PathTooDeep))] {
        let line = format!("{}1{}", r#"{"a":"#.repeat(steps), "}".repeat(steps));
        assert_eq!(find(&vec!["a"; steps].join("."), &line), expected);
    }
}

#[test]
fn a_list_of_paths_stays_short() {
    assert_eq!(paths(br#"{"z":NaN,"a":{"\u0062":[{"x":1}],"c":{}}}"#), ["a.b", "a.c", "z"]);
    assert!(paths(br#"{"a":1,"#).is_empty());
    let children: Vec<_> = (0..5000).map(|number| format!(r#""{number}":1"#)).collect();
    let line = format!(r#"{{"{}":{{{}}}}}"#, "a".repeat(30_000), children.join(","));
    assert_eq!(paths(line.as_bytes()), ["a".repeat(200)]);
}

const PATHS: [&str; 4] = ["k", "a.k", "a.a.k", "É.k"];

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap()
}

fn object(rng: &mut Rng, depth: usize) -> String {
    let mut fields = Vec::new();
    for _ in 0..rng.usize(..5) {
        let name = pick(rng, r"k|K|a|a|A|a.k|a.a|é|\u006b|\u00c9|a name of over 16 bytes|");
        fields.push(format!("\"{name}\"{}{}", pick(rng, ":|:|: | :  "), value(rng, depth)));
    }
    format!("{{{}{}{}}}", pick(rng, "|| "), fields.join(pick(rng, ",|, | ,   ")), pick(rng, "|| "))
}

fn value(rng: &mut Rng, depth: usize) -> String {
    let scalars = r#"0|-0.5|12e+3|1E5|2.5e-07|12345678901234567|true|null|false|"x"|""|"a text of over 16 bytes, é"|"\"\\\n\u00e9""#;
    match rng.usize(..6) {
        0 | 1 if depth > 0 => object(rng, depth - 1),
        2 if depth > 0 => {
            let items: Vec<_> = (0..rng.usize(..3)).map(|_| value(rng, depth - 1)).collect();
            format!(
                "[{}{}{}]",
                pick(rng, "|| "),
                items.join(pick(rng, ",|, | ,   ")),
                pick(rng, "|| ")
            )
        }
        _ => pick(rng, scalars).into(),
    }
}

#[test]
fn the_fast_walker_agrees_with_jiter() {
    let mut rng = Rng::with_seed(12);
    let noise = b"\"\\{}[],:.-+eE01uN \t\0\x1f\xff";
    // Without the last path, all are ASCII.
    for count in [3, 4] {
        let [mut fast, mut plain] = twins(&PATHS[..count]);
        for _ in 0..5000 {
            let mut line =
                object(&mut rng, 3).replace("false", pick(&mut rng, "false|NaN")).into_bytes();
            let is_damaged = rng.u8(..4) > 0;
            if is_damaged {
                let at = rng.usize(..line.len());
                let inserted = rng.choice(noise).filter(|_| rng.u8(..4) > 0);
                line.splice(at..at + rng.usize(..2), inserted.copied());
            }
            let shown = line.escape_ascii();
            if fast.search_fast(&line).is_err() {
                assert!(is_damaged, "declined {shown}");
                continue;
            }
            assert_eq!(plain.search(line[..].into()), Ok(()), "{shown}");
            assert_eq!(fast.fields, plain.fields, "{shown}");
        }
    }
}

/// Every value that `path` may mean, after whether it is spelt otherwise and how deep it is.
fn readings<'a>(value: &'a Value, path: &str) -> Vec<((bool, usize), &'a Value)> {
    let mut found = Vec::new();
    for (name, inner) in value.as_object().into_iter().flatten() {
        if are_alike(name.as_bytes(), path.as_bytes()) {
            found.push(((name != path, 0), inner));
        }
        for (dot, _) in path.match_indices('.') {
            if are_alike(name.as_bytes(), &path.as_bytes()[..dot]) {
                for ((is_inexact, depth), value) in readings(inner, &path[dot + 1..]) {
                    found.push(((is_inexact || *name != path[..dot], depth + 1), value));
                }
            }
        }
    }
    found
}

#[test]
fn paths_lead_where_they_do_in_a_parsed_tree() {
    let mut rng = Rng::with_seed(13);
    let [mut finder, _] = twins(&PATHS);
    for _ in 0..2000 {
        let line = object(&mut rng, 3);
        let tree: Value = serde_json::from_str(&line).unwrap();
        finder.search(line.as_bytes().into()).unwrap();
        for (path, field) in PATHS.iter().zip(&finder.fields) {
            let mut best = readings(&tree, path);
            let least = best.iter().map(|reading| reading.0).min();
            best.retain(|reading| Some(reading.0) == least);
            assert_eq!(field.ambiguous, best.len() > 1 && best[0].0.0, "{path} in {line}");
            match field.value.clone() {
                Some(at) => {
                    let found: Value = serde_json::from_str(&line[at]).unwrap();
                    assert!(best.iter().any(|reading| *reading.1 == found), "{path} in {line}");
                }
                None => assert!(best.is_empty(), "{path} in {line}"),
            }
        }
    }
}
