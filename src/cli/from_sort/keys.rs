//! Keys as sort(1) writes them, `FIELD[.CHAR][LETTERS][,FIELD[.CHAR][LETTERS]]`, put into ours.

use super::call::{Call, ORDERING_LETTERS};
use crate::cli::args::parse_delimiter;

/// A longer run of fields becomes one key, by a pattern.
const MAX_LISTED_FIELDS: u32 = 8;

pub struct Translation {
    /// The keys, and the flags that they need.
    pub flags: Vec<String>,
    /// Whether the last key is there only because sort(1) compares whole lines in the end.
    pub breaks_ties: bool,
}

/// Whether `key` is one for sort(1), and more than a column's number.
pub fn is_foreign(key: &str) -> bool {
    Stretch::parse(key).is_some() && key.parse::<u32>().is_err()
}

pub fn translate(call: &Call) -> Translation {
    let options = options_for(&call.letters);
    let direction = if call.letters.contains('r') { ":desc" } else { "" };
    let separator = call.separator.as_deref().and_then(|text| parse_delimiter(text).ok());
    let mut keys = Keys { separator, ..Keys::default() };
    let is_by_lines = call.keys.is_empty() && !reads_one_value(&call.letters);
    if call.keys.is_empty() && options != direction {
        keys.add("1", &options);
    }
    // Somebody who names a column has a header, and is used to a stable order.
    let mut has_names = false;
    for key in &call.keys {
        match Stretch::parse(key) {
            Some(stretch) => keys.add_stretch(&stretch, &call.letters),
            None => {
                keys.add_own(key, &options, direction);
                has_names = true;
            }
        }
    }

    let mut flags = Vec::new();
    let mut add_flags = |words: &[&str]| flags.extend(words.iter().map(|&word| word.to_owned()));
    if keys.keys.is_empty() {
        add_flags(if direction.is_empty() { &[] } else { &["-r"] });
        return Translation { flags, breaks_ties: false };
    }
    match &call.separator {
        _ if is_by_lines && !call.has_flag("--format") => add_flags(&["--format", "lines"]),
        Some(separator) => add_flags(&["-t", separator]),
        None if !has_names && !call.has_flag("--format") => add_flags(&["--format", "words"]),
        None => {}
    }
    let is_header_set =
        ["--header", "--no-header", "--header-lines"].map(|flag| call.has_flag(flag));
    if !has_names && !is_by_lines && !is_header_set.contains(&true) {
        add_flags(&["--no-header"]);
    }
    if keys.has_months {
        add_flags(&["--date-format", "%b"]);
    }
    let orders_records = ["sort", "check", "merge"].contains(&call.command.as_str());
    let breaks_ties = orders_records && !call.is_stable && !has_names;
    if breaks_ties && is_by_lines {
        keys.add("1", direction);
    } else if breaks_ties {
        keys.add_group("line", "", ".*", direction);
    }
    flags.extend(keys.patterns.into_iter().flat_map(|pattern| ["--extract".into(), pattern]));
    flags.extend(keys.keys.into_iter().flat_map(|key| ["-k".into(), key]));
    Translation { flags, breaks_ties }
}

/// Our keys so far.
#[derive(Default)]
struct Keys {
    /// `None` where blanks part the fields.
    separator: Option<u8>,
    keys: Vec<String>,
    patterns: Vec<String>,
    has_months: bool,
}

impl Keys {
    fn add(&mut self, column: &str, options: &str) {
        self.has_months |= options.contains(":date");
        self.keys.push(format!("{column}{options}"));
    }

    /// Adds a key on the text that matches `taken`, after that which matches `skipped`.
    fn add_group(&mut self, name: &str, skipped: &str, taken: &str, options: &str) {
        self.patterns.push(format!("^{skipped}(?<{name}>{taken})"));
        self.add(name, options);
    }

    /// A key in our own manner keeps its type, if it has one.
    fn add_own(&mut self, key: &str, options: &str, direction: &str) {
        match key.split_once('=') {
            Some((column, tiers)) => self.keys.push(format!("{column}{direction}={tiers}")),
            None if key.contains(':') => self.add(key, direction),
            None => self.add(key, options),
        }
    }

