//! The fast path for any type: a short key, written straight into a room of fixed size.

use std::cell::RefCell;

use super::Encoder;
use super::date::DateKey;
use super::definition::TextStyle;
use super::key_type::invert;
use super::text::fast as text;
use crate::format::{Value, ValueKind};
use crate::memory::{Buffer, Span};
use crate::time::TimeFacts;

pub const SHORT_KEY_ROOM: usize = 256;

/// Gives the bytes that its [`Encoder`] gives, or declines.
#[derive(Clone, Copy)]
pub struct ShortEncoder<'a> {
    pub(super) encoder: &'a Encoder,
    pub(super) form: Form<'a>,
    pub(super) descending: bool,
}

/// The types that are common enough to be inlined in the row loop.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Bytes,
    Text(TextStyle),
    Date(&'a DateKey),
    Other,
}

impl ShortEncoder<'_> {
    /// Gives the key's length, and what a date's text said.
    #[inline(always)]
    pub fn write(
        &self,
        value: Value,
        room: &mut [u8; SHORT_KEY_ROOM],
    ) -> Option<(usize, TimeFacts)> {
        let text = value.text;
        let written = match self.form {
            Form::Bytes => text::short_key(text, self.descending, room.first_chunk_mut()?)
                .map(|len| (len, TimeFacts::NONE)),
            Form::Text(style) => text::write(text, style, room).map(|len| {
                if self.descending {
                    invert(&mut room[..len]);
                }
                (len, TimeFacts::NONE)
            }),
            Form::Date(key) => key.write(value, self.descending, room.first_chunk_mut()?),
            Form::Other => None,
        };
        match written {
            Some(_) => written,
            None => self.write_by_encoder(text, value.kind, room),
        }
    }

    #[inline(never)]
    fn write_by_encoder(
        &self,
        text: Span,
        kind: ValueKind,
        room: &mut [u8; SHORT_KEY_ROOM],
    ) -> Option<(usize, TimeFacts)> {
        thread_local! {
            // A buffer is a mapping, too dear to make for each chunk.
            static KEY: RefCell<Buffer> = RefCell::default();
        }
        if text.len() >= SHORT_KEY_ROOM {
            return None;
        }
        KEY.with_borrow_mut(|key| {
            key.clear();
            let facts = self.encoder.encode(Value { text, kind }, key).ok()?;
            room.get_mut(..key.len())?.copy_from_slice(key);
            Some((key.len(), facts))
        })
    }
}
