//! The fast path for any type: a short key, written straight into an array of fixed size.

use std::cell::RefCell;

use super::amount::{AmountKey, UsualUnits, write_count};
use super::date::DateKey;
use super::decimal::Decimal;
use super::definition::TextStyle;
use super::encoder::{Encoder, Typing};
use super::encoding::{Spelling, invert};
use super::inferred::write_date_spelling;
use super::key_type::KeyType;
use super::number::mark_of;
use super::text::short as text;
use crate::format::{Value, ValueKind};
use crate::input::Encoding;
use crate::memory::{Buffer, Span};
use crate::time::TimeShape;

pub const SHORT_KEY_CAPACITY: usize = 256;

/// Gives the bytes that its [`Encoder`] gives, or declines.
pub struct ShortEncoder<'a> {
    encoder: &'a Encoder,
    form: Form<'a>,
    descending: bool,
    /// Whether values come undecoded, so that only ASCII can go to the encoder.
    is_undecoded: bool,
}

/// The types that are common enough to be inlined in the row loop.
enum Form<'a> {
    Bytes,
    Text(TextStyle),
    /// `:nocase` text that is not decoded, with the character of each byte.
    SingleBytes(Box<[char; 256]>),
    Date(&'a DateKey, Spelling),
    /// A size or a duration, and whether it is spelled.
    Amount(&'a UsualUnits, Decimal, bool),
    Other,
}

impl Encoder {
    pub fn short(&self) -> ShortEncoder<'_> {
        let spelling = match self.typing {
            Typing::Found(spelling) => spelling,
            _ => Spelling::Ignored,
        };
        let form = match &self.key_type {
            KeyType::Text(style) if *style == TextStyle::default() => Form::Bytes,
            KeyType::Text(style) => Form::Text(*style),
            KeyType::Date(key_type) if !self.has_missing_marks() => Form::Date(key_type, spelling),
            KeyType::Amount(AmountKey { mark, units, .. })
                if !self.has_missing_marks() && spelling != Spelling::Whole =>
            {
                Form::Amount(units, *mark, spelling == Spelling::Compact)
            }
            _ => Form::Other,
        };
        ShortEncoder { encoder: self, form, descending: self.descending, is_undecoded: false }
    }

    /// Like [`Self::short`], for values that are still in `encoding`. It takes only ASCII, and
    /// `:nocase` text of single bytes unless it `may_hold_utf_8` too, as escapes in JSON give.
    pub fn short_in(&self, encoding: Encoding, may_hold_utf_8: bool) -> ShortEncoder<'_> {
        let short = self.short();
        if encoding.is_utf_8() {
            return short;
        }
        let form = match short.form {
            Form::Text(TextStyle { nocase: true, natural: false }) if !may_hold_utf_8 => {
                encoding.single_byte_table().map_or(Form::Other, Form::SingleBytes)
            }
            date @ Form::Date(..) => date,
            _ => Form::Other,
        };
        ShortEncoder { form, is_undecoded: true, ..short }
    }
}

impl ShortEncoder<'_> {
    /// Gives the key's length, and what a date's text said.
    #[inline(always)]
    pub fn write(
        &self,
        value: Value,
        out: &mut [u8; SHORT_KEY_CAPACITY],
    ) -> Option<(usize, TimeShape)> {
        let text = value.text;
        let in_direction = |len: usize, out: &mut [u8]| {
            if self.descending {
                invert(&mut out[..len]);
            }
            (len, TimeShape::NONE)
        };
        let written = match self.form {
            Form::Bytes => text::short_key(text, self.descending, out.first_chunk_mut()?)
                .map(|len| (len, TimeShape::NONE)),
            Form::Text(style) => text::write(text, style, out).map(|len| in_direction(len, out)),
            Form::SingleBytes(ref characters) => {
                text::folded_single_byte_key(text, characters, out)
                    .map(|len| in_direction(len, out))
            }
            Form::Date(key, spelling) => {
                match key.write(value, self.descending, out.first_chunk_mut()?) {
                    Some((len, shape)) if spelling != Spelling::Ignored => {
                        write_date_spelling(text, spelling, out.get_mut(len..)?.first_chunk_mut()?)
                            .map(|more| (len + more, shape))
                    }
                    written => written,
                }
            }
            Form::Amount(units, mark, is_spelled) => self
                .write_amount(text, units, mark_of(value, mark), is_spelled, out)
                .map(|len| (len, TimeShape::NONE)),
            Form::Other => None,
        };
        match written {
            Some(_) => written,
            None => self.write_by_encoder(text, value.kind, out),
        }
    }

    #[inline(never)]
    fn write_amount(
        &self,
        text: Span,
        units: &UsualUnits,
        mark: Decimal,
        is_spelled: bool,
        out: &mut [u8; SHORT_KEY_CAPACITY],
    ) -> Option<usize> {
        let (count, spelling) = units.read(text, mark)?;
        let len = write_count(count, self.descending, out.first_chunk_mut()?);
        *out[len..].first_chunk_mut()? = spelling;
        Some(len + spelling.len() * usize::from(is_spelled))
    }

    #[inline(never)]
    fn write_by_encoder(
        &self,
        text: Span,
        kind: ValueKind,
        out: &mut [u8; SHORT_KEY_CAPACITY],
    ) -> Option<(usize, TimeShape)> {
        thread_local! {
            // A buffer is a mapping, too dear to make for each chunk.
            static KEY: RefCell<Buffer> = RefCell::default();
        }
        if text.len() >= SHORT_KEY_CAPACITY || (self.is_undecoded && !text.bytes().is_ascii()) {
            return None;
        }
        KEY.with_borrow_mut(|key| {
            key.clear();
            let shape = self.encoder.encode(Value { text, kind }, key).ok()?;
            out.get_mut(..key.len())?.copy_from_slice(key);
            Some((key.len(), shape))
        })
    }
}
