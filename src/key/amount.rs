//! A number with a unit, as sizes and durations are written, counted in some very small unit.

use std::sync::Arc;

use super::decimal::Decimal;
use super::number::{self, Number, in_ascii};
use crate::format::Value;
use crate::memory::{Buffer, Span};
use crate::time::{POWERS_OF_TEN, leading_number};

/// No amount is longer, so a huge cell is refused without being decoded.
const MAX_LEN: usize = 256;

/// What an amount measures: a size or a duration.
pub struct Quantity {
    /// For messages, as in "is not a size" and "the column has sizes".
    pub noun: &'static str,
    pub plural: &'static str,
    pub examples: &'static str,
    /// Those that the fast path knows, with bars between them.
    pub usual_units: &'static str,
    /// The count that a value stands for. Call it through [`Self::parse`].
    pub count: fn(&[u8], Decimal) -> Option<i128>,
    /// Whether the point in `1.234` is the decimal mark, although it could part groups too.
    pub favours_point: bool,
}

impl Quantity {
    pub fn parse(&self, value: &[u8], mark: Decimal) -> Option<i128> {
        if value.len() > MAX_LEN { None } else { (self.count)(value, mark) }
    }

    /// Under either decimal mark.
    pub fn fits(&self, value: &[u8]) -> bool {
        Decimal::either(|mark| self.parse(value, mark).is_some())
    }

    /// Whether `value` is taken to have a decimal point, although a comma would give a count too.
    pub fn shows_point(&self, value: &[u8]) -> bool {
        let differs = |count| Some(count) != self.parse(value, Decimal::Comma);
        self.favours_point
            && value.contains(&b'.')
            && self.parse(value, Decimal::Point).is_some_and(differs)
    }
}

#[derive(Clone)]
pub struct AmountKey {
    pub quantity: &'static Quantity,
    pub mark: Decimal,
    pub units: Arc<UsualUnits>,
}

impl AmountKey {
    pub fn new(quantity: &'static Quantity, mark: Decimal) -> Self {
        Self { quantity, mark, units: Arc::new(UsualUnits::new(quantity)) }
    }

    pub fn count(&self, value: Value) -> Option<i128> {
        self.quantity.parse(value.text.bytes(), number::mark_of(value, self.mark))
    }

    pub fn encode(&self, value: Value, key: &mut Buffer) -> Option<()> {
        let len = write_count(self.count(value)?, false, key.fixed_spare());
        key.advance(len);
        Some(())
    }
}

/// The fast twin of [`Quantity::count`], for plain digits and one unit. It has a slot for each
/// unit's packed name and what that counts.
pub struct UsualUnits([(u64, u64); 128]);

impl UsualUnits {
    fn new(quantity: &Quantity) -> Self {
        let mut units = [(0, 0); 128];
        for name in
            quantity.usual_units.split('|').flat_map(|unit| [unit.into(), format!(" {unit}")])
        {
            let count = quantity.parse(format!("1{name}").as_bytes(), Decimal::Point);
            if let Some(((slot, name), Ok(count))) =
                Self::slot_of(name.as_bytes().into()).zip(count.map(u64::try_from))
            {
                units[slot] = (name, count);
            }
        }
        Self(units)
    }

    /// The slot of a name, and the name as one word.
    #[inline(always)]
    fn slot_of(name: Span) -> Option<(usize, u64)> {
        // With this factor, no two units of one quantity share a slot.
        const FACTOR: u64 = 0xb2d3_d8f8_653e_7187;
        let end = 1u64.checked_shl(8 * name.len().min(8) as u32)?;
        let name = u64::from_le_bytes(name.load()) & (end - 1) | end;
        Some(((name.wrapping_mul(FACTOR) >> 57) as usize, name))
    }

    /// The count, and two bytes that tell `text` from all others of that count. The first is not zero.
    #[inline(always)]
    pub fn read(&self, text: Span, mark: Decimal) -> Option<(i128, [u8; 2])> {
        let (whole, whole_len) = leading_number(text);
        let mut rest = text.part(whole_len..text.len());
        let (mut fraction, mut fraction_len) = (0, 0);
        if let [first, b'0'..=b'9', ..] = *rest.bytes()
            && first == mark.byte()
        {
            (fraction, fraction_len) = leading_number(rest.part(1..rest.len()));
            rest = rest.part(1 + fraction_len..rest.len());
        }
        let (slot, name) = Self::slot_of(rest)?;
        let (known, unit) = self.0[slot];
        let scale = *POWERS_OF_TEN.get(fraction_len)?;
        // A count that was rounded would not tell the digits.
        if known != name || !(1..16).contains(&whole_len) || unit % scale != 0 {
            return None;
        }
        let count = i128::from(whole) * i128::from(unit) + i128::from(fraction * (unit / scale));
        Some((count, [0x80 | slot as u8, (whole_len << 4 | fraction_len) as u8]))
    }
}

