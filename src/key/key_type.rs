//! The ways to order values: the one place that knows every type.

use std::sync::Arc;

use super::alpha::AlphaKey;
use super::amount::AmountKey;
use super::class::ClassKey;
use super::date::{DATE_KEY_LEN, DateKey};
use super::decimal::Decimal;
use super::definition::{Key, Kind, TextStyle};
use super::duration::DURATION;
use super::encoding::{Encoded, KeyError, invert};
use super::options::ValueOptions;
use super::size::SIZE;
use super::tiers::Tiers;
use super::{ip, number, text, version};
use crate::error::{Error, Result};
use crate::format::{Value, log};
use crate::input::{Opener, has_stray_bytes};
use crate::memory::Buffer;
use crate::time::TimeShape;

/// It knows nothing of missing values, but leaves them the keys that start with 0 or 255.
#[derive(Clone)]
pub enum KeyType {
    Tiers(Arc<Tiers>),
    Class(ClassKey),
    Text(TextStyle),
    Alpha(AlphaKey),
    Number(Decimal),
    /// A size or a duration.
    Amount(AmountKey),
    Date(DateKey),
    Ip,
    Version {
        nocase: bool,
    },
    /// A log's levels, from fatal to trace. Names that mean the same are one value.
    Level,
}

impl KeyType {
    /// A key that has no type yet compares text.
    pub fn new(key: &Key, options: &ValueOptions, opener: &Opener) -> Result<Self> {
        let (mark, locale) = (options.decimal.unwrap_or(Decimal::Point), options.locale.as_deref());
        Ok(match key.kind {
            Kind::Tiers => Self::Tiers(Tiers::load(&key.items, opener)?.into()),
            Kind::Class => Self::Class(ClassKey::new(&key.items, opener)?),
            Kind::Inferred => Self::Text(key.style),
            Kind::Text if locale.is_none() || !key.follows_locale() => Self::Text(key.style),
            Kind::Text | Kind::Alpha => Self::Alpha(AlphaKey::new(key.style, locale)?),
            Kind::Number => Self::Number(mark),
            Kind::Size => Self::Amount(AmountKey::new(&SIZE, mark)),
            Kind::Duration => Self::Amount(AmountKey::new(&DURATION, mark)),
            Kind::Date(unit) => Self::Date(DateKey::new(options, unit)?),
            Kind::Ip => Self::Ip,
            Kind::Version => Self::Version { nocase: key.style.nocase },
        })
    }

    /// Appends the key of `value`. After an error, `key` may hold part of one.
    #[inline(always)]
    pub fn encode(&self, value: Value, descending: bool, key: &mut Buffer) -> Encoded {
        let (text, start) = (value.text.bytes(), key.len());
        let mut shape = TimeShape::NONE;
        let written = match self {
            // These two see to the direction themselves.
            Self::Tiers(tiers) => return tiers.encode(text, descending, key).and(Ok(shape)),
            Self::Number(mark) => {
                let written = number::encode_value(value, *mark, descending, key);
                return written.then_some(shape).ok_or(KeyError::Malformed);
            }
            Self::Class(class) => Some(class.encode(text, key)?),
            Self::Text(style) => text::encode(value.text, *style, key),
            Self::Alpha(alpha) => alpha.encode(text, key),
            Self::Amount(amount) => amount.encode(value, key),
            Self::Date(date) => date.encode(value, key).map(|said| shape = said),
            Self::Ip => ip::encode(text, key),
            Self::Version { nocase } => version::encode(text, *nocase, key),
            // Inverted, a 1 would start the key of a value that does not fit.
            Self::Level => log::severity(text).map(|severity| key.push(2 + severity as u8)),
        };
        written.ok_or(KeyError::Malformed)?;
        if descending {
            invert(&mut key[start..]);
        }
        Ok(shape)
    }

