//! The limits, `split` and `count` where nobody listed the tiers, and merges that outgrow memory.

use std::io::Write;

use crate::common::{Shell, bash, tiersort};

#[test]
fn equal_keys_are_one_tier_however_they_are_spelt() {
    let table = "n,v\n1.0,a\n10,b\n1,c\nNA,d\n,e\n1e1,f\n";
    tiersort("sort -k n:num --limit-per-tier 1", table).gives("n,v\n1.0,a\n10,b\nNA,d\n");
    tiersort("sort -k n:num --limit-per-tier 0", table).gives("n,v\n");
    tiersort("count -k n:num:desc", table).gives("2\t10\n2\t1.0\n2\tNA\n");
}

#[test]
fn count_escapes_its_values_and_drops_the_header() {
    let table = "# note\nk,v\n\"a\tb\r\nc\\\",1\n,2\n";
    tiersort("count -k k -k v", table).gives("1\t\t2\n1\ta\\tb\\r\\nc\\\\\t1\n");
}

#[test]
fn count_shows_the_empty_tiers_of_the_first_key() {
    let table = "k,v\nLO,x\nlo,y\nlow,x\n";
    tiersort("count -k 'k=hi,lo|low,*' -k v", table).gives("0\thi\t\n2\tlo\tx\n1\tlo\ty\n0\t*\t\n");
    tiersort("count -k 'k:desc=hi,lo|low,*'", table).gives("0\t*\n3\tlo\n0\thi\n");
    tiersort("count -k k=hi,lo", "").gives("0\thi\n0\tlo\n");
    tiersort("count -k k --top 3", "k,v\n").gives("");
    tiersort("count -k k --top 0", table).gives("");
}

#[test]
fn the_library_refuses_what_makes_no_sense() {
    use tiersort::{ErrorKind, Options, Order, Output};
    let order = || Order::new(["k=a,b".parse().unwrap()]);
    let nowhere = || Output::writer(Vec::new());
    let count = |order, options| tiersort::count(&order, [], nowhere(), &options);
    let options = Options::new;
    for (outcome, flag) in [
        (count(order(), options().keyed(true)), "--keyed"),
        (count(order().relabel(["x", "y"]), options()), "--relabel"),
        (count(order().unique(true), options()), "--unique"),
        (count(order().limit_per_tier(1), options()), "--limit-per-tier"),
        (count(order().with_filename(true), options()), "--with-filename"),
        (tiersort::check(&order().with_filename(true), [], &options()), "--with-filename"),
        (tiersort::sort(&order().top(1), [], nowhere(), &options()), "--top"),
        (tiersort::check(&order().top(1), [], &options()), "--top"),
    ] {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage);
        assert!(error.to_string().contains(flag), "{error}");
    }
}

#[test]
fn split_by_value_needs_few_descriptors() {
    bash(
        "(echo k,v; seq 1200 | awk '{print $1 % 400 \",\" $1}') > in; ulimit -n 24
         tiersort split -k k -k v:num:desc --limit-per-tier 2 --compress gzip --into out in
         ls out | wc -l | tr -d ' '; gzip -dc out/7.csv.gz",
    )
    .gives("400\nk,v\n7,807\n7,407\n");
}

#[test]
fn split_by_value_stays_inside_its_folder() {
    bash(
        r#"printf '{"k":"../up"}\n{"k":"/root"}\n{"k":".."}\n{"k":null}\n{"k":"a\\u0000"}\n' > in
           tiersort split -k k --into out in; ls -A; LC_ALL=C ls -A out"#,
    )
    .gives("in\nout\n%2E.%2Fup.jsonl\n%2E..jsonl\n%2Froot.jsonl\n%empty.jsonl\na%00.jsonl\n");
}

#[test]
fn split_of_no_records_is_an_empty_folder() {
    bash("echo k,v | tiersort split -k k --into out; ls -A out; ls").gives("out\n");
}

/// A frame of unknown size, so that its whole window has to be set aside.
fn zstd_frame(text: &str, window_log: u32) -> Vec<u8> {
    let mut frame = zstd::Encoder::new(Vec::new(), 1).unwrap();
    frame.window_log(window_log).unwrap();
    frame.write_all(text.as_bytes()).unwrap();
    frame.finish().unwrap()
}

/// Thirteen files in order, with ties and invalid rows. `compress` gets each one's number and text.
fn merge_inputs(compress: impl Fn(usize, &str) -> Vec<u8>) -> Shell {
    let shell = Shell::new();
    for file in 0..13 {
        let row = |n: usize| match n % 100 {
            50 => format!("bad,{file},{n}\n"),
            _ => format!("{},{file},{}\n", n / 2, "x".repeat(1000)),
        };
        let text = "k,file,text\n".to_owned() + &(0..400).map(row).collect::<String>();
        std::fs::write(shell.0.path().join(format!("{file:02}.zst")), compress(file, &text))
            .unwrap();
    }
    shell.run("tiersort sort -k k:num --rejects bad *.zst > sorted").gives("");
    shell
}

