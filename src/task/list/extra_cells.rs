//! The doubt that a table is being read as a plain list, with its other cells in the names.

use crate::cpu::Cpu;
use crate::error::{Error, Result, quoted};
use crate::format::csv::{Dialect, Reader, unquoted};
use crate::format::{Cells, RecordReader, Wanted};
use crate::input::{LineEnds, Source};
use crate::memory::KIB;
use crate::task::rules::{ListRules, is_tier, read_line};
use crate::task::words::content;

/// "Most records" is judged by so many lines, within so many bytes.
const MAX_LINES: usize = 500;
const MAX_BYTES: usize = 64 * KIB;
const MAX_CELLS: usize = 1024;

/// The doubt, and where the first line with extra cells starts, if most records have them.
pub fn find<R: ListRules>(
    source: &mut Source,
    heading: Option<&str>,
) -> Result<Option<(usize, Error)>> {
    let ends = source.origin.line_ends;
    let mut records = 0;
    let mut with_extra_cells = 0;
    let mut first = None;
    let mut start = 0;
    for line in ends.lines(source.peek(MAX_BYTES)?.0).take(MAX_LINES) {
        let text = unquoted(content(ends.text(line)));
        let text = content(&text);
        if let Ok(name) = read_line::<R, _>(text, |name, _| name.to_vec()) {
            records += 1;
            if let Some(extra) = extra_cells::<R>(text, &name) {
                with_extra_cells += 1;
                first.get_or_insert((start, name, extra));
            }
        }
        start += line.len();
    }
    let Some((start, name, extra)) = first.filter(|_| 2 * with_extra_cells > records) else {
        return Ok(None);
    };
    let remedy = match (extra, heading) {
        (Extra::Number, _) => {
            format!("remove the numbers, or give the {} a cell of its own and use --name", R::TIER)
        }
        (Extra::Cells, Some(header)) => {
            format!("no header here has {}; for such a file, --name takes a number", quoted(header))
        }
        (Extra::Cells, None) => "to take one column as the name, add --name with its number".into(),
    };
    let cause = format!("most names hold several cells, as {} does", quoted(name));
    Ok(Some((start, Error::bad_input(cause).note(remedy))))
}

enum Extra {
    /// `7,Ann,doctor`: the tier has a cell of its own, and more than one stands before it.
    Cells,
    /// `7,Ann doctor`. With a word first, as in `Lee, Al doctor`, that would be one name.
    Number,
}

fn extra_cells<R: ListRules>(text: &[u8], name: &[u8]) -> Option<Extra> {
    let wanted = Wanted { ends: LineEnds::Lf, columns: &[], cells: MAX_CELLS, cpu: Cpu::default() };
    for dialect in Dialect::USUAL.into_iter().filter(|dialect| name.contains(&dialect.separator)) {
        let mut row = Reader::new(dialect, wanted);
        if row.read(text, 0).is_err() {
            continue;
        }
        let value = |column| row.value(text, column, &mut Vec::new()).text.bytes().to_vec();
        let values: Vec<_> =
            (0..row.width()).map(value).filter(|value| !value.is_empty()).collect();
        match &values[..] {
            [_, _, .., last] if is_tier::<R>(last) => return Some(Extra::Cells),
            [first, _, ..] if first.iter().all(u8::is_ascii_digit) => return Some(Extra::Number),
            _ => {}
        }
    }
    None
}
