//! Other quotes, escapes and line ends, and JSON's limits, through the command.

use crate::common::tiersort;

#[test]
fn a_refused_row_names_the_flag_that_reads_it() {
    let refusals = [
        ("-k n:num", "w,n\nx\\,y,2\nz,1\n", r"--escape '\'"),
        ("-k n:num", "w,n\n\"5\\\"\",2\n\"z\",1\n", r"--escape '\'"),
        ("-k 2:num --no-header -d ,", "z,1\nx\\,y,2\n", r"--escape '\'"),
        ("-k n:num", "w,n\n'x, y',2\nz,1\n", "--quote \"'\""),
        ("-k n:num", "w,n\nx,'2'\nz,'1'\n", "--quote \"'\""),
    ];
    for (flags, file, remedy) in refusals {
        tiersort(&format!("sort {flags}"), file).fails(3, &[remedy]);
        let ran = tiersort(&format!("sort {flags} {remedy} --strict"), file);
        assert_eq!(ran.code, Some(0), "{}", ran.err);
        assert!(ran.out.find('z') < ran.out.find('2'), "{}", ran.out);
    }
}

#[test]
fn no_refusal_asks_for_a_flag_that_was_given() {
    let flags = r#"sort -k n:num -d , --quote '"' --escape '"'"#;
    for file in ["w,n\nx\\,y,2\n", "w,n\n'x, y',2\n", "w,n\n\"5\\\"\",2\n", "w,n\nx,'2'\n"] {
        let ran = tiersort(flags, file);
        ran.fails(3, &["in:2"]);
        for flag in ["--quote", "--escape", "--format tsv"] {
            assert!(!ran.err.contains(flag), "{}", ran.err);
        }
    }
}

#[test]
fn an_escape_that_swallows_a_closing_quote_is_blamed() {
    tiersort(r"sort -k n --escape '\' -d ,", "w,n\n\"C:\\\",2\n").fails(3, &["drop --escape"]);
}

#[test]
fn an_escaped_line_end_stays_in_its_row() {
    let flags = r"sort -k 1:num --no-header --escape '\'";
    tiersort(flags, "2\tb\\\n0\n1\ta\\\\\n").gives("1\ta\\\\\n2\tb\\\n0\n");
    tiersort(flags, "2,b\\\r\n0\r\n1,a\r\n").gives("1,a\r\n2,b\\\r\n0\r\n");
}

#[test]
fn a_last_row_that_would_swallow_the_next_is_refused() {
    for end in ["\\", "\\\n", "\\\r", "\\\r\n"] {
        let ran = tiersort(r"sort -k k --escape '\'", format!("k,v\nb,1\na,2{end}"));
        ran.fails(3, &["in:3", "ends after an escape"]);
    }
}

#[test]
fn a_missing_mark_is_compared_before_escapes_are_decoded() {
    let flags = r"sort -k age:num --escape '\' --missing '\N'";
    tiersort(flags, "w\tage\na\t\\N\nb\t\\1\n").gives("w\tage\nb\t\\1\na\t\\N\n");
}

#[test]
fn a_label_is_written_in_the_dialect() {
    let flags = r#"sort -k k=a,b --relabel "it's,x" --quote "'""#;
    tiersort(flags, "k,v\n'b',1\na,2\n").gives("k,v\n'it''s',2\n'x',1\n");
    tiersort(&format!(r"{flags} --escape '\'"), "k,v\na,2\n").gives("k,v\n'it\\'s',2\n");
}

#[test]
fn nul_ends_the_rows_of_a_table() {
    let rows = "k,v\0b,x\ny\0\0 ,\0\"a\0\",2,,\0";
    tiersort("sort -z -k k", rows).gives("k,v\0\"a\0\",2,,\0b,x\ny\0");
    tiersort("sort -z -k k", "k\0a\nz\0\0a\nb").gives("k\0a\nb\0a\nz\0");
    tiersort("sort -z -k n:num", "k,n\0a,\"10\"\0b, 9\0").gives("k,n\0b, 9\0a,\"10\"\0");
}

#[test]
fn json_past_a_limit_names_it() {
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    for (value, limit) in [(deep, "limit is 200"), ("1".repeat(5000), "limit is 4300")] {
        let ran = tiersort("sort -k k", format!("{{\"k\":1,\"v\":{value}}}\n"));
        ran.fails(3, &[limit]);
        assert!(!ran.err.contains("not one complete"), "{}", ran.err);
    }
    let line = format!("{}1{}\n", "{\"a\":".repeat(5000), "}".repeat(5000));
    tiersort(&format!("sort -k {}", ["a"; 5000].join(".")), line).fails(3, &["limit is 100"]);
}

#[test]
fn another_line_among_json_objects_names_the_log_format() {
    tiersort("sort -k n:num", "{\"n\":2}\n{\"n\":1}\npanic!\n").fails(3, &["in:3", "--format log"]);
}
