//! What the tests of all key types share.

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
    ascending: Encoder,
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

    pub fn key(&self, text: impl AsRef<[u8]>) -> Vec<u8> {
        encode(&self.ascending, text.as_ref(), &mut Buffer::new())
    }

    /// The name of the bucket that holds `text`, which is the same in both directions.
    pub fn bucket_name(&self, text: &str) -> String {
        let [name, reversed] = [&self.ascending, &self.descending].map(|encoder| {
            let key = encode(encoder, text.as_bytes(), &mut Buffer::new());
            let mut name = Buffer::new();
            assert_eq!(encoder.write_bucket(&key, &mut name), Some(key.len()));
            String::from_utf8(name.to_vec()).unwrap()
        });
        assert_eq!(name, reversed);
        name
    }

    /// Draws values, each with what it stands for, and checks every pair: their keys compare as
    /// `compare` says in both directions, and neither is the start of the other.
    pub fn sorts_like<T>(
        &self,
        mut draw: impl FnMut(&mut Rng) -> (String, T),
        compare: impl Fn(&T, &T) -> Ordering,
    ) {
        let mut rng = Rng::with_seed(1);
        let values: Vec<_> = (0..400).map(|_| draw(&mut rng)).collect();
        let mut buffer = Buffer::new();
        for (encoder, reverse) in [(&self.ascending, false), (&self.descending, true)] {
            let keys: Vec<_> = values
                .iter()
                .map(|(text, _)| encode(encoder, text.as_bytes(), &mut buffer))
                .collect();
            for (at, ((text_a, a), key_a)) in values.iter().zip(&keys).enumerate() {
                for ((text_b, b), key_b) in values.iter().zip(&keys).take(at) {
                    let expected = if reverse { compare(b, a) } else { compare(a, b) };
                    assert_eq!(key_a.cmp(key_b), expected, "{text_a:?} {text_b:?}");
                    let shared = key_a.len().min(key_b.len());
                    assert!(key_a == key_b || key_a[..shared] != key_b[..shared], "{text_a:?}");
                }
            }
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
        let encoded = self.ascending.encode(Value::text(text.as_bytes()), &mut Buffer::new());
        let may_settle = self.ascending.times().is_some_and(|it| it.awaits_order(text.as_bytes()));
        assert!(
            encoded.is_err() && self.ascending.accepts(text.as_bytes()) == may_settle,
            "{text}"
        );
        self.ascending.explain(encoded.unwrap_err(), text.as_bytes(), "here").to_string()
    }
}

/// Also holds the encoder to what it says of the value, and of the key's length.
fn encode(encoder: &Encoder, text: &[u8], key: &mut Buffer) -> Vec<u8> {
    key.clear();
    let encoded = encoder.encode(Value::text(text), key);
    assert!(encoded.is_ok() && encoder.accepts(text), "{}", text.escape_ascii());
    assert!(key.len() <= encoder.key_len_at_most(text), "{}", text.escape_ascii());
    key.to_vec()
}
