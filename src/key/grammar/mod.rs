//! Parsing `COLUMN[:OPTION]...[=TIERS]`.

mod condition;
mod option;
mod part;
mod print;

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;

pub use option::option_names;
use option::{MODIFIERS, REFUSED_AFTER_TIERS, TYPES};
use part::Part;

use super::definition::{Key, Kind, TierItem, column_index};
use super::missing::Missing;
use crate::error::{Error, Result, nearest, quoted};
use crate::format::Column;

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (head, tiers) = Part::whole(text)?.split_once('=');
        Ok(Self { text: Some(text.into()), ..parse_key(head, tiers, false)? })
    }
}

/// `may_repeat` says whether a value may be listed twice.
fn parse_key(head: Part, tiers: Option<Part>, may_repeat: bool) -> Result<Key> {
    let parts = head.split(':');
    let options = &parts[1..];
    let find = |name: &str| options.iter().find(|part| part.raw() == name);
    let mut key = Key::of(parse_column(parts[0])?);
    let mut type_name = "";
    for &part in options {
        let kind = match TYPES.iter().find(|(name, _)| *name == part.raw()) {
            Some(&(_, kind)) => kind,
            None if part.raw() == "natural" => find("alpha").map_or(Kind::Text, |_| Kind::Alpha),
            None if option_names().any(|name| name == part.raw()) => continue,
            None => return Err(unknown_option(part)),
        };
        key.kind = match (key.kind, kind) {
            (Kind::Inferred, _) | (Kind::Date(None), Kind::Date(_)) => kind,
            (Kind::Date(_), Kind::Date(None)) => continue,
            (earlier, _) if earlier == kind => kind,
            (Kind::Date(_), Kind::Date(_)) => {
                let remedy = "keep the smaller one, which tells the larger too";
                return Err(part.error("a key has one unit of time", remedy));
            }
            _ => {
                let remedy = format!("keep either :{type_name} or :{}", part.raw());
                return Err(part.error("a key has one type", &remedy));
            }
        };
        type_name = part.raw();
    }
    if let Some(tiers) = tiers {
        if !matches!(key.kind, Kind::Inferred | Kind::Class) {
            let remedy = format!(
                "drop one of them, or add the column again as a second key with :{type_name}"
            );
            return Err(tiers.error(&format!("tiers do not go with :{type_name}"), &remedy));
        }
        key = key.with_items(parse_tiers(tiers, may_repeat)?);
    }
    for (name, modify, _) in MODIFIERS {
        if find(name).is_some() {
            key = modify(key);
        }
    }
    match find("missing-first").filter(|_| !key.kind.has_missing_values()) {
        Some(part) => Err(part.error(Missing::NOT_IN_TYPE, Missing::TYPES)),
        None => Ok(key),
    }
}

fn parse_column(part: Part) -> Result<Column> {
    let name = part.literal();
    if name.is_empty() {
        let remedy = "start it with a header name or a number from 1";
        return Err(part.error("the key has no column", remedy));
    }
    if !part.raw().bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(Column { name, index: None });
    }
    let Some(index) = name.parse().ok().and_then(column_index) else {
        let remedy = "columns count from 1; for a column with this name, put a backslash before it";
        return Err(part.error("there is no such column number", remedy));
    };
    Ok(Column { name, index: Some(index) })
}

fn unknown_option(part: Part) -> Error {
    let name = part.raw();
    let names = Vec::from_iter(option_names());
    let guess = if name.contains(',') {
        "tiers follow an =, as in level=high,low; ".into()
    } else if let Some(options) = options_for_letters(name) {
        format!("did you mean {options}? ")
    } else if let Some(meant) = nearest(name.as_bytes(), names.iter()) {
        format!("did you mean :{meant}? ")
    } else {
        String::new()
    };
    part.error(
        &format!("unknown option {}", quoted(name)),
        &format!("{guess}write \\: for a colon in a name"),
    )
    .note(format!("the options are {}", names.join(", ")))
}

/// Our options for one or two of the letters of sort(1), as in `3:nr`. More are a typo.
fn options_for_letters(letters: &str) -> Option<String> {
    let option = |letter| match letter {
        'n' | 'g' => Some(":num"),
        'h' => Some(":size"),
        'V' => Some(":natural"),
        'f' => Some(":nocase"),
        'r' => Some(":desc"),
        _ => None,
    };
    letters.chars().map(option).collect::<Option<_>>().filter(|_| matches!(letters.len(), 1 | 2))
}

