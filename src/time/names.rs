//! The English names of months and weekdays, found with no branch on which one it is.

pub const MONTH_NAMES: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub static MONTHS: Names = Names::new(&MONTH_NAMES);
pub static WEEKDAYS: Names =
    Names::new(&["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]);

/// The length of a name that is cut short, such as `Mar`.
pub const SHORT: usize = 3;

const LOWER_CASE: u128 = u128::from_le_bytes([0x20; 16]);

/// A hash table of names, by their first three letters.
#[derive(Debug)]
pub struct Names([Name; 16]);

#[derive(Clone, Copy, Debug)]
pub struct Name {
    letters: u128,
    pub len: usize,
    /// From 1.
    pub number: u8,
}

impl Names {
    const fn new(names: &[&str]) -> Self {
        let mut slots = [Name { letters: 0, len: SHORT, number: 0 }; 16];
        let mut index = 0;
        while index < names.len() {
            let (mut bytes, len) = ([0; 16], names[index].len());
            bytes.split_at_mut(len).0.copy_from_slice(names[index].as_bytes());
            let letters = u128::from_le_bytes(bytes);
            assert!(slots[slot(letters)].number == 0, "two names share a slot");
            index += 1;
            slots[slot(letters)] = Name { letters, len, number: index as u8 };
        }
        Self(slots)
    }

    /// The only name that `text` can start with, and how many of its letters it has, in any case.
    #[inline(always)]
    pub fn closest(&self, text: [u8; 16]) -> (&Name, usize) {
        let text = u128::from_le_bytes(text) | LOWER_CASE;
        let name = &self.0[slot(text)];
        (name, (text ^ name.letters).trailing_zeros() as usize / 8)
    }

    /// The number of the name that is cut to these letters.
    #[inline(always)]
    pub fn short(&self, [a, b, c]: [u8; SHORT]) -> Option<i32> {
        let text = u32::from_le_bytes([a, b, c, 0]) | 0x20_2020;
        let name = &self.0[slot(text.into())];
        (name.letters as u32 & 0xff_ffff == text).then_some(name.number.into())
    }
}

#[inline(always)]
const fn slot(letters: u128) -> usize {
    ((letters as u32 & 0xff_ffff).wrapping_mul(0x62f5_680c) >> 28) as usize
}
