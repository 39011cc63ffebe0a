//! The names in a header, and finding a column among them.

use crate::error::{Error, listed, nearest, quoted};
use crate::format::Column;
use crate::format::text::{are_alike, trim};
use crate::input::NAME_THE_ENCODING;

/// Back to back, since there may be a million.
#[derive(Clone, Default)]
pub struct Names {
    text: Vec<u8>,
    ends: Vec<u32>,
    /// What may stand before the first name, beside `#`.
    comment_marks: Vec<String>,
}

impl Names {
    pub fn new(comment_marks: &[String]) -> Self {
        Self { comment_marks: comment_marks.to_vec(), ..Self::default() }
    }

    pub fn push(&mut self, name: &[u8]) {
        self.text.extend(name);
        self.ends.push(self.text.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of names without the empty ones at the end.
    pub fn filled_len(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.get(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A name past the last is empty.
    pub fn get(&self, column: usize) -> &[u8] {
        let Some(&end) = self.ends.get(column) else { return b"" };
        let start = if column == 0 { 0 } else { self.ends[column - 1] };
        &self.text[start as usize..end as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|column| self.get(column))
    }

    /// The name without the mark of a comment, as in `#CHROM`.
    fn unmarked(&self, column: usize) -> &[u8] {
        let name = self.get(column);
        let mut marks = ["#"].into_iter().chain(self.comment_marks.iter().map(String::as_str));
        match marks.find_map(|mark| name.strip_prefix(mark.as_bytes())) {
            Some(rest) if column == 0 => trim(rest),
            _ => name,
        }
    }

    /// The first two columns called `wanted`: exactly so if any is, else loosely.
    pub fn find(&self, wanted: &str) -> Vec<usize> {
        let matching = |is_same: fn(&[u8], &[u8]) -> bool| -> Vec<usize> {
            let is_wanted = |&column: &usize| {
                is_same(self.get(column), wanted.as_bytes())
                    || (column == 0 && is_same(self.unmarked(0), wanted.as_bytes()))
            };
            (0..self.len()).filter(is_wanted).take(2).collect()
        };
        let exact = matching(|a, b| a == b);
        if exact.is_empty() { matching(are_alike) } else { exact }
    }

    /// What to say if two columns have the name of `column`.
    pub fn ambiguity(&self, column: &Column) -> Option<String> {
        let [a, b] = self.find(&column.name)[..] else { return None };
        Some(format!("{column} could be column {} or {}", a + 1, b + 1))
    }

    pub fn are_exactly(&self, other: &Self) -> bool {
        self.text == other.text && self.ends == other.ends
    }

    pub fn are_like(&self, other: &Self) -> bool {
        let columns = 0..self.len().max(other.len());
        columns.into_iter().all(|column| are_alike(self.unmarked(column), other.unmarked(column)))
    }
}

/// The error for a column called `name` that is not among `names`.
pub fn missing_column<T: AsRef<[u8]>>(
    name: &str,
    names: impl ExactSizeIterator<Item = T> + Clone,
) -> Error {
    let mut error = Error::bad_input(format!("there is no column {}", quoted(name)));
    // A record's own names are listed with U+FFFD for their stray bytes.
    let is_undecoded = |name: T| String::from_utf8_lossy(name.as_ref()).contains('\u{fffd}');
    if !name.is_ascii() && names.clone().any(is_undecoded) {
        error = error.note(NAME_THE_ENCODING);
    }
    // Only here is it known that no column has such a name.
    let is_of_sort = name.starts_with(char::is_numeric)
        && !name.chars().all(char::is_numeric)
        && name.chars().all(|c| c.is_numeric() || ",.bdfghiMnRrV".contains(c));
    if is_of_sort {
        return error
            .note("a key is one column: -k 3 for 3,3, -k 3:num for 3n, and -k 2 -k 3 for 2,3");
    }
    if name.contains(',') {
        error = error.note("for several keys, repeat -k");
    }
    let columns = format!("the columns are {}", listed(names.clone(), names.len(), 40));
    match nearest(name.as_bytes(), names.clone()) {
        Some(meant) => error.note(format!("did you mean {}? {columns}", quoted(meant))),
        None if names.len() == 0 => error,
        None => error.note(columns),
    }
}
