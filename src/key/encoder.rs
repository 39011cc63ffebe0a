//! A key made ready for use: one place that knows every type.

use std::sync::Arc;

use super::class::{self, Scale};
use super::grammar::{Key, Kind, OPTIONS};
use super::number::{self, Decimal};
use super::text;
use super::tiers::{LookupError, Tiers};
use super::{ValueOptions, date};
use crate::error::{Error, Result, listed, nearest, quoted};
use crate::format::{Value, ValueKind};
use crate::input::Opener;
use crate::memory::Buffer;
use crate::record::Tiering;
use crate::time::{self, DateFormat, TimeFacts};

/// Sorts after every number and date, and is never inverted.
const MISSING: u8 = 0xff;

/// Why a value does not fit its key.
#[derive(Clone, Copy, Debug)]
pub enum KeyError {
    Tier(LookupError),
    Malformed,
}

#[derive(Clone)]
pub struct Encoder {
    kind: Type,
    descending: bool,
}

#[derive(Clone)]
enum Type {
    Tiers(Arc<Tiers>),
    Text { nocase: bool, natural: bool },
    Number(Decimal),
    Date(Option<DateFormat>),
    Class(Arc<Tiers>, Scale),
}

impl Encoder {
    pub fn new(key: &Key, options: &ValueOptions, opener: &Opener) -> Result<Self> {
        let kind = match &key.kind {
            Kind::Tiers(items) => Type::Tiers(Arc::new(Tiers::load(items, opener)?)),
            &Kind::Text { nocase, natural } => Type::Text { nocase, natural },
            Kind::Number => Type::Number(Decimal::Point),
            Kind::Date => {
                Type::Date(options.date_format.as_deref().map(DateFormat::new).transpose()?)
            }
            Kind::Class(items) => {
                let levels = Tiers::load(items, opener)?;
                let scale = scale_of(&levels)?;
                Type::Class(Arc::new(levels), scale)
            }
        };
        Ok(Self { kind, descending: key.descending })
    }

    pub fn tiers(&self) -> Option<&Tiers> {
        if let Type::Tiers(tiers) = &self.kind { Some(tiers) } else { None }
    }

    /// If this is a number key: its decimal mark, and whether it is descending.
    pub fn number_form(&self) -> Option<(Decimal, bool)> {
        if let Type::Number(mark) = self.kind { Some((mark, self.descending)) } else { None }
    }

    /// The decimal mark, if this is a number key.
    pub fn decimal_mut(&mut self) -> Option<&mut Decimal> {
        if let Type::Number(mark) = &mut self.kind { Some(mark) } else { None }
    }

    /// Turns a tier's place in the list into its place in the output, and back.
    #[inline(always)]
    pub fn rank(&self, tiers: &Tiers, tier: usize) -> usize {
        if self.descending { tiers.count() - 1 - tier } else { tier }
    }

