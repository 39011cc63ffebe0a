//! Each kind of doubt: where it is raised, and the ordinary files on which it is not.

use crate::common::{bash, tiersort, ways_out};

/// It stops by default, and each way out that the error offers works.
#[track_caller]
fn stopped(kind: &str, flags: &str, input: impl AsRef<[u8]>, words: &[&str]) {
    let ran = tiersort(&format!("sort {flags}"), &input);
    ran.fails(3, &[words, &[&format!("--allow {kind}")]].concat());
    for call in ways_out(flags, &ran.err) {
        let again = tiersort(&format!("sort {call}"), &input);
        assert!(again.code == Some(0), "{call}: {}\nafter {}", again.err, ran.err);
    }
}

/// It gives `out` with a warning by default, and is an error under `--strict`.
#[track_caller]
fn warned(kind: &str, flags: &str, input: &str, out: &str, words: &[&str]) {
    let ran = tiersort(&format!("sort {flags}"), input);
    assert_eq!(ran.gives(out).err.matches("tiersort: warning: ").count(), 1, "{}", ran.err);
    ran.says(&[words, &[&format!("--allow {kind}")]].concat());
    tiersort(&format!("sort --strict {flags}"), input).fails(3, words);
}

#[track_caller]
fn undoubted(flags: &str, input: impl AsRef<[u8]>) {
    let ran = tiersort(&format!("sort --strict {flags}"), input);
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    assert!(!ran.err.contains("warning"), "{}", ran.err);
}

/// The flag that the doubt's remedy names gives `expected`, and no other doubt.
#[track_caller]
fn remedied(flags: &str, input: &str, expected: &str) {
    let warning = tiersort(&format!("sort {flags}"), input).err;
    let start = warning.find("--footer-start").or(warning.find("--header-lines")).expect(&warning);
    let remedy = warning[start..].lines().next().unwrap();
    let (remedy, replaced) = remedy.split_once(" in place of ").unwrap_or((remedy, ""));
    let flags = flags.replace(replaced, "");
    tiersort(&format!("sort --strict {flags} {remedy}"), input).gives(expected);
}

#[test]
fn two_readings_that_fit_equally() {
    stopped("ambiguous-format", "-k 2 --no-header", "a,z;a\nb,a;z\n", &["-d ,", "-d ';'"]);
    stopped(
        "ambiguous-format",
        "-k 2",
        "Al Zed,Bern\nBo Ash,Rome,x\nCy Lee,Oslo\n",
        &["words", "-d ,"],
    );
    stopped("other-quoting", "-k 2 --no-header", "'b,x',1\n'a,y',2\n", &["--quote"]);
    undoubted("-k n", "n,c\n'b',1\na,2\n");
    undoubted("-k 1 --no-header", "a,z;a\nb,a;z\n");
    undoubted("-k 2:num", "a;1,5\nb;2,25\nc;0,9\n");
    undoubted("-k 2 --no-header", "Lee, Zo;a\nAsh, Al;b\n");
    undoubted("-k 2 --no-header", "Al Zed,Bern\nBo Ash,Rome\n");
    undoubted("-k 2", "up z, as planned\ndown a, as feared, again\n");
}

#[test]
fn commas_that_may_be_inside_numbers() {
    stopped("ambiguous-format", "-k 1:num", "1,500\n2,100\n1,200\n", &["--format words"]);
    stopped("ambiguous-format", "-k 1:num", "1,5 kg\n1,25 kg\n", &["--format words"]);
    undoubted("-k 1:num", "1,5\n1,25\n");
    undoubted("-k 1:num -k 2:num", "1,500\n2,100\n1,200\n");
}

#[test]
fn records_that_pass_for_comments() {
    let colours = "#fff,white\n#000,black\n";
    stopped("rows-above-header", "-k 2 --no-header", colours, &["in:1:"]);
    remedied("-k 2 --no-header", &format!("{colours}red,c\n"), "#000,black\nred,c\n#fff,white\n");
    undoubted("-k 2:num", "#name,n\nb,2\na,1\n");
    undoubted("-k 2:num", "# by,me\n# on,Monday\nb,2\na,1\n");
}

