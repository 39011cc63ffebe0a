//! Finding the records: shape, the flags that pin a reading, footers, and `inspect`.

use crate::common::{bash, tiersort};

#[test]
fn a_quoted_cell_is_never_cut_however_well_its_content_fits() {
    let cell = "\"log:\nn;k\n5;hi\n6;lo\n7;hi\n8;lo\"";
    let (first, second) = ("1,lo,ok\n", format!("2,hi,{cell}\n"));
    for keys in ["n:num:desc", "k=hi,lo", "2=hi,lo --header"] {
        tiersort(&format!("sort --strict -k {keys}"), format!("n,k,text\n{first}{second}"))
            .gives(&format!("n,k,text\n{second}{first}"));
    }
    let [late, early] = ["1\t\"x\nn|k\n5|b\n6|a\"\n", "0\tn\n0\ta\n"];
    tiersort("sort --strict -k n:num", format!("n\tk\n{late}{early}"))
        .gives(&format!("n\tk\n{early}{late}"));
    // The sample ends inside this cell.
    let long = format!("3,hi,\"{}\"\n", "n;k\n5;hi\n".repeat(9000));
    tiersort("sort --strict -k k=hi,lo", format!("n,k,text\n{first}{first}{long}"))
        .gives(&format!("n,k,text\n{long}{first}{first}"));
}

#[test]
fn quotes_of_another_kind_do_not_make_a_table() {
    let line = |level| format!("10:00 {level} {{\"tags\":[\"a\",\"b c\",\"d\"]}}\n");
    tiersort("sort --strict -k '2=ERROR,*'", line("INFO") + &line("ERROR"))
        .gives(&(line("ERROR") + &line("INFO")));
}

#[test]
fn spaces_in_a_cell_do_not_turn_tabs_into_words() {
    tiersort("sort -k 1:num --no-header", "5 GB\ta\n30 MB\tb\n").fails(3, &["read as tsv"]);
    tiersort("sort -k 2 --no-header", "a z\tb\tx\nb a\ta\n").gives("b a\ta\na z\tb\tx\n");
    tiersort("sort -k cost:num", "unit cost\tn\tm\n9\t1\t1\n").fails(3, &["\"unit cost\""]);
}

#[test]
fn a_table_with_a_log_in_a_cell_is_no_log() {
    let rows = ["1,low,\"10:00 high a\n10:01 low b\n10:02 high c\"\n", "2,high,x\n", "3,low,y\n"];
    let table = |rows: [&str; 3]| format!("id,level,note\n{}See above\n", rows.concat());
    tiersort("sort -k 'level=high,*'", table(rows)).gives(&table([rows[1], rows[0], rows[2]]));
}

#[test]
fn a_last_row_that_mentions_the_columns_is_no_header() {
    tiersort("sort --strict -k n", "n note\nc x\nb y\na m,n,o\n")
        .gives("n note\na m,n,o\nb y\nc x\n");
}

#[test]
fn tabs_that_line_words_up_part_no_empty_cells() {
    let [ftp, echo, long] = ["ftp\t\t21/tcp\n", "echo\t\t7/tcp\t\t# x\n", "kerberos\t88/tcp\n"];
    tiersort("sort --strict -k 2", [long, echo, ftp].concat()).gives(&[ftp, echo, long].concat());
    tiersort("sort --strict -k port", ["name\t\tport\n", long, ftp].concat())
        .gives(&["name\t\tport\n", ftp, long].concat());
}

#[test]
fn words_under_a_header_go_by_number_too() {
    for flag in ["--header", "--header-lines 1"] {
        tiersort(&format!("sort --strict -k 2 {flag}"), "name town\nal z\nbo y\n")
            .gives("name town\nbo y\nal z\n");
    }
}

#[test]
fn header_lines_stay_on_top_and_name_the_columns() {
    tiersort("sort -k k --header-lines 1", "Report\nk,v\nb,1\n").fails(3, &["include the header"]);
    let top = "Rain by year\nyear,rain\n,mm\n----,----\n";
    for keys in ["year", "1", "rain:num:desc"] {
        tiersort(
            &format!("sort --strict --header-lines 4 -k {keys}"),
            format!("{top}1979,5\n1978,9\n"),
        )
        .gives(&format!("{top}1978,9\n1979,5\n"));
    }
    tiersort("sort --header-lines 0 -k 1 -d ,", "b,1\n#a,2\n").gives("#a,2\nb,1\n");
    tiersort("sort --header-lines 9 -k 1", "b\na\n").gives("b\na\n");
    tiersort("sort --header-lines 1 -k k", "title\nk,v\n1,2\n").fails(3, &["no column \"k\""]);
    tiersort("sort --header-lines 1 -k k -d ,", "k,\"a\nb\"\n1,2\n").fails(3, &["inside a quoted"]);
    tiersort("sort --header-lines 1 -k k", "note\n{\"k\":2}\n{\"k\":1}\n")
        .gives("note\n{\"k\":1}\n{\"k\":2}\n");
}

