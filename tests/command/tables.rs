//! `sort` on files as people save them: one test for each kind of fault that other tools have.

use crate::common::{bash, tiersort};

const BY_TIER: &str = "sort -k k=hi,lo";

#[test]
fn separators_are_told_by_content() {
    for separator in [",", ";", "|", "\t", "  ", ", "] {
        let table = |rows: &str| rows.replace('_', separator);
        tiersort(BY_TIER, table("id_k\n1_lo\n2_hi\n")).gives(&table("id_k\n2_hi\n1_lo\n"));
    }
    tiersort("sort -k v", "id;v\n1,2,3;b\n4,5,6;a\n").gives("id;v\n4,5,6;a\n1,2,3;b\n");
    tiersort(BY_TIER, "sep=:\nid:k\n1:lo\n2:hi\n").gives("sep=:\nid:k\n2:hi\n1:lo\n");
    tiersort("sort -k level", "time level\n10:00,1 b\n10:01,2 a\n")
        .gives("time level\n10:01,2 a\n10:00,1 b\n");
}

#[test]
fn a_header_of_one_cell_makes_each_line_one_cell() {
    tiersort("sort -k name", "name\nLee, Bo\nLee, Al\nAl Zed\n")
        .gives("name\nAl Zed\nLee, Al\nLee, Bo\n");
    tiersort("sort -k n:num", "n\n1,5\n1,25\n").gives("n\n1,25\n1,5\n");
}

#[test]
fn titles_stay_on_top_even_when_they_name_the_column() {
    let titles = [
        "Sorted by k\n",
        "k\n\n",
        "k,,\n",
        "Sorted by,k\n\n",
        "# k,id\n",
        "# note,\"open\n",
        "Group,,\n,,\n",
    ];
    for title in titles {
        for keys in ["k", "k=hi,lo", "'k=hi,*'"] {
            tiersort(&format!("sort -k {keys}"), format!("{title}id,k\n1,lo\n2,hi\n"))
                .gives(&format!("{title}id,k\n2,hi\n1,lo\n"));
        }
    }
    let comments = "##contig=<ID=x,length=1>\n".repeat(20_000);
    tiersort(BY_TIER, format!("{comments}#k\tv\nlo\t1\nhi\t2\n"))
        .gives(&format!("{comments}#k\tv\nhi\t2\nlo\t1\n"));
}

#[test]
fn a_row_that_holds_a_column_name_is_still_a_row() {
    tiersort("sort -k name", "name,type\nzip,text\nname,text\nage,int\n")
        .gives("name,type\nage,int\nname,text\nzip,text\n");
    tiersort("sort -k name", "name,a,b\nz,1\ny,1\nname,2\nb,3\n")
        .gives("name,a,b\nb,3\nname,2\ny,1\nz,1\n");
    tiersort(BY_TIER, "k,v\nlo,1\nk,v\nhi,2\n")
        .gives("k,v\nhi,2\nlo,1\n")
        .says(&["in:3:", "repeats the header"]);
}

#[test]
fn columns_match_exactly_then_loosely_and_never_by_luck() {
    tiersort("sort -k k", "K,k\n1,b\n2,a\n").gives("K,k\n2,a\n1,b\n");
    tiersort("sort -k ab", "Ab,AB\n1,2\n").fails(3, &["column 1 or 2"]);
    tiersort("sort -k name", "id,first name\n1,Al Bo\n2,Cy Di\n")
        .fails(3, &["no column \"name\"", "\"first name\""]);
    tiersort("sort -k '\\2024:num'", "id,2024\n1,9\n2,3\n").gives("id,2024\n2,3\n1,9\n");
    tiersort("sort --no-header -k 3", "a,b\nc,d\n").fails(3, &["no column \"3\""]);
}

#[test]
fn values_match_exactly_then_loosely() {
    tiersort("sort -k k=élevé,bas --encoding latin1", b"k,v\nBAS,1\n\xc9lev\xe9,2\n")
        .gives("k,v\n\u{fffd}lev\u{fffd},2\nBAS,1\n");
    tiersort("sort -k k=ab,AB", "k,v\nAB,1\nab,2\n").gives("k,v\nab,2\nAB,1\n");
    tiersort("sort -k 'k=ab,AB,*'", "k,v\nAb,1\n")
        .fails(3, &["in:2:", "could be \"ab\" or \"AB\""]);
    tiersort("sort -k k=high,low", "k,v\nhihg,1\nlow,2\n")
        .fails(3, &["did you mean \"high\"", "*", "--rejects", "read as csv"]);
}

