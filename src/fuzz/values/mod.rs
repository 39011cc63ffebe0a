//! Sizes, durations, addresses, versions and `:alpha`. Each line is a value of every type.

mod models;

use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;

use crate::format::text::trim;
use crate::key::ValueOptions;
use crate::key::testing::{Subject, order_of};
use crate::memory::Buffer;

/// How two values compare, if a plain reading of the manual says so.
type Model = Box<dyn Fn(&str, &str) -> Option<Ordering> + Send + Sync>;

static SUBJECTS: LazyLock<Vec<(String, Subject, Model)>> = LazyLock::new(|| {
    let point = ValueOptions::default();
    let comma = ValueOptions { decimal: Some(crate::Decimal::Comma), ..point.clone() };
    let swapped = |text: &str| text.replace('.', "!").replace(',', ".");
    let mut subjects = vec![
        subject("k:size", &point, models::sizes),
        subject("k:size", &comma, move |a, b| models::sizes(&swapped(a), &swapped(b))),
        subject("k:duration", &point, models::durations),
        subject("k:duration", &comma, |_, _| None),
        subject("k:ip", &point, models::addresses),
        subject("k:version", &point, models::versions),
        subject("k:version:nocase", &point, |a, b| {
            models::versions(&a.to_ascii_lowercase(), &b.to_ascii_lowercase())
        }),
        subject("k:alpha:natural:nocase", &point, |_, _| None),
    ];
    for name in ["und", "sv", "cs"] {
        let locale: icu_locale_core::Locale = name.parse().unwrap();
        let collator = CollatorBorrowed::try_new(locale.into(), Default::default()).unwrap();
        let options = ValueOptions { locale: Some(name.into()), ..point.clone() };
        subjects.push(subject("k:alpha", &options, move |a, b| Some(collator.compare(a, b))));
    }
    subjects
});

fn subject(
    key: &str,
    options: &ValueOptions,
    model: impl Fn(&str, &str) -> Option<Ordering> + Send + Sync + 'static,
) -> (String, Subject, Model) {
    let name = format!("{key} {:?} {:?}", options.decimal, options.locale);
    (name, Subject::with(key, options), Box::new(model))
}

pub fn values(data: &[u8]) {
    let values: Vec<_> = data.split(|&byte| byte == b'\n').map(trim).take(12).collect();
    let mut buffer = Buffer::new();
    for (name, subject, model) in SUBJECTS.iter() {
        let keys: Vec<_> = values.iter().map(|value| subject.keys(value, &mut buffer)).collect();
        for (pair, keys) in values.windows(2).zip(keys.windows(2)) {
            // The models take text, and most keys refuse other bytes.
            let (Ok(a), Ok(b)) = (str::from_utf8(pair[0]), str::from_utf8(pair[1])) else {
                continue;
            };
            let expected = model(a, b);
            let [Ok(keys_a), Ok(keys_b)] = keys else {
                assert_eq!(expected, None, "{name}: {a:?} or {b:?} is refused");
                continue;
            };
            let order = order_of(keys_a, keys_b);
            assert!(order.is_some() && expected.or(order) == order, "{name}: {a:?} {b:?}");
        }
    }
}
