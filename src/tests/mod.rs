//! Whole jobs against naive oracles, each run in every way that the engine can take.

mod choosing;
mod detection;
mod dialects;
mod failures;
mod fast_keys;
mod files;
mod groups;
mod logs;
mod tables;
mod tasks;

use fastrand::Rng;

use crate::key::testing::pick;
use crate::twins::{Outcome, Trickle, outcome, plain, tiny};
use crate::{Input, Options, Order, Output, Report, Result};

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
        outcome(|out| job(inputs, out, &adjust(Options { map_files: mapped, ..options })))
    };
    let expected = run(false, plain());
    for mapped in [false, true] {
        for (threads, store) in [(1, 1 << 20), (3, 1 << 20), (1, 3000), (4, 1000)] {
            let mut options = tiny(threads, 1 << rng.usize(5..12), store);
            options.hooks.cpu.portable = rng.bool();
            let hooks = options.hooks;
            assert_eq!(run(mapped, options), expected, "mapped: {mapped}, {hooks:?}");
        }
    }
    expected
}

fn sort_every_way(order: &Order, files: &[Vec<u8>], rng: &mut Rng) -> Outcome {
    let sort = |inputs: Vec<Input>, output: Output, options: &Options| {
        crate::sort(order, inputs, output, options)
    };
    every_way(files, rng, |options| options, sort)
}

fn order(keys: &[&str]) -> Order {
    Order::new(keys.iter().map(|key| key.parse().unwrap()))
}

/// Random pieces, mostly tidy ones.
fn soup(rng: &mut Rng, tidy: &[&str], untidy: &[&str]) -> Vec<u8> {
    let mess = pick(rng, &[0, 2, 10]);
    let piece =
        |rng: &mut Rng| if rng.u8(..40) < mess { pick(rng, untidy) } else { pick(rng, tidy) };
    (0..rng.usize(..120)).flat_map(|_| piece(rng).bytes()).collect()
}

#[test]
fn key_grammar_and_numbers_hold_on_noise() {
    let mut rng = Rng::with_seed(20);
    for _ in 0..3000 {
        let noise = soup(
            &mut rng,
            &["1", "0", "9", "25"],
            &[".", "-", "e", ",", ":", "=", "\\", "@", "é", "*", " "],
        );
        crate::fuzz::numbers(&noise[..noise.len().min(rng.usize(..20))]);
        crate::fuzz::keys(str::from_utf8(&noise).unwrap());
    }
}