    /// The most bytes that [`Self::encode`] appends, and not many more for ordinary values. It is
    /// asked only of huge records, so it may take its time.
    pub fn key_len_at_most(&self, value: &[u8]) -> usize {
        match self {
            Self::Tiers(_) | Self::Level => size_of::<u32>(),
            Self::Class(_) => ClassKey::key_len_at_most(value),
            Self::Text(style) => text::key_len_at_most(value, *style),
            Self::Alpha(alpha) => alpha.key_len_at_most(value),
            Self::Number(_) => 1 + size_of::<i128>() + value.len().div_ceil(2),
            Self::Amount(_) => 1 + size_of::<i128>(),
            Self::Date(_) => DATE_KEY_LEN,
            Self::Ip => 22 + value.len(),
            Self::Version { .. } => version::key_len_at_most(value),
        }
    }

    /// Whether [`Self::encode`] would succeed. Detection asks it of sampled values.
    pub fn accepts(&self, value: &[u8]) -> bool {
        match self {
            Self::Tiers(tiers) => tiers.find(value).is_ok(),
            Self::Class(class) => class.accepts(value),
            Self::Text(style) => !(style.nocase && has_stray_bytes(value)),
            Self::Alpha(_) => !has_stray_bytes(value),
            Self::Number(mark) | Self::Amount(AmountKey { mark, .. }) => {
                self.fits_mark(value, *mark)
            }
            // The sample may yet settle the order of day and month.
            Self::Date(DateKey { settings, .. }) => {
                settings.read(value).is_some() || settings.awaits_order(value)
            }
            Self::Ip => ip::is_address(value),
            Self::Version { .. } => version::is_version(value),
            Self::Level => log::severity(value).is_some(),
        }
    }

    /// Whether the type has a decimal mark, and would accept `value` if that were `mark`.
    fn fits_mark(&self, value: &[u8], mark: Decimal) -> bool {
        match self {
            Self::Number(_) => number::is_amount(value, mark),
            Self::Amount(amount) => amount.quantity.parse(value, mark).is_some(),
            _ => false,
        }
    }

    /// Whether a sampled `value` is evidence that it was read from the right column.
    pub fn recognises(&self, value: &[u8]) -> bool {
        match self {
            Self::Tiers(tiers) => tiers.find_listed(value).is_ok(),
            Self::Text(_) | Self::Alpha(_) => false,
            // The mark is settled later, from these values.
            Self::Number(_) | Self::Amount(_) => {
                Decimal::either(|mark| self.fits_mark(value, mark))
            }
            _ => self.accepts(value),
        }
    }

    /// The decimal mark that a sampled `value` must have, in a type that has one.
    pub fn decimal_shown_by(&self, value: &[u8]) -> Option<Decimal> {
        match self {
            Self::Amount(amount) if amount.quantity.shows_point(value) => Some(Decimal::Point),
            _ => Decimal::only(|mark| self.fits_mark(value, mark)),
        }
    }

    /// The message for a `value` that [`Self::encode`] refused with `error`. It starts with
    /// `subject`, such as `"12K" in column "used"`.
    pub fn explain(&self, error: KeyError, value: &[u8], subject: &str) -> Error {
        let of_date;
        let (noun, remedy) = match self {
            Self::Tiers(tiers) => return tiers.explain(error, value, subject),
            Self::Class(class) => return class.explain(error, value, subject),
            Self::Text(_) | Self::Alpha(_) => return text::not_text(subject),
            Self::Number(_) => ("a number", "numbers look like -12, 1,234.5 or 2e-3"),
            Self::Amount(amount) => (amount.quantity.noun, amount.quantity.examples),
            Self::Date(date) => {
                of_date = date.settings.explain(value);
                (&*of_date.0, &*of_date.1)
            }
            Self::Ip => ("an IP address", ip::remedy(value)),
            Self::Version { .. } => {
                ("a version", "versions look like 1.2.10, v2.0-rc1 or 1.0.0+build5")
            }
            Self::Level => ("a level", "levels look like error, WARN or info"),
        };
        // `192.168.100.200` passes for groups of three.
        match Decimal::only(|mark| self.fits_mark(value, mark)).filter(|_| !ip::is_address(value)) {
            Some(mark) => mark.other().mismatch(subject, noun),
            None => Error::bad_input(format!("{subject} is not {noun}")).note(remedy.to_owned()),
        }
    }
}
