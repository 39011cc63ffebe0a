//! A key made ready for use: its type, its direction, and its missing values.

use std::ops::Range;

use super::alpha::AlphaKey;
use super::amount::AmountKey;
use super::bucket::{self, Bucket};
use super::date::DateKey;
use super::decimal::Decimal;
use super::definition::{Key, Kind, TextStyle};
use super::encoding::{Encoded, KeyError, Spelling, invert};
use super::key_type::KeyType;
use super::missing::Missing;
use super::number::{self, ShortNumber};
use super::options::ValueOptions;
use super::text;
use super::tiers::Tiers;
use crate::error::{Error, Result, quoted};
use crate::format::Value;
use crate::input::{NAME_THE_ENCODING, Opener, has_stray_bytes};
use crate::memory::Buffer;
use crate::time::{self, Instant, TimeSettings, TimeShape};

#[derive(Clone)]
pub struct Encoder {
    pub(super) key_type: KeyType,
    pub(super) descending: bool,
    /// Present if the type has missing values.
    pub(super) missing: Option<Missing>,
    pub(super) typing: Typing,
}

/// Where a key has its type from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typing {
    Written,
    /// From its column, once there is a sample.
    Awaited {
        missing_first: bool,
    },
    Found(Spelling),
    /// From a column of text, which is compared as under `:text`.
    FoundText,
}

impl Encoder {
    pub fn new(key: &Key, options: &ValueOptions, opener: &Opener) -> Result<Self> {
        let key_type = KeyType::new(key, options, opener)?;
        let &Key { descending, missing_first, .. } = key;
        if key.kind == Kind::Inferred {
            // A wrong flag is refused at once, whatever the column turns out to hold.
            DateKey::new(options, None)?;
            if let Some(locale) = &options.locale {
                AlphaKey::new(TextStyle::default(), Some(locale))?;
            }
            let typing = Typing::Awaited { missing_first };
            return Ok(Self { key_type, descending, missing: None, typing });
        }
        let has_missing = key.kind.has_missing_values();
        if missing_first && !has_missing {
            return Err(Error::usage(Missing::NOT_IN_TYPE).note(Missing::TYPES));
        }
        let missing = has_missing.then(|| Missing::new(&options.missing, missing_first));
        Ok(Self { key_type, descending, missing, typing: Typing::Written })
    }

    /// For a condition's list: the rank is 0 if a value is listed, and else 1.
    pub fn of_list(key: &Key, opener: &Opener) -> Result<Self> {
        let key_type = KeyType::Tiers(Tiers::load_as_one(&key.items, opener)?.into());
        Ok(Self { key_type, descending: false, missing: None, typing: Typing::Written })
    }

