//! What the sampled columns of a table add up to, by which a total is told from a record.

use crate::format::Cells;
use crate::key::Decimal;
use crate::key::number::is_number;
use crate::table::detect::Layout;
use crate::table::sample::{Kind, Sample};

/// How far a total may be from the sum, as a share of it. Both have been rounded.
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Default)]
pub struct Sums {
    columns: Vec<Column>,
    /// Whether all the records were sampled.
    is_complete: bool,
}

#[derive(Clone)]
struct Column {
    has_numbers: bool,
    /// Whether the first rows all have something in it.
    is_always_filled: bool,
    /// That of the first number that shows one.
    mark: Option<Decimal>,
    usual_mark: Decimal,
    sum: f64,
    /// The sum and the largest of the numbers without their signs.
    magnitude: f64,
    largest: f64,
    last: Option<f64>,
    /// False if it only numbers the rows: 3 is no total of 1 and 2.
    has_amounts: bool,
}

impl Sums {
    /// Ready to [add](Self::add) the records that start before `end`.
    pub fn new(sample: &Sample, layout: &Layout, end: usize) -> Self {
        let first_rows = layout.first_rows(sample);
        let first_rows = &first_rows[..first_rows.partition_point(|row| row.span.start < end)];
        let column = |at: usize| {
            let mut kinds = first_rows.iter().map(|row| row.kinds.get(at).copied());
            Column {
                has_numbers: kinds.clone().any(|kind| kind == Some(Kind::Number)),
                is_always_filled: kinds.all(|kind| kind.is_some_and(|kind| kind != Kind::Empty)),
                mark: None,
                usual_mark: if layout.separator() == Some(b';') {
                    Decimal::Comma
                } else {
                    Decimal::Point
                },
                sum: 0.0,
                magnitude: 0.0,
                largest: 0.0,
                last: None,
                has_amounts: false,
            }
        };
        let width = first_rows.iter().map(|row| row.kinds.len()).max().unwrap_or(0);
        Self { columns: (0..width).map(column).collect(), is_complete: sample.is_complete }
    }

    /// Adds the record whose `cells` are in `bytes`.
    pub fn add(&mut self, bytes: &[u8], cells: &(impl Cells + ?Sized)) {
        let mut scratch = Vec::new();
        let columns = self.columns.iter_mut().enumerate().take(cells.width());
        for (at, column) in columns.filter(|(_, column)| column.has_numbers) {
            column.add(cells.value(bytes, at, &mut scratch).text.bytes());
        }
    }

    /// Whether `row`, which follows `above`, leaves out a cell that records have, and has the sum of
    /// a column of several amounts.
    pub fn are_in(&self, row: &[Vec<u8>], above: &[Vec<u8>]) -> bool {
        let is_sum = |(at, column, total): (usize, &Column, f64)| {
            let previous = above.get(at).and_then(|value| column.read(value));
            let matches = if self.is_complete {
                column.has_sum(total)
            } else {
                // Ids and running totals outgrow the sample's sum too, but in small steps.
                total.abs() >= column.magnitude
                    && previous.is_some_and(|previous| total.abs() > 2.0 * previous.abs())
            };
            matches && column.magnitude > column.largest && column.has_amounts
        };
        let mut cells = row.iter().zip(&self.columns);
        cells.any(|(value, column)| value.is_empty() && column.is_always_filled)
            && self.numbers_in(row).any(is_sum)
    }

    /// Whether `row` has numbers, and records have larger ones in each of their columns.
    pub fn exceed(&self, row: &[Vec<u8>]) -> bool {
        let is_too_small = |(_, column, total): (_, &Column, f64)| {
            total.abs() < column.largest && !column.has_sum(total)
        };
        self.numbers_in(row).next().is_some() && self.numbers_in(row).all(is_too_small)
    }

    fn numbers_in(&self, row: &[Vec<u8>]) -> impl Iterator<Item = (usize, &Column, f64)> {
        let cells = row.iter().zip(&self.columns).enumerate();
        cells.filter_map(|(at, (value, column))| Some((at, column, column.read(value)?)))
    }
}

impl Column {
    fn add(&mut self, value: &[u8]) {
        self.mark = self.mark.or_else(|| Decimal::shown_by(value));
        let Some(number) = self.read(value) else { return };
        self.sum += number;
        self.magnitude += number.abs();
        self.largest = self.largest.max(number.abs());
        self.has_amounts |= self.last.replace(number).is_some_and(|last| number != last + 1.0);
    }

    fn has_sum(&self, total: f64) -> bool {
        (total - self.sum).abs() <= TOLERANCE * self.magnitude
    }

    /// Roughly what `:num` reads in `value`.
    fn read(&self, value: &[u8]) -> Option<f64> {
        let mark = self.mark.unwrap_or(self.usual_mark);
        let parse = |text: &[u8]| str::from_utf8(text).ok()?.parse::<f64>().ok();
        if let Some(plain) = parse(value).filter(|_| mark == Decimal::Point) {
            return plain.is_finite().then_some(plain);
        }
        let point = if mark == Decimal::Point { b'.' } else { b',' };
        let digits = value.iter().filter_map(|&byte| match byte {
            b'0'..=b'9' => Some(byte),
            _ => (byte == point).then_some(b'.'),
        });
        let amount = parse(&digits.collect::<Vec<_>>()).filter(|_| is_number(value, mark))?;
        Some(if value.iter().any(|byte| b"-(".contains(byte)) { -amount } else { amount })
    }
}
