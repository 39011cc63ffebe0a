//! Where a file has its level: settled from its sample, and then looked for in each record.

use std::ops::Range;

use super::field_value::Field;
use super::fields::{self, Fields, Listing};
use super::level_words::{
    LevelWord, ShortNames, android_letter, cef_severity, choose, coded_severity, is_glog,
    level_words,
};
use super::sample::is_most;
use super::tokens::priority;
use crate::format::levels::{
    FIELDS, Levels, OTHER_FIELDS, PRIORITY, Reach, SEVERITIES, without_steps,
};
use crate::format::text::trim;

/// A record's level, as it stands in its line.
#[derive(Clone)]
pub struct LevelCell {
    pub field: Field,
    /// The level's name, where the line has a number or nothing in its place.
    pub severity: Option<&'static str>,
    /// See [`Level::is_buried`](crate::format::levels::Level::is_buried).
    pub is_buried: bool,
}

pub struct LevelSource {
    /// The names that any key knows.
    levels: Levels,
    short_names: ShortNames,
    /// The fields that hold the level. The first that a record has counts.
    pub names: Vec<String>,
    /// Whether a field wins over a word before the line's fields. In `INFO set level=debug` the
    /// pair is part of the message.
    fields_lead: bool,
    /// Whether a record that lacks the field may have its level among or after its fields.
    text_counts: bool,
    /// Whether the records are Serilog's compact events, which leave out the level `info`.
    is_compact: bool,
    /// Whether the level is the letter after the time, as in Android.
    follows_time: bool,
    /// Whether the level is a part of something else, so that no label can take its place.
    pub is_embedded: bool,
}

impl LevelSource {
    /// `heads` are the first lines of records, each with the place of its time.
    pub fn settle(heads: &[(&[u8], Range<usize>)], levels: Levels) -> Self {
        let has_letter = |(line, time): &&(&[u8], Range<usize>)| {
            time.end > 0 && android_letter(line, time.end).is_some()
        };
        let mut source = Self {
            short_names: ShortNames::new(&levels),
            levels,
            names: Vec::new(),
            fields_lead: false,
            text_counts: true,
            is_compact: false,
            follows_time: is_most(heads.iter().filter(has_letter).count(), heads.len()),
            is_embedded: false,
        };
        source.is_embedded = heads.iter().any(|(line, time)| {
            let cell = source.in_text(line, time, line.len());
            cell.is_some_and(|cell| {
                cell.severity.is_some() || is_glog(&line[cell.field.text.start..])
            })
        });
        if !source.follows_time {
            source.settle_fields(heads);
        }
        source
    }

    fn settle_fields(&mut self, heads: &[(&[u8], Range<usize>)]) {
        let (mut before_fields, mut among_fields) = (0, 0);
        let mut listings = Vec::new();
        for (line, time) in heads {
            let listing = Listing::of(line);
            let word = self.in_text(line, time, line.len()).map(|cell| cell.field.text);
            match word.filter(|word| !listing.holds(word)) {
                _ if priority(line).is_some() => before_fields += 1,
                Some(word) if listing.start.is_none_or(|start| word.start < start) => {
                    before_fields += 1
                }
                word => {
                    among_fields += usize::from(word.is_some());
                    listings.push(listing);
                }
            }
        }
        let with = |names: &[&str]| {
            let has = |it: &&Listing| names.iter().any(|name| it.get(name).is_some());
            listings.iter().filter(has).count()
        };
        if is_most(with(&["@t"]), heads.len()) && !is_most(with(&FIELDS), heads.len()) {
            (self.is_compact, self.is_embedded, self.fields_lead) = (true, true, true);
            self.names = vec!["@l".into()];
            return;
        }
        // In lines of prose, a pair such as `status=error` holds the level only if most have it.
        let is_prose =
            is_most(listings.iter().filter(|it| !it.is_all_fields()).count(), listings.len());
        let to_beat =
            (before_fields + among_fields).max(if is_prose { heads.len() / 2 } else { 0 });
        let count = self.choose_fields(&listings, to_beat);
        let starts = || listings.iter().filter_map(|listing| listing.start);
        self.fields_lead = count > before_fields;
        let has_few_fields = is_most(heads.len() - starts().count(), heads.len());
        self.text_counts = !self.fields_lead || count <= among_fields || has_few_fields;
        // Later lines may have the field.
        if count == 0 && is_most(starts().filter(|&start| start == 0).count(), heads.len()) {
            self.names = FIELDS.iter().chain(&OTHER_FIELDS[..1]).map(|&name| name.into()).collect();
            self.fields_lead = true;
        }
    }

    /// Fills `names`, and gives how many of the `listings` have them. A field of an unknown name
    /// has to hold more levels than `to_beat`.
    fn choose_fields(&mut self, listings: &[Listing], to_beat: usize) -> usize {
        let values = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<&[u8]> {
            let all = listings.iter().flat_map(|it| it.fields.iter().map(|field| (it.line, field)));
            let wanted = all.filter(|(_, (name, _))| is_wanted(name));
            wanted.map(|(line, (_, value))| trim(&line[value.clone()])).collect()
        };
        let is_bare_number = |value: &&&[u8]| {
            value.iter().all(u8::is_ascii_digit) && self.levels.get(value).is_none()
        };
        let (mut named, mut numbered) = (Vec::new(), Vec::new());
        for known in FIELDS {
            let values = values(&|name| name.eq_ignore_ascii_case(known));
            // A key that lists no names of levels may be meant for the numbers.
            if self.levels.lists_names
                && is_most(values.iter().filter(is_bare_number).count(), values.len())
            {
                numbered.push((known.to_string(), values.len()));
            } else if !values.is_empty() {
                named.push((known.to_string(), values.len()));
            }
        }
        let total = |fields: &[(String, usize)]| fields.iter().map(|(_, count)| count).sum();
        let priorities = values(&|name| name == PRIORITY);
        let priorities = priorities.iter().filter(|value| matches!(value, [b'0'..=b'7'])).count();
        if priorities > total(&named) {
            named = vec![(PRIORITY.into(), priorities)];
        }
        let other = fields::first_that(listings, |name, value| self.shows_level(name, value));
        named.extend(other.filter(|&(_, count)| count > to_beat.max(total(&named))));
        let chosen = if named.is_empty() { numbered } else { named };
        let count = total(&chosen);
        self.names = chosen.into_iter().map(|(name, _)| name).collect();
        count
    }

