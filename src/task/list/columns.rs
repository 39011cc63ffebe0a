//! Which columns hold a list's names and tiers.

use crate::error::{Error, Result, quoted};
use crate::format::csv::Dialect;
use crate::format::{Column, Syntax};
use crate::table::{Layout, MAX_CELLS, Names, Row, Sample, missing_column};
use crate::task::rules::{ListRules, is_record, is_tier};

/// What the column of names is called, unless `--name` says otherwise.
pub const NAME: &str = "name";
/// A column with so many times the tiers of any other is the column of tiers. So one "other" in a
/// column of genders makes no ambiguity.
const CLEAR_LEAD: usize = 2;

/// The columns that the flags name.
pub struct GivenColumns {
    /// `--name`.
    pub name: Option<Column>,
    /// `--title` or `--class`.
    pub tier: Option<Column>,
}

impl GivenColumns {
    pub fn parse<R: ListRules>(name: Option<&str>, tier: Option<&str>) -> Result<Self> {
        Ok(Self {
            name: name.map(|text| parse(text, "--name")).transpose()?,
            tier: tier.map(|text| parse(text, R::TIER_FLAG)).transpose()?,
        })
    }

    /// The column name by which to find the header: the value of `--name`. If that is a number, it
    /// is the value of `--title` or `--class`, unless that is a number too.
    pub fn heading(&self) -> Option<&str> {
        let name = self.name.as_ref()?;
        let column = if name.index.is_none() { name } else { self.tier.as_ref()? };
        column.index.is_none().then_some(&column.name)
    }
}

/// The column that `text`, the value of `flag`, names.
fn parse(text: &str, flag: &'static str) -> Result<Column> {
    let name = text.trim().to_owned();
    if !name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(Column { name, index: None });
    }
    match name.parse::<usize>() {
        Ok(number @ 1..MAX_CELLS) => Ok(Column { name, index: Some(number - 1) }),
        _ => Err(Error::usage(format!("{} {} is not a column", flag, quoted(text)))
            .note("give a column's name, or a number from 1")),
    }
}

/// The first two columns called `name`, with or without a colon after it.
pub fn columns_called(names: &Names, name: &str) -> Vec<usize> {
    let found = names.find(name);
    if found.is_empty() { names.find(&format!("{name}:")) } else { found }
}

/// The dialects to try, given the separator that the file has `declared`, if any.
pub fn dialects(declared: Option<u8>) -> Vec<Dialect> {
    declared.map_or(Dialect::USUAL.into(), |separator| vec![Dialect::csv(separator)])
}

/// For a file with no header: the separator that gives the most rows a tier beside the column
/// `name`. `None` if there is no such row.
pub fn separator<R: ListRules>(sample: &Sample, name: usize, declared: Option<u8>) -> Option<u8> {
    let rows_with_tier = |dialect: Dialect| {
        let syntax = Syntax::Separated(dialect);
        let rows = sample.records(&syntax, 0).filter(|row| row.width() > 1);
        Some((count_tiers::<R>(rows, name).into_iter().max()?, dialect.separator))
    };
    let found = dialects(declared).into_iter().rev().filter_map(rows_with_tier);
    found.max_by_key(|&(rows, _)| rows).map(|(_, separator)| separator)
}

/// The columns of the names and of the tiers. `None` if the records are a plain list, or none.
pub fn find<R: ListRules>(
    sample: &Sample,
    layout: &Layout,
    given: &GivenColumns,
    names: Option<&Names>,
) -> Result<Option<[usize; 2]>> {
    let is_plain =
        |row: Row| row.filled_width() == 1 && is_record::<R>(row.line(), sample.origin.encoding);
    if layout.records(sample).all(is_plain) && (layout.has_records() || sample.is_complete) {
        return Ok(None);
    }
    let name = name_column(given, names)?;
    let flag = R::TIER_FLAG;
    let tier = match &given.tier {
        Some(column) => look_up(column, names, flag)?,
        None => tier_column::<R>(&count_tiers::<R>(layout.records(sample), name), names)?,
    };
    if name == tier {
        let cause = format!("{} cannot hold both name and {}", describe(name, names), R::TIER);
        return Err(Error::usage(cause).note(format!("--name and {flag} take different columns")));
    }
    Ok(Some([name, tier]))
}

/// The column as a message names it.
pub fn describe(column: usize, names: Option<&Names>) -> String {
    match names.map(|names| names.get(column)) {
        Some(name) if !name.is_empty() => format!("column {} ({})", column + 1, quoted(name)),
        _ => format!("column {}", column + 1),
    }
}

/// `--name` may be meant for another file, where this one has the usual header.
fn name_column(given: &GivenColumns, names: Option<&Names>) -> Result<usize> {
    let is_here = |column: &&Column| {
        column.index.is_some()
            || names.is_some_and(|names| !columns_called(names, &column.name).is_empty())
    };
    let usual = Column { name: NAME.into(), index: None };
    look_up(given.name.as_ref().filter(is_here).unwrap_or(&usual), names, "--name")
}

fn look_up(column: &Column, names: Option<&Names>, flag: &'static str) -> Result<usize> {
    let (cause, remedy) = match (column.index, names) {
        (Some(index), Some(names)) if index >= names.len() => (
            format!("there is no {column}"),
            format!("the header has {} cells; correct {flag}", names.len()),
        ),
        (Some(index), _) => return Ok(index),
        (None, None) => {
            (format!("the file has no header with {column}"), format!("give {flag} its number"))
        }
        (None, Some(names)) => match columns_called(names, &column.name)[..] {
            [] => return Err(missing_column(&column.name, names.iter())),
            [index] => return Ok(index),
            [a, b, ..] => (
                format!("{column} could be column {} or {}", a + 1, b + 1),
                format!("give {flag} its number"),
            ),
        },
    };
    Err(Error::bad_input(cause).note(remedy))
}

/// For each column but that of the names, how many of `rows` have a tier there.
fn count_tiers<'a, R: ListRules>(rows: impl Iterator<Item = Row<'a>>, name: usize) -> Vec<usize> {
    let mut counts = Vec::new();
    for row in rows {
        for column in (0..row.width()).filter(|&column| column != name) {
            if is_tier::<R>(&row.value(column)) {
                counts.resize(counts.len().max(column + 1), 0);
                counts[column] += 1;
            }
        }
    }
    counts
}

/// The column with the most tiers. It is an error if another has nearly as many.
fn tier_column<R: ListRules>(counts: &[usize], names: Option<&Names>) -> Result<usize> {
    let tier = R::TIER;
    // Cells past the header are those of a row that has shifted.
    let counts = &counts[..counts.len().min(names.map_or(usize::MAX, Names::len))];
    let most = counts.iter().copied().max().unwrap_or(0);
    let mut columns: Vec<_> =
        (0..counts.len()).filter(|&column| CLEAR_LEAD * counts[column] > most).collect();
    if let Some(names) = names.filter(|_| most == 0) {
        // Its rows will then say what is wrong with them.
        columns = columns_called(names, tier);
    }
    let cause = match columns[..] {
        [column] => return Ok(column),
        [] => format!("no column has a valid {tier} in the first rows"),
        [a, b, ..] => {
            format!("the {tier} could be in {} or {}", describe(a, names), describe(b, names))
        }
    };
    Err(Error::bad_input(cause)
        .note(format!("say which column holds it with {} COLUMN", R::TIER_FLAG)))
}
