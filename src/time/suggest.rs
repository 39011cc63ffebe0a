//! The `--date-format` patterns that would read a date written in numbers, for a message.

use jiff::fmt::strtime::BrokenDownTime;

const ORDERS: [&[&str]; 7] = [
    &["%d", "%m", "%Y"],
    &["%m", "%d", "%Y"],
    &["%d", "%m", "%y"],
    &["%m", "%d", "%y"],
    &["%y", "%m", "%d"],
    &["%d", "%m"],
    &["%m", "%d"],
];

const CLOCKS: [&str; 7] =
    ["", " %H:%M", " %H:%M:%S", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p", " %H%M%S"];

/// One pattern for each order of day, month and year that `text` allows.
pub fn patterns_for(text: &[u8]) -> Vec<String> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let separator = match (digits, text.get(digits)) {
        (6 | 8, _) => "",
        (_, Some(b'/')) => "/",
        (_, Some(b'.')) => ".",
        (_, Some(b'-')) => "-",
        _ => return Vec::new(),
    };
    let fitting = |order: &&[&str]| {
        // Two numbers alone are seldom a date.
        let clocks = if order.len() == 2 { &CLOCKS[1..] } else { &CLOCKS[..] };
        let mut patterns = clocks.iter().map(|clock| order.join(separator) + clock);
        patterns.find(|pattern| fits(pattern, text))
    };
    ORDERS.iter().filter_map(fitting).collect()
}

fn fits(pattern: &str, text: &[u8]) -> bool {
    // `%Y` would take the year 24 as it stands.
    BrokenDownTime::parse(pattern, text)
        .is_ok_and(|time| time.year().is_none_or(|year| year >= 1000 && time.to_date().is_ok()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::TimeSettings;

    #[test]
    fn each_pattern_reads_the_value_that_it_is_offered_for() {
        for (text, expected) in [
            ("1/2/2024", &["%d/%m/%Y", "%m/%d/%Y"][..]),
            ("13.01.2024 09:30", &["%d.%m.%Y %H:%M"]),
            ("1/13/2024 9:30:05 PM", &["%m/%d/%Y %I:%M:%S %p"]),
            ("17/06/09 20:10:41", &["%d/%m/%y %H:%M:%S", "%y/%m/%d %H:%M:%S"]),
            ("991130 203615", &["%y%m%d %H%M%S"]),
            ("10.30 16:49:06", &["%m.%d %H:%M:%S"]),
            ("31/02/2024", &[]),
            ("1.5", &[]),
            ("soon", &[]),
        ] {
            assert_eq!(patterns_for(text.as_bytes()), expected, "{text}");
            for pattern in expected {
                let settings = TimeSettings::new(Some(pattern), None, None).unwrap();
                assert!(settings.read(text.as_bytes()).is_some(), "{pattern}");
            }
        }
    }
}
