//! The text of a count. It is written piece by piece, since escapes can make a value four times as long.

use crate::engine::RecordWriter;
use crate::engine::writer::Consumer;
use crate::error::Result;
use crate::memory::{Buffer, MIB};
use crate::record::{KeyColumns, Preamble, items};

/// How a count is written.
#[derive(Clone, Copy, PartialEq)]
pub enum CountFormat {
    /// One line for each key, with tabs between its values.
    Tabs,
    /// For a spreadsheet, with a header.
    Csv,
}

pub struct Lines<'a, 'w> {
    pub records: &'a mut RecordWriter<'w>,
    columns: &'a dyn KeyColumns,
    format: CountFormat,
    scratch: Buffer,
}

impl<'a, 'w> Lines<'a, 'w> {
    pub fn new(
        records: &'a mut RecordWriter<'w>,
        columns: &'a dyn KeyColumns,
        format: CountFormat,
    ) -> Self {
        records.has_counted = true;
        Self { records, columns, format, scratch: Buffer::new() }
    }

    /// Call it once all the input has been read.
    pub fn begin(&mut self) -> Result<()> {
        self.records.begin(Preamble::default())?;
        if self.format == CountFormat::Csv {
            self.records.write_text(b"count")?;
            for name in self.columns.names() {
                self.format.write_value(name, self.records)?;
            }
            self.records.write_text(b"\n")?;
        }
        Ok(())
    }

    pub fn write(&mut self, count: u64, key: &[u8], payload: &[u8]) -> Result<()> {
        let Self { records, columns, format, scratch } = self;
        records.write_one(&[decimal(count, &mut [0; 20])])?;
        columns.values(key, payload, scratch, &mut |value| format.write_value(value, records))?;
        scratch.reset(MIB);
        records.write_text(b"\n")
    }
}

/// It takes the items of `top`, whose keys start with the inverted count.
impl Consumer for Lines<'_, '_> {
    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        items(sorted).try_for_each(|(_, item)| {
            self.write(!item.key_word(0), &item.key()[size_of::<u64>()..], item.payload().bytes())
        })
    }
}

impl CountFormat {
    /// Writes a separator, and then `value`.
    fn write_value(self, value: &[u8], out: &mut RecordWriter) -> Result<()> {
        if self == Self::Tabs {
            out.write_text(b"\t")?;
            return self.write_escaped(value, out);
        }
        // Some spreadsheets cut cells at semicolons or tabs.
        let quote: &[u8] =
            if value.iter().any(|byte| b",;\t\"\r\n".contains(byte)) { b"\"" } else { b"" };
        out.write_text(b",")?;
        out.write_text(quote)?;
        if is_formula(value) {
            out.write_text(b"'")?;
        }
        self.write_escaped(value, out)?;
        out.write_text(quote)
    }

    fn write_escaped(self, mut value: &[u8], out: &mut RecordWriter) -> Result<()> {
        while let Some(at) = next_to_escape(value) {
            // In UTF-8, the controls from U+0080 to U+009F take two bytes.
            let len = 1 + usize::from(matches!(value[at..], [0xc2, 0x80..=0x9f, ..]));
            let (plain, rest) = value.split_at(at);
            let special;
            (special, value) = rest.split_at(len);
            out.write_text(plain)?;
            match (special, self) {
                (b"\"", Self::Csv) => out.write_text(b"\"\"")?,
                (b"\"" | b"\xc2", _) | (b"\t" | b"\n" | b"\r" | b"\\", Self::Csv) => {
                    out.write_text(special)?
                }
                _ => {
                    let mut escaped = [0; 2 * r"\xff".len()];
                    let pairs = escaped.iter_mut().zip(special.escape_ascii());
                    let len = pairs.map(|(place, byte)| *place = byte).count();
                    out.write_text(&escaped[..len])?
                }
            }
        }
        out.write_text(value)
    }
}

/// The first byte that may need an escape. Blocks without one are skipped with no branch on each byte.
#[inline]
fn next_to_escape(value: &[u8]) -> Option<usize> {
    const BLOCK: usize = 16;
    let is_special = |&byte: &u8| {
        (byte < b' ') | (byte == b'"') | (byte == b'\\') | (byte == 0x7f) | (byte == 0xc2)
    };
    let is_plain =
        |block: &[u8; BLOCK]| !block.iter().fold(false, |any, byte| any | is_special(byte));
    let blocks = value.as_chunks().0;
    let plain = blocks.iter().take_while(|block| is_plain(block)).count();
    if plain == blocks.len() && value.last_chunk().is_some_and(is_plain) {
        return None;
    }
    value[plain * BLOCK..].iter().position(is_special).map(|at| plain * BLOCK + at)
}

/// Whether a spreadsheet would compute `value` rather than show it.
fn is_formula(value: &[u8]) -> bool {
    match value {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', number @ ..] => {
            let is_grouped = number.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
            let is_float = || str::from_utf8(value).is_ok_and(|text| text.parse::<f64>().is_ok());
            !(number.iter().any(u8::is_ascii_digit) && (is_grouped || is_float()))
        }
        _ => false,
    }
}

/// `write!` would take longer than all the rest of a line.
fn decimal(mut number: u64, digits: &mut [u8; 20]) -> &[u8] {
    let mut start = digits.len();
    loop {
        start -= 1;
        digits[start] = b'0' + (number % 10) as u8;
        number /= 10;
        if number == 0 {
            return &digits[start..];
        }
    }
}
