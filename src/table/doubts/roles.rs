//! What one row at an end of a table is: a record, a total or a note.

use memchr::memmem;

use crate::format::text::fold;
use crate::format::{Cells, words};
use crate::key::ColumnType;
use crate::table::detect::Layout;
use crate::table::sample::{MAX_COLUMNS, Row, Sample};

/// What spreadsheets, `wc` and `du` call a total, in some widely used languages.
#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme",
    "gesamtergebnis", "insgesamt", "totaal", "totale", "total général", "total general", "итого",
    "合計", "合计",
];
/// These often follow a total, but are common values too.
const STATISTICS: &[&str] =
    &["average", "avg", "mean", "median", "min", "max", "minimum", "maximum", "count"];

/// A bank's label for the state of an account has one of these in it.
const BALANCES: &[&str] = &["balance", "saldo", "solde", "kontostand"];

/// Only so much of each value is looked at.
const MAX_VALUE_LEN: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its label stands in this column.
    Total(usize),
    /// A caption, a sentence or a line of dashes.
    Note,
    /// It may stand below a total, but starts no footer.
    Aside,
    Record,
}

impl Role {
    /// Of `line`, which has `values`. Only where a separator parts columns can a row of one cell be
    /// a note.
    pub fn of(
        line: &[u8],
        values: impl ExactSizeIterator<Item = Vec<u8>> + Clone,
        has_columns: bool,
    ) -> Self {
        let mut others = values.clone();
        let Some(first) = others.next() else { return Self::Record };
        let is_alone = has_columns && others.all(|value| value.is_empty());
        // `--,--` may be a record whose values are missing.
        let is_drawn = |three: &[u8]| matches!(three, b"---" | b"===" | b"___");
        if (is_alone && is_note(&first, values.len()))
            || (is_rule(line) && line.windows(3).any(is_drawn))
        {
            return Self::Note;
        }
        match values.clone().enumerate().find(|(_, value)| is_label(value)) {
            Some((column, label)) if is_total(&label, column, values) => Self::Total(column),
            Some((_, label)) if is_alone || is_one_of(STATISTICS, &label) => Self::Aside,
            _ => Self::Record,
        }
    }

    /// Of a row of a csv or tsv.
    pub fn of_row(sample: &Sample, row: &Row) -> Self {
        Self::of(row.line(), values(sample.bytes, row.cells()), true)
    }

    pub fn starts_footer(self) -> bool {
        matches!(self, Self::Total(_) | Self::Note)
    }
}

/// They are read on demand, since most rows are told by their first few.
pub fn values(
    bytes: &[u8],
    cells: &(impl Cells + ?Sized),
) -> impl ExactSizeIterator<Item = Vec<u8>> + Clone {
    (0..cells.width().min(MAX_COLUMNS)).map(|column| {
        let mut scratch = Vec::new();
        let value = cells.value(bytes, column, &mut scratch).text.bytes();
        value[..value.len().min(MAX_VALUE_LEN)].to_vec()
    })
}

pub fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=_+:|,; \t\"".contains(byte))
        && line.windows(2).any(|pair| matches!(pair, b"--" | b"==" | b"__"))
}

/// Whether `text`, alone in a row of `width` cells, is a note. Padded with empty cells, a few words
/// may be a name, so it takes a caption or a sentence.
fn is_note(text: &[u8], width: usize) -> bool {
    let words: Vec<_> = text.split(|&byte| byte == b' ').collect();
    let is_capital = |word: &[u8]| word.first().is_some_and(u8::is_ascii_uppercase);
    match words[..] {
        [word] => width == 1 && word.len() > 2 && word.iter().all(u8::is_ascii_punctuation),
        _ if width == 1 || memmem::find(text, b": ").is_some() => true,
        [first, _, _, .., last] => width > 2 && is_capital(first) && !is_capital(last),
        _ => false,
    }
}

