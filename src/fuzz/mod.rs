//! The fuzz targets, one a file. Each takes any input, and panics if the library is wrong about it.
//!
//! The tests call them with seeded input, and the fuzzer with its own. No release build has them.

mod detection;
mod escapes;
mod keys;
mod logs;
mod numbers;
mod permutation;
mod scanners;
mod tasks;
mod times;
mod values;

pub use detection::detection;
pub use escapes::escapes;
pub use keys::keys;
pub use logs::logs;
pub use numbers::numbers;
pub use scanners::scanners;
pub use tasks::tasks;
pub use times::times;
pub use values::values;

use crate::Order;

fn order_by(keys: &[&str]) -> Order {
    Order::new(keys.iter().map(|key| key.parse().unwrap()))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// Runs `target` on each of its seeds, after `prepare` has made inputs of it.
    fn replay(name: &str, target: fn(&[u8]), prepare: fn(Vec<u8>) -> Vec<Vec<u8>>) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/fuzz").join(name);
        let seeds: Vec<_> =
            fs::read_dir(folder).unwrap().map(|seed| seed.unwrap().path()).collect();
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
        replay("detection", super::detection, with_many_settings);
    }

    #[test]
    fn escapes_hold_on_their_seeds() {
        replay("escapes", super::escapes, with_many_settings);
    }

    #[test]
    fn logs_hold_on_their_seeds() {
        replay("logs", super::logs, with_many_settings);
    }

    #[test]
    fn times_hold_on_their_seeds() {
        replay("times", super::times, as_it_is);
    }

    #[test]
    fn values_hold_on_their_seeds() {
        replay("values", super::values, as_it_is);
    }
}