    /// Appends the key of `value`. After an error, `key` may hold part of one.
    #[inline]
    pub fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        match self.typing {
            Typing::Found(spelling) => self.encode_found(value, spelling, key),
            _ => self.encode_typed(value, key),
        }
    }

    pub(super) fn encode_typed(&self, value: Value, key: &mut Buffer) -> Encoded {
        let text = value.text.bytes();
        let start = key.len();
        let encoded = if self.is_missing_mark(text) {
            Err(KeyError::Malformed)
        } else {
            self.key_type.encode(value, self.descending, key)
        };
        if encoded.is_err()
            && let Some(missing) = &self.missing
            && missing.includes(text)
        {
            key.truncate(start);
            missing.encode(key);
            return Ok(TimeShape::NONE);
        }
        encoded
    }

    /// The most bytes that [`Self::encode`] appends for `value`. It may walk the whole value.
    pub fn key_len_at_most(&self, value: &[u8]) -> usize {
        let spelling = match self.typing {
            Typing::Found(_) => 1 + text::key_len_at_most(value, TextStyle::default()),
            _ => 0,
        };
        self.key_type.key_len_at_most(value) + spelling
    }

    /// Whether `value` is evidence that it was read from the right column: a listed tier or class,
    /// or a value of the key's type. Text never is.
    pub fn recognises(&self, value: &[u8]) -> bool {
        self.key_type.recognises(value)
    }

    /// Whether [`Self::encode`] would succeed.
    pub fn accepts_as_settled(&self, value: &[u8]) -> bool {
        self.accepts(value) && !self.times().is_some_and(|times| times.awaits_order(value))
    }

    /// Whether it would, once a sample has settled the order of day and month.
    pub fn accepts(&self, value: &[u8]) -> bool {
        self.key_type.accepts(value)
            || self.missing.as_ref().is_some_and(|missing| missing.includes(value))
            || (matches!(self.typing, Typing::Found(_)) && !self.needs_flag(value))
    }

    /// Whether `raw` is one of the `--missing` marks, and this key has missing values.
    #[inline(always)]
    pub fn is_missing_mark(&self, raw: &[u8]) -> bool {
        self.missing.as_ref().is_some_and(|missing| missing.is_given_mark(raw))
    }

    /// Whether `value` is missing for a type that the user wrote.
    pub fn is_missing_as_written(&self, value: &[u8]) -> bool {
        self.typing == Typing::Written && self.missing.as_ref().is_some_and(|it| it.includes(value))
    }

    /// The message for a refused `value`. `column` says where it stands, as in `in column "cost"`.
    pub fn explain(&self, error: KeyError, value: &[u8], column: &str) -> Error {
        let shown = if value.is_empty() { "the empty value".into() } else { quoted(value) };
        let message = self.key_type.explain(error, value, &format!("{shown} {column}"));
        if has_stray_bytes(value) {
            return message.note(NAME_THE_ENCODING);
        }
        if let Some(found) = self.found_type() {
            return message
                .note(format!("the column has {found}; for byte order, add :text to the key"));
        }
        if self.missing.is_none() {
            return message;
        }
        Missing::suggest_mark(message.notes(self.other_type(value)), value)
    }

    pub fn tiers(&self) -> Option<&Tiers> {
        if let KeyType::Tiers(tiers) = &self.key_type { Some(tiers) } else { None }
    }

    /// Turns a tier's place in the list into its place in the output, and back.
    #[inline(always)]
    pub fn rank(&self, tiers: &Tiers, tier: usize) -> usize {
        tiers.rank(tier, self.descending)
    }

    /// For a date key, the stretch of `following` that goes on with the time that `value` begins.
    pub fn time_continuation(&self, value: &[u8], following: &[u8]) -> Option<Range<usize>> {
        time::continuation(self.times()?.parse(value)?, value, following)
    }

    /// Whether the key is a time cut down to a unit, which is shown by that bucket's name.
    pub fn is_bucket(&self) -> bool {
        self.bucket().is_some()
    }

    fn bucket(&self) -> Option<&Bucket> {
        let KeyType::Date(key_type) = &self.key_type else { return None };
        key_type.bucket.as_deref()
    }

    /// If this is a bucket's key, which `key` starts with: appends the bucket's name, and gives the
    /// key's length. Missing values have the empty name.
    pub fn write_bucket(&self, key: &[u8], out: &mut Buffer) -> Option<usize> {
        let bucket = self.bucket()?;
        if matches!(key, [u8::MIN | u8::MAX, ..]) {
            return Some(1);
        }
        let mut key = *key.first_chunk::<{ bucket::KEY_LEN }>()?;
        if self.descending {
            invert(&mut key);
        }
        bucket.write_name(key, out);
        Some(key.len())
    }

    /// How a date key reads its values.
    pub fn times(&self) -> Option<&TimeSettings> {
        if let KeyType::Date(key_type) = &self.key_type { Some(&key_type.settings) } else { None }
    }

    pub fn times_mut(&mut self) -> Option<&mut TimeSettings> {
        let KeyType::Date(key_type) = &mut self.key_type else { return None };
        Some(&mut key_type.settings)
    }

    pub fn take_times_as_written(&mut self) {
        self.times_mut().into_iter().for_each(TimeSettings::take_as_written);
    }

    pub fn is_date(&self) -> bool {
        matches!(self.key_type, KeyType::Date(_))
    }

    pub fn is_descending(&self) -> bool {
        self.descending
    }

    /// The bytes that a date key gives to a time. Other types give none.
    pub fn time_key(&self, instant: Instant, shape: TimeShape) -> Vec<u8> {
        let KeyType::Date(key_type) = &self.key_type else { return Vec::new() };
        let (key, len) = key_type.key(instant, shape);
        (if self.descending { !key } else { key }).to_be_bytes()[..len].to_vec()
    }

    /// The fast path for numbers, if it gives this key's bytes.
    pub fn number_form(&self) -> Option<ShortNumber> {
        let KeyType::Number(mark) = self.key_type else { return None };
        let mut marks = self.missing.iter().flat_map(Missing::given_marks);
        if marks.any(|missing| number::is_number(missing, mark)) {
            return None;
        }
        let is_spelled = match self.typing {
            Typing::Found(Spelling::Whole) => return None,
            typing => typing == Typing::Found(Spelling::Compact),
        };
        Some(ShortNumber { mark, descending: self.descending, is_spelled, is_undecoded: false })
    }

    /// Whether `--missing` gave this key any marks.
    pub(super) fn has_missing_marks(&self) -> bool {
        self.missing.iter().flat_map(Missing::given_marks).next().is_some()
    }

    /// Whether the key is ascending text, compared byte by byte.
    pub fn is_byte_order(&self) -> bool {
        let is_plain =
            matches!(self.key_type, KeyType::Text(style) if style == TextStyle::default());
        is_plain && !self.descending
    }

    /// The decimal mark, if the key's type has one.
    pub fn decimal_mut(&mut self) -> Option<&mut Decimal> {
        match &mut self.key_type {
            KeyType::Number(mark) | KeyType::Amount(AmountKey { mark, .. }) => Some(mark),
            _ => None,
        }
    }

    /// The decimal mark of the whole column, if a sampled `value` shows it.
    pub fn decimal_shown_by(&self, value: &[u8]) -> Option<Decimal> {
        if self.is_missing_mark(value) {
            return None;
        }
        self.key_type.decimal_shown_by(value)
    }
}
