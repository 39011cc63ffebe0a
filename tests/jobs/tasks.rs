//! `invite` and `class`, against the plainest ways to do each.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use tiersort::twins::{outcome, tiny};
use tiersort::{Input, Options, Output};

use super::{every_way, pick, soup};

fn name(rng: &mut Rng) -> String {
    let long = "x".repeat(rng.usize(20..300));
    let prefix = pick(rng, &["", "", "", "Zoë ", "abcdefg", &long]).to_owned();
    (0..rng.usize(1..4))
        .fold(prefix, |name, _| name + pick(rng, &["a", "b", "z", "A", "太", "\0", "\x01", "."]))
}

fn typed(rng: &mut Rng, word: &str) -> String {
    if rng.u8(..8) == 0 { word.to_uppercase() } else { word.into() }
}

/// Spreads lines over a few files, with and without counts, marks, blank lines and last line ends.
fn files(rng: &mut Rng, lines: &[String]) -> Vec<Vec<u8>> {
    let per_file = lines.len().div_ceil(rng.usize(1..4)).max(1);
    let file = |lines: &[String]| {
        let ends = pick(rng, &[&["\n"][..], &["\r\n"], &["\n", "\r\n", "\n \n"]]);
        let mut text = pick(rng, &["", "\u{feff}"]).to_owned();
        let count = rng.bool().then(|| lines.len().to_string());
        for line in count.iter().chain(lines) {
            text += line;
            text += pick(rng, ends);
        }
        if rng.bool() { text.trim_end().into() } else { text.into_bytes() }
    };
    lines.chunks(per_file).map(file).collect()
}

fn limited(lines: impl Iterator<Item = String>, limit: Option<u64>) -> String {
    lines.take(limit.map_or(usize::MAX, |limit| limit as usize)).collect()
}

#[test]
fn invite_agrees_with_two_filters() {
    let mut rng = Rng::with_seed(21);
    for _ in 0..25 {
        let titles = ["teacher", "doctor", "student", "other"];
        let guests: Vec<_> =
            (0..rng.usize(..400)).map(|_| (name(&mut rng), rng.usize(..4))).collect();
        let line = |(name, title): &(String, usize)| {
            format!(
                "{name}{}{}",
                pick(&mut rng, &[" ", " ", " ", ",", "\t", " ;  "]),
                typed(&mut rng, titles[*title])
            )
        };
        let lines: Vec<_> = guests.iter().map(line).collect();
        let limit = (rng.u8(..4) == 0).then(|| rng.u64(..300));
        let sensei =
            guests.iter().filter(|guest| guest.1 < 2).map(|guest| format!("{} sensei\n", guest.0));
        let san =
            guests.iter().filter(|guest| guest.1 >= 2).map(|guest| format!("{} san\n", guest.0));

        let adjust = |options| limit.into_iter().fold(options, tiersort::Options::limit);
        let outcome =
            every_way(&files(&mut rng, &lines), &mut rng, adjust, |inputs, output, options| {
                tiersort::invite(inputs, output, options)
            });
        assert_eq!(
            String::from_utf8(outcome.unwrap().0).unwrap(),
            limited(sensei.chain(san), limit)
        );
    }
}

#[test]
fn class_agrees_with_a_padded_comparison() {
    let mut rng = Rng::with_seed(22);
    for _ in 0..12 {
        let deepest = pick(&mut rng, &[2, 13, 70]);
        let mut person = |_| {
            let levels: Vec<_> = (0..rng.usize(1..=deepest))
                .map(|_| pick(&mut rng, &[0, 2, 1, 1, 1, 1, 1, 1]))
                .collect();
            (levels, name(&mut rng))
        };
        let mut people: Vec<(Vec<usize>, String)> = (0..400).map(&mut person).collect();
        let line = |(levels, name): &(Vec<usize>, String)| {
            let gap = pick(&mut rng, &[" ", " ", "-", "  "]);
            let words: Vec<_> = levels
                .iter()
                .rev()
                .map(|&level| typed(&mut rng, ["upper", "middle", "lower"][level]))
                .collect();
            format!(
                "{name}{}{}{gap}class",
                pick(&mut rng, &[": ", ": ", ": ", ":", ",", "\t"]),
                words.join(gap)
            )
        };
        let lines: Vec<_> = people.iter().map(line).collect();
        for (levels, _) in &mut people {
            levels.resize(deepest, 1);
        }
        people.sort();
        let limit = (rng.u8(..4) == 0).then(|| rng.u64(..300));

        let adjust = |options| limit.into_iter().fold(options, tiersort::Options::limit);
        let outcome =
            every_way(&files(&mut rng, &lines), &mut rng, adjust, |inputs, output, options| {
                tiersort::class(inputs, output, options)
            });
        assert_eq!(
            String::from_utf8(outcome.unwrap().0).unwrap(),
            limited(people.into_iter().map(|(_, name)| name + "\n"), limit)
        );
    }
}

