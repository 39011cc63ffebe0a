//! `filter`, conditions and sets, as the command takes and refuses them.

use crate::common::{Ran, bash, tiersort};

#[test]
fn a_condition_that_cannot_be_meant_is_wrong_usage() {
    let filter = |only: &str| tiersort(&format!("filter --only {only}"), "who,took\nal,5\nbo,7\n");
    filter("took").fails(2, &["'ms>2000'"]);
    filter("'took>long'").fails(2, &["numbers", "'ms>2000.5'"]);
    filter("'took>1,5'").fails(2, &["numbers"]);
    filter("'who>b'").fails(2, &[":text"]);
    filter("'took>6' --only 'took<=6'").fails(2, &["all have to hold"]);
    filter("'took>=7' --only 'took<=7'").gives("who,took\nbo,7\n");
    tiersort("filter -k who=al", "who\nal\nbo\n").says(&["unused-flag", "--only"]);
}

#[test]
fn a_bound_has_a_decimal_point_and_types_a_column_without_values() {
    tiersort("filter --only 'p>1.5'", "k;p\na;1,25\nb;1,75\n").gives("k;p\nb;1,75\n");
    let late = format!("k,took\n{}b,2s\nc,20ms\n", "a,\n".repeat(30_000));
    tiersort("filter --only 'took>1s'", late).gives("k,took\nb,2s\n");
    tiersort("filter --only 'k:text<b'", "k,n\na,1\n,2\nb,3\n").gives("k,n\na,1\n");
    tiersort("filter --only 'on>=2024-03-14'", "on,n\n13/03/2024,1\n14/03/2024,2\n")
        .gives("on,n\n14/03/2024,2\n");
}

#[test]
fn every_command_that_chooses_does_so_without_a_key() {
    let table = "k,n\nb,5\nc,1\na,7\n";
    tiersort("sort --only 'n>1'", table).gives("k,n\na,7\nb,5\n");
    tiersort("count --grep '^[ab]'", table).gives("1\ta,7\n1\tb,5\n");
    tiersort("dedupe --grep b", "b\na\nb\n").gives("b\n");
    tiersort("merge --grep 'b$'", "a\r\nb\r\n").gives("b\r\n");
}

fn with_set(flags: &str, set: &str, input: &str) -> Ran {
    bash(&format!("printf -- '{set}' > set; printf -- '{input}' | tiersort filter {flags}"))
}

#[test]
fn no_line_of_a_list_is_lost_to_a_guess() {
    let table = "id,n\n#f00,1\ntotal,2\n7,3\nNew York,4\n";
    with_set("-k id --in set", "#f00\nNew York\n7\ntotal\n", table).gives(table);
    with_set("-k 1 --header --in set", "total\n7\n8\n", table).gives("id,n\ntotal,2\n7,3\n");
    with_set("-k n:num --in set", "\"count\"\r\n\"3.0\"\r\n", table).gives("id,n\n7,3\n");
    with_set("-k 1 --header --in set", "total,x\n7,1\n8,2\n", table).gives("id,n\ntotal,2\n7,3\n");
    with_set("-k at --in set", "2024-03-05 10:00:00\n", "at,n\n2024-03-05 10:00:00,1\nx,2\n")
        .gives("at,n\n2024-03-05 10:00:00,1\n");
}

#[test]
fn a_set_that_lacks_the_columns_is_an_error_and_an_empty_one_is_not() {
    let table = "id,n\n1,2\n";
    for set in [
        "user,n\n1,2\n",
        "a;b\nc;d\n",
        "a=1 b=2\n",
        "a,b\n",
        "a, b\n1, c\n",
        "{\"user\":1}\n",
        "2024-03-05 09:00:00 INFO up\n",
    ] {
        with_set("-k id --not-in set", set, table).fails(3, &["set", "\"id\""]);
    }
    with_set("-k id -k n --in set", "1\n", table).fails(3, &["set"]);
    with_set("-k id --not-in set", "", table).gives(table);
    with_set("-k id --in set", "", table).gives("id,n\n");
}

#[test]
fn an_empty_key_is_in_no_set() {
    let table = "id,n\n,1\n2,2\n";
    with_set("-k id --not-in set", table, table).gives("id,n\n,1\n");
    with_set("-k id --not-in set --allow empty-keys", table, table).gives("id,n\n");
}

#[test]
fn a_set_is_guarded_as_an_input_is() {
    with_set("--in set --rejects set", "a\n", "a\n").fails(2, &["also an input"]);
    with_set("--in set > set", "a\n", "a\n").fails(2, &["also an input"]);
    with_set("--in -", "", "a\n").fails(2, &["only once"]);
    with_set("--not-in - set", "a\nb\n", "a\n").gives("b\n");
}

#[test]
fn a_set_may_miss_the_tiers_of_its_key() {
    bash(
        r"printf 'k\nERROR\n' > t; tiersort filter -k 'k=EROR,*' --in t t --allow unmatched-tiers",
    )
    .gives("k\nERROR\n");
}
