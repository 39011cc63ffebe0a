//! What to tell the user of a time that cannot be read, and the patterns that would read it.

use super::cursor::Cursor;
use super::day_order::DayOrder;
use super::given::Given;
use super::grammar::{Grammar, Style};
use super::parsed::Detail;
use super::pattern::Pattern;

/// Orders of a date's fields, by their letters in a pattern. A later row is tried only if nothing
/// in the earlier ones fits.
const FIELDS: [&[&str]; 3] = [&["dmY", "mdY", "Ymd"], &["dm", "md"], &["mY", "Ym", "Yj", "Y", ""]];

/// What `text` is not, as in "X is not ...", and the remedy.
pub fn explain(grammar: &Grammar, text: &[u8]) -> (String, String) {
    let parts = grammar.parts(text);
    if let Some(parts) = parts
        && let Some(order) = grammar.order.or_else(|| DayOrder::of([parts].into_iter()))
        && parts.lacks_century(order)
    {
        let remedy = format!("{}; there, %y puts 40 to 68 after 2000", how_to_read(text));
        return say("a date in a known century", remedy);
    }
    if let Some(order) = grammar.order.filter(|_| parts.is_some()) {
        let what = format!("a date in the order {}, which the first values have", order.name());
        return say(what, "correct it, or set such records aside with --rejects");
    }
    if let Some((style, found)) = grammar.longest(&Style::ALL, text) {
        let mut rest = Cursor(text[found.len..].trim_ascii_start());
        let is_name = (2..=5).contains(&rest.take(u8::is_ascii_uppercase).len());
        if found.detail == Detail::Full && found.time.is_some() && is_name && rest.0.is_empty() {
            let remedy = "if it is your zone's abbreviation, name the zone with --zone, \
                as in --zone America/Chicago for CST";
            return say("a time in a known zone", remedy);
        }
        if found.time.is_none()
            && found.len == text.len()
            && parts.is_none()
            && style != Style::Ambiguous
        {
            let remedy = "if the day comes before the month, say so with --date-format";
            return say("a day and time that exist", remedy);
        }
    }
    let is_number = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    let points = text.iter().filter(|&&byte| byte == b'.').count();
    if is_number && points < 2 && text.len() > "YYYYMMDD".len() && patterns_for(text).is_empty() {
        return say("a date", "an epoch has 10, 13, 16 or 19 digits; for another count use :num");
    }
    say("a date with one meaning", how_to_read(text))
}

fn say(what: impl Into<String>, remedy: impl Into<String>) -> (String, String) {
    (what.into(), remedy.into())
}

/// The remedy for a time that takes a pattern. It offers only such as read `text`.
pub fn how_to_read(text: &[u8]) -> String {
    match patterns_for(text).join("' or '").as_str() {
        "" => "say how to read it with --date-format, which knows months by their English names"
            .into(),
        patterns => format!("say how to read it with --date-format, such as '{patterns}'"),
    }
}