#[test]
fn a_value_that_is_its_columns_name() {
    undoubted("-k married", "age,married\n39,married\n20,single\n");
    undoubted("-k married", "who,married\nAl,married\nBo,single\nCy,married\n");
    undoubted("-k n:num --missing N", "w\tn\na\tN\nb\t1\n");
}

#[test]
fn a_title_where_columns_go_by_number() {
    let sorts = |flags: &str, top: &str, [early, late]: [&str; 2]| {
        remedied(flags, &[top, late, early, late].concat(), &[top, early, late, late].concat());
    };
    sorts("-k 2:num --no-header", "Report\nMarch 2024\n", ["b,1\n", "a,2\n"]);
    sorts("-k 1 --no-header", "Sales by town,,\n", ["A,x,1\n", "B,y,2\n"]);
    sorts("-k 1 --header", "Report\nname;town\n", ["a;x\n", "b;y\n"]);
    sorts("-k 2 --header", "Sales report\nname,town\n", ["b,a\n", "a,b\n"]);
    sorts("-k 1", "Report\n\n", ["A x\n", "B y\n"]);
    sorts("-k 2", "Report\n", ["1 a 5\n", "2 b 7\n"]);
    undoubted("-k 1 --header", "name\nLee, Al\nAsh, Bo\nZed, Cy\n");
    undoubted("-k 1 --no-header", "b,,\na,1,2\nc,3,4\n");
    undoubted("-k 1", "Mary Ann Lee\nBo Ash\nCy Lee\n");
    undoubted("-k 3:num", "total 8\n-rw- al 20 b\n-rw- al 10 a\n");
}

#[test]
fn a_remedy_takes_in_the_whole_header() {
    let top = "day,rain\n,mm\n,sum\n---,---\n";
    remedied(
        "-k day",
        &format!("{top}e,1\nd,2\nc,3\nb,4\na,5\n"),
        &format!("{top}a,5\nb,4\nc,3\nd,2\ne,1\n"),
    );
}

#[test]
fn a_remedy_names_the_footer_in_any_encoding() {
    let latin = "printf 'k,v\\nb,1\\nA,2\\nB\\xe9ta: all,\\n' > t";
    bash(&format!("{latin}; eval \"tiersort sort --strict -k k t $(tiersort sort -k k t 2>&1 | grep -ao -e '--footer-start.*')\" | cut -c1"))
        .gives("k\nA\nb\nB\n");
}

#[test]
fn rows_above_the_header() {
    stopped(
        "rows-above-header",
        "-k low",
        "id,sev\n1,low\n2,high\n",
        &["in:2:", "--header-lines 2"],
    );
    stopped("rows-above-header", "-k high", "id sev\n1 high\nx low\n", &["in:2:"]);
    undoubted("-k sev", "Findings,,,\nExported,2024,,\n,,,\nid,sev,n,m\n1,low,2,3\n");
    undoubted("-k k", "Date:,2024-03-05\nBy:,Ann\n\nk,v\nb,1\na,2\n");
    undoubted("-k k", ",Q1,Q1,Q2\nk,a,b,c\nb,1,1,1\na,2,2,2\n");
    undoubted("-k k", "Account,12345\nCurrency,EUR\n\nk,v\nb,1\na,2\n");
    undoubted("-k CMD", "Process list\nPID CMD\n1 init\n");
}

