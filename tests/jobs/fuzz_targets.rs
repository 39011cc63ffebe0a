//! The fuzz targets, on their seeds or on noise.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use tiersort::fuzz;

use super::soup;

/// Runs `target` on each of its seeds, after `prepare` has made inputs of it.
fn replay(name: &str, target: fn(&[u8]), prepare: fn(Vec<u8>) -> Vec<Vec<u8>>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/fuzz").join(name);
    let seeds: Vec<_> = fs::read_dir(folder).unwrap().map(|seed| seed.unwrap().path()).collect();
    assert!(!seeds.is_empty());
    for seed in seeds {
        println!("{}", seed.display());
        for input in prepare(fs::read(seed).unwrap()) {
            target(&input);
        }
    }
}

fn as_it_is(seed: Vec<u8>) -> Vec<Vec<u8>> {
    vec![seed]
}

/// For the targets whose first byte chooses the settings.
fn with_many_settings(seed: Vec<u8>) -> Vec<Vec<u8>> {
    let choices = (0..=u8::MAX).step_by(7).chain([seed[0]]);
    choices.map(|choice| [&[choice], &seed[1..]].concat()).collect()
}

#[test]
fn detection_holds_on_its_seeds() {
    replay("detection", fuzz::detection, with_many_settings);
}

#[test]
fn escapes_hold_on_their_seeds() {
    replay("escapes", fuzz::escapes, with_many_settings);
}

#[test]
fn logs_hold_on_their_seeds() {
    replay("logs", fuzz::logs, with_many_settings);
}

#[test]
fn times_hold_on_their_seeds() {
    replay("times", fuzz::times, as_it_is);
}

#[test]
fn values_hold_on_their_seeds() {
    replay("values", fuzz::values, as_it_is);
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
        fuzz::numbers(&noise[..noise.len().min(rng.usize(..20))]);
        fuzz::keys(str::from_utf8(&noise).unwrap());
    }
}
