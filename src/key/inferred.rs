//! Keys that take their column's type.
//!
//! A value that fits gets the key of that type, and then its *spelling*, which keeps `007` and `7`
//! apart. For the usual values that is a few bytes, since the value tells the rest. Any other
//! spelling is the text itself. It never depends on the sample, so a sorted file passes `check`.
//! A value that does not fit, or is missing, gets one byte and then its text.

use super::alpha::AlphaKey;
use super::amount::AmountKey;
use super::column_type::{ColumnType, has_foreign_month, is_unread_date, is_unread_number};
use super::date::{DATE_KEY_LEN, DateKey};
use super::decimal::Decimal;
use super::definition::TextStyle;
use super::duration::DURATION;
use super::encoder::{Encoder, Typing};
use super::encoding::{Encoded, Spelling, invert};
use super::ip;
use super::key_type::KeyType;
use super::missing::Missing;
use super::number::{self, ShortNumber};
use super::options::ValueOptions;
use super::size::SIZE;
use super::text::{self, short::SHORT};
use crate::cpu::Portable;
use crate::error::{Error, Result};
use crate::format::Value;
use crate::memory::{Buffer, Span};
use crate::time::{Form, TimeShape, form_of};

/// Starts the key of a value that does not fit: after those that do, and before missing ones.
pub(super) const MISFIT: u8 = 0xfe;

/// The spelling after which the whole text follows.
const BY_TEXT: u8 = 0;
/// That of an IPv4 address with no prefix and no port.
const BARE_ADDRESS: u8 = 1;

/// Whether `key`, of a type with missing values, is that of a value of the type.
#[inline(always)]
pub fn is_of_its_type(key: &[u8]) -> bool {
    matches!(key, [1..MISFIT, ..])
}

impl Encoder {
    /// Whether the key has no type yet, and compares text until [`Self::with_type`] gives it one.
    pub fn awaits_type(&self) -> bool {
        matches!(self.typing, Typing::Awaited { .. })
    }

    pub fn with_type(
        &self,
        column: &ColumnType,
        mut spelling: Spelling,
        options: &ValueOptions,
    ) -> Result<Self> {
        let missing_first = self.typing == Typing::Awaited { missing_first: true };
        let mut missing = Some(Missing::new(&options.missing, missing_first));
        let mark = options.decimal.unwrap_or(Decimal::Point);
        let key_type = match column {
            ColumnType::Text if missing_first => {
                return Err(Error::usage(Missing::NOT_IN_TYPE).note(Missing::TYPES));
            }
            ColumnType::Text if options.locale.is_none() => {
                return Ok(Self { typing: Typing::FoundText, ..self.clone() });
            }
            ColumnType::Text => {
                (missing, spelling) = (None, Spelling::Whole);
                KeyType::Alpha(AlphaKey::new(TextStyle::default(), options.locale.as_deref())?)
            }
            ColumnType::Address => KeyType::Ip,
            ColumnType::Number => KeyType::Number(mark),
            ColumnType::Date(times) => {
                // Where a zone skips a day, two dates are one instant.
                if spelling == Spelling::Compact && options.zone.is_some() {
                    spelling = Spelling::Whole;
                }
                let date_format = times.pattern().map(|pattern| pattern.text().into());
                KeyType::Date(DateKey::new(&ValueOptions { date_format, ..options.clone() }, None)?)
            }
            ColumnType::AmbiguousDate => KeyType::Date(DateKey::new(options, None)?),
            ColumnType::Duration => KeyType::Amount(AmountKey::new(&DURATION, mark)),
            ColumnType::Size => KeyType::Amount(AmountKey::new(&SIZE, mark)),
            ColumnType::Level => KeyType::Level,
        };
        Ok(Self { key_type, descending: self.descending, missing, typing: Typing::Found(spelling) })
    }

    /// From here on, it is as if its type had been written.
    pub fn refuse_misfits(&mut self) {
        self.typing = Typing::Written;
    }

