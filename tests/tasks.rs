//! `invite`, `class` and `generate` from the command line.

#![cfg(unix)]

mod common;

use std::fs;
use std::path::Path;

use common::{BINARY, bash, tiersort};

#[test]
fn every_file_in_testdata_gives_its_expected_output() {
    for task in ["invite", "class"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(task);
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let inputs: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|it| it == "in")).collect();
        assert!(inputs.len() >= 4);
        for input in inputs {
            let expected = fs::read(input.with_extension("out")).unwrap();
            assert_cmd::Command::new(BINARY)
                .arg(task)
                .arg(&input)
                .assert()
                .success()
                .stdout(expected.clone());
            assert_cmd::Command::new(BINARY)
                .arg(task)
                .pipe_stdin(&input)
                .unwrap()
                .assert()
                .success()
                .stdout(expected);
        }
    }
}

#[test]
fn counts_guard_against_cut_and_doubled_files() {
    tiersort("invite", "3\na other\n").fails(3, &["in:1:", "says 3", "has 1"]);
    tiersort("invite --rejects bad", "3\na other\nb chef\n").fails(3, &["says 3", "has 2"]);
    tiersort("invite --rejects bad", "1\na other\n1\na other\n")
        .fails(3, &["in:3:", "second count"]);
    tiersort("class", format!("{}\na: upper class\n", "9".repeat(99))).fails(3, &["has 1"]);
    tiersort("invite", "\n002,,\na other\n7 doctor\n").gives("7 sensei\na san\n");
}

#[test]
fn excel_may_declare_its_separator() {
    tiersort("invite", "sep=;\n1;\na;other\n").gives("a san\n");
}

#[test]
fn only_a_sole_line_is_a_paste() {
    tiersort("invite", "2 a other b doctor\n\n").gives("b sensei\na san\n");
    tiersort("invite", "1 teacher\n").fails(3, &["count 1", "1 words"]);
    tiersort("invite", "1 teacher\nb other\n").gives("1 sensei\nb san\n");
    bash("echo 2 a chef b doctor | tiersort invite --rejects bad && cat bad")
        .gives("b sensei\na chef\n");
}

#[test]
fn bad_lines_get_a_cause_and_a_remedy() {
    tiersort("invite", "name,title\na,other\n").fails(3, &["in:1:", "--skip"]);
    tiersort("invite", "a other\nteacher\n").fails(3, &["in:2:", "no name"]);
    tiersort("invite", "a \x1b[2Jchef\n").fails(3, &["\\u{1b}[2Jchef"]);
    tiersort("class", "a: uper class\n").fails(3, &["\"uper\"", "did you mean \"upper\""]);
    tiersort("class", "a upper class\n").fails(3, &["colon"]);
    tiersort("class", "a: class\n").fails(3, &["no level"]);
    tiersort("class", "Name,Class\na,upper class\n").fails(3, &["in:1:", "--skip"]);
    tiersort("class", "a: upper\u{a0}class\n").fails(3, &["no-break space"]);
    tiersort("invite", b"a\xa0doctor\n").fails(3, &["no-break space"]);
}

#[test]
fn a_name_never_swallows_levels_silently() {
    for line in [
        "a: upper, middle class",
        "a,upper,middle class",
        "a: uper\tmiddle class",
        "2 a: upper class b: lower class",
    ] {
        tiersort("class", line).fails(3, &["in:1:"]);
    }
}

#[test]
fn generate_is_seeded_and_sized() {
    bash("tiersort generate class --rows 3 --seed 1 | cmp -s - <(tiersort generate class --rows 3 --seed 2); echo $?").gives("1\n");
    bash("tiersort generate class --variant deep --rows 70 | tiersort class | wc -l | tr -d ' '")
        .gives("70\n");
    let size: u32 = bash("tiersort generate table --size 1MB | wc -c").out.trim().parse().unwrap();
    assert!((1_000_000..1_000_080).contains(&size));
    bash("tiersort generate invite --variant ties --rows 1").fails(2, &["--variant"]);
}
