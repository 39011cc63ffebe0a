//! What the sampled columns of a table add up to, by which a total is told from a record.

use crate::key::Decimal;
use crate::key::number::is_number;
use crate::table::sample::MAX_RECORDS;

/// How far a total may be from the sum, as a share of it. Both have been rounded.
const TOLERANCE: f64 = 1e-7;

pub struct Sums {
    columns: Vec<Column>,
    records: usize,
    usual_mark: Decimal,
}

#[derive(Default)]
struct Column {
    /// How many of the first records have something in it.
    filled: usize,
    /// That of the first number that shows one.
    mark: Option<Decimal>,
    sum: f64,
    /// The sum and the largest of the numbers without their signs.
    magnitude: f64,
    largest: f64,
    last: Option<f64>,
    /// False if it only numbers the rows: 3 is no total of 1 and 2.
    has_amounts: bool,
}

impl Sums {
    pub fn new(usual_mark: Decimal) -> Self {
        Self { columns: Vec::new(), records: 0, usual_mark }
    }

    pub fn add(&mut self, record: impl ExactSizeIterator<Item = Vec<u8>>) {
        self.records += 1;
        self.columns.resize_with(record.len().max(self.columns.len()), Column::default);
        for (column, value) in self.columns.iter_mut().zip(record) {
            column.filled += usize::from(!value.is_empty() && self.records <= MAX_RECORDS);
            column.add(&value, self.usual_mark);
        }
    }

    /// Whether `row`, which follows `above`, leaves out a cell that records have, and has the sum of
    /// a column of several amounts.
    pub fn are_in(&self, row: &[Vec<u8>], above: &[Vec<u8>], has_all_records: bool) -> bool {
        let is_sum = |(at, column, total): (usize, &Column, f64)| {
            let previous = above.get(at).and_then(|value| column.read(value, self.usual_mark));
            let matches = if has_all_records {
                column.has_sum(total)
            } else {
                // Ids and running totals outgrow the sample's sum too, but in small steps.
                total.abs() >= column.magnitude
                    && previous.is_some_and(|previous| total.abs() > 2.0 * previous.abs())
            };
            matches && column.magnitude > column.largest && column.has_amounts
        };
        let mut cells = row.iter().zip(&self.columns);
        cells.any(|(value, column)| {
            value.is_empty() && column.filled == self.records.min(MAX_RECORDS)
        }) && self.numbers_in(row).any(is_sum)
    }

    /// Whether `row` has numbers, and records have larger ones in each of their columns.
    pub fn exceed(&self, row: &[Vec<u8>]) -> bool {
        let is_too_small = |(_, column, total): (_, &Column, f64)| {
            total.abs() < column.largest && !column.has_sum(total)
        };
        self.numbers_in(row).next().is_some() && self.numbers_in(row).all(is_too_small)
    }

    /// Whether `row` has a number above all those in a column of several amounts.
    pub fn may_add_up_to(&self, row: &[Vec<u8>]) -> bool {
        self.numbers_in(row)
            .any(|(_, column, total)| column.has_amounts && total.abs() > column.largest)
    }

    fn numbers_in(&self, row: &[Vec<u8>]) -> impl Iterator<Item = (usize, &Column, f64)> {
        let cells = row.iter().zip(&self.columns).enumerate();
        cells.filter_map(|(at, (value, column))| {
            Some((at, column, column.read(value, self.usual_mark)?))
        })
    }
}

impl Column {
    fn add(&mut self, value: &[u8], usual_mark: Decimal) {
        self.mark = self.mark.or_else(|| Decimal::shown_by(value));
        let Some(number) = self.read(value, usual_mark) else { return };
        self.sum += number;
        self.magnitude += number.abs();
        self.largest = self.largest.max(number.abs());
        self.has_amounts |= self.last.replace(number).is_some_and(|last| number != last + 1.0);
    }

    fn has_sum(&self, total: f64) -> bool {
        (total - self.sum).abs() <= TOLERANCE * self.magnitude
    }

    /// Roughly what `:num` reads in `value`.
    fn read(&self, value: &[u8], usual_mark: Decimal) -> Option<f64> {
        let mark = self.mark.unwrap_or(usual_mark);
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