#[test]
fn line_ends_are_kept_or_supplied() {
    tiersort(BY_TIER, "k,v\r\nlo,1\nhi,2").gives("k,v\r\nhi,2\r\nlo,1\n");
    tiersort(BY_TIER, "k,v\rlo,\"a\nb\"\rhi,2").gives("k,v\rhi,2\rlo,\"a\nb\"\r");
    tiersort(BY_TIER, "k,v\nlo,a\rb\nhi,2\n").gives("k,v\nhi,2\nlo,a\rb\n");
    tiersort(BY_TIER, "k,v").gives("k,v");
    tiersort(BY_TIER, "\n \n").gives("");
    bash("printf k,v > a; printf 'k,v\\nhi,1' > b; tiersort sort -k k=hi a b").gives("k,v\nhi,1\n");
}

#[test]
fn broken_quotes_are_never_mere_rejects() {
    tiersort("sort -k k=hi,lo --rejects bad", "k,v\nhi,1\nlo,\"a\nhi,2\n")
        .fails(3, &["in:3:", "never closes"]);
    tiersort(BY_TIER, "k,v,w\nlo,\"a\nb\",\"c\nhi,\"d\n").fails(3, &["in:3:", "text after"]);
    tiersort(BY_TIER, "k,v\nlo,\"a\" b\nhi, \"c,\nd\" \n")
        .gives("k,v\nhi, \"c,\nd\" \nlo,\"a\" b\n");
}

#[test]
fn tab_files_with_and_without_quoting() {
    tiersort(BY_TIER, "v\tk\n\"a\nb\"\tlo\nc\thi\n").gives("v\tk\nc\thi\n\"a\nb\"\tlo\n");
    tiersort(BY_TIER, "v\tk\n\"a\t\"lo\"\nc\"\thi\n").gives("v\tk\nc\"\thi\n\"a\t\"lo\"\n");
    let late = format!("k\tv\tw\n{}lo\t\"a\nb\"\tc\n", "lo\tplain\tcells\n".repeat(9000));
    tiersort(BY_TIER, &late).fails(3, &["in:9002:", "--format csv -d tab"]);
    tiersort("sort -k k=hi,lo --format csv -d tab", &late).gives(&late);
}

#[test]
fn shifted_columns_are_invalid_but_trailing_empty_cells_are_not() {
    tiersort("sort -k k", "name,k\nLee, Al,2\n").fails(3, &["in:2:", "shifted"]);
    tiersort("sort -k k", "name,k\nb,2,,\"\"\na,1\nc\n").gives("name,k\na,1\nb,2,,\"\"\nc\n");
    tiersort("sort --header -k 2", "name,k\nLee,b,2\nx,a\n").gives("name,k\nx,a\nLee,b,2\n");
}

#[test]
fn columns_by_number_need_to_know_about_the_header() {
    tiersort("sort -k 2=hi,lo", "# note\n#7,lo\n8,hi\n").gives("# note\n8,hi\n#7,lo\n");
    tiersort("sort -k 2=hi,lo", "id,k\nx,lo\n").fails(2, &["in:1:", "--header"]);
    tiersort("sort -k 1", "b x\na y\n").gives("a y\nb x\n");
    tiersort("sort --no-header -k k", "k,v\n").fails(2, &["--no-header"]);
}

#[test]
fn the_decimal_mark_is_decided_once() {
    tiersort("sort -k n:num", "i;n\na;1.234\nb;2\n").gives("i;n\nb;2\na;1.234\n");
    tiersort("sort -k n:num", "i;n\na;1.234\nb;2.5\n").gives("i;n\na;1.234\nb;2.5\n");
    tiersort("sort -k n:num", "i;n\na;1,5\nb;2.5\n").fails(3, &["in:3:", "--decimal point"]);
    tiersort("sort -k n:num --decimal point", "i;n\na;2\nb;1.234\n").gives("i;n\nb;1.234\na;2\n");
}

#[test]
fn missing_numbers_and_dates_come_last_in_both_directions() {
    tiersort("sort -k n:num:desc", "i,n\na,NA\nb,-1\nc,\nd,inf\n")
        .gives("i,n\nd,inf\nb,-1\na,NA\nc,\n");
    tiersort("sort -k t:date:desc --date-format %d/%m/%Y", "t\nnull\n01/02/2024\n02/01/2024\n")
        .gives("t\n01/02/2024\n02/01/2024\nnull\n");
}

#[test]
fn classes_of_ones_own() {
    tiersort("sort -k c:class:desc=a,b,c,d,e", "i,c\n1,A\n2,e c\n3,c class\n4,d-a\n")
        .gives("i,c\n2,e c\n3,c class\n4,d-a\n1,A\n");
    tiersort("sort -k c:class=a,b", "c\na\n").fails(2, &["odd number"]);
    tiersort("sort -k c:class", "i,c\n1,uper\n").fails(3, &["did you mean \"upper\""]);
}