/// One pattern for each order of its fields that `text` allows.
fn patterns_for(text: &[u8]) -> Vec<String> {
    let grammar = Grammar::default();
    let fitting = |row: &&[&str]| {
        let patterns = row.iter().filter_map(|fields| fitting(text, fields, &grammar));
        Some(patterns.map(|pattern| pattern.text().into()).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    };
    let mut patterns = FIELDS.iter().find_map(fitting).unwrap_or_default();
    // `Mar-24` is a day or a month.
    if matches!(&patterns[..], [only] if only == "%b-%d") {
        patterns.push("%b-%y".into());
    }
    patterns
}

/// The pattern that reads `text` in `order`.
pub fn pattern_for(text: &[u8], order: DayOrder, grammar: &Grammar) -> Option<Pattern> {
    let place = DayOrder::ALL.iter().position(|&known| known == order)?;
    FIELDS[..2].iter().find_map(|row| fitting(text, row.get(place)?, grammar))
}

/// The patterns with a day and a month that have the shape of `text`. They may not read it.
pub fn descriptions(text: &[u8]) -> impl Iterator<Item = String> {
    let with_year_last = ["mdHMSY"];
    let orders = [FIELDS[0], FIELDS[1], &with_year_last].concat();
    orders.into_iter().filter_map(|fields| describe(text, fields))
}

/// The pattern with the `fields` of a date, and a time of day on either side, if it reads `text`.
fn fitting(text: &[u8], fields: &str, grammar: &Grammar) -> Option<Pattern> {
    let pattern = Pattern::new(&describe(text, fields)?, Given::default()).ok()?;
    pattern.parse(text, grammar)?;
    // Two numbers alone are seldom a date.
    let is_vague = matches!(fields, "dm" | "md") && !pattern.text().contains(['b', 'B', 'M']);
    (!is_vague).then_some(pattern)
}

/// Puts a field in the place of each number or name in `text`, and keeps what is between them.
fn describe(text: &[u8], date_fields: &str) -> Option<String> {
    // It is shown between single quotes.
    let is_plain =
        |text: &&str| text.len() < 100 && !text.contains(|c: char| c == '\'' || c.is_control());
    let text = str::from_utf8(text).ok().filter(is_plain)?;
    let mut date = date_fields.chars().peekable();
    let mut clock = "HMSf".chars().peekable();
    let mut pattern = String::new();
    let mut cursor = Cursor(text.as_bytes());
    while let Some(&next) = cursor.0.first() {
        let start = text.len() - cursor.0.len();
        let is_past_minutes = date.peek().is_none() && pattern.contains("%M");
        if next.is_ascii_digit() {
            let mut digits = cursor.digits();
            let is_long_year = matches!(digits.len(), 4 | 8 | 12 | 14);
            // A time of day that comes first is known by its colons and its fraction.
            let is_clock = date.clone().count() == date_fields.len()
                && (cursor.0.starts_with(b":")
                    || pattern.ends_with("%M:")
                    || pattern.ends_with("%H:")
                    || pattern.ends_with("%S."));
            // Four digits that end a date are its year, and not a day and an hour.
            if digits.len() == 4 && date.clone().count() == 1 && date.peek() != Some(&'Y') {
                return None;
            }
            while !digits.is_empty() {
                let field =
                    if is_clock { clock.next() } else { date.next().or_else(|| clock.next()) }?;
                let (field, width) = match field {
                    'Y' if is_long_year => ('Y', 4),
                    'Y' => ('y', 2),
                    'j' => ('j', 3),
                    'f' if pattern.ends_with(['.', ',', ':', 'S']) => ('f', digits.len()),
                    'f' => return None,
                    field => (field, digits.len().min(2)),
                };
                let (number, rest) = digits.split_at_checked(width)?;
                if field == 'Y' && !matches!(number, [b'1' | b'2', ..]) {
                    return None;
                }
                pattern.extend(['%', field]);
                digits = rest;
            }
        } else if let word @ [_, ..] = first_word(&text[start..]).as_bytes() {
            cursor.0 = &cursor.0[word.len()..];
            let word = Cursor(word);
            let [mut as_month, mut as_weekday, mut as_meridiem] = [word; 3];
            let is_short = word.0.len() == 3;
            if as_month.month().is_some() {
                date.next_if_eq(&'m')?;
                pattern += if is_short { "%b" } else { "%B" };
            } else if as_weekday.skip_weekday() {
                pattern += if is_short { "%a" } else { "%A" };
            } else if as_meridiem.meridiem().is_some() && as_meridiem.0.is_empty() {
                pattern = pattern.replace("%H", "%I") + "%p";
            } else if is_past_minutes && next.is_ascii() {
                // The name of a zone is read after any pattern.
                return Some(pattern.trim_end().replace(".%f", "%.f"));
            } else if first_word(&text[start..]).chars().count() <= 2 {
                pattern += &text[start..start + word.0.len()];
            } else {
                // As a literal, a month in another language would fit no other month.
                return None;
            }
        } else if is_past_minutes && cursor.attempt(Cursor::offset).is_some() {
            match &text.as_bytes()[start..text.len() - cursor.0.len()] {
                [_, _, _, b':', ..] => pattern += "%:z",
                [_, _, _, _, _] => pattern += "%z",
                _ => pattern += "%:::z",
            }
            return Some(pattern.replace(".%f", "%.f"));
        } else {
            let literal = text[start..].chars().next()?;
            pattern += &literal.to_string().replace('%', "%%");
            cursor.0 = &cursor.0[literal.len_utf8()..];
        }
    }
    // An hour without its minutes is more likely something else.
    let is_cut = clock.peek() == Some(&'M') && !pattern.contains("%p");
    let is_clock_alone = date_fields.is_empty() && !pattern.contains(':');
    let lacks_day = !date_fields.is_empty() && !date_fields.contains(['d', 'j']);
    let is_clock_of_no_day = lacks_day && clock.peek() != Some(&'H');
    let is_whole = date.next().is_none() && !is_cut && !is_clock_alone && !is_clock_of_no_day;
    is_whole.then(|| pattern.replace("%S.%f", "%S%.f"))
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_offered_for_each_order_that_fits() {
        for (text, expected) in [
            ("1/2/2024", &["%d/%m/%Y", "%m/%d/%Y"][..]),
            ("13.01.2024 09:30", &["%d.%m.%Y %H:%M"]),
            ("1/13/2024 9:30:05 PM", &["%m/%d/%Y %I:%M:%S %p"]),
            ("17/06/09 20:10:41,5", &["%d/%m/%y %H:%M:%S,%f", "%y/%m/%d %H:%M:%S,%f"]),
            ("06/10/2021:11:19:31", &["%d/%m/%Y:%H:%M:%S", "%m/%d/%Y:%H:%M:%S"]),
            ("991130 203615", &["%y%m%d %H%M%S"]),
            ("10.30 16:49:06", &["%m.%d %H:%M:%S"]),
            ("1/13/24T10:00:00.5+01:00", &["%m/%d/%yT%H:%M:%S%.f%:z"]),
            ("Tue 13/1/2024 10:00 CET", &["%a %d/%m/%Y %H:%M"]),
            ("05-Mar-24", &["%d-%b-%y", "%y-%b-%d"]),
            ("March 2024", &["%B %Y"]),
            ("10:00:05 13/01/2024", &["%H:%M:%S %d/%m/%Y"]),
            ("2024年3月5日", &["%Y年%m月%d日"]),
            ("9:30 PM", &["%I:%M %p"]),
            ("août 19 11:08:37", &[]),
            ("5 марта 2024", &[]),
            ("31/02/2024", &[]),
            ("1.5", &[]),
            ("soon", &[]),
        ] {
            assert_eq!(patterns_for(text.as_bytes()), expected, "{text}");
        }
    }
}