#[test]
fn more_header_in_the_first_record() {
    stopped("extra-header", "-k day", "day,rain\n,mm\nb,9\na,5\n", &["in:2:", "--header-lines 2"]);
    let top = "day rain\n--- ----\n";
    warned(
        "extra-header",
        "-k day:desc",
        &format!("{top}a y\nb x\n"),
        &format!("{top}b x\na y\n"),
        &["in:2:"],
    );
    stopped("extra-header", "-k cost", "day,cost\n,$\nb,9\na,5\n", &["in:2:"]);
    stopped("extra-header", "", "day,rain\n,mm\nb,9\na,5\nc,1\n", &["in:2:"]);
    stopped("extra-header", "-k 2", "PID CMD\n7 sh\n9 init\n", &["in:1:", "--header-lines 1"]);
    stopped("extra-header", "-k 1", "who when\nb 2024-03-05\na 2024-03-06\n", &["a header"]);
    undoubted("-k day", "day,rain\nc,#DIV/0!\nb,9\na,5\n");
    undoubted("-k day", "day,rain\nc,5 or so\nb,9\na,5\n");
    undoubted("-k day", "day,rain\nc,n/a\nb,9\na,5\n");
    undoubted("-k day", "day,rain,wind\nc,trace,4\nb,9,1\na,5,2\n");
    tiersort("sort -k rain:num", "day,rain\n,mm\nb,9\na,5\n").fails(3, &["--header-lines 2"]);
}

#[test]
fn a_header_that_comes_again_is_dropped() {
    let rows = "hi,1\nlo,2\n".repeat(200);
    let sorted = format!("k,v\n{}{}", "hi,1\n".repeat(400), "lo,2\n".repeat(400));
    for again in ["k,v\n", "\u{feff}k,v\r\n", "\"k\",\"v\"\n"] {
        for keys in ["-k k", "-k 'k=hi,*'", "-k v:num", "-k 1 --header", ""] {
            warned(
                "repeated-header",
                keys,
                &format!("k,v\n{rows}{again}{rows}"),
                &sorted,
                &["in:402:"],
            );
        }
    }
    tiersort("sort -k k --allow repeated-header", "k,v\nz,1\nk,v\n").gives("k,v\nk,v\nz,1\n");
    let top = "#Version: 1.0\n#Fields: a b\n";
    warned(
        "repeated-header",
        "-k a",
        &format!("{top}2 x\n{top}1 y\n"),
        &format!("{top}1 y\n2 x\n"),
        &["in:4:"],
    );
}

#[test]
fn a_second_table_stops() {
    let kind = "repeated-header";
    stopped(kind, "-k k", "k\nb\nk\na\n", &["in:3:"]);
    stopped(kind, "-k k", "k,v\nb,1\nK,V\na,2\n", &["in:3:"]);
    stopped(kind, "-k k", "k,v\nb,x\nc,y\n\nk,v,w\nd,z,1\na,z,2\ne,z,3\n", &["in:5:"]);
    stopped(kind, "-k k", "k,v,w\nb,x,1\nc,y,2\nk,v\nd,z\na,z\n", &["in:4:"]);
    let second = "\nx,y\n5,1\n3,9\n";
    remedied("-k k", &format!("k,v\n2,1\n1,2\n{second}"), "k,v\n1,2\n2,1\nx,y\n5,1\n3,9\n");
    let zeek = "#fields\ta\tb\n2\tx\n#close\t1\n";
    stopped(kind, "-k a", zeek.repeat(2), &["in:4:", "footer"]);
    stopped(kind, "-k a", "#Fields: a b\n1 2\n#Fields: b a\n2 1\n", &["in:3:"]);
}

#[test]
fn a_row_of_another_width() {
    let rows = "hi,1,x\n".repeat(30);
    stopped(
        "ragged-row",
        "-k k=hi,lo",
        format!("k,n,t\n{rows}lo,2\n{rows}"),
        &["in:32:", "2 cells"],
    );
    stopped(
        "ragged-row",
        "-k k=hi,lo",
        format!("k,n,t\n{rows}lo,2,3,\n"),
        &["in:32:", "more cells"],
    );
    stopped("ragged-row", "-k 2:num", format!("{rows}lo,2,3,x\n"), &["in:31:"]);
    let ran = tiersort("sort -k k --rejects /dev/stderr", format!("k,n,t\nlo,2\n{rows}"));
    ran.gives(&format!("k,n,t\n{rows}")).says(&["lo,2\n"]);
    undoubted("-k k=hi,lo", format!("k,n,t\n{}", "hi,1,x\nlo,2\nlo\n".repeat(9)));
    undoubted("-k k=hi,lo", format!("k,n,t\n{rows}\n,\n{rows}"));
}