#[test]
fn json_lines() {
    tiersort("sort -k v=true,1.0,", "{\"v\":null}\n{}\n{\"v\":1.0}\n{\"v\":true}\n")
        .gives("{\"v\":true}\n{\"v\":1.0}\n{\"v\":null}\n{}\n");
    tiersort(BY_TIER, "{\"k\":\"hi\"}\n{\"k\":\"lo\"\n").fails(3, &["in:2:", "JSON"]);
    tiersort("sort -k k", "[\n  {\"k\": 1}\n]\n").fails(3, &["in:1:", "jq"]);
    tiersort("sort -k levl=a", "{\"level\":\"a\"}\n").fails(3, &["did you mean \"level\""]);
}

#[test]
fn a_label_stays_one_cell_in_every_format() {
    let relabel = "sort -k k=hi,lo --relabel 'a \"b\",c'";
    tiersort(relabel, "v,k\r\n1, \"lo\"\r\n2,hi\r\n")
        .gives("v,k\r\n2,\"a \"\"b\"\"\"\r\n1, \"c\"\r\n");
    tiersort(relabel, "{\"k\":\"hi\",\"v\":1}\n").gives("{\"k\":\"a \\\"b\\\"\",\"v\":1}\n");
    tiersort(relabel, "k v\nhi 1\n").fails(2, &["one cell"]);
    tiersort("sort -k k=hi,lo --relabel a", "k\n").fails(2, &["2 tiers", "has 1"]);
    tiersort("sort -k k=hi, --relabel a,none", "v,w,k\n1\r\n2,,\n")
        .gives("v,w,k\n1,,none\r\n2,,none\n");
}

#[test]
fn several_files_have_one_top() {
    let files = "printf '' > e; printf '# one\\nk,v\\nlo,1\\n' > a; printf '\\xef\\xbb\\xbf# two\\r\\nK,v\\r\\nhi,2\\r\\n' > b";
    bash(&format!("{files}; tiersort sort -k k=hi,lo e a b"))
        .gives("# one\nk,v\nhi,2\r\nlo,1\n")
        .says(&["note: b:"]);
    bash(&format!("{files}; printf 'k,w\\n' > c; tiersort sort -k k=hi,lo a c"))
        .fails(3, &["c:1:", "columns"]);
}

#[test]
fn lines_that_belong_to_no_record_are_not_lost() {
    let files = "printf ' at x\\n2 b\\n' > a; printf ' at y\\n1 a\\n' > b";
    bash(&format!("{files}; tiersort sort --record-start '^[0-9]' -k 2 a b"))
        .gives(" at x\n1 a\n2 b\n at y\n");
    tiersort("sort --record-start '^x' -k 1", "b\na\n").fails(3, &["--record-start"]);
}

#[test]
fn long_tier_lists() {
    let setup = "seq 70000 | sed 's/^/t/' > tiers; printf 'k\\nt69999\\nT300\\nt2\\n' > in";
    bash(&format!("{setup}; tiersort sort -k k=@tiers in")).gives("k\nt2\nT300\nt69999\n");
    let unlisted = bash(&format!("{setup}; echo t0x >> in; tiersort sort -k k=@tiers in"));
    unlisted.fails(3, &["69992 more"]);
    assert!(unlisted.err.len() < 600);
    bash("printf 'a\\nb\\na\\n' > tiers; tiersort sort -k 1=@tiers")
        .fails(2, &["tiers:3:", "twice"]);
}

#[test]
fn keyed_lines_sort_elsewhere_and_decode_to_the_same_bytes() {
    let script = r#"printf 'k,v\r\nlo,"a\\n\nb"\r\nhi,\xff\t\nlo,1' > in
        tiersort sort -k k=hi,lo --keyed in | LC_ALL=C sort -r | LC_ALL=C sort | cut -f3- |
        while IFS= LC_ALL=C read -r line; do printf '%b\n' "$line"; done | cmp - <(tiersort sort -k k=hi,lo in)"#;
    bash(script).gives("");
}

#[test]
fn a_shard_is_read_as_it_would_be_among_the_others() {
    let files = "printf 'i,n\\na,\"1,5\"\\n' > a; printf 'i,n\\nb,\"1,250\"\\n' > b";
    let shards = "for n in 1 2; do tiersort sort -k n:num --keyed --shard $n a b; done | LC_ALL=C sort | cut -f3-";
    bash(&format!("{files}; {shards}")).gives("i,n\nb,\"1,250\"\na,\"1,5\"\n");
}

#[test]
fn split_names_and_guards_its_folder() {
    let split = "printf 'k\\tv\\n3\\tx\\n' | tiersort split -k k=$(seq -s, 9), --into d";
    bash(&format!("{split} --compress gzip && ls d | sed -n '1p;$p'"))
        .gives("01-1.tsv.gz\n10-empty.tsv.gz\n");
    bash("mkdir d; touch d/x; tiersort split -k k=a --into d").fails(2, &["not empty"]);
    bash("mkdir d; tiersort split -k k=a --into d --rejects d/bad").fails(2, &["--rejects"]);
}

