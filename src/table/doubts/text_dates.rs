//! Dates and times that a key compares as text, where that is not their order in time.

use jiff::fmt::strtime::BrokenDownTime;

use super::Finding;
use super::values::{MAX_RECORDS, is_missing};
use crate::doubt::Doubt;
use crate::error::quoted;
use crate::format::{Value, ValueKind};
use crate::key::number::is_any_number;
use crate::table::detect::{Layout, Sample};
use crate::time::TimeSettings;

/// Common dates that `:date` reads only with `--date-format`, by their first word.
const YEAR_LAST: [&str; 10] = [
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y",
    "%m/%Y", "%b-%y",
];

/// Likewise parts of dates and times of day, by the whole value.
const PARTIAL: [&str; 9] =
    ["%b %d", "%d %b", "%d-%b", "%b %Y", "%B %Y", "%H:%M", "%T", "%I:%M %p", "%I:%M:%S %p"];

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

    /// The first time that may be out of order, if the key has nothing but times in this sample.
    pub fn check(&mut self, sample: &Sample, layout: &Layout) -> Option<Finding> {
        let source = *layout.sources.get(self.key)?;
        let mut times = Vec::new();
        for row in layout.records(sample).take(MAX_RECORDS) {
            let read = |value: Value| {
                (!is_missing(sample, value.text.bytes())).then(|| Written::read(value))
            };
            if let Some(time) = row.with_value(source, read).flatten() {
                times.push((row.span.start, time?));
            }
        }
        for (start, time) in times {
            let longest = self.longest.get_or_insert_with(|| time.clone());
            if time.text != longest.text && !time.sorts_as_text_beside(longest) {
                return Some(finding(sample, self.key, start, [longest, &time]));
            }
            if time.digits().len() > longest.digits().len() {
                *longest = time;
            }
        }
        None
    }
}

fn finding(sample: &Sample, key: usize, start: usize, times: [&Written; 2]) -> Finding {
    let column = &sample.keys.columns[key];
    let [first, second] = times.map(|time| quoted(&time.text));
    let cause =
        format!("{column} is compared as text, which may put {first} and {second} out of order");
    let has_pattern = sample.keys.order.values.date_format.is_some();
    let remedy = match times[0].form.max(times[1].form) {
        Form::InBrackets => "to order a log by time, use -k time:date in place of this key",
        Form::Partial | Form::YearLast if !has_pattern => {
            "to order by time, add :date to the key, and say how to read it with --date-format"
        }
        _ => "to order by time, add :date to the key",
    };
    Finding::new(Doubt::DatesAsText, start, cause, remedy)
}

/// A date or time, as it is written.
#[derive(Clone)]
struct Written {
    text: Vec<u8>,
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
        let is_standard = |text| TimeSettings::default().parse(text).is_some();
        let form = if matches!(value.kind, ValueKind::Time(_)) || is_standard(text) {
            Form::Standard
        } else if let Some(rest) = text.strip_prefix(b"[") {
            text = rest.strip_suffix(b"]").unwrap_or(rest);
            is_standard(text).then_some(Form::InBrackets)?
        } else if has_year_last(text) {
            Form::YearLast
        } else {
            PARTIAL.iter().any(|pattern| fits(pattern, text)).then_some(Form::Partial)?
        };
        Some(Self { text: text.to_vec(), form })
    }

    /// All but the `suffix`.
    fn digits(&self) -> &[u8] {
        &self.text[..self.text.len() - self.suffix().len()]
    }

    /// What follows the time of day, such as its offset.
    fn suffix(&self) -> &[u8] {
        let clock = self.text.iter().position(|byte| b":T".contains(byte));
        let rest = clock.map_or(&[][..], |clock| &self.text[clock + 1..]);
        let is_clock = |byte: &&u8| byte.is_ascii_digit() || b":.,".contains(byte);
        &rest[rest.iter().take_while(is_clock).count()..]
    }

    /// Whether it is all numbers of fixed widths, from the largest unit down.
    fn is_sortable(&self) -> bool {
        let digits = self.digits();
        let has_names =
            digits.iter().any(|byte| byte.is_ascii_alphabetic() && !b"TW".contains(byte));
        let suffix = self.suffix().trim_ascii_start().to_ascii_uppercase();
        let is_twelve_hour = suffix.starts_with(b"AM") || suffix.starts_with(b"PM");
        // After the hour, only a fraction can be one digit. So can the day of an ISO week.
        let up_to_hour = digits.split(|byte| b":W".contains(byte)).next().unwrap_or_default();
        let is_unpadded = !is_any_number(digits)
            && up_to_hour.split(|byte| !byte.is_ascii_digit()).any(|number| number.len() == 1);
        !(self.form == Form::YearLast || has_names || is_twelve_hour || is_unpadded)
    }

    fn sorts_as_text_beside(&self, other: &Self) -> bool {
        let mut pair = [self, other];
        pair.sort_by_key(|time| time.digits().len());
        let [short, long] = pair;
        let is_alike = |(a, b): (&u8, &u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        let has_one_format = short.digits().iter().zip(long.digits()).all(is_alike);
        let is_date_alone = short.suffix().is_empty() && !short.text.contains(&b':');
        let has_one_offset = is_date_alone || short.suffix() == long.suffix();
        // `:00Z` sorts after `:00.5Z`, but `:00+01` before `:00.5+01`.
        let further = long.digits().get(short.digits().len());
        let short_is_first = further.is_none() || short.suffix().first() < further;
        pair.iter().all(|time| time.is_sortable())
            && has_one_format
            && has_one_offset
            && short_is_first
    }
}

fn has_year_last(text: &[u8]) -> bool {
    let day = text.split(|&byte| byte == b' ').next().unwrap_or_default();
    // `%y` would also take the last part of `1/2/3`.
    matches!(day, [.., b'0'..=b'9', b'0'..=b'9'])
        && YEAR_LAST.iter().any(|pattern| fits(pattern, day))
}

fn fits(pattern: &str, text: &[u8]) -> bool {
    // `%Y` would also take the last part of `1.2.10`.
    let is_recent =
        |time: BrokenDownTime| time.year().is_none_or(|year| (1900..2200).contains(&year));
    BrokenDownTime::parse(pattern, text).is_ok_and(is_recent)
}
