//! `invite`, `class` and `generate` from the command line.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{BINARY, bash, tiersort};

#[test]
fn every_file_in_testdata_gives_its_expected_output() {
    for task in ["invite", "class"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(task);
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let inputs: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|end| end == "in")).collect();
        assert!(inputs.len() >= 4);
        for input in inputs {
            let expected = fs::read(input.with_extension("out")).unwrap();
            let by_name = Command::new(BINARY).arg(task).arg(&input).output().unwrap();
            let piped = Command::new("sh")
                .args(["-c", r#"cat "$2" | "$0" "$1""#, BINARY, task])
                .arg(&input)
                .output()
                .unwrap();
            for ran in [by_name, piped] {
                assert!(ran.status.success() && ran.stdout == expected, "{}", input.display());
            }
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
    tiersort("invite", "nom,titre\na,other\n").fails(3, &["in:1:", "--name", "--skip"]);
    tiersort("invite", "a other\nteacher\n").fails(3, &["in:2:", "no name"]);
    tiersort("invite", "a \x1b[2Jchef\n").fails(3, &["\\u{1b}[2Jchef"]);
    tiersort("class", "a: uper class\n").fails(3, &["\"uper\"", "did you mean \"upper\""]);
    tiersort("class", "a upper class\n").fails(3, &["colon"]);
    tiersort("class", "a: class\n").fails(3, &["no level"]);
    tiersort("class", "a: upper class\nName,Class\n").fails(3, &["in:2:", "separately"]);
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
fn unusual_spaces_part_words_and_stay_in_names() {
    tiersort("invite", "Jo\u{a0}Ek\u{a0}doctor\n\u{a0}\n太郎\u{3000}other\u{a0}\n")
        .gives("Jo\u{a0}Ek sensei\n太郎 san\n");
    tiersort("invite", b"a\xa0doctor\n").fails(3, &["in:1:", "--encoding"]);
    tiersort("invite --encoding latin1", b"a\xa0doctor\n").gives("a sensei\n");
    tiersort("invite --encoding shift_jis", b"a\x81\x40doctor\n").gives("a sensei\n");
    tiersort("class", "a:\u{a0}lower\u{a0}class\nb: upper\u{202f}class\n").gives("b\na\n");
    tiersort("class", "name;class\na;lower\u{a0}upper\nb;upper\u{a0}\n").gives("b\na\n");
}

#[test]
fn a_header_may_take_any_of_the_lists_forms() {
    for list in [
        "Name Title\nJo Ek other\nIda doctor\n",
        "\"Name\",\"Role\"\nJo Ek,other\n\"\",\"\"\nIda,doctor\n",
        "NAME\nJo Ek other\nIda doctor\n",
        "Name,\nJo Ek other,\nIda doctor,\n",
        "Name:,Spring fair\n\n#,Name,Role\n#1,Jo Ek,other\n#2,Ida,doctor\n",
        "Name,Role,Teacher\nJo Ek,other,Mr Ito\nIda,doctor,\n",
        "sep=:\n2\nRole:Name\nother:Jo Ek\ndoctor:Ida\n",
        "\"Seat\nno.\"\tName\tRole\n1\tJo Ek\tother\n2\tIda\tdoctor\n",
        "Name|Role|Gender\rJo Ek|other|other\rIda|doctor|f\r",
    ] {
        tiersort("invite --strict", list).gives("Ida sensei\nJo Ek san\n");
    }
    tiersort("class --strict", "Name: Class\nb: lower class\nc: upper class\n").gives("c\nb\n");
    tiersort("invite --strict", "Name,Title\n").gives("");
    tiersort("invite", "Role,Name:\nother,Name\nother,Jo\n").gives("Name san\nJo san\n");
    tiersort("invite --name 2", "other,Name\nother,Jo\n").gives("Name san\nJo san\n");
    tiersort("invite --strict", "name,doctor\nIda,other\n").gives("name sensei\nIda san\n");
}

#[test]
fn a_count_guards_a_table_too() {
    for top in ["3,\nName,Title\n", "Fair\n3\nName,Title\n", "Name,Title\n3\n"] {
        tiersort("invite", format!("{top}Ida,other\n")).fails(3, &["says 3", "has 1"]);
    }
    tiersort("invite", "Fair\n2031\nName,Title\nIda,other\n").gives("Ida san\n");
}

#[test]
fn unclear_columns_name_the_flag_that_settles_them() {
    let two = "Name,Was,Is\nIda,student,doctor\n";
    tiersort("invite", two).fails(3, &["in:1:", "\"Was\"", "\"Is\"", "--title"]);
    tiersort("invite --title is", two).gives("Ida sensei\n");
    tiersort("invite --title 2", two).gives("Ida san\n");
    tiersort("invite --title 9", two).fails(3, &["no column 9"]);
    tiersort("invite --title Iss", two).fails(3, &["no column \"Iss\""]);
    tiersort("invite --title 1", two).fails(2, &["both"]);
    tiersort("invite --name 0", two).fails(2, &["from 1"]);
    tiersort("class", "Name,Town\nIda,Oslo\n").fails(3, &["--class"]);
    tiersort("invite", "Name,Title\nIda,docter\n").fails(3, &["in:2:", "did you mean"]);
    tiersort("invite", "Name,Name,Title\nIda,Ek,other\n").fails(3, &["1 or 2", "--name"]);
    tiersort("invite --name Alais", "Name,Alias,Title\nIda,Ek,other\n").fails(3, &["\"Alias\""]);
    tiersort("invite --strict --title 2", "Ida,other\n").fails(3, &["--title had no effect"]);
}

#[test]
fn bad_rows_are_refused_in_the_tasks_own_terms() {
    for (rows, says) in [
        ("other,Ek, Jo\n", "more cells"),
        ("other,\"Jo\nEk\"\n", "spans lines"),
        ("other,\n", "no name"),
        ("other,\u{a0}\n", "no name"),
        ("other,Jo,doctor\n", "more cells"),
        (",Jo\n", "no title"),
        ("Total,1\n", "unknown title"),
        ("other,\"Jo\n", "never closes"),
    ] {
        let ran = tiersort("invite", format!("Title,Name\ndoctor,Ida\n{rows}"));
        ran.fails(3, &["in:3:", says]);
        assert!(!ran.err.contains("--fo") && !ran.err.contains("--quote"), "{}", ran.err);
    }
    bash(r#"printf 'name,title\n"J\no",other\nIda,other\n' | tiersort invite --rejects bad && cat bad"#)
        .gives("Ida san\n\"J\no\",other\n");
}

#[test]
fn a_table_raises_doubts() {
    let joined = "Title,Name\nother,Ida\nTitle,Name\nother,Jo\n";
    tiersort("invite --strict", joined).fails(3, &["in:3:", "repeated-header"]);
    assert_eq!(tiersort("invite", joined).out, "Ida san\nJo san\n");
    let cut = format!("Title,Name,Town\n{}other,J", "other,Ida,Oslo\n".repeat(20));
    tiersort("invite --strict", cut).fails(3, &["in:22:", "ragged-row"]);
    tiersort("invite --strict", "other,Jo\nTitle,Name\nother,Ida\n")
        .fails(3, &["in:1:", "rows-above-header"]);
}

#[test]
fn extra_cells_in_names_are_a_doubt_but_commas_are_not() {
    for list in ["7;Ida;other\n8;Jo;other\n", "Ida,a@b,other\n", "7\tIda other\n8\tJo other\n"] {
        tiersort("invite --strict", list).fails(3, &["in:1:", "extra-cells"]);
    }
    tiersort("invite --strict --name 2", "7;Ida;other\n").gives("Ida san\n");
    for list in [
        "Ek, Jo other\n",
        "\"Ek, Jo\",other\n",
        "Ek, Jo\tother\n",
        "Ek, Jo;other\n",
        "\"Ek, Jo other\"\n",
        ",Ek, Jo other,,\n",
    ] {
        tiersort("invite --strict", list).gives("Ek, Jo san\n");
    }
    tiersort("class --strict", "Ek, Jo: upper class\nb\tupper\tlower class\n").gives("Ek, Jo\nb\n");
}

#[test]
fn extra_cells_offer_a_column_only_where_it_works() {
    for list in ["7;Ida;other\n;\n8;Jo;other\n", ",Ida,a@b,other\n", "Name Title\n7,Ida,other\n"] {
        tiersort("invite", list).fails(3, &["--name 2", "--allow extra-cells"]);
        tiersort("invite --name 2 --limit 1", list).gives("Ida san\n");
    }
    for list in ["7,Ida other\n,\n8,Jo other\n", "\"7,Ida,other\"\n"] {
        let ran = tiersort("invite", list);
        assert!(
            ran.err.contains("--allow extra-cells") && !ran.err.contains("--name"),
            "{}",
            ran.err
        );
        tiersort("invite --allow extra-cells --limit 1", list).gives("7,Ida san\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_list_has_one_order_in_any_encoding() {
    for (list, flags) in [
        ("我: upper class\\n他: upper class\\n北: upper class", ""),
        ("姓名,级\\n我,upper\\n他,upper\\n北,upper", "--name 姓名"),
    ] {
        bash(&format!("printf '{list}' | iconv -f utf-8 -t gbk | tiersort class --encoding gbk {flags} | iconv -f gbk -t utf-8"))
            .gives("他\n北\n我\n");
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