    /// Whether `value` shows that a field holds levels, although its `name` is not known to.
    fn shows_level(&self, name: &str, value: &[u8]) -> bool {
        let is_among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let reach = self.levels.get(without_steps(value)).map(|level| level.reach);
        match reach.filter(|_| !is_among(&FIELDS)) {
            None => false,
            Some(Reach::Word) => true,
            Some(Reach::Label) if !value.iter().all(u8::is_ascii_lowercase) => true,
            Some(Reach::Label | Reach::Field) => is_among(&OTHER_FIELDS),
        }
    }

    /// Like [`Self::find`], for a usual name right after a time that starts the line.
    #[inline(always)]
    pub fn find_fast(&self, line: &[u8], time: &Range<usize>) -> Option<LevelCell> {
        if time.start > 0
            || self.fields_lead
            || self.follows_time
            || !line.first()?.is_ascii_digit()
        {
            return None;
        }
        let field = Field::pair(self.short_names.find(line, time.end)?);
        Some(LevelCell { field, severity: None, is_buried: false })
    }

    /// The level of the record that starts with `line`. If there are any `names`, `fields` has
    /// searched the line, and has them from `first_name` on.
    pub fn find(
        &self,
        line: &[u8],
        time: &Range<usize>,
        fields: &Fields,
        first_name: usize,
    ) -> Option<LevelCell> {
        let field = fields.first_of(first_name..first_name + self.names.len());
        let in_field = || field.map(|field| self.in_field(line, field));
        if field.is_some() && self.fields_lead {
            return in_field();
        }
        if self.is_compact {
            return Some(self.by_severity(Field::pair(0..0), "info"));
        }
        let is_limited = (field.is_some() || !self.text_counts) && priority(line).is_none();
        let end = fields.start.filter(|_| is_limited).unwrap_or(line.len());
        self.in_text(line, time, end).or_else(in_field)
    }

    fn in_field(&self, line: &[u8], field: &Field) -> LevelCell {
        let inner = field.inner(line);
        let value = trim(&line[inner.clone()]);
        if let Some(level) = self.levels.get(value) {
            return LevelCell { field: field.clone(), severity: None, is_buried: level.is_buried };
        }
        let stem = without_steps(&line[inner.clone()]);
        match value {
            [number @ b'0'..=b'7'] if self.names[0] == PRIORITY => {
                self.by_severity(field.clone(), SEVERITIES[usize::from(number - b'0')])
            }
            _ => match self.levels.get(stem) {
                Some(level) => {
                    let field = Field::pair(inner.start..inner.start + stem.len());
                    LevelCell { field, severity: None, is_buried: level.is_buried }
                }
                None => LevelCell { field: field.clone(), severity: None, is_buried: false },
            },
        }
    }

    /// The level in `line`, before `end` and outside its `time`.
    fn in_text(&self, line: &[u8], time: &Range<usize>, end: usize) -> Option<LevelCell> {
        let letter = match self.follows_time {
            true => android_letter(line, time.end),
            false => Some(time.start).filter(|&start| is_glog(&line[start..])),
        };
        if let Some(at) = letter {
            let is_buried = self.levels.get(&line[at..=at]).is_some_and(|level| level.is_buried);
            return Some(LevelCell { field: Field::pair(at..at + 1), severity: None, is_buried });
        }
        let before = level_words(&self.levels, line, 0..time.start.min(end));
        let words = before.chain(level_words(&self.levels, line, time.end.min(end)..end));
        let priority = priority(line);
        // A relay or a container's driver may give all lines one `<PRI>`.
        let beats_priority = |word: &LevelWord| word.is_label(line) || word.is_in_level_field(line);
        let word = choose(line, words.filter(|word| priority.is_none() || beats_priority(word)));
        let before_word = &line[..word.as_ref().map_or(end, |word| word.name.start)];
        let by_code = || {
            let at = coded_severity(before_word)?;
            Some((at..at + 1, SEVERITIES[usize::from(line[at] - b'0')]))
        };
        let by_number = by_code().or_else(|| match priority {
            Some((len, severity)) => word.is_none().then_some((0..len, SEVERITIES[severity])),
            None => cef_severity(line, before_word.len()),
        });
        if let Some((place, name)) = by_number {
            return Some(self.by_severity(Field::pair(place), name));
        }
        let word = word?;
        let field = Field::pair(word.name);
        Some(LevelCell { field, severity: None, is_buried: word.level.is_buried })
    }

    fn by_severity(&self, field: Field, name: &'static str) -> LevelCell {
        let is_buried = self.levels.get(name.as_bytes()).is_some_and(|level| level.is_buried);
        LevelCell { field, severity: Some(name), is_buried }
    }
}
