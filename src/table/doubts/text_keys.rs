//! Dates and numbers that a key compares as text, where that is not their order.

use jiff::fmt::strtime::BrokenDownTime;

use super::finding::Finding;
use crate::error::{printable, quoted};
use crate::format::{Value, ValueKind};
use crate::key::Decimal;
use crate::key::number::{self, is_any_number};
use crate::memory::Buffer;
use crate::table::detect::Layout;
use crate::table::keys::Keys;
use crate::table::sample::{Kind, MAX_RECORDS, Sample, is_nearly_all};
use crate::table::source::KeySource;
use crate::time::TimeSettings;

/// Common dates whose year is last, by their first word.
const YEAR_LAST: [&str; 10] = [
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y",
    "%m/%Y", "%b-%y",
];

/// Parts of dates and times of day, by the whole value.
const PARTIAL: [&str; 9] =
    ["%b %d", "%d %b", "%d-%b", "%b %Y", "%B %Y", "%H:%M", "%T", "%I:%M %p", "%I:%M:%S %p"];

/// Each costs a pass over the sample.
const MAX_KEYS: usize = 8;

/// The first few keys, from `first` on, in which even digits compare one by one.
pub fn from(keys: &Keys, first: usize) -> impl Iterator<Item = usize> {
    let given = &keys.order.keys;
    (first..given.len()).filter(|&key| given[key].compares_characters()).take(MAX_KEYS)
}

/// A text key has nothing but numbers in the sample, and two of them in the wrong order.
pub fn numbers(sample: &Sample, layout: &Layout) -> Option<Finding> {
    // Such a key only makes groups.
    let first = usize::from(sample.keys.order.limit_per_tier.is_some());
    from(sample.keys, first).find_map(|key| {
        let source = layout.sources.get(key).filter(|&&source| source != KeySource::Record)?;
        let mut values = Vec::new();
        for row in layout.records(sample) {
            let value = row.start_of_value(*source);
            if !value.is_empty() {
                values.push(is_any_number(&value).then_some((value, row.span.start))?);
            }
        }
        values.sort_unstable();
        let mark = values.iter().find_map(|(value, _)| Decimal::shown_by(value));
        let mut key_bytes = Buffer::new();
        let amount = |(value, _): &(Vec<u8>, usize)| {
            key_bytes.clear();
            number::encode(value, mark.unwrap_or(Decimal::Point), false, &mut key_bytes);
            key_bytes.to_vec()
        };
        let amounts: Vec<_> = values.iter().map(amount).collect();
        let at = amounts.array_windows().position(|[earlier, later]| earlier > later)?;
        let ((larger, start), (smaller, _)) = (&values[at], &values[at + 1]);
        let column = &sample.keys.columns[key];
        let [larger, smaller] = [larger, smaller].map(quoted);
        let cause =
            format!("{column} is compared as text, in which {larger} is less than {smaller}");
        let name = printable(column.name.as_bytes(), 60);
        Some(Finding::new(
            *start,
            cause,
            format!("to order by number, write the key as {name}:num"),
        ))
    })
}

/// Watches one text key through the samples of all files, since each may have a format of its own.
pub struct TextDates {
    key: usize,
    /// The most precise time so far. All the others sort rightly beside it.
    longest: Option<Written>,
}

impl TextDates {
    pub fn new(key: usize) -> Self {
        Self { key, longest: None }
    }

    /// The first time that may be out of order, if nearly all the key's values here are times.
    pub fn check(&mut self, sample: &Sample, layout: &Layout) -> Option<Finding> {
        let source = *layout.sources.get(self.key)?;
        let read = |value: Value| match Kind::of(sample, value.text.bytes()) {
            Kind::Empty | Kind::Missing => None,
            _ => Some(Written::read(value)),
        };
        let mut times = Vec::new();
        let mut others = 0;
        for row in layout.records(sample).take(MAX_RECORDS) {
            match row.with_value(source, read).flatten() {
                Some(Some(time)) => times.push((row.span.start, time)),
                Some(None) => others += 1,
                None => {}
            }
            // Most text is no date, and trying each pattern on it is slow.
            if !is_nearly_all(MAX_RECORDS - others, MAX_RECORDS) {
                return None;
            }
        }
        if !is_nearly_all(times.len(), times.len() + others) {
            return None;
        }
        for (start, time) in times {
            let longest = self.longest.get_or_insert_with(|| time.clone());
            if time.text != longest.text && !time.sorts_as_text_beside(longest) {
                return Some(self.finding(sample, start, &time));
            }
            if time.shape.len() > longest.shape.len() {
                *longest = time;
            }
        }
        None
    }

