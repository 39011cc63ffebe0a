//! Keys as sort(1) writes them, `FIELD[.CHAR][LETTERS][,FIELD[.CHAR][LETTERS]]`, put into ours.

/// If `name` is a key in the manner of sort(1), a note that says how to write it here.
pub fn sort_style_translation(name: &str) -> Option<String> {
    let (start, end) = match name.split_once(',') {
        Some((start, end)) => (Position::parse(start)?, Some(Position::parse(end)?)),
        None => (Position::parse(name)?, None),
    };
    if end.is_none() && start.character.is_none() && start.letters.is_empty() {
        return None;
    }
    let letters = [start.letters, end.map_or("", |end| end.letters)].concat();
    let options = options_for(&letters)?;
    let last_field = end.map_or(start.field, |end| end.field);
    if last_field < start.field {
        return None;
    }
    let skipped = start.character.unwrap_or(1).saturating_sub(1);
    let last_character = end.and_then(|end| end.character).filter(|&character| character > 0);
    // These read one value at the start of their stretch, however far it reaches.
    let reads_one_value = letters.contains(['n', 'g', 'h', 'M']);
    let mut flags = if skipped > 0 || last_character.is_some() {
        let taken = last_character.filter(|_| last_field == start.field);
        by_characters(
            start.field,
            skipped,
            taken.map(|last| last.saturating_sub(skipped)),
            &options,
        )
    } else if reads_one_value || last_field == start.field {
        format!("-k {}{options}", start.field)
    } else {
        by_fields(start.field, last_field, &options)
    };
    if letters.contains('M') {
        flags += " --date-format %b";
    }
    if letters.contains('V') {
        flags += ", or :version for releases such as 1.2.0-rc1";
    }
    if last_character.is_none() && end.is_none() && !reads_one_value {
        flags += ", and one more -k for each later column that matters";
    }
    Some(format!("this is a key as sort(1) writes it; here, write {flags}"))
}

/// Our options for a short run of sort(1)'s letters, as in `3:nr`. A longer one is a typo.
pub(super) fn short_options(letters: &str) -> Option<String> {
    options_for(letters).filter(|options| letters.len() <= 2 && !options.is_empty())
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

fn options_for(letters: &str) -> Option<String> {
    if !letters.chars().all(|letter| "bdfghiMnrV".contains(letter)) {
        return None;
    }
    let types = [
        ('n', ":num"),
        ('g', ":num"),
        ('h', ":size"),
        ('M', ":date"),
        ('V', ":natural"),
        ('d', ":alpha"),
    ];
    let mut options = String::new();
    if let Some((_, option)) = types.iter().find(|(letter, _)| letters.contains(*letter)) {
        options += option;
    }
    if letters.contains('f') {
        options += ":nocase";
    }
    if letters.contains('r') {
        options += ":desc";
    }
    Some(options)
}

fn by_fields(first: u32, last: u32, options: &str) -> String {
    if last - first > 4 {
        return format!("-k {first}{options} -k {}{options} ... -k {last}{options}", first + 1);
    }
    (first..=last).map(|field| format!("-k {field}{options}")).collect::<Vec<_>>().join(" ")
}

fn by_characters(field: u32, skipped: u32, taken: Option<u32>, options: &str) -> String {
    let mut pattern = String::from("^");
    if field > 1 {
        pattern += &format!("(?:[^,]*,){{{}}}", field - 1);
    }
    if skipped > 0 {
        pattern += &format!(".{{{skipped}}}");
    }
    pattern += &match taken {
        Some(taken) => format!("(?<part>.{{0,{taken}}})"),
        None => "(?<part>[^,]*)".into(),
    };
    let flags = format!("--extract '{pattern}' -k part{options}");
    if pattern.contains("[^,]") {
        flags + " (with your separator in place of commas)"
    } else {
        flags
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_sort_are_translated() {
        for (theirs, ours) in [
            ("3,3nr", "-k 3:num:desc"),
            ("3nr,3", "-k 3:num:desc"),
            ("2,2", "-k 2"),
            ("2n", "-k 2:num"),
            ("5,5hr", "-k 5:size:desc"),
            ("1,3f", "-k 1:nocase -k 2:nocase -k 3:nocase"),
            ("1,4000000000", "-k 1 -k 2 ... -k 4000000000"),
            ("2,4g", "-k 2:num"),
            ("2M", "-k 2:date --date-format %b"),
            ("2r", "-k 2:desc, and one more -k for each later column that matters"),
            ("1.3,1.5", "--extract '^.{2}(?<part>.{0,3})' -k part"),
            ("2.1,2.0", "-k 2"),
        ] {
            let note = sort_style_translation(theirs).unwrap();
            assert_eq!(note.split_once("here, write ").unwrap().1, ours);
        }
    }

    #[test]
    fn other_names_are_left_alone() {
        for name in ["3", "n", "2nd_try", "1st", "a,b", "0,0", "3,2", "1,2,3", "1.", "4k"] {
            assert_eq!(sort_style_translation(name), None, "{name}");
        }
    }
}