#[test]
fn the_one_ragged_row_of_a_short_table() {
    let top = "id,town,age\n1,Rome,30\n2,Oslo,41\n";
    stopped("ragged-row", "-k town", format!("{top}3,52\n4,Bern,22\n"), &["in:4:", "2 cells"]);
    stopped("ragged-row", "-k 2 --header", format!("{top}3,Bern,22\n4,St, Ives,5\n"), &["in:5:"]);
    undoubted("-k town", format!("{top}3,Bern\n"));
    undoubted("-k town", format!("{top}3,Bern\n4,Graz\n5,Lyon,7\n"));
    undoubted("-k town", format!("{top}3,Bern,22\n4,Graz,7,\n"));
}

#[test]
fn words_away_from_their_heading() {
    let top = "name      pop  area\nRome      280  1285\n";
    stopped(
        "shifted-words",
        "-k pop",
        format!("{top}New York  880   783\n"),
        &["in:3:", "--extract"],
    );
    stopped("shifted-words", "-k pop:num", format!("{top}Bern             52\n"), &["in:3:"]);
    stopped("shifted-words", "-k y:num", "x y\nr1 3 9\nr2 5 1\n", &["--header -k 3"]);
    stopped("shifted-words", "-k x", "   x y\nr1 3 4\nr2 5 6\n", &["-k 2"]);
    stopped("shifted-words", "-k job", "name job age\nBo cook 20\nAl Zed vet 30\n", &["in:3:"]);
    undoubted("-k name", format!("{top}New York  880   783\n"));
    undoubted("-k pop:num", format!("{top}Bern       13\n"));
    undoubted("-k RSS:num", "PID  VSZ RSS CMD\n  1 123456789 900 sh -c x\n  2   12  40 sh y\n");
    undoubted("-k level", "timestamp level text\n1 INFO all is well\n2 WARN it is not\n");
}

/// The `footer` stays below the two `rows`, which change places.
#[track_caller]
fn stays_last(flags: &str, top: &str, [late, early]: [&str; 2], footer: &str) {
    let [input, out] = [[late, early], [early, late]].map(|[a, b]| [top, a, b, footer].concat());
    warned("total-row", flags, &input, &out, &["--footer-start"]);
    remedied(flags, &input, &out);
}

#[test]
fn a_total_or_a_note_stays_last() {
    let rows = ["b,5,1\n", "a,3,1\n"];
    for footer in [
        "TOTAL:,8,2\n,\n",
        "Total,9,3\nAverage,3,1\n",
        "\"Total\",9,3\n,,\nSource: Al's scans (see p. 4),,\n",
        "Source: our scans,,\n",
        "All figures are in tons,,\nEnd,,\n",
        "(2 rows)\n",
        "***\n",
        "+---+---+\n",
        ",8,\n",
        "All of them,8,",
    ] {
        for flags in ["-k id", "-k n:num:desc -r", ""] {
            stays_last(flags, "id,n,m\n", rows, footer);
        }
    }
    stays_last("-k 2", "", [" 5 total.c\n", " 3 a.c\n"], " 8 total\n");
    stays_last("-k id", "id n\n", ["b 5\n", "a 3\n"], "Source: our scans\n");
    stays_last("-k id:num", "id;n\n", ["7;-1.000,50 €\n", "2;20,25 €\n"], ";-980,25 €\n");
    tiersort("count -k id", "id,n\na,5\nb,3\nTotal,8\n").gives("1\ta\n1\tb\n");
    tiersort("sort -k id --allow total-row", "id,n\na,5\nTotal,5\n").gives("id,n\nTotal,5\na,5\n");
}

