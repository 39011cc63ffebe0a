//! Naming the type that a refused value would fit.

use super::amount::Quantity;
use super::decimal::Decimal;
use super::duration::Duration;
use super::size::Size;
use super::{date, ip, number, version};

/// The remedy for a value that some type would put in the right order.
pub fn other_type(value: &[u8]) -> Option<&'static str> {
    let remedy = if ip::is_address(value) {
        "for IP addresses, use :ip"
    } else if number::is_any_number(value) {
        "for plain numbers, use :num"
    } else if date::is_date(value) && !Duration::fits(value) {
        "for dates and times, use :date"
    } else if date::may_be_date(value) {
        "for dates, use :date, and if need be --date-format"
    } else if Size::fits(value) && Duration::fits(value) {
        "for sizes, use :size; for durations, use :duration"
    } else if Size::fits(value) {
        "for sizes, use :size"
    } else if Duration::fits(value) {
        "for durations, use :duration"
    } else if version::is_version(value) && !may_be_range(value) {
        "for versions, use :version"
    } else if is_numbered_name(value) {
        "for text with digits, use :natural"
    } else {
        return None;
    };
    Some(remedy)
}

/// Such as `chr10`. `:natural` would put a fraction, a sign or a unit in the wrong order.
fn is_numbered_name(value: &[u8]) -> bool {
    value.first().is_some_and(u8::is_ascii_alphabetic)
        && value.iter().any(u8::is_ascii_digit)
        && !value.iter().any(|byte| b"., ".contains(byte))
}

/// `10-20`, `0.5-1.25` and `555-1234` are versions too, but nobody means them so.
fn may_be_range(value: &[u8]) -> bool {
    let Some(hyphen) = value.iter().position(|&byte| byte == b'-') else { return false };
    let start = &value[..hyphen];
    let is_number = |text| number::is_number(text, Decimal::Point);
    is_number(start) && (!start.contains(&b'.') || is_number(&value[hyphen + 1..]))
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
