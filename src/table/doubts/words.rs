//! In words, an empty cell or a cell with spaces shifts the columns after it.

use std::ops::Range;

use super::remedies::header_lines_flag;
use crate::error::Error;
use crate::format::Cells;
use crate::key::number::is_any_number;
use crate::table::detect::Layout;
use crate::table::sample::{Row, Sample};

/// Where the headings of the keys' columns stand in their line.
pub struct Headings {
    pub width: usize,
    /// A column, and its heading's place in characters.
    places: Vec<(usize, Range<usize>)>,
    wider_rows: WiderRows,
    /// The flag that keeps the header on top where no key names it.
    header_lines: String,
}

/// What to make of a row with more words than the header.
enum WiderRows {
    /// The last column has spaces and nothing lines up, so nothing can be told.
    Fine,
    /// It is shifted if a key stands left of its heading.
    ByPlace,
    /// Nothing lines up, and the last column is numbers: an earlier cell has spaces.
    Shifted,
}

impl Headings {
    pub fn new(sample: &Sample, layout: &Layout, rows: &[Row]) -> Option<Self> {
        let header = layout.header.as_ref().filter(|_| layout.syntax.is_words())?;
        let row = Row::read(sample, &layout.syntax, header.span.start);
        let width = header.names.len();
        let first_name = usize::from(row.starts_with_mark());
        let mut places = Vec::new();
        // Nothing stands before the first column to shift it.
        for column in layout.sources.iter().filter_map(|source| source.column()) {
            if let Some(cell) = row.cell(first_name + column).filter(|_| column > 0) {
                places.push((column, in_characters(sample.bytes, row.span.start, cell)));
            }
        }
        if places.is_empty() {
            return None;
        }
        let has_text_at_the_end = layout.profile.most(|row| row.cells > width)
            && places.iter().all(|(column, _)| column + 1 < width);
        let ends_in_number = |row: &Row| is_any_number(&row.value(row.width().saturating_sub(1)));
        let wider_rows = if is_aligned(sample, layout) {
            WiderRows::ByPlace
        } else if has_text_at_the_end {
            WiderRows::Fine
        } else if rows.iter().all(ends_in_number) {
            WiderRows::Shifted
        } else {
            WiderRows::ByPlace
        };
        let header_lines = header_lines_flag(sample, layout.records_start);
        Some(Self { width, places, wider_rows, header_lines })
    }

    /// Whether the record at `start`, which has another width, has a key away from its heading.
    #[cold]
    pub fn is_shifted(&self, bytes: &[u8], start: usize, cells: &(impl Cells + ?Sized)) -> bool {
        let place = |column| cells.cell(column).map(|cell| in_characters(bytes, start, cell));
        self.places.iter().any(|(column, heading)| match place(*column) {
            // A value that is too wide for its column pushes the rest to the right, never left.
            Some(key) if cells.width() > self.width => match self.wider_rows {
                WiderRows::Fine => false,
                WiderRows::ByPlace => key.end <= heading.start,
                WiderRows::Shifted => true,
            },
            Some(key) => key.start >= heading.end,
            None => place(cells.width().saturating_sub(1))
                .is_some_and(|last| last.end > heading.start && last.start + 1 >= heading.start),
        })
    }

    /// The doubt about a shifted row of `width` words.
    pub fn explain(&self, width: usize) -> Error {
        let how = if width > self.width { "more" } else { "fewer" };
        let cause = format!(
            "the row has {how} words than the header, and its key is not under the column's name"
        );
        let remedy = format!(
            "if N characters stand before the column, use -k key --extract {} {}",
            r"'^.{N}\s*(?<key>\S+)'", self.header_lines
        );
        Error::bad_input(cause)
            .note("a cell that is empty or has spaces shifts the rest")
            .note(remedy)
    }
}

/// Every row has one cell more than the header, as when R writes row names.
pub fn row_names(sample: &Sample, layout: &Layout) -> Option<Error> {
    let header = layout.header.as_ref().filter(|_| layout.syntax.is_words())?;
    let width = header.names.len();
    let has_one_more = layout.has_records() && layout.profile.all(|row| row.cells == width + 1);
    if !has_one_more || !sample.keys.has_names() {
        return None;
    }
    // Under aligned headings, a header that starts where the rows do names their first cells.
    let indent = |line: &[u8]| line.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let first = layout.records(sample).next()?;
    let first_cell_end = first.cell(0)?.end - first.span.start;
    if is_aligned(sample, layout) && indent(sample.line_at(header.span.start)) < first_cell_end {
        return None;
    }
    let column = layout.sources.iter().find_map(|source| source.column())?;
    let cause = "every row has one word more than the header, as if the first were the row's name";
    let remedy = format!("if so, give the column by number: --header -k {}", column + 2);
    Some(sample.bad_line(first.span.start, cause, remedy))
}

/// Whether the header or the first rows are padded with spaces.
fn is_aligned(sample: &Sample, layout: &Layout) -> bool {
    let is_padded = |line: &[u8]| {
        line.starts_with(b" ") || memchr::memmem::find(line.trim_ascii(), b"  ").is_some()
    };
    layout.header.as_ref().is_some_and(|header| is_padded(sample.line_at(header.span.start)))
        || layout.records(sample).take(3).all(|row| is_padded(row.line()))
}

/// The place of `cell` in the line at `start`, as a terminal shows it.
fn in_characters(bytes: &[u8], start: usize, cell: Range<usize>) -> Range<usize> {
    let advance = |place: usize, &byte: &u8| match byte {
        b'\t' => (place + 1).next_multiple_of(8),
        0x80..0xc0 => place,
        _ => place + 1,
    };
    let from = bytes[start..cell.start].iter().fold(0, advance);
    from..bytes[cell].iter().fold(from, advance)
}