#[test]
fn the_total_of_a_long_file_exceeds_its_sample() {
    let table = |last: &str| {
        let rows: String = (0..20_000).map(|n| format!("{},x,{}\n", 3 * n, n % 7)).collect();
        format!("id,who,n\n{rows}{last}\n")
    };
    let last_line =
        |last| tiersort("sort -k who", table(last)).out.lines().last().map(String::from);
    assert_eq!(last_line(",,59997").unwrap(), ",,59997");
    // An id is larger than the sample's sum too.
    let ids: String = (0..20_000u64).map(|n| format!("{},x\n", n * n * n)).collect();
    undoubted("-k who", format!("id,who\n{ids}8000000000000,\n"));
    undoubted("-k who", table("60000,,9"));
}

#[test]
fn a_total_stops_where_it_may_be_a_record_or_has_no_place() {
    stopped("total-row", "-k n", "firm,n\nShell,380\nBP,210\nTotal,200\n", &["--footer-start"]);
    let table = "id,n\na,5\nb,3\nTotal,8\n";
    tiersort("sort --keyed -k id", table).fails(3, &["total-row"]);
    tiersort("split -k id --into out", table).fails(3, &["total-row", "--footer-start '^Total,'"]);
    tiersort("split --rows 2 --into out", table).fails(3, &["total-row"]);
}

#[test]
fn notes_of_several_cells_stay_last() {
    let names = ["name,n,m\n", "zoe,1,2\n", "al,5,3\n", "xi,4,4\n"];
    let years = ["year,n,m\n", "2003,1,2\n", "2001,5,3\n", "2002,4,4\n"];
    for ([header, last, first, second], notes) in [
        (names, "Source: ONS, 2024\n"),
        (names, "\nSource: ONS, 2024, table 3\n"),
        (names, "\nNotes,,\nIn euros, rounded\n"),
        (years, "Average,,3\n"),
        (years, "\nAll years,9,9\n"),
        (years, "\n2004,Anfangssaldo,1\n2000,Endsaldo,9\n"),
        (years, "\nClosing balance,EUR,9\n"),
        (years, "Balance at start of period,,9\n"),
        (years, "Alter Kontostand,9\n"),
        (years, "\nn: the number of cases\nCopyright ONS, 2024\n"),
    ] {
        let run =
            tiersort("sort -k 1:text:desc --header", [header, first, last, second, notes].concat());
        let records = [header, last, second, first].concat();
        assert_eq!(run.out.replace("\n\n", "\n"), records + notes.trim_start(), "{notes}");
        assert!(run.err.contains("total-row"), "{notes}");
    }
    undoubted("-k name", "name,n,m\nzoe,1,2\nal,5,3\n\nbo,,4\n");
    undoubted("-k n", "id,text,n\n1,rent,2\n2,pay,3\n\n3,Balance transfer,4\n");
    undoubted("-k n", "id,n,m\n1,1,2\n2,5,3\nA17,4,\n");
    tiersort("sort -k pos", "chr,pos,note\n1,50,a\n2,70,b\n3,60,c\nX,10,\n")
        .gives("chr,pos,note\nX,10,\n1,50,a\n3,60,c\n2,70,b\n");
}

#[test]
fn a_record_below_a_stray_blank_line_is_sorted() {
    for last in ["X,10,\n", "MT,10,5\n"] {
        tiersort("sort --strict -k pos", format!("chr,pos,note\n1,50,a\n2,70,b\n3,60,c\n\n{last}"))
            .gives(&format!("chr,pos,note\n{last}1,50,a\n3,60,c\n2,70,b\n"));
    }
}

