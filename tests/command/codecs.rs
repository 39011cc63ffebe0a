//! Compressed input and output.

use std::io::{Read, Write};

use crate::common::{Shell, bash, tiersort};
use liblzma::stream::{Check, Filters, LzmaOptions, Stream};

#[test]
fn compressed_output_is_the_same_on_any_threads_and_reads_back() {
    for name in ["out.gz", "out.zst"] {
        bash(&format!(
            "tiersort generate table --rows 45000 > in; tiersort sort -k host in > plain
            tiersort sort -k host -j1 in -o {name}; mv {name} one; tiersort sort -k host -j3 -m 200M in -o {name}
            cmp one {name} && tiersort sort -k host {name} | cmp - plain"
        ))
        .gives("");
        bash(&format!("tiersort invite -o {name} && test -s {name} && tiersort invite {name}"))
            .gives("");
    }
}

#[test]
fn damaged_streams_are_bad_input() {
    for format in ["gzip", "zstd"] {
        let whole = format!(
            "tiersort generate table --rows 9000 | tiersort sort -k id --compress {format} > whole"
        );
        bash(&format!("{whole}; head -c -3 whole > in; tiersort sort -k id in"))
            .fails(3, &["in:", format]);
        bash(&format!("{whole}; (cat whole; echo junk) > in; tiersort sort -k id in"))
            .fails(3, &[format]);
    }
    tiersort("invite", b"\xff\xfea\0 \0\x00\xd8x\0").fails(3, &["UTF-16"]);
}

