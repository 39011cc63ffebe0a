//! Text that is not UTF-8, with and without `--encoding`.

use crate::common::{bash, tiersort};

#[test]
fn what_needs_the_meaning_of_a_byte_names_the_flag() {
    let table =
        r"printf 'caf\xe9;k;n\n1;\xe9t\xe9;10 \x80\n2;\xc9T\xc9;9 \x80\n' > t; echo été > l";
    for flags in ["-k k:nocase", "-k k:alpha", "-k café", "-k k=été,*", "-k k=@l", "-k n:num"] {
        let sort = format!("set -f; {table}; tiersort sort {flags} t -o out");
        bash(&sort).fails(3, &["t:", "--encoding"]);
        bash(&format!("{sort} --encoding windows-1252 && wc -l < out")).gives("3\n");
    }
    bash(&format!("{table}; tiersort sort -k k t | cut -b1")).gives("c\n2\n1\n");
}

#[test]
fn a_tier_file_may_be_in_the_encoding_too() {
    let files = r"printf 'k,n\nb,1\n\xe9,2\n' > t; printf '\xe9\nb\n' > l";
    bash(&format!("{files}; tiersort sort -k k=@l t")).fails(3, &["l:1:", "--encoding"]);
    bash(&format!("{files}; tiersort count -k k=@l t --encoding latin1")).gives("1\té\n1\tb\n");
}

#[test]
fn a_byte_order_mark_overrides_the_flag() {
    let files = r"printf 'k,n\n\xe9,1\n' > a; printf '\xef\xbb\xbfk,n\né,2\n' > b";
    bash(&format!("{files}; tiersort count -k k a b --encoding latin1")).gives("2\té\n");
}

#[test]
fn labels_comments_and_patterns_are_in_the_encoding() {
    let table = r"printf '§ x\nk,n\nb,1\na,2\nÉnd\n' | iconv -f utf-8 -t latin1";
    let sort = "tiersort sort -k k=a,b --comment § --footer-start ^É --encoding latin1 --relabel";
    bash(&format!("{table} | {sort} à,ß | iconv -f latin1 -t utf-8"))
        .gives("§ x\nk,n\nà,2\nß,1\nÉnd\n");
    bash(&format!("{table} > t; {sort} 北,ß t")).fails(2, &["label"]);
}

#[test]
fn escapes_in_json_are_not_decoded_again() {
    let lines = b"{\"k\":\"\xe9\\u00e9\"}\n{\"k\":\"\\u00e9\\u00e9\"}\n{\"k\":\"\xc9\xc9\"}\n";
    tiersort("count -k k:nocase --encoding latin1", lines).gives("3\téé\n");
    let half = "{\"k\":\"a\\ud83d\"}\n";
    tiersort("sort -k k:nocase -k k:alpha", half.as_bytes()).gives(half);
}

#[test]
fn the_names_of_fields_are_decoded() {
    for record in
        [&b"{\"caf\xe9\":\"\xe0\"}\n"[..], b"2024-03-05T10:00:00Z {\"caf\xe9\":\"\xe0\"}\n"]
    {
        tiersort("count -k café", record).fails(3, &["--encoding"]);
        tiersort("count -k café --encoding latin1", record).gives("1\tà\n");
    }
}

#[test]
fn no_mark_may_be_half_a_character() {
    tiersort("sort -k k --encoding shift_jis", b"k|n\nb|1\na|2\n").fails(2, &["|", "iconv"]);
    tiersort(r"sort -k k --escape '\' --encoding gbk", b"k,n\nb,1\n").fails(2, &["half"]);
    tiersort("sort -k k --encoding big5", b"{\"k\":1}\n").fails(2, &["half"]);
    tiersort("sort --encoding iso-2022-jp", b"a\n").fails(2, &["ASCII"]);
    tiersort("sort --encoding klingon", b"a\n").fails(2, &["klingon"]);
    tiersort("count --encoding shift_jis", b"\x83|b\n\x83|a\n").gives("1\tポa\n1\tポb\n");
    tiersort("count -k 1 --no-header --encoding shift_jis", b"\x83|,1\n\x83|,2\n").gives("2\tポ\n");
    let table = b"k,n\n\"\x95\\\",1\n\"\x83|\",2\n\"\x95\\\",3\n";
    tiersort("count -k k --encoding shift_jis --strict", table).gives("1\tポ\n2\t表\n");
}

#[test]
fn of_utf_16_only_a_table_keeps_its_mark() {
    let sort = |text, encoding, flags| {
        bash(&format!("printf '{text}' | iconv -f utf-8 -t {encoding} | tiersort sort {flags}"))
    };
    sort(r"k,n\né,1\na,2\n", "utf-16", "-k k").gives("\u{feff}k,n\na,2\né,1\n");
    sort(r"b\na\n", "utf-16", "").gives("a\nb\n");
    sort(r"k,n\né,1\na,2\n", "utf-16be", "-k k").fails(3, &["--encoding"]);
    sort(r"k,n\né,1\na,2\n", "utf-16be", "-k k --encoding utf-16be").gives("k,n\na,2\né,1\n");
}

#[test]
fn lines_of_utf_16_are_refused_anywhere() {
    for encoding in ["utf-16", "utf-16be"] {
        let file = format!("(yes b,1 | head -50000; echo a,2 | iconv -t {encoding}) > t");
        for flags in ["", "-k 1 --no-header"] {
            bash(&format!("{file}; tiersort sort {flags} t")).fails(3, &["t:50001:", "UTF-16"]);
        }
        bash(&format!("{file}; tiersort sort --format lines t -o out")).gives("");
    }
    tiersort("sort -z", b"d\0c\0b\0a\0").gives("a\0b\0c\0d\0");
    tiersort("invite", b"a\0 \0o\0t\0h\0e\0r\0").fails(3, &["in:1:", "UTF-16"]);
    tiersort("sort", b"b\n\0\0\0\0a\n").gives("\0\0\0\0a\nb\n");
}