#[test]
fn a_header_may_lack_the_separator_that_ends_each_row() {
    for args in ["sort", "sort -k 1"] {
        tiersort(args, "kind,sum,check\nDEBIT,5,,\nCREDIT,7,,\n")
            .gives("kind,sum,check\nCREDIT,7,,\nDEBIT,5,,\n");
    }
    let statement =
        "Kind,Posting Date,Amount,Slip #\nDEBIT,03/05/2024,-5,,\nCHECK,03/16/2024,-7,101,\n";
    tiersort("sort -k Amout", statement).fails(3, &["in:1:", "did you mean \"Amount\""]);
}

#[test]
fn a_log_whose_lines_start_with_the_weekday_keeps_its_traces() {
    let [first, second] = [
        "[Tue Mar 05 10:00:01 2024] [error] a\n  at z\n",
        "[Tue Mar 05 10:00:02 2024] [error] b\n  at y\n",
    ];
    tiersort("sort", [second, first].concat()).gives(&[first, second].concat());
}

#[test]
fn a_year_names_its_column() {
    tiersort("sort -k 2020", "land,2019,2020\na,1,15\nb,2,3\n")
        .gives("land,2019,2020\nb,2,3\na,1,15\n");
}

#[test]
fn whole_records_are_not_compared_under_other_headers() {
    let filter = |set: &str| {
        bash(&format!(
            "printf '{set}' > set; printf 'id,n\na,1\nb,2\n' | tiersort filter --not-in set"
        ))
    };
    filter("n,id\n1,a\n3,c\n").fails(3, &["set:1", "-k id"]);
    filter("ID,N\na,1\nc,3\n").gives("id,n\nb,2\n");
    filter("a,1\nc,3\n").gives("id,n\nb,2\n");
}

#[test]
fn a_month_in_another_language_stops_a_column_of_dates() {
    tiersort("sort -k d", "d,n\n5 Nov 2024,1\n5 Okt 2024,2\n5 Jan 2024,3\n")
        .fails(3, &["5 Okt 2024"]);
}

#[test]
fn parts_of_a_gff3_file_keep_its_comments_in_place() {
    let file = "{ echo '##gff-version 3'; seq 300000 | sed 's/^/c\\t/'; printf '##sequence-region d\\nd\\t1\\n'; }";
    bash(&format!("{file} | tiersort split --rows 200000 --into out; cat out/* | tail -n 2"))
        .gives("##sequence-region d\nd\t1\n");
}

#[test]
fn a_total_on_top_stops() {
    let (top, rows) = ("land,n\nTotal,32\n", "Peru,20\nChad,5\nFiji,7\n");
    stopped("extra-header", "-k n", [top, rows].concat(), &["in:2:", "total"]);
    remedied("-k n:num", &[top, rows].concat(), &[top, "Chad,5\nFiji,7\nPeru,20\n"].concat());
    undoubted("-k n", "firm,n\nTotal,200\nShell,380\nBP,210\n");
    undoubted("-k firm", "id,firm\n3,Total\n1,BP\n2,Shell\n");
}

#[test]
fn last_rows_that_are_records() {
    undoubted("-k 2", "state up now\nMem: a b\nSwap: c d\n");
    undoubted("-k id", "id,f\n1,avg\n2,sum\n");
    undoubted("-k id", "id,firm,land\n1,BP,UK\n2,Total,France\n");
    undoubted("-k id", "id,note\n1,a\n2,b\n3,\n");
    undoubted("-k n:num", "id,n\na,5\nb,3\nc,1\n,7\n");
    undoubted("-k n:num", "id,n,m\na,0,1\nb,5,7\n,5,2\n");
    undoubted("-k 2:num", "a\t5\nb\t3\nc   1\n");
    undoubted("-k n:num", "id,n\na,5\nTotal,8\nb,3\n");
    undoubted("-k n:num", "sex,n\nTotal,5\nf,2\nTotal,8\nm,3\nTotal,9\n");
    undoubted("-k n:num", "id,n\na,5\nTotal Energy,8\n");
    undoubted("-k id", "id,t\na,\"x\nTotal,8\"\n");
    undoubted("-k n:num", "grade,n\ngood,9\nfair,12\npoor,3\naverage,30\n");
    undoubted("-k n:num", format!("name,n\n{}Max,1\n", "Al,1\n".repeat(300)));
    undoubted("-k title", "title,year,stars\nDune,1965,4\nThe Lord of the Rings,,\n");
}

