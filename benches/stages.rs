//! The stages, each measured through the smallest job that contains it.
//!
//! `scan` reads and keys without ordering. `order` adds the partition or the sort, `spill` the
//! disk and the merge, and `codec` decompression or compression. Output is discarded, and
//! the best round counts, as in the race. `cargo bench -- NAME` runs those with NAME in their names.

use std::io;
use std::process::Command;
use std::time::Instant;

use tiersort::{Compression, Input, Options, Order, Output, Report, Result};

const MEGABYTES: f64 = 40.0;
const ROUNDS: usize = 10;
const TIERS: &str = "severity=critical,high,medium,low";

fn generate(shape: &str) -> Vec<u8> {
    let arguments = ["generate", shape, "--size", &format!("{MEGABYTES}MB")];
    Command::new(env!("CARGO_BIN_EXE_tiersort")).args(arguments).output().unwrap().stdout
}

fn order(keys: &[&str]) -> Order {
    Order::new(keys.iter().map(|key| key.parse().unwrap()))
}

fn sorted(order: &Order, table: &[u8], options: &Options) -> Vec<u8> {
    let mut out = Vec::new();
    tiersort::sort(order, [Input::reader("table", table)], Output::writer(&mut out), options)
        .unwrap();
    out
}

fn bench(name: &str, bytes: &[u8], job: &dyn Fn([Input; 1], Output) -> Result<Report>) {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if wanted.is_some_and(|wanted| !name.contains(&wanted)) {
        return;
    }
    let round = |_| {
        let start = Instant::now();
        job([Input::reader(name, bytes)], Output::writer(io::sink())).unwrap();
        start.elapsed().as_secs_f64()
    };
    let seconds = (0..ROUNDS).map(round).fold(f64::MAX, f64::min);
    println!("{name:16} {:7.1} ms {:6.0} MB/s", 1000.0 * seconds, MEGABYTES / seconds);
}

fn main() {
    let (options, table) = (Options::new(), generate("table"));
    let (tiers, two_keys) = (order(&[TIERS]), order(&[TIERS, "latency:num:desc"]));

    for (name, order) in [("tiers", &tiers), ("two keys", &two_keys), ("text", &order(&["host"]))] {
        let in_order = sorted(order, &table, &options);
        bench(&format!("scan/{name}"), &in_order, &|input, _| {
            tiersort::check(order, input, &options)
        });
        bench(&format!("order/{name}"), &table, &|input, out| {
            tiersort::sort(order, input, out, &options)
        });
    }
    bench("order/invite", &generate("invite"), &|input, out| {
        tiersort::invite(input, out, &options)
    });
    bench("order/class", &generate("class"), &|input, out| tiersort::class(input, out, &options));

    let tight = Options::new().memory(16 << 20);
    bench("spill/tiers", &table, &|input, out| tiersort::sort(&tiers, input, out, &tight));
    bench("spill/two keys", &table, &|input, out| tiersort::sort(&two_keys, input, out, &tight));

    for format in [Compression::Gzip, Compression::Zstd] {
        let packing = Options::new().compress(format);
        let packed = sorted(&tiers, &table, &packing);
        bench(&format!("codec/{format:?} in"), &packed, &|input, out| {
            tiersort::sort(&tiers, input, out, &options)
        });
        bench(&format!("codec/{format:?} out"), &table, &|input, out| {
            tiersort::sort(&tiers, input, out, &packing)
        });
    }
}
