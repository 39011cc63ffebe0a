//! What a record is with no key, and the rule that finds a header which no key names.

use fastrand::Rng;

use crate::common::{Shell, bash, tiersort, ways_out};

fn in_byte_order(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn other_text_is_lines() {
    for text in [
        "Lee, Al\nEk, Jo\n\n# x\n",
        "import b;\nimport a;\n",
        "f(b,a)\nf(a,b)\n",
        "\tb\n\ta\n",
        "| b | 1 |\n| a | 2 |\n",
        "\"\"\"Text\nthat goes on\n\"\"\"\npass\n",
        "\"Well\nthen\", he said\nand left\n",
        "9934567890\n1234567890\n",
        "2024-03-05-post.md\nindex.md\n2024-01-01-post.md\n",
        "ts=2024-03-05T10:00:00Z b\n\nts=2024-03-05T09:00:00Z a\nx\n",
        "Meet at 10:00\nbring tea\n",
        "b was 5 Mar 2024 10:00\nx\na was 4 Mar 2024 10:00\n",
        "12:30 lunch\nb\na\n",
        "{\"b\":1,\"c\":2}\n\n{\"a\":1,\"c\":2}\nbroken\n",
        "[{\"b\":1}]\n[{\"a\":1}]\n",
        "n\n10\n9\n",
        "\n\n",
    ] {
        assert_eq!(tiersort("sort", text).gives(&in_byte_order(text)).err, "");
    }
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/table/detect");
    for file in std::fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(text) = std::fs::read_to_string(file) else { continue };
        tiersort("sort", &text).gives(&in_byte_order(&text));
    }
}

#[test]
fn a_header_has_words_above_a_typed_column() {
    for (top, late, early) in [
        ("who,n\n", "bo,1\n", "al,2\n"),
        ("who\tday\r\n", "bo\t2024-03-05\r\n", "al\t2024-03-06\r\n"),
        ("Report\n\nwho;n\n", "bo;1,5\n", "al;2,5\n"),
        ("Bank;x\nIBAN;y\nFrom;z\nTo;z\n\nwho;a;b;c;n\n", "bo;;;;1\n", "al;;;;2\n"),
        (",n\n", "bo,1\n", "al,2\n"),
        ("who,n,2020\n", "bo,1,2\n", "al,2,3\n"),
    ] {
        for call in ["sort", "sort -k 1"] {
            let ran = tiersort(call, [top, late, early].concat());
            assert_eq!(ran.gives(&[top, early, late].concat()).err, "");
        }
    }
}

#[test]
fn a_table_is_found_below_many_titles_and_above_many_notes() {
    let rows = |numbers: &mut dyn Iterator<Item = u32>| {
        "name,n\n".to_owned() + &String::from_iter(numbers.map(|n| format!("a{n},{n}\n")))
    };
    let [sorted, reversed] = [rows(&mut (100..250)), rows(&mut (100..250).rev())];
    let (titles, notes) = ("Some title\n".repeat(90) + "\n", "Source: us\n".repeat(90));
    tiersort("sort", [&*titles, &rows(&mut (100..195).rev()), &notes].concat())
        .gives(&[&*titles, &rows(&mut (100..195)), &notes].concat());
    tiersort("sort", titles.clone() + &reversed).gives(&(titles + &sorted));
    tiersort("sort", reversed + &notes).gives(&(sorted + &notes));
}

#[test]
fn a_record_fits_its_columns_or_comes_again() {
    for text in
        ["zed,1\nal,2\n", "zed,tbd,1\nal,2,3\nbo,4,5\n", "z,y\na,b\nz,y\n", "z,2020\na,2019\n"]
    {
        for call in ["sort", "sort -k 1"] {
            tiersort(call, text).gives(&in_byte_order(text));
        }
    }
}

#[test]
fn a_first_line_that_shows_nothing_needs_a_flag() {
    for text in [
        "who,town\nbo,Oslo\nal,Rome\n",
        "zed,NA\nbo,3\nal,1\n",
        "land,2019\nNO,1\nDE,3\n",
        "Report\nwho,town\nbo,Oslo\nal,Rome\n",
        "addr\n\"Main St\nOslo\"\nx\n",
    ] {
        for call in ["sort", "count", "dedupe --keep last", "split --rows 1 --into out"] {
            let ran = tiersort(call, text);
            ran.fails(2, &["--header"]);
            let calls = ways_out(call, &ran.err);
            assert_eq!(calls.len(), 2, "{}", ran.err);
            calls.iter().for_each(|call| assert_eq!(tiersort(call, text).code, Some(0), "{call}"));
        }
        tiersort("dedupe", text).gives(text);
    }
}

#[test]
fn a_file_s_name_may_stop_a_run_but_changes_no_output() {
    let job = |text: &str, call: &str| {
        bash(&format!("printf '{text}' > t.csv; gzip < t.csv > T.TSV.gz; tiersort {call}"))
    };
    for call in ["sort t.csv", "sort -k 1 t.csv", "count T.TSV.gz"] {
        job("town\nOslo\nLima\n", call).fails(2, &["--header", "--no-header"]);
    }
    job("who, n\nbo, 1\nal, 2\n", "sort t.csv").fails(2, &["--header"]);
    job("town\nOslo\nLima\n", "sort --header t.csv").gives("town\nLima\nOslo\n");
    job("9\n10\n", "sort t.csv").gives("10\n9\n");
}