#[test]
fn check_leaves_out_what_sort_leaves_in_place() {
    for table in ["day,rain\n---,---\na,1\nb,2\nTotal,3\n", "day,rain\n,mm\nA,1\nB,9\nTotal,3\n"] {
        assert_eq!(tiersort("check --strict -k day", table).gives("").err, "");
    }
}

#[test]
fn preambles_that_differ_get_one_note() {
    let files = "for n in 1 2 3; do printf '# run %s\\nk\\n%s\\n' $n $n > $n; done";
    let ran = bash(&format!("{files}; tiersort sort --strict -k k 1 2 3"));
    assert_eq!(ran.gives("# run 1\nk\n1\n2\n3\n").err.matches("tiersort: ").count(), 1);
    ran.says(&["note: 2:1:", "different-preambles"]);
}

#[test]
fn a_log_without_dates_that_passes_midnight() {
    let log = |hours: &[u32]| -> String {
        hours.iter().map(|hour| format!("{hour:02}:30:00 INFO all is well\n")).collect()
    };
    stopped("midnight", "-k time:date", log(&[22, 23, 0, 1]), &["in:3:", "no date"]);
    let long = log(&[9]).repeat(9000) + &log(&[23, 0]);
    stopped("midnight", "-k level -k time:date", long, &["in:9002:"]);
    let day: Vec<_> = (0..24).collect();
    stopped("midnight", "-k time:date", log(&day) + &log(&[0, 1]), &["in:25:"]);
    stopped("midnight", "-k time", log(&[9, 12, 15, 17, 9, 11]), &["in:5:"]);
    undoubted("-k time:date", log(&[0, 1, 2, 1, 2, 3, 4]));
    let weekdays = "Mon 22:30 up\nMon 23:30 up\nTue 00:30 up\nTue 01:30 up\n";
    undoubted("--format log -k time:date --date-format '%a %R'", weekdays);
    undoubted("-k time:date", log(&day));
    undoubted("-k time:date", log(&day.iter().map(|hour| 23 - hour).collect::<Vec<_>>()));
    undoubted("-k time:date", log(&[23, 7, 1, 19, 12, 4]));
    undoubted("-k level", log(&[22, 23, 0, 1]));
    undoubted("-k at:date --date-format %R", "at,bus\n23:10,a\n23:50,b\n00:20,c\n");
}

#[test]
fn line_ends_that_do_not_fit() {
    stopped("line-ends", "", "b\0a\0", &["-z"]);
    undoubted("-z", "b\0a\0");
    undoubted("", "b\0\na\n");
    bash("printf 'k,v\\rb,1\\r' > a; printf 'k,v\\na,2\\n' > b; tiersort sort --strict -k k a b")
        .fails(3, &["b:1:", "CR alone"]);
}

#[test]
fn tiers_that_match_nothing() {
    let kind = "unmatched-tiers";
    stopped(kind, "-k 'k=error,*'", "k,v\nok,1\n\x1b[31mERROR\x1b[0m:,2\n", &["in:3:"]);
    stopped(kind, "-k 'k=503,*'", "k,v\n200.0,1\n503.0,2\n", &["\"503.0\""]);
    stopped(kind, "-k 'k=critcal,*'", "k,v\nlow,1\ncritical,2\n", &["\"critcal\""]);
    stopped(kind, "-k v --only k=5xx", "k,v\n503,1\nNA,2\n", &["\"5xx\"", "numbers"]);
    stopped(kind, "-k 'k=bad,*'", "k,v\nINFO,1\nWARN,2\n", &["\"bad\"", "levels"]);
    undoubted("-k 'k=error,*'", "k,v\nINFO,1\nWARN,2\n");
    undoubted("-k 'v=high,low,*'", "k,v\nlow,x\nhigh,y\n");
    undoubted("-k 'k=500,*'", "k,v\n200,1\n501,2\n-500,3\n");
    undoubted("-k 'k=host-a1,*'", "k,v\nhost-a2,1\n");
    undoubted("-k 'k=error,*'", "k,v\n[error],1\nerror,2\n");
    undoubted("-k 'user=root,*'", "user,level\nal,INFO\n");
    undoubted("-k 'k=error,*'", format!("k,v\n[error],1\n{}error,2\n", "ok,1\n".repeat(20_000)));
}

