//! What the tests of all key types share, with each other and with the fuzzer.

#![cfg_attr(not(test), allow(dead_code))]

use std::cmp::Ordering;

use fastrand::Rng;

use super::encoder::Encoder;
use super::options::ValueOptions;
use crate::format::Value;
use crate::input::Opener;
use crate::memory::{Budget, Buffer, MIB, Plan};

pub fn opener() -> Opener {
    Opener::new(Budget::new(Plan::new(64 * MIB, 1)), Default::default())
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Up to `most` of `pieces`, joined.
pub fn text_of(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, pieces)).collect()
}

/// A key under test, such as `k:size`.
pub struct Subject {
    pub ascending: Encoder,
    descending: Encoder,
}

impl Subject {
    pub fn new(key: &str) -> Self {
        Self::with(key, &ValueOptions::default())
    }

    pub fn with(key: &str, options: &ValueOptions) -> Self {
        let key = key.parse().unwrap();
        Self {
            ascending: Encoder::new(&key, options, &opener()).unwrap(),
            descending: Encoder::new(&key.reversed(), options, &opener()).unwrap(),
        }
    }

    /// The ascending and the descending key, or the message for a value that does not fit. It
    /// holds the encoders to all that they say of `value`.
    #[track_caller]
    pub fn keys(&self, value: &[u8], key: &mut Buffer) -> Result<[Vec<u8>; 2], String> {
        let shown = value.escape_ascii();
        let [ascending, descending] = [&self.ascending, &self.descending].map(|encoder| {
            key.clear();
            let encoded = encoder.encode(Value::text(value), key);
            let may_settle = encoder.times().is_some_and(|times| times.awaits_order(value));
            assert_eq!(encoder.accepts(value), encoded.is_ok() || may_settle, "{shown}");
            assert!(key.len() <= encoder.key_len_at_most(value), "{shown}");
            encoded.map(|_| key.to_vec()).map_err(|error| {
                let message = encoder.explain(error, value, "here").to_string();
                assert!(message.chars().all(|c| c == '\n' || !c.is_control()), "{message:?}");
                message
            })
        });
        Ok([ascending?, descending?])
    }

    pub fn key(&self, text: impl AsRef<[u8]>) -> Vec<u8> {
        let [key, _] = self.keys(text.as_ref(), &mut Buffer::new()).unwrap();
        key
    }

    /// The name of the bucket that holds `text`, which is the same in both directions.
    pub fn bucket_name(&self, text: &str) -> String {
        let [up, down] = self.keys(text.as_bytes(), &mut Buffer::new()).unwrap();
        let [name, reversed] =
            [(&self.ascending, up), (&self.descending, down)].map(|(encoder, key)| {
                let mut name = Buffer::new();
                assert_eq!(encoder.write_bucket(&key, &mut name), Some(key.len()));
                String::from_utf8(name.to_vec()).unwrap()
            });
        assert_eq!(name, reversed);
        name
    }

    /// Draws values, each with what it stands for, and checks that each pair of keys is ordered as
    /// `compare` says.
    pub fn sorts_like<T>(
        &self,
        mut draw: impl FnMut(&mut Rng) -> (String, T),
        compare: impl Fn(&T, &T) -> Ordering,
    ) {
        let (mut rng, mut buffer) = (Rng::with_seed(1), Buffer::new());
        let mut earlier: Vec<(String, T, _)> = Vec::new();
        for _ in 0..400 {
            let (text, meaning) = draw(&mut rng);
            let keys = self.keys(text.as_bytes(), &mut buffer).unwrap();
            for (other_text, other, other_keys) in &earlier {
                let expected = Some(compare(&meaning, other));
                assert_eq!(order_of(&keys, other_keys), expected, "{text:?} {other_text:?}");
            }
            earlier.push((text, meaning, keys));
        }
    }

    /// Checks a chain such as `0 = 0K < 1K`.
    #[track_caller]
    pub fn orders(&self, chain: &str) {
        let mut previous = Vec::new();
        for equals in chain.split(" < ") {
            let keys: Vec<_> = equals.split(" = ").map(|text| self.key(text)).collect();
            assert!(keys.iter().all(|key| *key == keys[0]), "{equals}");
            assert!(previous < keys[0], "{equals}");
            previous = keys[0].clone();
        }
    }

    #[track_caller]
    pub fn refuses(&self, texts: &[&str]) {
        for text in texts {
            self.refusal(text);
        }
    }

    /// The message for a value that does not fit.
    #[track_caller]
    pub fn refusal(&self, text: &str) -> String {
        self.keys(text.as_bytes(), &mut Buffer::new()).expect_err(text)
    }
}

/// The order of two values by their [`Subject::keys`]. `None` if the directions disagree, or if
/// one key is the start of the other.
pub fn order_of([a, a_down]: &[Vec<u8>; 2], [b, b_down]: &[Vec<u8>; 2]) -> Option<Ordering> {
    let order = a.cmp(b);
    let differ = |a: &[u8], b: &[u8]| a.iter().zip(b).any(|(a, b)| a != b);
    let is_whole = order.is_eq() || (differ(a, b) && differ(a_down, b_down));
    // A missing value has the same key in both directions.
    let is_missing = |key: &[u8], down: &[u8]| key == down && matches!(key, [u8::MIN | u8::MAX]);
    let is_mirrored = b_down.cmp(a_down) == order || is_missing(a, a_down) || is_missing(b, b_down);
    (is_whole && is_mirrored).then_some(order)
}
