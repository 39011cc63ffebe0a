//! Every fast path beside its plain twin, on any bytes. Each function panics if the two disagree.
//!
//! The tests call these with seeded input, and the fuzzer with its own. No release build has them.

use std::io::{self, Read};

use crate::cpu::Cpu;
use crate::format::csv::{self, Dialect};
use crate::input::LineEnds;
use crate::key::number;
use crate::memory::{MIB, Plan};
use crate::{Decimal, Input, Key, Options, Order, Output, Report, Result};

/// The output, the counts and the warnings, or the message.
pub type Outcome = Result<(Vec<u8>, [u64; 3], Vec<String>), String>;

/// Options under which a few kilobytes take the paths that gigabytes otherwise do.
pub fn tiny(threads: usize, chunk: usize, store: usize) -> Options {
    let mut options = Options::new().memory(16 << 20);
    // With little working space, ordinary records count as huge ones.
    let plan = Plan { work: if chunk % 3 == 1 { 2000 } else { MIB }, ..Plan::new(16 * MIB, 1) };
    options.hooks.plan =
        Some(Plan { threads, chunk, store, slab: 1024, bucket: 1024, merge_buffer: 128, ..plan });
    options
}

/// Options with the scanners' fast paths off.
pub fn plain() -> Options {
    let mut options = Options::new().memory(16 << 20).threads(1);
    options.hooks.cpu = Cpu { portable: true, plain: true };
    options
}

/// Delivers its bytes a few at a time, as a pipe may.
pub struct Trickle<'a>(pub &'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let len = target.len().min(1 + self.0.len() % 97);
        self.0.read(&mut target[..len])
    }
}

/// Runs `job` into memory.
pub fn outcome(job: impl FnOnce(Output) -> Result<Report>) -> Outcome {
    let mut out = Vec::new();
    let report = job(Output::writer(&mut out)).map_err(|error| error.to_string())?;
    Ok((out, [report.records, report.rejected, report.dropped], report.warnings))
}

fn compare(data: &[u8], job: impl Fn(Input, Output, &Options) -> Result<Report>) {
    // With rejects, the comparison goes on past the first invalid record.
    let rejecting = cfg!(unix) && !data.len().is_multiple_of(4);
    let run = |options: Options| {
        let options = if rejecting { options.rejects("/dev/null") } else { options };
        outcome(|out| job(Input::reader("in", Trickle(data)), out, &options))
    };
    let mut fast = tiny(1, 64 << (data.len() % 7), 1 << 20);
    fast.hooks.cpu.portable = data.len().is_multiple_of(3);
    assert_eq!(run(fast), run(plain()), "{}", data.escape_ascii());
}

/// `invite` and `class`.
pub fn tasks(data: &[u8]) {
    compare(data, |input, out, options| crate::invite([input], out, options));
    compare(data, |input, out, options| crate::class([input], out, options));
}

/// The record scanners. The first byte chooses the keys and the dialect.
pub fn scanners(data: &[u8]) {
    const KEYS: [&[&str]; 8] = [
        &["k=hi,lo,*"],
        &["k=hi,lo,", "n:num:desc"],
        &["n:num", "k:desc=hi,*"],
        &["k:natural:nocase"],
        &["2=hi,lo", "1:num"],
        &["1"],
        &["a.k:class", "n:date"],
        &["2=hi,*"],
    ];
    let Some((&choice, data)) = data.split_first() else { return };
    let choice = usize::from(choice);
    let dialect =
        Dialect { separator: b",\t ;"[choice / 8 % 4], quoting: choice < 224, ..Dialect::TSV };
    csv::twins::compare(
        &data[..data.len().min(300)],
        dialect,
        [LineEnds::Lf, LineEnds::Cr][choice / 32 % 2],
    );

    let order = Order::new(KEYS[choice % 8].iter().map(|key| key.parse().unwrap()));
    let order = match choice % 16 {
        4 | 5 => order.header(choice > 127),
        7 => order.record_start("^[0-9]"),
        8 => order.relabel(["a", "b,\"", "c"]),
        _ => order,
    };
    compare(data, |input, out, options| crate::sort(&order, [input], out, options));
}

/// The key grammar: any text is a key or an error, and any text can be escaped into a key.
pub fn keys(text: &str) {
    if let Ok(key) = text.parse::<Key>() {
        assert_eq!(key.to_string(), text);
    }
    let name = text.trim_matches([' ', '\t']);
    if !name.is_empty() {
        let escaped: String = name.chars().flat_map(|c| ['\\', c]).collect();
        let key: Key = format!("{escaped}:desc={escaped},*").parse().unwrap();
        assert_eq!(
            (key.column.name.as_str(), key.column.index, key.descending),
            (name, None, true)
        );
        assert_eq!(key.tier_files().count(), 0);
    }
}

/// Numbers and dates against their fast paths, and numbers against `f64`.
pub fn numbers(data: &[u8]) {
    let (a, b) = data.split_at(data.len() / 2);
    number::compare_twins(data, a.len());
    crate::time::compare_twins(data);
    let read = |text: &[u8]| {
        let mut key = crate::memory::Buffer::new();
        number::encode(text, Decimal::Comma, true, &mut key);
        key.clear();
        let is_number = number::encode(text, Decimal::Point, false, &mut key);
        let float =
            str::from_utf8(text).ok()?.parse::<f64>().ok().filter(|float| !float.is_nan())?;
        // Only an exponent of some forty digits is beyond us.
        assert!(is_number || text.len() > 38, "{}", text.escape_ascii());
        is_number.then(|| (float, key.to_vec()))
    };
    if let (Some((a, key_a)), Some((b, key_b))) = (read(a), read(b)) {
        assert!(a == b || (a < b) == (key_a < key_b), "{a} {b}");
    }
}