    /// A key with letters of its own takes none of the `usual` ones, not even `r`.
    fn add_stretch(&mut self, stretch: &Stretch, usual: &str) {
        let letters = if stretch.letters.is_empty() { usual } else { &stretch.letters };
        let options = options_for(letters);
        let Stretch { first, skipped, last, last_character, .. } = *stretch;
        let name = format!("part{}", self.patterns.len() + 1);
        let is_long = last.is_some_and(|last| last - first >= MAX_LISTED_FIELDS);
        let has_characters = skipped > 0 || last_character.is_some();
        if !has_characters && reads_one_value(letters) {
            self.add(&first.to_string(), &options);
        } else if has_characters || is_long {
            let characters = if skipped > 0 { format!(".{{{skipped}}}") } else { String::new() };
            let before = self.fields(first - 1) + &characters;
            let last = if reads_one_value(letters) { Some(first) } else { last };
            let taken = match (last, last_character) {
                (None, _) => ".*".into(),
                (Some(last), Some(end)) if last == first => {
                    format!(".{{0,{}}}", end.saturating_sub(skipped))
                }
                (Some(last), Some(end)) => format!("{}.{{0,{end}}}", self.fields(last - first)),
                (Some(last), None) => self.fields(last - first) + &self.field(),
            };
            self.add_group(&name, &before, &taken, &options);
        } else {
            for field in first..=last.unwrap_or(first) {
                self.add(&field.to_string(), &options);
            }
            if last.is_none() {
                self.add_group(&name, &self.fields(first), ".*", &options);
            }
        }
    }

    /// The pattern of one field. Without a separator, the blanks before it belong to it.
    fn field(&self) -> String {
        match self.separator {
            Some(separator) => format!("[^{}]*", literal(separator)),
            None => r"\s*\S*".into(),
        }
    }

    /// The pattern of `count` fields, each with its separator.
    fn fields(&self, count: u32) -> String {
        let separator = self.separator.map_or(String::new(), literal);
        match count {
            0 => String::new(),
            _ => format!("(?:{}{separator}){{{count}}}", self.field()),
        }
    }
}

fn literal(byte: u8) -> String {
    if byte.is_ascii_graphic() {
        regex::escape(&char::from(byte).to_string())
    } else {
        format!(r"\x{byte:02x}")
    }
}

/// What a key of sort(1) covers.
struct Stretch {
    first: u32,
    /// How many characters of the first field are left out.
    skipped: u32,
    /// `None` for the end of the line.
    last: Option<u32>,
    /// `None` for the end of the last field.
    last_character: Option<u32>,
    letters: String,
}

impl Stretch {
    fn parse(key: &str) -> Option<Self> {
        let (start, end) = match key.split_once(',') {
            Some((start, end)) => (Position::parse(start)?, Some(Position::parse(end)?)),
            None => (Position::parse(key)?, None),
        };
        let letters = [start.letters, end.map_or("", |end| end.letters)].concat();
        let is_forward = end.is_none_or(|end| end.field >= start.field);
        let has_known_letters = letters.chars().all(|letter| ORDERING_LETTERS.contains(letter));
        (is_forward && has_known_letters).then(|| Self {
            first: start.field,
            skipped: start.character.unwrap_or(1).saturating_sub(1),
            last: end.map(|end| end.field),
            last_character: end.and_then(|end| end.character).filter(|&character| character > 0),
            letters,
        })
    }
}

#[derive(Clone, Copy)]
struct Position<'a> {
    field: u32,
    character: Option<u32>,
    letters: &'a str,
}

impl<'a> Position<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let place = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let (field, character) = match place.split_once('.') {
            Some((field, character)) => (field, Some(character.parse().ok()?)),
            None => (place, None),
        };
        let field = field.parse().ok().filter(|&field| field > 0)?;
        Some(Self { field, character, letters: &text[place.len()..] })
    }
}

/// Under these letters, sort(1) reads one value at the start of a key, however far that reaches.
fn reads_one_value(letters: &str) -> bool {
    letters.contains(['n', 'g', 'h', 'M'])
}

fn options_for(letters: &str) -> String {
    let types = [
        ('n', ":num"),
        ('g', ":num"),
        ('h', ":size"),
        ('M', ":date"),
        ('V', ":natural"),
        ('d', ":alpha"),
    ];
    let key_type = types.into_iter().find(|(letter, _)| letters.contains(*letter));
    let modifiers = [('f', ":nocase"), ('r', ":desc")];
    let modifiers = modifiers.into_iter().filter(|(letter, _)| letters.contains(*letter));
    key_type.into_iter().chain(modifiers).map(|(_, option)| option).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_names_are_left_alone() {
        for name in ["3", "n", "2nd_try", "1st", "a,b", "0,0", "3,2", "1,2,3", "1.", "4k"] {
            assert!(!is_foreign(name), "{name}");
        }
    }
}