fn parse_tiers(list: Part, may_repeat: bool) -> Result<Vec<TierItem>> {
    if let [_, .., last] = list.split(':')[..]
        && REFUSED_AFTER_TIERS.contains(&last.raw())
    {
        let remedy =
            format!("write COLUMN:{}=TIERS; for a colon in a value, write \\:", last.raw());
        return Err(last.error("options go before the tiers", &remedy));
    }
    let mut seen = HashSet::new();
    let mut items = Vec::new();
    for item in list.split(',') {
        if item.raw() == "@" {
            return Err(item.error("@ needs a file name after it", "write \\@ for the value @"));
        }
        if item.raw().starts_with('@') {
            items.push(TierItem::File(tier_file(item, cfg!(windows))));
            continue;
        }
        let mut values = Vec::new();
        for part in item.split('|') {
            let value = (part.raw() != "*").then(|| part.literal());
            if !may_repeat && !seen.insert(value.clone()) {
                let cause = format!("{} is listed twice", quoted(part.literal()));
                return Err(part.error(&cause, "list each value once"));
            }
            values.push(value);
        }
        items.push(TierItem::Values(values));
    }
    Ok(items)
}

/// The path in `@PATH`. Where backslashes part folders they stay, unless a file has the name with
/// its escapes decoded.
fn tier_file(item: Part, has_backslashes: bool) -> PathBuf {
    let decoded = PathBuf::from(&item.unescaped()[1..]);
    let as_typed = PathBuf::from(&item.raw()[1..]);
    // A key that is printed has its separators doubled, and has to parse to the same path.
    let has_escapes =
        [r"\\", r"\,", r"\:", r"\ ", "\\\t"].iter().any(|escape| item.raw().contains(escape));
    if !has_backslashes || decoded.exists() || (has_escapes && !as_typed.exists()) {
        return decoded;
    }
    as_typed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(values: &[&str]) -> TierItem {
        TierItem::Values(values.iter().map(|&value| Some(value.into())).collect())
    }

    #[test]
    fn every_part_of_a_tier_list() {
        let key: Key = r"a\:b:desc=x|y, \*,*,,@f,\@g\,h,10:30".parse().unwrap();
        assert_eq!((key.column.name.as_str(), key.descending), ("a:b", true));
        let expected = vec![
            values(&["x", "y"]),
            values(&["*"]),
            TierItem::Values(vec![None]),
            values(&[""]),
            TierItem::File("f".into()),
            values(&["@g,h"]),
            values(&["10:30"]),
        ];
        assert_eq!(key.items, expected);
    }

    #[test]
    fn on_windows_a_tier_file_keeps_its_backslashes() {
        let path = |text, is_windows| tier_file(Part::whole(text).unwrap(), is_windows);
        assert_eq!(path(r"@.\tiers.txt", true), *r".\tiers.txt");
        assert_eq!(path(r"@.\tiers.txt", false), *".tiers.txt");
        assert_eq!(path(r"@C\:\\tiers.txt", true), *r"C:\tiers.txt");
        assert_eq!(path(r"@Cargo\.toml", true), *"Cargo.toml");
    }

    #[test]
    fn a_backslash_makes_a_number_a_name() {
        assert_eq!("2024".parse::<Key>().unwrap().column.index, Some(2023));
        assert_eq!(
            r"\2024".parse::<Key>().unwrap().column,
            Column { name: "2024".into(), index: None }
        );
    }

    #[test]
    fn a_tier_may_end_in_the_name_of_a_rarer_option() {
        for name in ["size", "duration", "ip", "version", "alpha", "missing-first", "day"] {
            let key: Key = format!("k=y,x:{name}").parse().unwrap();
            assert_eq!(key.items[1], values(&[&format!("x:{name}")]));
        }
    }

    #[test]
    fn errors_point_at_the_bad_part() {
        let error = "cost:nmu".parse::<Key>().unwrap_err().to_string();
        assert!(error.contains("| cost:nmu\n  |      ^^^\n  did you mean :num?"), "{error}");
        for wrong in [
            "",
            ":num",
            "0",
            "k:",
            "k:num:date",
            "k:num=a",
            "k=a,a",
            "k=*,*",
            "k=hi,lo:desc",
            "k=@",
            "k\\",
            "k:size:ip",
            "k:day:hour",
            "k:num:year",
            "k:day=a",
            "k:natural:version",
            "k:alpha=a",
            "k:text:missing-first",
            "k:text:num",
        ] {
            assert!(wrong.parse::<Key>().unwrap_err().to_string().contains('^'), "{wrong}");
        }
    }
}