#[test]
fn header_makes_the_first_line_the_header_if_it_has_the_names() {
    tiersort("sort --strict --header -k k", "# c\nk,v\nz,1\n\nk,w\na,2\n")
        .gives("# c\nk,v\na,2\nk,w\nz,1\n");
    tiersort("sort --strict --header -k k", "Title\nk,v\nz,1\na,2\n")
        .gives("Title\nk,v\na,2\nz,1\n");
}

#[test]
fn comments_of_ones_own() {
    let top = "// 9 made\n; by x\n# z\n";
    tiersort("sort --strict -k 2:num --comment // --comment ';'", format!("{top}b 2\na 1\n"))
        .gives(&format!("{top}a 1\nb 2\n"));
    tiersort("sort --strict -k k --comment %", "%k,v\nb,1\na,2\n").gives("%k,v\na,2\nb,1\n");
}

#[test]
fn each_file_has_its_own_footer_after_all_records() {
    let files = "printf 'k,v\\na,\"x\\nEND\\n\"\\nc,1\\nEND a\\n\"open' > a; printf 'k,v\\nb,2\\nEND b\\n' > b";
    let run =
        |command: &str| bash(&format!("{files}; tiersort {command} -k k --footer-start ^END a b"));
    let footers = "END a\n\"open\nEND b\n";
    for command in ["sort", "merge"] {
        run(command).gives(&format!("k,v\na,\"x\nEND\n\"\nb,2\nc,1\n{footers}"));
    }
    run("sort --limit 0").gives(&format!("k,v\n{footers}"));
    run("count").gives("1\ta\n1\tb\n1\tc\n");
    run("split --into d").gives("");
    run("sort --keyed").fails(2, &["footer"]);
    tiersort("check -k k --footer-start ^END", "k\nx\nEND\na\n").gives("");
}

#[test]
fn a_footer_may_be_one_line_longer_than_any_record() {
    let footer = format!("END{}\nmore\n", "x".repeat(5 << 20));
    let ran = tiersort("sort -k k -m 16M --footer-start ^END", format!("k,v\nb,1\na,2\n{footer}"));
    assert!(ran.out == format!("k,v\na,2\nb,1\n{footer}"), "{}", ran.err);
}

#[test]
fn files_that_say_what_they_are() {
    let sorts = |keys: &str, top: &str, [late, early]: [&str; 2], bottom: &str| {
        tiersort(&format!("sort --strict {keys}"), [top, late, early, bottom].concat())
            .gives(&[top, early, late, bottom].concat());
    };
    sorts("-k 3", "@SQ\tSN:a\tLN:9\n@CO\t\"x\n", ["r\t0\tb\tXA:Z:a b\n", "s\t4\ta\n"], "");
    sorts("-k 1", "##gff-version 3\n", ["b\tx y\t1\n", "a\tz\t2\n"], "##FASTA\n>b\nTT\n>a\nAA\n");
    sorts("-k 1 -k 2:num", "browser hide all\ntrack name=x\n", ["c1\t90\t99\n", "c1\t8\t9\n"], "");
    sorts("-k bytes:num", "#Fields: uri bytes\n#Date: x\n", ["/a 90\n", "/b 8\n"], "");
    sorts("-k uid", "#fields\tts\tuid\n#types\ta\tb\n", ["1\tz y\n", "2\ta\n"], "#close\t1\n");
    sorts("-k 1", "##gff-version 3\n", ["", ""], "##FASTA\n>b\nTT\n>a\n");
    tiersort("sort -k track", "track\tfrom\tto\nb\t1\t2\na\t3\t4\n")
        .gives("track\tfrom\tto\na\t3\t4\nb\t1\t2\n");
    tiersort("split -k '1=*' --into d", "##gff-version 3\na\tb\n##FASTA\n")
        .fails(2, &["in:3:", "footer"]);
}