/// Parts `1.5 GB` into `1.5 ` and `GB`.
pub fn split_unit(text: &str) -> (&str, &str) {
    let number = text.trim_end_matches(char::is_alphabetic);
    (number, &text[number.len()..])
}

/// `number` times `unit`, without the fraction that is left. Floats would round large counts.
pub fn count(number: &[u8], mark: Decimal, unit: u128) -> Option<i128> {
    let text = in_ascii(number);
    // `12%` and `$5M` are numbers, but not of this unit.
    if text.iter().any(|byte| matches!(byte, b'$' | b'%')) {
        return None;
    }
    let number = Number::parse(&text, mark).filter(|number| !number.infinite)?;
    let digit_count = number.digits().count() as i128;
    let whole_count = number.whole_digits().clamp(0, digit_count);

    let mut whole = 0u128;
    for digit in number.digits().take(whole_count as usize) {
        whole = whole.checked_mul(10)?.checked_add(digit.into())?;
    }
    // Long multiplication from the last digit, keeping only the carry.
    let mut fraction = 0;
    for digit in number.digits().rev().take((digit_count - whole_count) as usize) {
        fraction = (u128::from(digit) * unit + fraction) / 10;
    }
    let mut count = whole.checked_mul(unit)?.checked_add(fraction)?;

    // An exponent may have moved the mark past either end of the digits.
    let zeros = number.whole_digits() - whole_count;
    let power = u32::try_from(zeros.abs()).ok().and_then(|zeros| 10u128.checked_pow(zeros));
    if zeros < 0 {
        count = power.map_or(0, |power| count / power);
    } else if count > 0 {
        count = count.checked_mul(power?)?;
    }
    let count = i128::try_from(count).ok()?;
    Some(if number.negative { -count } else { count })
}

/// A byte for the sign and the length, then the count in that many bytes of two's complement.
/// Gives how many bytes that is.
#[inline(always)]
pub fn write_count(count: i128, descending: bool, key: &mut [u8; 17]) -> usize {
    let magnitude = if count < 0 { !count } else { count };
    let len = size_of::<i128>() - magnitude.leading_zeros() as usize / 8;
    let flip = -i128::from(descending);
    key[0] = flip as u8 ^ if count < 0 { 0x7f - len as u8 } else { 0x80 + len as u8 };
    key[1..].copy_from_slice(&(count ^ flip).unbounded_shl(128 - 8 * len as u32).to_be_bytes());
    1 + len
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::key::duration::DURATION;
    use crate::key::size::SIZE;
    use crate::key::testing::{pick, text_of};

    fn compare_twins(quantity: &Quantity) {
        let mut rng = fastrand::Rng::with_seed(24);
        let (units, names) =
            (UsualUnits::new(quantity), Vec::from_iter(quantity.usual_units.split('|')));
        for text in names.iter().flat_map(|name| [format!("1{name}"), format!("1 {name}")]) {
            assert!(units.read(text.as_bytes().into(), Decimal::Point).is_some(), "{text}");
        }
        let pieces = ["0", "0", "1", "5", "000", "60", "999999999", ".", ".", ",", " "];
        for mark in [Decimal::Point, Decimal::Comma] {
            let mut seen = BTreeMap::new();
            for _ in 0..10_000 {
                let text = text_of(&mut rng, &pieces, 5) + pick(&mut rng, &names);
                let padded = text.clone() + pick(&mut rng, &["", "5s", ".5", "s"]);
                let fast = units.read(Span::new(padded.as_bytes(), 0..text.len()), mark);
                let Some((count, spelling)) = fast else { continue };
                assert_eq!(Some(count), quantity.parse(text.as_bytes(), mark), "{text}");
                assert_eq!(*seen.entry((count, spelling)).or_insert(text.clone()), text);
            }
            assert!(seen.len() > 500, "{}", seen.len());
        }
    }

    #[test]
    fn the_fast_path_agrees_and_keeps_texts_apart() {
        compare_twins(&DURATION);
        compare_twins(&SIZE);
    }

    #[test]
    fn exponents_and_long_fractions_are_exact() {
        let count = |text: &str| count(text.as_bytes(), Decimal::Point, 1024);
        assert_eq!(count("9007199254740993"), Some(9_007_199_254_740_993 * 1024));
        assert_eq!(count("0.0009765625"), Some(1));
        assert_eq!(count("0.00097656249999999999999999999999999999999999999"), Some(0));
        assert_eq!(count("-1.5e3"), Some(-1500 * 1024));
        assert_eq!(count("25e-4"), Some(2));
        assert_eq!([count("1e-99999999999"), count("0e99999999999")], [Some(0); 2]);
        assert_eq!([count("1e36"), count("1e99999999999"), count("inf")], [None; 3]);
    }
}
