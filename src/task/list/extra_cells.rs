//! The doubt that a table is being read as a plain list, with its other cells in the names.

use crate::cpu::Cpu;
use crate::error::Result;
use crate::format::csv::{Dialect, Reader, unquoted};
use crate::format::{Cells, RecordReader, Wanted};
use crate::input::{Encoding, LineEnds, Origin, Source};
use crate::memory::KIB;
use crate::task::rules::{ListRules, is_tier, read_line};
use crate::task::separators::content;

/// "Most records" is judged by so many lines, within so many bytes.
const MAX_LINES: usize = 500;
const MAX_BYTES: usize = 64 * KIB;
const MAX_CELLS: usize = 1024;

/// The first line with extra cells.
pub struct ExtraCells {
    pub start: usize,
    /// What would be printed for it.
    pub name: Vec<u8>,
    /// The first of its cells that is no number, and so is likely to be the name.
    pub column: usize,
}

/// `None` unless most records have extra cells.
pub fn find<R: ListRules>(source: &mut Source) -> Result<Option<ExtraCells>> {
    let Origin { line_ends: ends, encoding, .. } = source.origin;
    let mut records = 0;
    let mut with_extra_cells = 0;
    let mut first = None;
    let mut start = 0;
    for line in ends.lines(source.peek(MAX_BYTES)?.0).take(MAX_LINES) {
        let text = encoding.decode(ends.text(line));
        let person = unquoted(content(&text));
        if let Ok(name) =
            read_line::<R, _>(content(&person), Encoding::default(), |name, _| name.to_vec())
        {
            records += 1;
            // Only a line that is quoted whole has to be unquoted to show its cells.
            let row = if person.len() == content(&text).len() { &text } else { &person };
            if let Some(column) = name_column::<R>(row, &name) {
                with_extra_cells += 1;
                first.get_or_insert(ExtraCells { start, name, column });
            }
        }
        start += line.len();
    }
    Ok(first.filter(|_| with_extra_cells > records - with_extra_cells))
}

/// The likely column of the name, if the row `text` has extra cells. It has in `7,Ann,doctor` and in
/// `7,Ann doctor`, but `Lee, Al doctor` has one name.
fn name_column<R: ListRules>(text: &[u8], name: &[u8]) -> Option<usize> {
    let wanted = Wanted { ends: LineEnds::Lf, columns: &[], cells: MAX_CELLS, cpu: Cpu::default() };
    for dialect in Dialect::USUAL.into_iter().filter(|dialect| name.contains(&dialect.separator)) {
        let mut row = Reader::new(dialect, wanted);
        if row.read(text, 0).is_err() {
            continue;
        }
        let value = |column| row.value(text, column, &mut Vec::new()).text.bytes().to_vec();
        let values: Vec<_> = (0..row.width()).map(value).collect();
        let is_number = |value: &[u8]| value.iter().all(u8::is_ascii_digit);
        let filled: Vec<_> = values.iter().filter(|value| !value.is_empty()).collect();
        if matches!(filled[..], [_, _, .., last] if is_tier::<R>(last))
            || matches!(filled[..], [first, _, ..] if is_number(first))
        {
            return values.iter().position(|value| !is_number(value));
        }
    }
    None
}
