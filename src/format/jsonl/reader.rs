//! JSON Lines as a format.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Finder, paths, unescape};
use crate::cpu::Vectors;
use crate::error::Error;
use crate::format::csv::between_quotes;
use crate::format::levels::Levels;
use crate::format::line::Line;
use crate::format::text::trim;
use crate::format::trimmed;
use crate::format::{
    Cells, FastReader, Format, Label, Next, RecordFormat, RecordReader, Value, ValueKind, Wanted,
};
use crate::input::Encoding;
use crate::memory::Span;
use crate::record::ChunkError;

#[derive(Clone, Default)]
pub struct JsonLines {
    /// The columns whose tiers are levels, which match by meaning.
    pub levels: Arc<[(usize, Levels)]>,
}

impl RecordFormat for JsonLines {
    fn format(&self) -> Format {
        Format::Jsonl
    }

    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a {
        let paths = wanted.columns.iter().map(|column| column.name.as_bytes());
        Reader { finder: Finder::new(paths, wanted.cpu), wanted, levels: &self.levels, start: 0 }
    }

    fn label(&self, text: &str) -> Option<Label> {
        let string = serde_json::Value::from(text).to_string().into_bytes();
        Some(Label { bare: string.clone(), quoted: string, quote: b'"' })
    }

    fn cell_names(&self, record: &[u8]) -> Vec<String> {
        paths(record)
    }
}

impl fmt::Display for JsonLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("jsonl")
    }
}

struct Reader<'a> {
    finder: Finder<'a>,
    wanted: Wanted<'a>,
    levels: &'a [(usize, Levels)],
    /// Where the line starts.
    start: usize,
}

impl RecordReader for Reader<'_> {
    #[inline(always)]
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        let line = Line::at(bytes, start, self.wanted.ends);
        let text = &bytes[line.text()];
        let end = line.end;
        self.start = start;
        if trim(text).is_empty() {
            return Ok(Next::Blank { end });
        }
        if let Err(unreadable) = self.finder.search(Span::new(bytes, line.text())) {
            return Ok(Next::Invalid { end, why: unreadable.into() });
        }
        if let Some(field) = self.finder.fields.iter().position(|field| field.ambiguous) {
            let column = &self.wanted.columns[field];
            let why = Error::bad_input(format!("two fields of this record could be {column}"))
                .note("spell the name exactly as the field does");
            return Ok(Next::Invalid { end, why });
        }
        Ok(Next::Record { end })
    }

    fn fast(&mut self) -> Option<&mut impl FastReader> {
        self.finder.template.is_learnt().then_some(self)
    }

    fn decode_names(&mut self, encoding: Encoding) {
        self.finder.decode_names(encoding);
    }

    fn is_one_line(&self, _: usize) -> bool {
        true
    }
}

impl FastReader for Reader<'_> {
    const MAY_BE_LONG: bool = true;

    #[inline(always)]
    fn read_line(&mut self, bytes: &[u8], start: usize, vectors: impl Vectors) -> Option<usize> {
        let Finder { template, fields, .. } = &mut self.finder;
        let end = start + template.fill_from(bytes[start..].into(), fields, vectors)?;
        self.start = start;
        match bytes.get(end..)? {
            [b'\n', ..] => Some(end + 1),
            [b'\r', b'\n', ..] => Some(end + 2),
            _ => None,
        }
    }
}

impl Cells for Reader<'_> {
    fn width(&self) -> usize {
        self.finder.fields.len()
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        let value = self.finder.fields.get(column)?.value.as_ref()?;
        Some(self.start + value.start..self.start + value.end)
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        let value = value_of(Span::new(bytes, self.cell(column).unwrap_or_default()), scratch);
        match self.levels.iter().find(|(own, _)| *own == column) {
            Some((_, levels)) => levels.synonym(value.text.bytes()).map_or(value, Value::text),
            None => value,
        }
    }

    /// Escapes come out as UTF-8, so they are undone last.
    fn decode(&self, bytes: &[u8], column: usize, encoding: Encoding, decoded: &mut Vec<u8>) {
        let json = encoding.decode(&bytes[self.cell(column).unwrap_or_default()]);
        *decoded = value_of(json[..].into(), &mut Vec::new()).text.bytes().into();
    }
}

/// The value of some valid JSON text. That of `null` is empty.
#[inline(always)]
pub fn value_of<'v>(json: Span<'v>, scratch: &'v mut Vec<u8>) -> Value<'v> {
    let Some(escaped) = between_quotes(json.bytes()) else {
        let text = if json.bytes() == b"null" { json.part(0..0) } else { json };
        return Value { text, kind: ValueKind::JsonNumber };
    };
    if memchr::memchr(b'\\', escaped).is_none() {
        return Value::text(trimmed(json.part(1..json.len() - 1)));
    }
    scratch.clear();
    unescape(escaped, scratch);
    Value::text(trim(scratch))
}