#[test]
fn sam_and_pairs_files_have_named_columns() {
    let [late, early] = ["r\t0\tc1\t90\tXA:Z:a\n", "s\t4\tc1\t8\n"];
    let sam = format!("@HD\tVN:1.6\n{late}{early}");
    tiersort("sort --strict -k rname -k POS:num", &sam)
        .gives(&format!("@HD\tVN:1.6\n{early}{late}"));
    tiersort("sort -k POSS", &sam).fails(3, &["did you mean \"POS\""]);

    let top = format!(
        "## pairs format v1.0\n{}#columns: id chr1 pos1\n",
        "#chromsize: c 9\n".repeat(300)
    );
    let [late, early] = ["a b\tc1\t90\n", "c\tc1\t8\n"];
    tiersort("sort --strict -k chr1 -k pos1:num", [&top, late, early].concat())
        .gives(&[&top, early, late].concat());
}

#[test]
fn directives_among_features_come_first_under_any_key() {
    let [top, first, second] = ["##gff-version 3\n", "c1\tx\t1\n", "c2\ty\t2\n"];
    let gff = format!("{top}{first}###\n#c0\tz\t0\n{second}# end");
    let above = format!("{top}###\n#c0\tz\t0\n# end\n");
    for keys in ["-k 1=c2,c1", "-k 3:num:desc", "-k 2:desc -u"] {
        let sorted = [&above, second, first].concat();
        tiersort(&format!("sort --strict {keys}"), &gff).gives(&sorted);
        tiersort(&format!("check --strict {keys}"), &sorted).gives("");
    }
    tiersort("count -k 1", &gff).gives("1\tc1\n1\tc2\n");
    tiersort("check -k 1", &gff).fails(1, &["in:3:", "# line"]);
}

#[test]
fn a_separator_inside_quotes_or_brackets_makes_no_table() {
    for tail in ["\"Tool/1 (X; Y)\"", "[a, b]", "f(g(a), b)", "\"a \\\" b|c\""] {
        tiersort("count --strict -k 2", format!("x up {tail}\ny up {tail}\n")).gives("2\tup\n");
    }
    tiersort("count --strict -k 2 --no-header", "(a,x y)\n(b,x y)\n").gives("2\tx y)\n");
    tiersort("count --strict -k 2 --no-header", "5\" a,3\" b\n6\" c,3\" b\n").gives("2\t3\" b\n");
    tiersort("count --strict -k 1 --no-header", "a b\t\na b\t\n").gives("2\ta b\n");
    tiersort("count --strict -k 2 --no-header -d ,", "f(a,b) x\n").gives("1\tb) x\n");
}

#[test]
fn a_last_line_feed_does_not_hide_that_lines_end_in_cr() {
    for end in ["\n", "\r\n"] {
        tiersort("count -k k", format!("k,v\rb,1\ra,2{end}")).gives("1\ta\n1\tb\n");
        tiersort("invite", format!("a other\rb doctor{end}")).gives("b sensei\na san\n");
    }
    tiersort("sort", "b\ra\n").gives("b\ra\n");
}

#[test]
fn other_compressors_are_refused_by_name() {
    for (name, start) in [
        ("compress", &b"\x1f\x9d\x90a"[..]),
        ("lzip", b"LZIP\x01\x0c\0"),
        ("lz4", b"\x02\x21\x4c\x18\x03"),
        ("lzma", b"\x5d\0\0\x80\0\xff\xff\xff\xff\xff\xff\xff\xff\0\x30"),
        ("lzma", b"\x5d\0\x10\0\0\x04\0\0\0\0\0\0\0\0\x30"),
    ] {
        tiersort("sort", start).fails(3, &[name, "unpack"]);
    }
    tiersort("sort", "LZIP is a format\n").gives("LZIP is a format\n");
}

#[test]
fn the_decimal_mark_does_not_depend_on_the_budget() {
    let table = format!("id;v;pad\na;1,500;{}\nb;2;\n", "x".repeat((2 << 20) - 12));
    for call in ["-m 16M", "-m 64M", "-m 16M --decimal comma"] {
        assert!(tiersort(&format!("sort -k v:num {call}"), &table).out == table, "{call}");
    }
}

#[test]
fn many_comments_and_blank_lines_are_passed_in_one_go() {
    let top = "# k v\n".repeat(30_000) + &"\n".repeat(500_000) + "k,v\n";
    assert!(tiersort("sort -k k", format!("{top}b,1\na,2\n")).out == format!("{top}a,2\nb,1\n"));
}

