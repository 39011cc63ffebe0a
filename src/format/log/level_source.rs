//! Settling, from a file's sample, where it has its level.

use super::fields::Fields;
use super::levels::{FIELDS, Levels, android_letter};
use super::time_source::TimeSource;
use crate::cpu::Cpu;
use crate::time::Style;

/// These hold the level in some logs, and other things in others.
const OTHER_FIELDS: [&str; 6] = ["s", "levelname", "level_name", "loglevel", "log_level", "@l"];

/// Where to look before trying the line's words.
#[derive(Clone, Debug)]
pub enum LevelSource {
    Words,
    Field(Vec<&'static str>),
    /// The letter that starts the time, as in glog.
    FirstLetter,
    /// The letter after the time, as in Android.
    LetterAfterTime,
}

impl LevelSource {
    /// `lines` each start a record.
    pub fn settle(lines: &[&[u8]], time: Option<&TimeSource>, levels: &Levels) -> Self {
        if let Some(TimeSource::Text(place)) = time {
            if place.spelling.style == Style::Glog {
                return Self::FirstLetter;
            }
            let letter = |line: &&[u8]| android_letter(line, place.find(line, true)?.text.end);
            if 2 * lines.iter().filter_map(letter).count() > lines.len() {
                return Self::LetterAfterTime;
            }
        }
        let names = [&FIELDS[..], &OTHER_FIELDS].concat();
        let mut fields =
            Fields::new(names.iter().map(|name| name.as_bytes()).collect(), Cpu::default());
        let mut counts = vec![0; names.len()];
        let mut in_words = 0;
        let mut all_fields = 0;
        for line in lines {
            let structure = fields.search(line).unwrap_or(line.len());
            all_fields += usize::from(structure == 0);
            // In `INFO set level=debug` the pair is part of the message.
            if levels.first_word(line, 0..structure).is_some() {
                in_words += 1;
                continue;
            }
            for (name, field) in fields.found.iter().enumerate() {
                let Some(field) = field else { continue };
                let is_level =
                    name < FIELDS.len() || levels.get(&line[field.inner(line)]).is_some();
                counts[name] += usize::from(is_level);
            }
        }
        let is_standard = counts[..FIELDS.len()].iter().sum::<usize>() > in_words;
        let is_used = |&name: &usize| match name < FIELDS.len() {
            true => is_standard && counts[name] > 0,
            false => !is_standard && 10 * counts[name] > 9 * lines.len(),
        };
        let used: Vec<_> = (0..names.len()).filter(is_used).map(|name| names[name]).collect();
        if !used.is_empty() {
            return Self::Field(used);
        }
        // Later lines may have the field.
        if 2 * all_fields > lines.len() { Self::Field(FIELDS.to_vec()) } else { Self::Words }
    }
}
