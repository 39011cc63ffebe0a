//! Whole jobs against naive oracles, each run in every way that the engine can take.
//!
//! As unit tests, they would have the whole library compiled a second time.

mod choosing;
mod column_types;
mod detection;
mod dialects;
mod empty_keys;
mod encodings;
mod failures;
mod fast_keys;
mod files;
mod filter;
mod fuzz_targets;
mod groups;
mod logs;
mod released;
mod shuffles;
mod tables;
mod tasks;

use fastrand::Rng;
use tiersort::twins::{Outcome, Trickle, outcome, plain, portable, tiny};
use tiersort::{Input, Options, Order, Output, Report, Result};

trait Job: Fn(Vec<Input>, Output, &Options) -> Result<Report> {}

impl<F: Fn(Vec<Input>, Output, &Options) -> Result<Report>> Job for F {}

/// Runs `job` plainly, and then mapped and piped, with tiny chunks, on one thread and several, in
/// memory and spilling in several passes. All have to agree.
fn every_way(
    files: &[Vec<u8>],
    rng: &mut Rng,
    adjust: impl Fn(Options) -> Options,
    job: impl Job,
) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = |number: usize| folder.path().join(number.to_string());
    for (number, bytes) in files.iter().enumerate() {
        std::fs::write(path(number), bytes).unwrap();
    }
    let run = |mapped: bool, options: Options| {
        let input = |(number, bytes)| {
            if mapped {
                Input::path(path(number))
            } else {
                Input::reader(path(number).display().to_string(), Trickle(bytes))
            }
        };
        let inputs = files.iter().map(Vec::as_slice).enumerate().map(input).collect();
        outcome(|out| job(inputs, out, &adjust(mapping(options, mapped))))
    };
    let expected = run(false, plain());
    // The larger has spare memory for some of the records that wait, but not for all.
    let small_store = [3000, 12_000][files.concat().len() % 2];
    for mapped in [false, true] {
        for (threads, store) in [(1, 1 << 20), (3, 1 << 20), (1, small_store), (4, 1000)] {
            let options = portable(tiny(threads, 1 << rng.usize(5..12), store), rng.bool());
            assert_eq!(run(mapped, options.clone()), expected, "mapped: {mapped}, {options:?}");
        }
    }
    expected
}

fn sort_every_way(order: &Order, files: &[Vec<u8>], rng: &mut Rng) -> Outcome {
    let sort = |inputs: Vec<Input>, output: Output, options: &Options| {
        tiersort::sort(order, inputs, output, options)
    };
    every_way(files, rng, |options| options, sort)
}

fn order(keys: &[&str]) -> Order {
    Order::new(keys.iter().map(|key| key.parse().unwrap()))
}

fn mapping(options: Options, maps: bool) -> Options {
    // SAFETY: each test has files of its own, and none cuts a file short while it is being read.
    unsafe { options.map_unchanging_files(maps) }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Random pieces, mostly tidy ones.
fn soup(rng: &mut Rng, tidy: &[&str], untidy: &[&str]) -> Vec<u8> {
    let mess = pick(rng, &[0, 2, 10]);
    let piece =
        |rng: &mut Rng| if rng.u8(..40) < mess { pick(rng, untidy) } else { pick(rng, tidy) };
    (0..rng.usize(..120)).flat_map(|_| piece(rng).bytes()).collect()
}
