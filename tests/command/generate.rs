//! `generate`, whose bytes people's benchmarks and tests depend on.

use crate::common::bash;

#[test]
fn a_seed_gives_the_released_bytes() {
    bash("tiersort generate invite --rows 2 --seed 7")
        .gives("2\nvvamofvlfjoumwu other\nztuoivctocdprvehlk other\n");
    for (arguments, checksum) in [
        ("invite --rows 30000", "1479194662 561588\n"),
        ("class --rows 9000", "351966541 498511\n"),
        ("class --rows 9000 --variant ties", "2987822197 327724\n"),
        ("class --rows 2000 --variant deep", "4289702531 404171\n"),
        ("table --size 300KB", "3655380824 300020\n"),
    ] {
        bash(&format!("tiersort generate {arguments} --seed 7 | cksum")).gives(checksum);
    }
}

#[test]
fn rows_take_a_unit() {
    for (rows, count) in [("2k", "2000"), ("4.35K", "4350"), ("10M", "10000000"), ("0", "0")] {
        bash(&format!("tiersort generate invite --rows {rows} | head -n1"))
            .gives(&format!("{count}\n"));
    }
    for rows in ["k", "1.5", "0.0001k", "2KiB", "-1k", "99999999999G"] {
        bash(&format!("tiersort generate invite --rows={rows}")).fails(2, &["2k or 10M"]);
    }
}

#[test]
fn a_file_is_what_its_name_says_and_whole_or_as_it_was() {
    let generate = "tiersort generate table --rows 9k";
    bash(&format!(
        "{generate} -o plain; {generate} -o t.gz; {generate} -o t.zst
        {generate} -o - | cmp - plain && zcat t.gz | cmp - plain && ! cmp -s t.zst plain &&
        tiersort sort -k id:num t.zst | cmp - plain"
    ))
    .gives("");
    bash(&format!("{generate} -o t.xz")).fails(3, &["no xz file"]);
    bash(&format!("echo old > t; ulimit -f 100; {generate} -o t; echo $?; cat t; ls -A"))
        .gives("4\nold\nt\n");
}