/// `label` is the first among `values`, and stands in `column`.
fn is_total(
    label: &[u8],
    column: usize,
    mut values: impl Iterator<Item = Vec<u8>> + Clone,
) -> bool {
    if values.clone().take(column).all(|value| value.is_empty()) {
        return is_one_of(TOTALS, label)
            || (fold(label).starts_with(b"total ") && values.any(|value| value.is_empty()));
    }
    // After an id or a year, the label may be a value: `2,sum` or `5,Total,France`.
    is_one_of(TOTALS, label)
        && !is_one_of(&["sum"], label)
        && !values.skip(column + 1).any(|value| is_label(&value))
}

/// Whether the first word ends in a colon, and text follows.
pub fn has_caption(line: &[u8]) -> bool {
    let mut words = words(line, 0..line.len()).map(|word| &line[word]);
    words.next().is_some_and(|first| first.ends_with(b":")) && words.next().is_some_and(is_label)
}

fn is_label(value: &[u8]) -> bool {
    let is_letter = |chunk: std::str::Utf8Chunk| chunk.valid().starts_with(char::is_alphabetic);
    value.utf8_chunks().next().is_some_and(is_letter)
}

fn is_one_of(words: &[&str], value: &[u8]) -> bool {
    let folded = fold(value);
    let folded = folded.strip_suffix(b":").unwrap_or(&folded);
    words.iter().any(|word| folded == word.as_bytes())
}

/// What the records of a csv or tsv have in common, and a note of several cells lacks.
pub struct RecordShape {
    width: usize,
    /// Whether the first column has numbers or dates, and no words.
    starts_with_figure: bool,
    has_blank_lines: bool,
}

impl RecordShape {
    /// `rows` are the first records.
    pub fn of(layout: &Layout, rows: &[Row]) -> Option<Self> {
        let width = layout.width().filter(|&width| width > 1 && layout.separator().is_some())?;
        let is_full = |row: &Row| row.width() == width && row.filled_width() > 1;
        // The last of the full rows may be the note itself.
        let above = &rows[..rows.iter().rposition(is_full)?];
        let is_word = |row: &Row| is_word(&row.value(0));
        let has_figure = |row: &Row| row.value(0).first().is_some_and(u8::is_ascii_digit);
        let is_regular = above.iter().all(|row| row.width() == width);
        is_regular.then(|| Self {
            width: width.min(MAX_COLUMNS),
            starts_with_figure: above.iter().any(has_figure) && !above.iter().any(is_word),
            has_blank_lines: above.windows(2).any(|two| two[0].span.end < two[1].span.start),
        })
    }

    /// `None` if the row is shaped like a record.
    pub fn role_of(&self, values: &[Vec<u8>], is_set_apart: bool) -> Option<Role> {
        let first = values.first()?;
        let filled = values.iter().filter(|value| !value.is_empty()).count();
        let is_narrow = values.len() < self.width;
        // A letter or two is a code, as the chromosomes X and MT are.
        let is_code = first.len() <= 2 && first.is_ascii();
        let is_out_of_place = self.starts_with_figure && is_word(first) && !is_code;
        let balances = || BALANCES.iter().map(|word| word.as_bytes());
        let is_balance = values.iter().any(|it| balances().any(|word| fold(it).ends_with(word)));
        let starts_with_balance =
            is_out_of_place && balances().any(|word| memmem::find(&fold(first), word).is_some());
        let is_note = if is_set_apart && !self.has_blank_lines {
            is_out_of_place || (is_label(first) && (is_narrow || filled == 1 || has_caption(first)))
        } else {
            // Any other word may be a value.
            (is_out_of_place && filled < self.width && is_one_of(STATISTICS, first))
                || (is_narrow && has_caption(first))
        };
        if is_note || starts_with_balance || (is_balance && is_set_apart) {
            Some(Role::Note)
        } else {
            (is_narrow || is_balance).then_some(Role::Aside)
        }
    }
}

/// Whether `value` starts with a word that is neither a code, such as `A17`, nor a missing value.
fn is_word(value: &[u8]) -> bool {
    let mut first = value.iter().take_while(|&&byte| byte != b' ');
    is_label(value) && !first.any(u8::is_ascii_digit) && !ColumnType::is_missing(value)
}