    /// Appends the key of `value`. After a flaw, `key` may hold part of one.
    pub fn encode(&self, value: Value, key: &mut Buffer) -> Result<TimeFacts, KeyError> {
        let (text, start) = (value.text.bytes(), key.len());
        match &self.kind {
            Type::Tiers(tiers) => {
                let rank = self.rank(tiers, tiers.find(text).map_err(KeyError::Tier)?);
                let (bytes, len) = Tiering::key(rank, tiers.count());
                key.extend_first(bytes, len);
                return Ok(TimeFacts::NONE);
            }
            &Type::Number(mark) => {
                let mark =
                    if matches!(value.kind, ValueKind::JsonNumber) { Decimal::Point } else { mark };
                if let Some(len) =
                    number::short_key(value.text, mark, self.descending, key.fixed_room())
                {
                    key.advance(len);
                    return Ok(TimeFacts::NONE);
                }
                return if number::encode(text, mark, self.descending, key) {
                    Ok(TimeFacts::NONE)
                } else {
                    missing(text, key)
                };
            }
            Type::Date(format) => match time::parse(text, format.as_ref()) {
                Some(instant) => date::encode(instant, key),
                None => return missing(text, key),
            },
            &Type::Text { nocase, natural } => text::encode(text, nocase, natural, key),
            Type::Class(levels, scale) => {
                let mut outcome =
                    level_words(text, levels).next().map(drop).ok_or(KeyError::Malformed);
                let found = level_words(text, levels).rev().map(|word| levels.find(word));
                let found = found
                    .map_while(|it| it.map_err(|miss| outcome = Err(KeyError::Tier(miss))).ok());
                scale.encode(found.map(|level| level as u32), key);
                outcome?;
            }
        }
        if self.descending {
            key[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
        Ok(TimeFacts::NONE)
    }

    /// Whether `value` is evidence that it was read from the right column: a listed tier or class,
    /// a number or a date.
    pub fn is_hit(&self, value: &[u8]) -> bool {
        match &self.kind {
            Type::Tiers(tiers) => tiers.find_listed(value).is_ok(),
            Type::Text { .. } => false,
            Type::Number(_) => {
                [Decimal::Point, Decimal::Comma].iter().any(|&mark| number::is_number(value, mark))
            }
            Type::Date(format) => time::parse(value, format.as_ref()).is_some(),
            Type::Class(levels, _) => {
                let mut words = level_words(value, levels).peekable();
                words.peek().is_some() && words.all(|word| levels.find_listed(word).is_ok())
            }
        }
    }

    pub fn accepts(&self, value: &[u8]) -> bool {
        self.encode(Value::text(value), &mut Buffer::new()).is_ok()
    }

    /// The error for a flawed `value`. `column` says where it stands, as in `in column "cost"`.
    pub fn explain(&self, flaw: KeyError, value: &[u8], column: &str) -> Error {
        let shown = if value.is_empty() { "the empty value".into() } else { quoted(value) };
        let is_not = |what: &str| Error::bad_input(format!("{shown} {column} is not {what}"));
        match (&self.kind, flaw) {
            (
                Type::Tiers(tiers) | Type::Class(tiers, _),
                KeyError::Tier(LookupError::Ambiguous(a, b)),
            ) => {
                let (a, b) = (quoted(tiers.value(a)), quoted(tiers.value(b)));
                Error::bad_input(format!("{shown} {column} could be {a} or {b}"))
                    .note("list this spelling too, joined to the tier that it belongs to with |")
            }
            (Type::Tiers(tiers), _) => {
                with_choices(is_not("one of the tiers"), value, tiers).note(unlisted(value, tiers))
            }
            (Type::Class(levels, _), _) => {
                let unknown = level_words(value, levels).find(|it| levels.find_listed(it).is_err());
                with_choices(is_not("a class"), unknown.unwrap_or_default(), levels)
                    .note("a class is one or more of these; name others with :class=HIGH,MID,LOW")
            }
            (&Type::Number(mark), _) if number::is_number(value, mark.other()) => {
                let (this, other) = (mark.name(), mark.other().name());
                is_not(&format!("a number with a decimal {this}"))
                    .note(format!("if the whole column is written this way, add --decimal {other}"))
            }
            (Type::Number(_) | Type::Date(_), _) if value.iter().all(u8::is_ascii_punctuation) => {
                is_not(if self.number_form().is_some() { "a number" } else { "a date" })
                    .note("only the empty value, NA, N/A, NaN and null stand for a missing one")
            }
            (Type::Number(_), _) => is_not("a number")
                .note("numbers look like -12, 1,234.5 or 2e-3 (see --decimal)")
                .note("for text with digits, use :natural"),
            _ if value.len() > "YYYYMMDD".len() && number::is_number(value, Decimal::Point) => {
                is_not("a date").note("for a count of seconds or milliseconds, use :num")
            }
            _ => is_not("a date with one meaning")
                .note("say how to read it with --date-format, such as '%d/%m/%Y %H:%M'"),
        }
    }
}

/// The remedy for a value that no tier has.
fn unlisted(value: &[u8], tiers: &Tiers) -> String {
    if let Some(option) = OPTIONS.iter().find(|it| tiers.values().eq([it.as_bytes()])) {
        return format!("if {option} is meant as an option, write COLUMN:{option}");
    }
    let remedy = if value.is_empty() { "list it with an empty item (a,b,)" } else { "list it" };
    format!("{remedy}, or add the tier * to take every value that is not listed")
}

fn missing(text: &[u8], key: &mut Buffer) -> Result<TimeFacts, KeyError> {
    let is_missing =
        ["", "NA", "N/A", "NaN", "null"].iter().any(|it| text.eq_ignore_ascii_case(it.as_bytes()));
    is_missing.then(|| key.push(MISSING)).map(|()| TimeFacts::NONE).ok_or(KeyError::Malformed)
}

fn scale_of(levels: &Tiers) -> Result<Scale> {
    let are_words = levels.values().all(|level| class::words(level).eq([level]));
    if levels.count().is_multiple_of(2)
        || levels.count() > Scale::MOST_LEVELS
        || levels.has_rest()
        || !are_words
    {
        return Err(Error::usage(
            "a class needs an odd number of levels, each a single word, and no *",
        )
        .note(
            "list them from the highest, as in :class=high,mid,low; the central one is the default",
        ));
    }
    Ok(Scale::new(levels.count()))
}

/// The words of a class, without the word "class" itself.
fn level_words<'a>(text: &'a [u8], levels: &Tiers) -> impl DoubleEndedIterator<Item = &'a [u8]> {
    let mut words = class::words(text);
    let last = words.next_back();
    let is_level =
        |word: &&[u8]| !word.eq_ignore_ascii_case(b"class") || levels.find_listed(word).is_ok();
    words.chain(last.filter(is_level))
}

fn with_choices(error: Error, value: &[u8], tiers: &Tiers) -> Error {
    let choices = format!("listed: {}", listed(tiers.values(), tiers.values().len(), 8));
    match nearest(value, tiers.values()) {
        Some(meant) => error.note(format!("did you mean {}? {choices}", quoted(meant))),
        None => error.note(choices),
    }
}