    fn finding(&self, sample: &Sample, start: usize, time: &Written) -> Finding {
        let other = self.longest.as_ref().unwrap_or(time);
        let column = &sample.keys.columns[self.key];
        let [first, second] = [other, time].map(|time| quoted(&time.text));
        let cause = format!(
            "{column} is compared as text, which may put {first} and {second} out of order"
        );
        let has_pattern = sample.keys.order.values.date_format.is_some();
        let remedy = match time.form.max(other.form) {
            Form::InBrackets => "to order a log by time, use -k time:date in place of this key",
            Form::Partial | Form::YearLast if !has_pattern => {
                "to order by time, add :date to the key, and if need be --date-format"
            }
            _ => "to order by time, add :date to the key",
        };
        Finding::new(start, cause, remedy)
    }
}

/// A date or time, as it is written.
#[derive(Clone)]
struct Written {
    text: Vec<u8>,
    /// The date and the time of day, with a zero for each digit.
    shape: Vec<u8>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    /// `:date` reads it with no flag.
    Standard,
    Partial,
    YearLast,
    /// As the fourth word of an access log is.
    InBrackets,
}

impl Written {
    fn read(value: Value) -> Option<Self> {
        let mut text = value.text.bytes();
        text.iter().find(|byte| byte.is_ascii_digit())?;
        let is_standard = |text| TimeSettings::default().parse(text).is_some();
        let day = text.split(|&byte| byte == b' ').next()?;
        // `%y` would also take the last part of `1/2/3`.
        let may_end_in_year = matches!(day, [.., b'0'..=b'9', b'0'..=b'9']);
        let form = if may_end_in_year && fits(&YEAR_LAST, day) {
            Form::YearLast
        } else if matches!(value.kind, ValueKind::Time(_)) || is_standard(text) {
            Form::Standard
        } else if let Some(rest) = text.strip_prefix(b"[") {
            text = rest.strip_suffix(b"]").unwrap_or(rest);
            is_standard(text).then_some(Form::InBrackets)?
        } else {
            fits(&PARTIAL, text).then_some(Form::Partial)?
        };
        let clock =
            text.iter().position(|byte| b":T".contains(byte)).map_or(text.len(), |at| at + 1);
        let is_clock = |byte: &&u8| byte.is_ascii_digit() || b":.,".contains(byte);
        let end = clock + text[clock..].iter().take_while(is_clock).count();
        let shape = text[..end].iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        Some(Self { text: text.to_vec(), shape: shape.collect(), form })
    }

    /// What follows the time of day, such as its offset.
    fn suffix(&self) -> &[u8] {
        &self.text[self.shape.len()..]
    }

    /// Whether it is all numbers of fixed widths, from the largest unit down.
    fn is_sortable(&self) -> bool {
        let has_names =
            self.shape.iter().any(|byte| byte.is_ascii_alphabetic() && !b"TW".contains(byte));
        let suffix = self.suffix().trim_ascii_start().to_ascii_uppercase();
        let is_twelve_hour = suffix.starts_with(b"AM") || suffix.starts_with(b"PM");
        // After the hour, only a fraction can be one digit. So can the day of an ISO week.
        let up_to_hour = self.shape.split(|byte| b":W".contains(byte)).next().unwrap_or_default();
        let is_unpadded = !is_any_number(&self.shape)
            && up_to_hour.split(|&byte| byte != b'0').any(|number| number.len() == 1);
        !(self.form == Form::YearLast || has_names || is_twelve_hour || is_unpadded)
    }

    /// Whether both are sortable, with one offset, and the one shape is the start of the other.
    fn sorts_as_text_beside(&self, other: &Self) -> bool {
        let mut pair = [self, other];
        pair.sort_by_key(|time| time.shape.len());
        let [short, long] = pair;
        let is_date_alone = short.suffix().is_empty() && !short.shape.contains(&b':');
        // `:00Z` sorts after `:00.5Z`, but `:00+01` before `:00.5+01`.
        let further = long.shape.get(short.shape.len());
        pair.iter().all(|time| time.is_sortable())
            && long.shape.starts_with(&short.shape)
            && (is_date_alone || short.suffix() == long.suffix())
            && (further.is_none() || short.suffix().first() < further)
    }
}

fn fits(patterns: &[&str], text: &[u8]) -> bool {
    // `%Y` would also take the last part of `1.2.10`.
    let is_recent =
        |time: BrokenDownTime| time.year().is_none_or(|year| (1900..2200).contains(&year));
    patterns.iter().any(|pattern| BrokenDownTime::parse(pattern, text).is_ok_and(is_recent))
}
