//! The settings that say how values are written. They hold for every key of an order.

use super::decimal::Decimal;
use super::definition::{Key, Kind};
use crate::error::Result;
use crate::time::TimeSettings;

#[derive(Clone, Debug, Default)]
pub struct ValueOptions {
    pub decimal: Option<Decimal>,
    pub date_format: Option<String>,
    pub zone: Option<String>,
    /// `YYYY` or `YYYY-MM`.
    pub year: Option<String>,
    pub locale: Option<String>,
    /// Marks for a missing value, beside the usual ones.
    pub missing: Vec<String>,
}

impl ValueOptions {
    pub fn times(&self) -> Result<TimeSettings> {
        TimeSettings::new(self.date_format.as_deref(), self.zone.as_deref(), self.year.as_deref())
    }
}

/// The flags that were given although none of `keys` has a use for them.
pub fn idle_flags(options: &ValueOptions, keys: &[Key]) -> Vec<&'static str> {
    let any = |uses: fn(Kind) -> bool| keys.iter().any(|key| uses(key.kind));
    let has_date = any(|kind| matches!(kind, Kind::Inferred | Kind::Date(_)));
    let flags = [
        ("--decimal", options.decimal.is_some() && !any(Kind::has_decimal_mark)),
        ("--date-format", options.date_format.is_some() && !has_date),
        ("--zone", options.zone.is_some() && !has_date),
        ("--year", options.year.is_some() && !has_date),
        ("--locale", options.locale.is_some() && !keys.iter().any(Key::follows_locale)),
        ("--missing", !options.missing.is_empty() && !any(Kind::has_missing_values)),
    ];
    flags.into_iter().filter_map(|(flag, is_idle)| is_idle.then_some(flag)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_is_idle_until_some_key_uses_it() {
        let options = ValueOptions {
            decimal: Some(Decimal::Comma),
            zone: Some("UTC".into()),
            locale: Some("sv".into()),
            missing: vec!["-".into()],
            ..ValueOptions::default()
        };
        let idle = |keys: &[&str]| {
            let keys: Vec<Key> = keys.iter().map(|key| key.parse().unwrap()).collect();
            idle_flags(&options, &keys)
        };
        assert_eq!(idle(&["a:text", "b=x,y"]), ["--decimal", "--zone", "--locale", "--missing"]);
        assert!(idle(&["a"]).is_empty());
        assert_eq!(idle(&["a:size"]), ["--zone", "--locale"]);
        assert_eq!(idle(&["a:alpha", "b:date"]), ["--decimal"]);
    }
}