#[test]
fn fast_and_plain_parsers_agree_on_any_line() {
    let mut rng = Rng::with_seed(23);
    let tidy = [
        "ann teacher\n",
        "b Other\r\n",
        "cy,doctor\n",
        "al: upper class\n",
        "bo: lower-MIDDLE class\r\n",
    ];
    let untidy = [
        " ", ",", ";", "\t", "\"", "\r", "\n", ":", "\0", "upper ", "class", "student", "7", "-",
        ": ", "name", "\u{a0}",
    ];
    for _ in 0..600 {
        tiersort::fuzz::tasks(&soup(&mut rng, &tidy, &untidy));
    }
}

#[test]
fn a_class_of_any_depth_is_validated_in_full() {
    let mut rng = Rng::with_seed(25);
    for _ in 0..100 {
        let line = |rng: &mut Rng| {
            let level = |rng: &mut Rng| pick(rng, &["upper ", "Middle ", "middle-", "lower "]);
            let levels: String = (0..rng.usize(..36)).map(|_| level(rng)).collect();
            let mut line =
                format!("{}: {levels}class\n", pick(rng, &["a", "upper", "x y"])).into_bytes();
            if rng.bool() {
                let at = rng.usize(..line.len());
                line.splice(at..at + rng.usize(..2), rng.bool().then(|| pick(rng, b" -:rdx\0")));
            }
            line
        };
        let mut lines: Vec<u8> = (0..60).flat_map(|_| line(&mut rng)).collect();
        // At this length, the comparison goes on past invalid lines.
        lines.resize(lines.len() | 1, b'\n');
        tiersort::fuzz::tasks(&lines);
    }
}

#[test]
fn the_first_bad_line_is_reported_and_rejects_keep_their_order() {
    let mut rng = Rng::with_seed(24);
    let lines: Vec<_> = (1..=900)
        .map(|n| format!("n{n} {}\n", if n > 500 && n % 3 == 0 { "chef" } else { "other" }))
        .collect();
    let files = [b"a other\n".to_vec(), lines.concat().into_bytes()];
    let error = every_way(
        &files,
        &mut rng,
        |options| options,
        |inputs, output, options| tiersort::invite(inputs, output, options),
    )
    .unwrap_err();
    assert!(error.contains("1:501: unknown title \"chef\""), "{error}");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rejects");
    let expected: String = lines.iter().filter(|line| line.contains("chef")).cloned().collect();
    let outcome = every_way(
        &files,
        &mut rng,
        |options| options.rejects(&path),
        |inputs, output, options| {
            tiersort::invite(inputs, output, options)
                .inspect(|_| assert_eq!(std::fs::read_to_string(&path).unwrap(), expected))
        },
    );
    assert_eq!(outcome.unwrap().1, [767, 134, 0]);
}

/// Reading past the mapping would fault here, since the file ends where a page does.
#[test]
fn a_mapped_file_may_end_on_a_page_boundary() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "abcdefg teacher\n".repeat(4096)).unwrap();
    let options = super::mapping(tiny(2, 4096, 1 << 20), true);
    let written = outcome(|out| tiersort::invite([Input::path(file.path())], out, &options));
    assert_eq!(written.unwrap().0, "abcdefg sensei\n".repeat(4096).as_bytes());
}

