//! `COLUMN[:OPTION]...[=TIERS]`

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Error, Result, nearest, printable, quoted};

pub const OPTIONS: [&str; 6] = ["num", "date", "natural", "nocase", "class", "desc"];

/// One key of an [`Order`](crate::Order), parsed from `COLUMN[:OPTION]...[=TIERS]`.
///
/// | key | meaning |
/// |---|---|
/// | `severity=critical,high,low` | tiers, first to last |
/// | `title=teacher\|doctor,*` | a bar joins values; `*` is every other value |
/// | `1=@genome.fai` | the first column, by the tiers in a file |
/// | `host`, `host:nocase`, `host:natural` | text |
/// | `latency:num:desc`, `seen:date`, `grade:class` | numbers, dates, nested levels |
///
/// A backslash makes the next character literal.
///
/// ```
/// let key: tiersort::Key = "latency:num:desc".parse()?;
/// assert!("latency:fast".parse::<tiersort::Key>().is_err());
/// # Ok::<(), tiersort::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Key {
    text: String,
    pub(crate) column: Column,
    pub(crate) kind: Kind,
    pub(crate) descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// From 0, if the name was a number.
    pub index: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Text { nocase: bool, natural: bool },
    Number,
    Date,
    Class(Vec<TierItem>),
    Tiers(Vec<TierItem>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TierItem {
    /// One tier. `None` stands for every value that is not listed.
    Values(Vec<Option<String>>),
    File(PathBuf),
}

impl Key {
    pub(crate) fn tier_files(&self) -> impl Iterator<Item = &Path> {
        let items = match &self.kind {
            Kind::Class(items) | Kind::Tiers(items) => &items[..],
            _ => &[],
        };
        items
            .iter()
            .filter_map(|item| if let TierItem::File(path) = item { Some(&**path) } else { None })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let whole = Part { text, start: 0, end: text.len() };
        if text.chars().rev().take_while(|&c| c == '\\').count() % 2 == 1 {
            let backslash = Part { start: text.len() - 1, ..whole };
            return Err(backslash
                .error("a backslash needs a character after it", "write \\\\ for a backslash"));
        }
        let (head, tiers) = whole.split_once('=');
        let (column, options) = head.split_once(':');
        let options = options.map_or(Vec::new(), |options| options.split(':').collect());
        let descending = options.iter().any(|option| option.raw() == "desc");
        Ok(Self {
            text: text.into(),
            column: parse_column(column)?,
            kind: parse_kind(&options, tiers)?,
            descending,
        })
    }
}

fn parse_column(part: Part) -> Result<Column> {
    let name = part.literal();
    if name.is_empty() {
        return Err(
            part.error("the key has no column", "start it with a header name or a number from 1")
        );
    }
    let mut index = None;
    if part.raw().bytes().all(|byte| byte.is_ascii_digit()) {
        let number = name.parse::<u32>().ok().filter(|number| (1..=1 << 20).contains(number));
        let remedy = "columns count from 1; for a column with this name, put a backslash before it";
        index = Some(
            number.ok_or_else(|| part.error("there is no such column number", remedy))? as usize
                - 1,
        );
    }
    Ok(Column { name, index })
}

fn parse_kind(options: &[Part], tiers: Option<Part>) -> Result<Kind> {
    if let Some(unknown) = options.iter().find(|option| !OPTIONS.contains(&option.raw())) {
        let meant = nearest(unknown.raw().as_bytes(), OPTIONS.iter());
        let guess = match meant {
            _ if unknown.raw().contains(',') => "tiers follow an =, as in level=high,low; ".into(),
            Some(meant) => format!("did you mean :{meant}? "),
            None => String::new(),
        };
        let remedy = format!(
            "{guess}the options are {}; write \\: for a colon in a name",
            OPTIONS.join(", ")
        );
        return Err(unknown.error(&format!("unknown option {}", quoted(unknown.raw())), &remedy));
    }
    let has = |name| options.iter().any(|option| option.raw() == name);
    // Tiers and levels ignore case anyway.
    let mut types = options.iter().filter(|option| !matches!(option.raw(), "desc" | "nocase"));
    let kind = types.next();
    if let Some(second) = types.find(|other| Some(other.raw()) != kind.map(|it| it.raw())) {
        return Err(second.error("a key has one type", "keep one of num, date, natural and class"));
    }
    Ok(match (kind.map(|it| it.raw()), tiers) {
        (Some("class"), Some(levels)) => Kind::Class(parse_tiers(levels)?),
        (Some("class"), None) => Kind::Class(
            super::class::LEVELS.map(|level| TierItem::Values(vec![Some(level.into())])).into(),
        ),
        (None, Some(tiers)) => Kind::Tiers(parse_tiers(tiers)?),
        (Some(kind), Some(tiers)) => {
            let remedy =
                format!("drop one of them, or add the column again as a second key with :{kind}");
            return Err(tiers.error(&format!("tiers do not go with :{kind}"), &remedy));
        }
        (Some("num"), None) => Kind::Number,
        (Some("date"), None) => Kind::Date,
        (_, None) => Kind::Text { nocase: has("nocase"), natural: has("natural") },
    })
}

fn parse_tiers(list: Part) -> Result<Vec<TierItem>> {
    if let Some(option) =
        list.split(':').skip(1).last().filter(|last| OPTIONS.contains(&last.raw()))
    {
        let remedy =
            format!("write COLUMN:{}=TIERS; for a colon in a value, write \\:", option.raw());
        return Err(option.error("options go before the tiers", &remedy));
    }
    let mut seen = std::collections::HashSet::new();
    let mut parse_value = |part: Part| {
        let value = (part.raw() != "*").then(|| part.literal());
        if !seen.insert(value.clone()) {
            return Err(part.error(
                &format!("{} is listed twice", quoted(part.literal())),
                "list each value once",
            ));
        }
        Ok(value)
    };
    let parse_item = |item: Part| match item.raw() {
        "@" => Err(item.error("@ needs a file name after it", "write \\@ for the value @")),
        raw if raw.starts_with('@') => Ok(TierItem::File(item.literal()[1..].into())),
        _ => item.split('|').map(&mut parse_value).collect::<Result<_>>().map(TierItem::Values),
    };
    list.split(',').map(parse_item).collect()
}

/// A stretch of the key's text, which errors can point at.
#[derive(Clone, Copy)]
struct Part<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Part<'a> {
    fn raw(self) -> &'a str {
        self.text[self.start..self.end].trim_matches([' ', '\t'])
    }

    /// With the escapes undone. It is trimmed, as the values that it will meet are.
    fn literal(self) -> String {
        let mut chars = self.text[self.start..self.end].chars();
        let literal = std::iter::from_fn(|| {
            chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })
        });
        literal.collect::<String>().trim_matches([' ', '\t']).into()
    }

    fn split_once(self, mark: char) -> (Self, Option<Self>) {
        let mut escaped = false;
        let found = self.text[self.start..self.end].find(|c| {
            let is_mark = c == mark && !escaped;
            escaped = c == '\\' && !escaped;
            is_mark
        });
        match found.map(|offset| self.start + offset) {
            Some(at) => (Self { end: at, ..self }, Some(Self { start: at + 1, ..self })),
            None => (self, None),
        }
    }

    fn split(self, mark: char) -> impl Iterator<Item = Self> {
        let mut rest = Some(self);
        std::iter::from_fn(move || {
            let first;
            (first, rest) = rest?.split_once(mark);
            Some(first)
        })
    }

    fn error(self, cause: &str, remedy: &str) -> Error {
        let from = self.text.floor_char_boundary(self.start.saturating_sub(40));
        let show = |start: usize, end: usize| printable(&self.text.as_bytes()[start..end], 40);
        let before = format!("{}{}", if from > 0 { "..." } else { "" }, show(from, self.start));
        let (part, after) = (show(self.start, self.end), show(self.end, self.text.len()));
        let pointer = " ".repeat(before.chars().count()) + &"^".repeat(part.chars().count().max(1));
        Error::usage(cause)
            .note(format!("| {before}{part}{after}"))
            .note(format!("| {pointer}"))
            .note(remedy)
    }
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
        assert_eq!(key.kind, Kind::Tiers(expected));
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
        ] {
            assert!(wrong.parse::<Key>().unwrap_err().to_string().contains('^'), "{wrong}");
        }
    }
}