#[test]
fn merge_writes_rejects_in_input_order() {
    bash("printf 'n\\n5\\nx\\n' > a; printf 'n\\ny\\n1\\n' > b; tiersort merge -k n:num --rejects bad a b && cat bad").gives("n\n1\n5\nx\ny\n");
}

#[test]
fn a_table_is_not_read_as_words_for_the_sake_of_more_tiers() {
    tiersort("sort -k n:num", "id\tn\tage\na\t\t5\nb\t9\t1\nc\t2\t7\n")
        .gives("id\tn\tage\nc\t2\t7\nb\t9\t1\na\t\t5\n");
    tiersort("sort -k 2:num", "# 3 samples\nb\t9\t0\nc\t\t0\na\t1\t0\n")
        .gives("# 3 samples\na\t1\t0\nb\t9\t0\nc\t\t0\n");
    tiersort("sort -k size:num", "size\tfile\n5 GB\ta\n30 MB\tb\n")
        .fails(3, &["in:2:", "not a number"]);
    tiersort("sort -k 1:num --decimal comma", "1,5\n1,25\n").gives("1,25\n1,5\n");
}

#[test]
fn records_are_never_left_on_top_of_a_later_line_that_names_the_columns() {
    tiersort("sort -k key", "key,value\nzoom,high\nkey,secret\nage,3\n")
        .gives("key,value\nage,3\nkey,secret\nzoom,high\n");
    tiersort("sort -k key", "#key,value\nzoom,1\nkey,2\nage,3\n")
        .gives("#key,value\nage,3\nkey,2\nzoom,1\n");
    let joined =
        format!("k,v\nlo,a much longer row than the others\nk,v\n{}", "hi,1\n".repeat(20_000));
    let ran = tiersort(BY_TIER, joined);
    assert!(ran.out.ends_with("hi,1\nlo,a much longer row than the others\n"), "{}", ran.err);
    tiersort("sort -k name", "Name,Ltd\nCode,7\n\nname,city\nz,R\na,O\n")
        .gives("Name,Ltd\nCode,7\n\nname,city\na,O\nz,R\n");
}

#[test]
fn later_files_need_the_separator_of_the_first() {
    bash("printf 'y,1\\n' > a; printf 'x\\t1\\n' > b; tiersort sort -k '2=1,*' a b")
        .fails(3, &["b:1:", "columns"]);
    bash("printf 'k,v\\n' > a; printf 'k;v\\n' > b; tiersort sort -k k a b")
        .fails(3, &["b:1:", "separator"]);
    bash("printf 'k,v\\ny,1\\n' > a; printf '#k,v\\nx,1\\n' > b; tiersort sort -k k a b")
        .gives("k,v\nx,1\ny,1\n");
}

#[test]
fn the_comma_in_a_logged_time_is_no_separator() {
    let (early, late) = ("2024-03-05 09:00:07,923 INFO a\n", "2024-03-05 09:00:08,456 DEBUG b\n");
    for key in ["2", "'3=ERROR,*' -k 4", "3:desc"] {
        tiersort(&format!("sort -k {key}"), [late, early].concat()).gives(&[early, late].concat());
    }
    tiersort("sort --no-header -k 3", "3 09:00:07,923,b\n3 09:00:08,456,a\n")
        .gives("3 09:00:08,456,a\n3 09:00:07,923,b\n");
}

#[test]
fn a_date_as_of_another_is_the_first() {
    let rows = ["01/09/2023,2\n", "04/17/2023 as of 01/02/2023,1\n", "04/27/2023,5\n"];
    for key in ["day", "day:date"] {
        tiersort(&format!("sort -k {key}"), ["day,n\n", rows[2], rows[1], rows[0]].concat())
            .gives(&format!("day,n\n{}", rows.concat()));
    }
}

#[test]
fn common_slips_get_the_remedy_that_fits() {
    let table = "n,t\n.,45356\n1,45357\n";
    tiersort("sort -k n:hi,lo", table).fails(2, &["tiers follow an ="]);
    tiersort("sort -k t=num", table).fails(3, &["COLUMN:num"]);
    tiersort("sort -k t,n", table).fails(3, &["repeat -k"]);
    tiersort("sort -k t:date", table).fails(3, &["use :num"]);
    tiersort("sort -k n:num", table).fails(3, &["a missing one", "--rejects"]);
    tiersort("sort -k 2=hi", "1 hi\nTraceback (most recent\n").fails(3, &["--record-start"]);
}
