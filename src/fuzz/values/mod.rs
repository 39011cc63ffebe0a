//! Sizes, durations, addresses, versions and `:alpha`. Each line is a value of every type.

mod models;

use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;

use crate::Key;
use crate::format::Value;
use crate::format::text::trim;
use crate::input::Opener;
use crate::key::{Encoder, ValueOptions};
use crate::memory::{Budget, Buffer, MIB, Plan};

/// How two values compare, if a plain reading of the manual says so.
type Model = Box<dyn Fn(&str, &str) -> Option<Ordering> + Send + Sync>;

struct Subject {
    name: String,
    ascending: Encoder,
    descending: Encoder,
    model: Model,
}

static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    let point = ValueOptions::default();
    let comma = ValueOptions { decimal: Some(crate::Decimal::Comma), ..point.clone() };
    let swapped = |text: &str| text.replace('.', "!").replace(',', ".");
    let mut subjects = vec![
        Subject::new("k:size", &point, models::sizes),
        Subject::new("k:size", &comma, move |a, b| models::sizes(&swapped(a), &swapped(b))),
        Subject::new("k:duration", &point, models::durations),
        Subject::new("k:duration", &comma, |_, _| None),
        Subject::new("k:ip", &point, models::addresses),
        Subject::new("k:version", &point, models::versions),
        Subject::new("k:version:nocase", &point, |a, b| {
            models::versions(&a.to_ascii_lowercase(), &b.to_ascii_lowercase())
        }),
        Subject::new("k:alpha:natural:nocase", &point, |_, _| None),
    ];
    for name in ["und", "sv", "cs"] {
        let locale: icu_locale_core::Locale = name.parse().unwrap();
        let collator = CollatorBorrowed::try_new(locale.into(), Default::default()).unwrap();
        let options = ValueOptions { locale: Some(name.into()), ..point.clone() };
        subjects.push(Subject::new("k:alpha", &options, move |a, b| Some(collator.compare(a, b))));
    }
    subjects
});

pub fn values(data: &[u8]) {
    let values: Vec<_> = data.split(|&byte| byte == b'\n').map(trim).take(12).collect();
    let mut buffer = Buffer::new();
    for subject in SUBJECTS.iter() {
        let keys: Vec<_> = values.iter().map(|value| subject.keys(value, &mut buffer)).collect();
        for at in 1..values.len() {
            // The models take text, and most keys refuse other bytes.
            let [Ok(a), Ok(b)] = [at - 1, at].map(|at| str::from_utf8(values[at])) else {
                continue;
            };
            let place = format!("{}: {a:?} {b:?}", subject.name);
            let expected = (subject.model)(a, b);
            let (Some(keys_a), Some(keys_b)) = (&keys[at - 1], &keys[at]) else {
                assert_eq!(expected, None, "{place} is refused");
                continue;
            };
            let order = keys_a[0].cmp(&keys_b[0]);
            assert!(expected.is_none_or(|expected| expected == order), "{place}");
            // A missing value has the same key in both directions.
            if keys_a[0] != keys_a[1] && keys_b[0] != keys_b[1] {
                assert_eq!(keys_b[1].cmp(&keys_a[1]), order, "{place}, descending");
            }
            let is_prefix = keys_a[0].starts_with(&keys_b[0]) || keys_b[0].starts_with(&keys_a[0]);
            assert_eq!(is_prefix, order.is_eq(), "{place}: one key starts the other");
        }
    }
}

impl Subject {
    fn new(
        name: &str,
        options: &ValueOptions,
        model: impl Fn(&str, &str) -> Option<Ordering> + Send + Sync + 'static,
    ) -> Self {
        let opener = Opener::new(Budget::new(Plan::new(64 * MIB, 1)), Default::default());
        let key: Key = name.parse().unwrap();
        Self {
            name: format!("{name} {:?} {:?}", options.decimal, options.locale),
            ascending: Encoder::new(&key, options, &opener).unwrap(),
            descending: Encoder::new(&key.reversed(), options, &opener).unwrap(),
            model: Box::new(model),
        }
    }

    /// The ascending and the descending key. Holds the encoder to all that it says of `value`.
    fn keys(&self, value: &[u8], buffer: &mut Buffer) -> Option<[Vec<u8>; 2]> {
        let shown = value.escape_ascii();
        let mut keys = [Vec::new(), Vec::new()];
        for (encoder, key) in [&self.ascending, &self.descending].into_iter().zip(&mut keys) {
            buffer.clear();
            let encoded = encoder.encode(Value::text(value), buffer);
            assert_eq!(encoded.is_ok(), encoder.accepts(value), "{}: {shown}", self.name);
            if let Err(error) = encoded {
                let message = encoder.explain(error, value, "here").to_string();
                assert!(message.chars().all(|c| c == '\n' || !c.is_control()), "{message:?}");
                return None;
            }
            assert!(buffer.len() <= encoder.key_len_at_most(value), "{}: {shown}", self.name);
            *key = buffer.to_vec();
        }
        Some(keys)
    }
}