#[test]
fn a_date_that_stops_short() {
    stopped("partial-date", "-k 1:date", "2024-03-05 10:00 b\n2024-03-05 09:00 a\n", &["-k 2"]);
    undoubted("-k day:date", "day,at\n2024-03-05,10:00\n2024-03-05,09:00\n");
}

#[test]
fn a_flag_without_effect() {
    let table = "k,v\n1,2\n";
    warned("unused-flag", "-k k:text --zone UTC", table, table, &["--zone", ":date"]);
    warned("unused-flag", "-k k --extract '(?<x>.)'", table, table, &["--extract"]);
    undoubted("-k k --zone UTC", "k,v\n2024-03-05T10:00Z,2\n");
}

#[test]
fn a_kind_is_reported_once() {
    let files = "(echo k,v; echo k,v; seq -f %g,x 200000) > a";
    let ran = bash(&format!("{files}; cp a b; tiersort sort -k k a b | wc -l | tr -d ' '"));
    assert_eq!(ran.gives("400001\n").err.matches("warning").count(), 1);
    ran.says(&["a:2:"]);
}

#[test]
fn a_definition_that_only_a_later_file_has() {
    let job = |second: &str, call: &str| {
        bash(&format!(
            r#"printf '##INFO=<ID=DP,Description="a">\n#CHROM\tPOS\nc\t5\n' > a
            printf '{second}\n#CHROM\tPOS\nc\t4\n' > b; tiersort {call} --strict -k POS a b"#
        ))
    };
    job("##INFO=<ID=AF>", "sort").fails(3, &["b:1:", "different-preambles"]);
    job("##INFO=<ID=AF>", "count").gives("1\t4\n1\t5\n");
    assert_eq!(job(r#"##INFO=<ID=DP,Description="b">"#, "sort").code, Some(0));
}

#[test]
fn values_in_folders_stop_a_job_that_drops_repeats() {
    let job = |call: &str| {
        bash(&format!(
            "for d in 1 2; do mkdir -p h/dt=$d; printf 'k,n\\nb,2\\n' > h/dt=$d/p; done; tiersort {call} --strict h"
        ))
    };
    job("dedupe").fails(3, &["folder-values"]);
    job("sort -u -k k").fails(3, &["folder-values"]);
    job("dedupe --allow folder-values").gives("k,n\nb,2\n");
    job("sort -k k").gives("k,n\nb,2\nb,2\n").says(&["note"]);
}

#[test]
fn a_json_document_is_no_log() {
    let object =
        |day| format!("{{\n  \"id\": {day},\n  \"time\": \"2024-03-0{day}T09:00:00Z\"\n}}");
    let [late, early] = [5, 4].map(object);
    let array = format!("[\n{late},\n{early}\n]\n");
    let objects = format!("{late}\n{early}\n");
    for document in [&array, &array.replace('\n', ""), &format!("{{\"rows\": {array}}}"), &objects]
    {
        tiersort("sort -k time:date", document).fails(3, &["jq -c"]);
        if *document != objects {
            stopped("ambiguous-format", "-k time:date --format log", document, &[":1:", "jq -c"]);
        }
    }
    undoubted("-k time:date", "[2024-03-05 09:00:00] {\"a\":1}\n[2024-03-04 09:00:00] {\"a\":2}\n");
    undoubted("-k time:date", "{\"ts\":1709629204}\n{\"ts\":1709629203}\n");
}
