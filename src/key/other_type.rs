//! Naming the type that a refused value would fit.

use super::column_type::ColumnType;
use super::encoder::Encoder;
use super::options::ValueOptions;
use super::size::SIZE;
use super::version::is_version;

impl Encoder {
    /// The remedy for a refused `value`: the type that a column of such values would take.
    pub(super) fn other_type(&self, value: &[u8]) -> Option<&'static str> {
        if self.needs_flag(value) || self.times().is_some_and(|times| times.pattern().is_some()) {
            return None;
        }
        // `31012024`, `5.3.24` and `Mar2024` would not sort by time as anything but dates. Five digits
        // are the most that a spreadsheet's count of days has.
        let may_be_date =
            self.is_date() && (value.len() > 5 || !value.iter().all(u8::is_ascii_digit));
        Some(match ColumnType::of(&[value], &ValueOptions::default()).ok()? {
            ColumnType::Address => "for IP addresses, use :ip",
            ColumnType::Duration if SIZE.fits(value) => {
                "for sizes, use :size; for durations, use :duration"
            }
            ColumnType::Duration => "for durations, use :duration",
            ColumnType::Size => "for sizes, use :size",
            ColumnType::Text
                if is_release(value)
                    && (!may_be_date || value.iter().any(u8::is_ascii_alphabetic)) =>
            {
                "for versions, use :version"
            }
            _ if may_be_date => return None,
            ColumnType::Number => "for plain numbers, use :num",
            ColumnType::Date(_) | ColumnType::AmbiguousDate => {
                "for dates, use :date, and if need be --date-format"
            }
            ColumnType::Text | ColumnType::Level => {
                is_numbered_name(value).then_some("for text with digits, use :natural")?
            }
        })
    }
}

/// Such as `chr10`. `:natural` would put a fraction, a sign or a unit in the wrong order.
fn is_numbered_name(value: &[u8]) -> bool {
    value.first().is_some_and(u8::is_ascii_alphabetic)
        && value.iter().any(u8::is_ascii_digit)
        && !value.iter().any(|byte| b"., ".contains(byte))
}

/// `10-20`, `0.5-1.25` and `10.0.0.256` are versions too, but nobody means them so.
fn is_release(value: &[u8]) -> bool {
    let numbers = value.iter().take_while(|&&byte| byte != b'-');
    is_version(value) && (value[0] == b'v' || numbers.filter(|&&byte| byte == b'.').count() == 2)
}

#[cfg(test)]
mod tests {
    use crate::key::testing::Subject;

    #[test]
    fn a_value_of_another_type_names_that_type() {
        for (key, value, remedy) in [
            ("k:num", "1.5G", "use :size"),
            ("k:num", "250ms", "use :duration"),
            ("k:num", "5m", "use :size; for durations, use :duration"),
            ("k:num", "21:31", "use :duration"),
            ("k:num", "10.0.0.9", "use :ip"),
            ("k:num", "192.168.100.200", "use :ip"),
            ("k:num", "v1.2", "use :version"),
            ("k:num", "1.2.10", "use :version"),
            ("k:num", "2024-03-05", "use :date"),
            ("k:num", "31.01.2024", "--date-format"),
            ("k:num", "chr10", "use :natural"),
            ("k:size", "1h30m", "use :duration"),
            ("k:size", "1,5G", "--decimal comma"),
            ("k:duration", "90", "use :num"),
            ("k:date", "45356", "use :num"),
            ("k:date", "1.5G", "use :size"),
            ("k:date", "1.2.3-rc1", "use :version"),
            ("k:ip", "1.2.3", "use :version"),
            ("k:version", "::1", "use :ip"),
            ("k:ip", "\\N", "--missing '\\N'"),
            ("k:size", "--", "--missing='--'"),
        ] {
            let message = Subject::new(key).refusal(value);
            assert!(message.contains(remedy), "{message}");
        }
    }

    #[test]
    fn no_remedy_leads_to_a_wrong_order() {
        for (key, value) in [
            ("k:num", "1.5 kg"),
            ("k:num", "10-20"),
            ("k:num", "0.5-1.25"),
            ("k:date", "31.01.2024"),
            ("k:date", "5.3.24"),
            ("k:date", "31-01-24"),
            ("k:date", "31012024"),
            ("k:date", "3.2024"),
            ("k:date", "Mar2024"),
            ("k:ip", "10.0.0.256"),
            ("k:version", "1.0.dev1"),
        ] {
            let message = Subject::new(key).refusal(value);
            assert!(!message.contains("use :"), "{message}");
        }
    }
}