#[test]
fn rows_and_traces_stay_whole() {
    let rows = format!("id,a\n{}2,\"x\ny\"\n3,\"z\ny\"\n", "1,x\n".repeat(20_000));
    tiersort("dedupe", &rows).gives("id,a\n1,x\n2,\"x\ny\"\n3,\"z\ny\"\n");
    let times = "2024-03-05 09:00:0|[09:00:0|Mar  5 09:00:0|2024-03-05 09:00:00,00|\
        Tue Mar  5 09:00:0|05 Mar 2024 09:00:0|Mar 05, 2024 9:00:0|7:M 05 Mar 2024 09:00:0|\
        ts=2024-03-05T09:00:0|10.0.0.7 - - [05/Mar/2024:09:00:0";
    for time in times.split('|') {
        let [late, early] = [2, 1].map(|n| format!("{time}{n} ERROR job\nTraceback:\n  File x\n"));
        let log = [&*late, &early, &late].concat();
        tiersort("dedupe", &log).gives(&[&*late, &early].concat());
        tiersort("dedupe", log.clone() + "\n").gives(&[&*late, &early].concat());
        tiersort("sort", &log).gives(&[&*early, &late, &late].concat());
        tiersort("sort --format lines", &log).gives(&in_byte_order(&log));
    }
}

#[test]
fn a_json_document_is_refused() {
    for text in
        ["[\n {\n  \"a\": 1\n }\n]\n", "{\n \"a\": 1\n}\n", "[\n 1,\n 1,\n 2\n]\n", "[{\"a\":1}]"]
    {
        tiersort("dedupe", text).fails(3, &["jq -c", "--format lines"]);
    }
}

#[test]
fn several_files_agree_on_their_header() {
    let job =
        |a: &str, b: &str| bash(&format!("printf '{a}' > a; printf '{b}' > b; tiersort sort a b"));
    job("May\nid,n\nb,1\nc,1\n", "June\nid,n\na,2\n").gives("May\nid,n\na,2\nb,1\nc,1\n");
    job("id,n\nb,1\n", "n,id\n2,a\n").fails(3, &["columns"]);
    job("b,1\nc,1\n", "a,2,3\nd,2,3\n").fails(3, &["columns"]);
    job("id,n\n", "id,n\na,2\n").fails(3, &["--header"]);
    job("b,1\nc,1\n", "# x\n\na\n").gives("\n# x\na\nb,1\nc,1\n");
    job("z\n", "Start\n09:00:02 b\n x\n09:00:01 a\n")
        .gives("09:00:01 a\n09:00:02 b\n x\nStart\nz\n");
}

#[test]
fn the_cr_of_a_crlf_is_never_compared() {
    tiersort("dedupe", "b\r\na\nb\na\r\nb").gives("b\r\na\n");
    tiersort("count", "b\r\nb\n").gives("2\tb\n");
    tiersort("sort --format lines", "a\tb\r\na\r\n").gives("a\r\na\tb\r\n");
    let first = "09:00:01 a\r\n at x\r\n";
    tiersort("dedupe", format!("{first}09:00:01 a\n at x\n")).gives(first);
}

/// A table with one thing in it that may mislead, and the flags of a call on it.
fn troubled_table(rng: &mut Rng) -> (String, &'static str) {
    let row = |n: usize| format!("{},w{},{}", n * 7 % 31 + 10, n * 5 % 13, n * 3 % 17 + 20);
    let mut lines: Vec<_> = (0..rng.usize(4..40)).map(row).collect();
    lines.insert(0, "id,who,n".into());
    let (inside, end) = (rng.usize(2..lines.len()), lines.len());
    let (at, line) = *rng
        .choice(&[
            (0, "Monthly report"),
            (0, "7,Oslo,3"),
            (1, ",name,kg"),
            (1, "--,---,--"),
            (inside, "5,short"),
            (inside, "5,St, Ives,3"),
            (inside, "5,'Lee, Al',3"),
            (inside, "id,who,n"),
            (inside, "ID,WHO,N"),
            (end, "Total,,1"),
            (end, "Total,,9999"),
            (end, "Made by us"),
        ])
        .unwrap();
    lines.insert(at, line.into());
    let text = (lines.join("\n") + "\n").replace(',', rng.choice([",", ";", "\t"]).unwrap());
    (text, rng.choice(["", "-k who", "-k 2", "-k 2 --header", "-k who -k n"]).unwrap())
}

#[test]
fn every_flag_that_an_error_offers_works() {
    let mut rng = Rng::with_seed(7);
    let shell = Shell::new();
    let mut offers = 0;
    for _ in 0..200 {
        let (text, flags) = troubled_table(&mut rng);
        std::fs::write(shell.0.path().join("in"), &text).unwrap();
        let ran = shell.run(&format!("tiersort sort {flags} in"));
        for call in ways_out(flags, &ran.err).iter().filter(|_| ran.code != Some(0)) {
            let again = shell.run(&format!("tiersort sort {call} in"));
            assert_eq!(again.code, Some(0), "{call}\n{text}{}{}", ran.err, again.err);
            offers += 1;
        }
    }
    assert!(offers > 100, "{offers}");
}