/// Writes `people`, each a name and a tier, as a spreadsheet might.
fn export(rng: &mut Rng, people: &[(String, String)]) -> Vec<u8> {
    let separator = pick(rng, &[",", ";", "\t", "|"]);
    let end = pick(rng, &["\n", "\r\n", "\r"]);
    let quotes_all = rng.bool();
    let mut columns: Vec<usize> = (0..rng.usize(2..6)).collect();
    rng.shuffle(&mut columns);
    let row = |cells: [&str; 5]| {
        let cell = |&column: &usize| {
            let text = cells[column];
            if quotes_all || text.contains(separator) || text.contains(['"', '\n']) {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text.to_owned()
            }
        };
        columns.iter().map(cell).collect::<Vec<_>>().join(separator) + end
    };
    let mut text = pick(rng, &["", "\u{feff}"]).to_owned();
    if rng.bool() {
        text += &format!("{}{end}", people.len());
    }
    for _ in 0..rng.usize(..3) {
        text +=
            &row([pick(rng, &["Spring fair", "Sorted by name", "Hall 2, east"]), "", "", "", ""]);
        text += pick(rng, &["", end]);
    }
    text += &row([pick(rng, &["name", "Name", "NAME"]), "Rank", "No.", "Notes", "Town"]);
    for (number, (name, tier)) in people.iter().enumerate() {
        let note = pick(rng, &["", "a, b; c|d", "5\" tall", "Name,Rank\nJo,other\nJo,upper class"]);
        text += &row([name, tier, &number.to_string(), note, "Oslo"]);
        if rng.u8(..9) == 0 {
            text += &(separator.repeat(rng.usize(..3)) + end);
        }
    }
    text.into()
}

#[test]
fn exports_give_what_was_put_in() {
    let mut rng = Rng::with_seed(26);
    let names = ["Ida", "Ek, Jo", "Zoë; Q", "Al \"Red\" Oz", "#5", "a|b", "Name", "Dr: No"];
    // Each task's tiers in its order, with their ranks and what follows the name.
    let titles = [("teacher", 0, " sensei"), ("Doctor", 0, " sensei"), ("OTHER", 1, " san")];
    let classes = [("upper", 0, ""), ("Middle-Upper Class", 0, ""), ("upper lower class", 1, "")];
    for round in 0..24 {
        let is_invite = round % 2 == 0;
        let mut expected = Vec::new();
        let mut files = Vec::new();
        for _ in 0..rng.usize(1..3) {
            let mut people = Vec::new();
            for _ in 0..rng.usize(1..20) {
                let name = pick(&mut rng, &names);
                let (tier, rank, ending) =
                    pick(&mut rng, if is_invite { &titles } else { &classes });
                people.push((name.to_owned(), tier.to_owned()));
                expected.push((
                    rank,
                    if is_invite { "" } else { name },
                    format!("{name}{ending}\n"),
                ));
            }
            files.push(export(&mut rng, &people));
        }
        expected.sort_by_key(|&(rank, name, _)| (rank, name));
        let expected: String = expected.into_iter().map(|(_, _, line)| line).collect();
        let outcome = every_way(
            &files,
            &mut rng,
            |options| options.strict(true),
            |inputs, output, options| {
                if is_invite {
                    tiersort::invite(inputs, output, options)
                } else {
                    tiersort::class(inputs, output, options)
                }
            },
        );
        let shown: Vec<_> = files.iter().map(|file| String::from_utf8_lossy(file)).collect();
        assert_eq!(outcome.map(|(written, ..)| written), Ok(expected.into_bytes()), "{shown:?}");
    }
}

#[test]
fn the_samples_give_their_answers() {
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata");
    for (task, samples) in [("invite", 5), ("class", 1)] {
        for number in 1..=samples {
            let path = testdata.join(format!("{task}/sample-{number}.in"));
            let bytes = fs::read(&path).unwrap();
            for input in [Input::path(&path), Input::reader("sample", &bytes[..])] {
                let mut written = Vec::new();
                let (output, options) = (Output::writer(&mut written), Options::new());
                match task {
                    "invite" => tiersort::invite([input], output, &options).unwrap(),
                    _ => tiersort::class([input], output, &options).unwrap(),
                };
                assert_eq!(written, fs::read(path.with_extension("out")).unwrap(), "{path:?}");
            }
        }
    }
}