#[test]
fn too_many_rejects_commit_nothing() {
    let run = |most: &str| {
        bash(&format!(
            "printf 'k\\nhi\\nx\\nlo\\nhi\\n' | tiersort sort -k k=hi,lo --rejects bad --max-rejects {most} \
             --stats-file stats -o out 2> /dev/null; echo $? *"
        ))
    };
    for most in ["0", "24.9%"] {
        run(most).gives("3 *\n");
    }
    for most in ["1", "25%"] {
        run(most).gives("0 bad out stats\n");
    }
    run("101%").gives("2 *\n");
    tiersort("sort --max-rejects 1", "").fails(2, &["--rejects"]);
}

#[test]
fn the_stats_list_the_warnings_and_stay_text() {
    let ran = bash(
        "printf 'k,v\\nb,1\\nk,v\\n' | tiersort sort -k $'k=a\\xc2\\x9b,*' --stats-file s > /dev/null; cat s",
    );
    let stats: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert!(stats["warnings"][0].as_str().unwrap().contains("--allow repeated-header"));
    assert!(stats["tiers"][0]["label"] == "a\u{9b}" && ran.out.is_ascii(), "{}", ran.out);
    tiersort("sort --stats-file in", "a\n").fails(2, &["--stats-file"]);
}

#[test]
fn extract_takes_keys_from_any_part_of_a_record() {
    let by_domain = "sort --strict --extract '@(?<mail>\\w+)' -k mail";
    tiersort(&format!("{by_domain} -k n"), "mail,n\na@z,1\nnone,2\nz@a,3\n")
        .gives("mail,n\nnone,2\nz@a,3\na@z,1\n");
    tiersort(by_domain, "{\"to\":\"a@z\"}\n{\"to\":\"z@a\"}\n")
        .gives("{\"to\":\"z@a\"}\n{\"to\":\"a@z\"}\n");
    tiersort("sort --extract '^\\S+ (?<n>\\S+)' -k n:num", b"Ren\xe9 2\nbo 10\nal 1\n")
        .gives("al 1\nRen\u{fffd} 2\nbo 10\n");
    tiersort(by_domain, "a b\n").fails(3, &["no record"]);
    tiersort("sort --extract 'x' -k 1", "").fails(2, &["named group"]);
}

#[test]
fn with_filename_goes_before_every_line() {
    bash("printf 'top\\n2 b\\n at x\\n' > a; printf '1 a' > b; tiersort sort -k 1 --record-start '^[0-9]' --with-filename a b")
        .gives("a:top\nb:1 a\na:2 b\na: at x\n");
    tiersort("sort -k k --with-filename", "k,v\n1,2\n").fails(2, &["--with-filename"]);
}

#[test]
fn a_later_log_may_start_with_a_banner_or_name_its_time_otherwise() {
    bash("printf '10:00:00 a\\n10:00:02 c\\n' > x; printf 'hello\\n10:00:01 b\\n' > y; tiersort merge -k time:date x y")
        .gives("10:00:00 a\nhello\n10:00:01 b\n10:00:02 c\n");
    bash(r#"echo '{"time":1700000002}' > x; echo '{"ts":1700000001}' > y; tiersort sort -k time:date x y"#)
        .gives("{\"ts\":1700000001}\n{\"time\":1700000002}\n");
}

#[test]
fn the_flags_of_sort_are_answered_with_ours() {
    tiersort("sort -rn", "").fails(2, &["-k 1:num"]);
    tiersort("sort --stable", "").fails(2, &["--stable", "leave it out"]);
}

#[test]
fn inspect_shows_the_reading_and_its_flags() {
    let script = "printf 'Risks\\r\\n\\r\\nRisk;Cost\\r\\nlow;1,5\\r\\nhigh;10\\r\\n' | gzip > in; tiersort inspect";
    let pinned = "--format csv -d ';' --header-lines 3";
    for (keys, words) in [
        ("-k cost:num", ["cost:num  \"1,5\", \"10\"", "--decimal comma"]),
        ("", ["2 Cost", "none"]),
    ] {
        let out = bash(&format!("{script} {keys} in")).out;
        for word in words.into_iter().chain(["gzip, UTF-8, CRLF", "the header is line 3", pinned]) {
            assert!(out.contains(word), "no {word} in {out}");
        }
    }
    let ran = bash(&format!("{script} -k cots in"));
    assert!(
        ran.code == Some(3) && ran.out.contains(pinned) && ran.err.contains("\"Cost\""),
        "{}",
        ran.err
    );
    assert!(tiersort("inspect", "a,1\na,2\n").out.contains("--no-header"));
    assert!(bash("yes 'a,b' | tiersort inspect").out.contains("--format csv"));
    assert!(tiersort("inspect", "Mar  5 10:00:02 h sshd: up\n").out.contains("--format log"));
}