#[test]
fn a_zstd_window_counts_against_the_budget() {
    let mut encoder = zstd::Encoder::new(b"\x50\x2a\x4d\x18\0\0\0\0".to_vec(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.write_all(b"a other\n").unwrap();
    encoder.flush().unwrap();
    let stream = encoder.finish().unwrap();
    tiersort("invite -m 64M --rejects bad", &stream).fails(3, &["zstd window", "--memory"]);
    tiersort("invite -m 1G", &stream).gives("a san\n");
}

#[test]
fn other_formats_are_named() {
    let formats: [(&[u8], _); 5] = [
        (b"PK\x03\x04", "xlsx"),
        (b"PAR1\x15", "Parquet"),
        (b"7z\xbc\xaf", "7z"),
        (b"\x04\x22\x4d\x18", "lz4"),
        (b"a\0,\0b\0\n\0", "UTF-16"),
    ];
    for (start, name) in formats {
        tiersort("sort -k 1", start).fails(3, &[name]);
    }
    tiersort("sort -k 1", "PAR1 x\nBZh y\n").gives("BZh y\nPAR1 x\n");
    bash("tiersort invite < .").fails(4, &["directory"]);
}

#[test]
fn gzip_output_is_bgzf_that_gzip_reads() {
    let end_mark = "1f8b08040000000000ff0600424302001b0003000000000000000000";
    for name in ["out.gz", "out.BGZ"] {
        bash(&format!(
            "tiersort generate table --rows 3000 > in; tiersort sort -k id:num in -o {name}
            gzip -dc < {name} | cmp - in && head -c 14 {name} | tail -c 2
            tail -c 28 {name} | od -An -tx1 | tr -d ' \\n'"
        ))
        .gives(&format!("BC{end_mark}"));
    }
    bash("tiersort invite -o out.zstd; head -c 4 out.zstd | od -An -tx1").gives(" 28 b5 2f fd\n");
}

#[test]
fn bgzf_needs_its_end_mark_and_gzip_may_be_padded() {
    let whole = "echo a | tiersort sort -k 1 -o whole.gz";
    bash(&format!("{whole}; head -c -28 whole.gz | tiersort sort -k 1")).fails(3, &["cut off"]);
    bash(&format!("{whole}; cat whole.gz whole.gz | tiersort sort -k 1")).gives("a\na\n");
    bash("(echo a | gzip; head -c 512 /dev/zero) | tiersort sort -k 1").gives("a\n");
}

#[test]
fn a_level_is_used_or_refused() {
    for (extension, highest) in [("gz", 12), ("zst", 19)] {
        let sort = format!("seq 9000 | tiersort sort -k 1 -o out.{extension} --compress-level");
        bash(&format!(
            "{sort} 1; mv out.* fast; {sort} {highest}; cmp <(tiersort sort -k 1 out.*) <(tiersort sort -k 1 fast)
            echo $? $(($(cat out.* | wc -c) < $(wc -c < fast)))"
        ))
        .gives("0 1\n");
        for level in [0, highest + 1] {
            bash(&format!("{sort} {level}")).fails(2, &[&format!("to {highest}")]);
        }
    }
    bash("tiersort invite --compress-level 3").fails(2, &["nothing to compress"]);
    bash("tiersort split -k '1=*' --into d --compress-level 3").fails(2, &["nothing to compress"]);
    for flags in ["--compress-level 9", "--compress-level 19 -o out.zst"] {
        bash(&format!("printf 'a chef\\nb other' | tiersort invite --rejects bad.gz {flags} > ok && zcat bad.gz"))
            .gives("a chef\n");
    }
}

fn xz(text: &str, dictionary: u32) -> Vec<u8> {
    let mut options = LzmaOptions::new_preset(0).unwrap();
    let mut filters = Filters::new();
    filters.lzma2(options.dict_size(dictionary));
    let stream = Stream::new_stream_encoder(&filters, Check::Crc64).unwrap();
    read_all(liblzma::read::XzEncoder::new_stream(text.as_bytes(), stream))
}

fn bzip2(text: &str) -> Vec<u8> {
    read_all(bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::best()))
}

fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn xz_and_bzip2_are_read_to_the_last_stream_or_refused() {
    let long: String = (0..20_000).map(|number| format!("n{number} other\n")).collect();
    let expected = format!("b sensei\n{}", long.replace("other", "san"));
    let formats = [
        ("xz", [xz(&long, 1 << 16), xz("", 1 << 16), xz("b doctor\n", 1 << 20)]),
        ("bzip2", [bzip2(&long), bzip2(""), bzip2("b doctor\n")]),
    ];
    for (format, streams) in formats {
        let whole = streams.concat();
        tiersort("invite -m 16M", &whole).gives(&expected);
        let mut flipped = whole.clone();
        flipped[whole.len() - 25] ^= 4;
        let with_junk = [&whole[..], b"junk"].concat();
        let into_second = streams[0].len() + 2;
        for damaged in [&whole[..whole.len() - 1], &whole[..into_second], &flipped, &with_junk] {
            tiersort("invite --rejects bad", damaged).fails(3, &["in:", format, "corrupt"]);
        }
    }
}

#[test]
fn xz_blocks_give_the_same_text_and_errors_on_any_threads() {
    let in_blocks = |text: &str, preset| {
        let mut builder = liblzma::stream::MtStreamBuilder::new();
        let stream = builder.preset(preset).block_size(30_000).check(Check::Crc64).encoder();
        read_all(liblzma::read::XzEncoder::new_stream(text.as_bytes(), stream.unwrap()))
    };
    let long: String = (0..40_000).map(|number| format!("n{number} other\n")).collect();
    // The last dictionary is larger than the threads' memory.
    let whole = [in_blocks(&long, 0), vec![0; 8], in_blocks("b doctor\n", 6), vec![0; 4]].concat();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    let mut after_bad_line = in_blocks(&(long.clone() + "a chef\n" + &long), 0);
    after_bad_line.truncate(after_bad_line.len() - 200);
    for threads in [1, 4] {
        let call = format!("invite -m 128M -j {threads}");
        tiersort(&call, &whole).gives(&format!("b sensei\n{}", long.replace("other", "san")));
        for damaged in [&whole[..whole.len() / 2], &whole[..whole.len() - 1], &flipped] {
            tiersort(&format!("{call} --rejects bad"), damaged).fails(3, &["xz", "corrupt"]);
        }
        tiersort(&call, &after_bad_line).fails(3, &["in:40001", "chef"]);
    }
}

#[test]
fn an_xz_dictionary_counts_against_the_budget_in_any_stream() {
    let streams = [xz("a other\n", 1 << 16), xz("b other\n", 24 << 20)].concat();
    tiersort("invite -m 16M", &streams).fails(3, &["xz dictionary", "--memory"]);
    tiersort("invite -m 40M", &streams).gives("a san\nb san\n");
}

#[test]
fn several_compressed_files_end_the_same_on_any_threads() {
    let shell = Shell::new();
    shell
        .run(
            "tiersort generate table --rows 9000 > t; gzip -1 < t > a.gz; head -c -9 a.gz > cut.gz
            (cat t; echo '\"') | gzip -1 > bad.gz; mkfifo fifo",
        )
        .gives("");
    let run = |files: &str, threads: usize| {
        shell.run(&format!(
            "ulimit -n 24; tiersort sort -k host -j{threads} -m 200M --stats-file stats {files} | cksum &&
            sed 's/\"seconds\":[^,]*//' stats"
        ))
    };
    // Nothing ever writes to the FIFO, so opening it ahead of its turn would hang.
    for (files, code, words) in [
        ("a.gz t a.gz <(cat a.gz) a.gz a.gz a.gz a.gz a.gz", 0, ""),
        ("a.gz bad.gz cut.gz missing fifo a.gz", 3, "bad.gz:9002"),
        ("a.gz a.gz cut.gz bad.gz fifo a.gz", 3, "cut.gz: the gzip stream is cut off"),
        ("a.gz a.gz missing cut.gz", 4, "missing"),
    ] {
        let [one, many] = [1, 8].map(|threads| run(files, threads));
        assert_eq!(one.code, Some(code), "{}", one.err);
        one.says(&[words]);
        assert_eq!((one.code, one.out, one.err), (many.code, many.out, many.err));
    }
}