    /// What the key compares, if it has taken its column's type.
    pub fn found_type(&self) -> Option<&'static str> {
        let name = match self.key_type {
            KeyType::Ip => "IP addresses",
            KeyType::Number(_) => "numbers",
            KeyType::Date(_) => "dates",
            KeyType::Amount(AmountKey { quantity, .. }) => quantity.plural,
            KeyType::Level => "levels",
            _ => "text",
        };
        matches!(self.typing, Typing::Found(_) | Typing::FoundText).then_some(name)
    }

    pub(super) fn encode_found(
        &self,
        value: Value,
        spelling: Spelling,
        key: &mut Buffer,
    ) -> Encoded {
        if let (&KeyType::Number(mark), Spelling::Compact) = (&self.key_type, spelling)
            && number::mark_of(value, mark) == mark
            && !self.is_missing_mark(value.text.bytes())
            && let form = (ShortNumber {
                mark,
                descending: self.descending,
                is_spelled: true,
                is_undecoded: false,
            })
            && let Some(len) = form.write(value.text, key.fixed_spare(), Portable)
        {
            key.advance(len);
            return Ok(TimeShape::NONE);
        }
        self.encode_with_text(value, spelling, key)
    }

    #[inline(never)]
    fn encode_with_text(&self, value: Value, spelling: Spelling, key: &mut Buffer) -> Encoded {
        let (text, start) = (value.text, key.len());
        let encoded = self.encode_typed(value, key);
        if encoded.is_err() {
            if self.needs_flag(text.bytes()) {
                return encoded;
            }
            key.truncate(start);
            key.push(MISFIT);
            text::write_exact(text, key);
            if self.descending {
                invert(&mut key[start + 1..]);
            }
            return Ok(TimeShape::NONE);
        }
        match spelling {
            Spelling::Ignored => {}
            Spelling::Compact if is_of_its_type(&key[start..]) => {
                let told = |[a, b]: [u8; 2], len| Form { bytes: [a, b, 0, 0], len, rest: None };
                let form = match &self.key_type {
                    KeyType::Ip if ip::is_bare(text.bytes()) => Some(told([BARE_ADDRESS, 0], 1)),
                    KeyType::Date(_) => form_of(text),
                    KeyType::Amount(AmountKey { mark, units, .. }) => units
                        .read(text, number::mark_of(value, *mark))
                        .map(|(_, bytes)| told(bytes, 2)),
                    _ => None,
                };
                let Form { bytes, len, rest } = form.unwrap_or(by_text(text));
                key.extend_first(bytes, len);
                if let Some(rest) = rest {
                    text::write_exact(rest, key);
                }
            }
            Spelling::Compact | Spelling::Whole => text::write_exact(text, key),
        }
        encoded
    }

    /// Whether a `value` that does not fit would under some flag. Then it is invalid, since all
    /// the other values may have been misread.
    pub fn needs_flag(&self, value: &[u8]) -> bool {
        match &self.key_type {
            KeyType::Number(_) => {
                (number::is_any_amount(value) && !ip::is_address(value)) || is_unread_number(value)
            }
            KeyType::Amount(amount) => amount.quantity.fits(value),
            KeyType::Date(DateKey { settings, .. }) => {
                is_unread_date(value, settings)
                    || has_foreign_month(value)
                    || ColumnType::AmbiguousDate.fits(value)
            }
            // It refuses only bytes that need an encoding.
            KeyType::Alpha(_) => true,
            _ => false,
        }
    }

    /// Whether the key holds the value's text, where [`Self::text_start`] finds it.
    pub fn holds_text(&self) -> bool {
        let is_measurable =
            matches!(self.key_type, KeyType::Number(_) | KeyType::Date(_) | KeyType::Ip);
        self.is_byte_order()
            || (is_measurable && self.typing == Typing::Found(Spelling::Whole) && !self.descending)
    }

    /// Where the key of the value's text starts in `key`.
    pub fn text_start(&self, key: &[u8]) -> usize {
        match self.key_type {
            KeyType::Text(_) => 0,
            _ if !is_of_its_type(key) => 1,
            KeyType::Number(_) => number::key_len(key),
            KeyType::Ip => ip::key_len(key),
            _ => DATE_KEY_LEN,
        }
    }
}

#[inline(always)]
fn by_text(text: Span) -> Form {
    Form { bytes: [BY_TEXT; 4], len: 1, rest: Some(text) }
}

/// The fast twin of the spelling that `encode_with_text` gives a date. Returns its length.
#[inline(never)]
pub(super) fn write_date_spelling(
    text: Span,
    spelling: Spelling,
    out: &mut [u8; 4 + SHORT],
) -> Option<usize> {
    let Form { bytes, len, rest } = match spelling {
        Spelling::Whole => Form { len: 0, ..by_text(text) },
        _ => form_of(text).unwrap_or(by_text(text)),
    };
    *out.first_chunk_mut()? = bytes;
    let Some(rest) = rest else { return Some(len) };
    Some(len + text::short::short_key(rest, false, out[len..].first_chunk_mut()?)?)
}