#[test]
fn merge_takes_a_large_window_after_small_ones_at_every_budget_that_holds_it() {
    let shell = merge_inputs(|file, text| zstd_frame(text, if file == 12 { 24 } else { 21 }));
    let merge = "tiersort merge -k k:num --rejects also 0*.zst 10.zst 11.zst";
    for budget in ["24M", "48M", "64M"] {
        shell
            .run(&format!("cat 12.zst | {merge} - -m {budget} | cmp - sorted && cmp bad also"))
            .gives("");
    }
    shell.run(&format!("{merge} 12.zst -m 16M")).fails(3, &["12.zst", "--memory"]);
}

#[test]
fn merge_goes_on_when_windows_grow_in_mid_stream() {
    let shell = merge_inputs(|_, text| {
        [zstd_frame(&text[..300_000], 17), zstd_frame(&text[300_000..], 23)].concat()
    });
    let merge = "tiersort merge -k k:num -m 32M --rejects also *.zst";
    shell.run(&format!("{merge} | cmp - sorted && cmp bad also")).gives("");
    // What was written before the rest was spilled still counts towards a limit.
    let limit = "--unique --limit 190";
    let sort = format!("tiersort sort -k k:num {limit} sorted");
    shell.run(&format!("{merge} {limit} | cmp - <({sort})")).gives("");
}

#[test]
fn count_writes_control_characters_as_text() {
    for key in ["-k v", "-k v:desc", "-k v --top 1"] {
        bash(&format!(
            r#"echo '{{"v":"\u0000\u0007\u007f\u009b£\"\t\\"}}' | tiersort count {key}"#
        ))
        .gives("1\t\\x00\\x07\\x7f\\xc2\\x9b£\"\\t\\\\\n");
    }
}

#[test]
fn count_writes_csv_under_such_a_name() {
    let table = r#"printf 'n,=v\n1,-\n1,-1e-3\n1,+1+1\n1,@a\n1,"=\\""\n\33"\n1,-inf\n' > t"#;
    let rows = "1,1,'+1+1\n1,1,'-\n1,1,-1e-3\n1,1,'-inf\n1,1,\"'=\\\"\"\n\\x1b\"\n1,1,'@a\n";
    bash(&format!("{table}; tiersort count -k n:num -k 2:nocase t -o c.CSV.gz; zcat c.CSV.gz"))
        .gives(&format!("count,n,'=v\n{rows}"));
    bash(&format!("{table}; tiersort count -k n=0,1 --top 2 t -o c.csv; cat c.csv"))
        .gives("count,n\n6,1\n0,0\n");
}

#[test]
fn a_group_needs_its_keys_and_something_to_do() {
    for (arguments, word) in [
        ("sort -k a -k b --group 2", "--limit-per-tier"),
        ("split -k a -k b --group 2 --rows 5 --into d", "--limit-per-tier"),
        ("sort -k a --group 2 --limit-per-tier 1", "number of keys"),
        ("split -k a --group 0 --into d", "number of keys"),
    ] {
        tiersort(arguments, "a,b\n1,2\n").fails(2, &[word]);
    }
}

#[test]
fn folders_of_any_values_read_back_whole() {
    bash(
        r"printf '%s,2024-03-01 10:00,x\n' .. _spark_metadata a=b c._COPYING_ 007 7 '' $(printf 'y%.0s' {1..300}) |
        sed '1i k,at,r' > t; tiersort split -k k -k at:day -k r --group 3 --into d t &&
        tiersort sort -k k:text --unique d | cmp - <(tiersort sort -k k:text t) &&
        cd d && LC_ALL=C ls -d [!y]*/*/*",
    )
    .gives(
        &["%2E%2E", "%5Fspark_metadata", "%empty", "007", "7", "a%3Db", "c._COPYING%5F"]
            .map(|name| format!("{name}/2024-03-01/x.csv\n"))
            .concat(),
    );
}

#[test]
fn too_many_groups_leave_no_folder() {
    let shell = Shell::new();
    let rows = "(echo a,b; seq 0 100000 | awk '{print $1 % 400 \",\" int($1 / 400)}')";
    shell
        .run(&format!("{rows} | tiersort split -k a=0,* -k a -k b --group 3 --into d"))
        .fails(3, &["100,000"]);
    shell.run("ls -A").gives("");
}

#[test]
fn count_needs_the_names_in_each_file() {
    let shell = Shell::new();
    shell.run(r"printf 'id,c\n2,a\n' > a; printf 'c,x,id\na,z,3\n' > b; printf 'id,d\n4,a\n' > c");
    assert_eq!(shell.run("tiersort count -k c --strict a b").gives("2\ta\n").err, "");
    shell.run("tiersort count -k 2 --header a b").fails(3, &["columns are not those"]);
    assert_ne!(shell.run("tiersort count -k c a c").code, Some(0));
}
