//! An order's keys and patterns, checked and loaded.

use std::sync::Arc;

use super::Order;
use super::ranks::RankIndex;
use super::source::KeySource;
use super::window::TimeWindow;
use crate::error::{Error, Result};
use crate::format::text::trim;
use crate::format::{Column, Format, Pattern};
use crate::input::Opener;
use crate::key::{Condition, Encoder, Key};
use crate::memory::Budget;
use crate::record::Tiering;
use crate::report::TierLabels;

/// With more keys than this, no one key's speed is worth the memory of a table for it.
pub const MAX_FAST_KEYS: usize = 8;

/// The lists have one entry for each key. After the keys that records are ordered by come those
/// that choose records: one for each `--only`, and last the window's. Their columns are found and
/// read like any other.
#[derive(Clone)]
pub struct Keys {
    /// If records are chosen, it has all those keys.
    pub order: Order,
    /// How many keys records are ordered by.
    pub ordering: usize,
    pub window: Option<TimeWindow>,
    /// Of how many keys one byte of a record can be part.
    pub most_on_a_byte: usize,
    pub encoders: Vec<Encoder>,
    pub columns: Vec<Column>,
    /// `None` for a key whose value is in a cell: which one is for detection to find.
    pub fixed_sources: Vec<Option<KeySource>>,
    pub rank_indexes: Vec<Option<Arc<RankIndex>>>,
    /// The `--extract` patterns that some key uses.
    pub extracts: Vec<Pattern>,
    pub unused_extract: Option<Pattern>,
    pub greps: Vec<Pattern>,
    pub record_start: Option<Pattern>,
    pub footer_start: Option<Pattern>,
    pub budget: Budget,
}

impl Keys {
    pub fn new(order: &Order, opener: &Opener) -> Result<Self> {
        order.validate()?;
        let budget = &opener.budget;
        let mut keys = order.keys.clone();
        if keys.is_empty() {
            keys.push(Key::numbered(1)?.text());
        }
        if order.reverse {
            keys = keys.iter().map(Key::reversed).collect();
        }
        let ordering = keys.len();
        let window = TimeWindow::new(order)?;
        keys.extend(order.only.iter().map(|condition| condition.key.clone()));
        if window.is_some() {
            let first_date = order.keys.iter().find_map(Key::whole_times);
            keys.push(first_date.unwrap_or(Key::named("time")?.date()));
        }
        let encoder = |(number, key): (usize, &Key)| {
            if number >= ordering && key.lists_some_values() {
                Encoder::of_list(key, opener)
            } else {
                Encoder::new(key, &order.values, opener)
            }
        };
        let encoders = keys.iter().enumerate().map(encoder).collect::<Result<Vec<_>>>()?;
        let is_fast = keys.len() <= MAX_FAST_KEYS;
        let rank_index = |encoder| is_fast.then(|| RankIndex::new(encoder, budget))?.map(Arc::new);
        let pattern = |text: &Option<String>, flag| {
            text.as_deref().map(|text| Pattern::new(text, flag, budget)).transpose()
        };
        let grep = |text: &String| {
            // An error is to show the pattern as it was typed.
            Pattern::new(text, "--grep", budget)?;
            Pattern::new(&format!("(?mR){text}"), "--grep", budget)
        };
        let mut this = Self {
            order: order.clone(),
            ordering,
            window,
            most_on_a_byte: 1,
            columns: keys.iter().map(|key| key.column.clone()).collect(),
            fixed_sources: vec![None; keys.len()],
            rank_indexes: encoders.iter().map(rank_index).collect(),
            encoders,
            extracts: Vec::new(),
            unused_extract: None,
            greps: order.greps.iter().map(grep).collect::<Result<_>>()?,
            record_start: pattern(&order.record_start, "--record-start")?,
            footer_start: pattern(&order.footer_start, "--footer-start")?,
            budget: budget.clone(),
        };
        for (number, key) in keys.iter().enumerate() {
            let is_line = order.format == Some(Format::Lines) && key.column.index == Some(0);
            if (order.keys.is_empty() && number == 0) || (is_line && key.is_text()) {
                this.fixed_sources[number] = Some(KeySource::Record);
            }
        }
        for text in &order.extracts {
            let is_wanted = |name: &str| this.columns.iter().any(|column| column.name == name);
            this.add_extract(Pattern::capturing(text, is_wanted, "--extract", budget)?)?;
        }
        this.check_labels()?;
        this.most_on_a_byte = this.count_most_on_a_byte();
        if keys.len() > ordering {
            this.order.keys.extend(keys.split_off(order.keys.len()));
        }
        Ok(this)
    }

    /// The `--only` that `key` serves, if any.
    pub fn condition(&self, key: usize) -> Option<&Condition> {
        self.order.only.get(key.checked_sub(self.ordering)?)
    }

    /// The same keys, but the window goes by the column of `key`.
    pub fn with_window_on(&self, key: usize) -> Self {
        let (mut keys, window) = (self.clone(), self.len() - 1);
        keys.columns[window] = self.columns[key].clone();
        keys.fixed_sources[window] = self.fixed_sources[key];
        keys.order.keys[window] = self.order.keys[key].clone();
        keys
    }

    /// Those of one column, and all that have no column.
    fn count_most_on_a_byte(&self) -> usize {
        let in_cells = (0..self.ordering).filter(|&key| self.fixed_sources[key].is_none());
        let mut names: Vec<_> = in_cells.map(|key| self.columns[key].name.to_lowercase()).collect();
        names.sort_unstable();
        let on_a_cell = names.chunk_by(String::eq).map(<[_]>::len).max().unwrap_or(0);
        on_a_cell + self.ordering - names.len()
    }

    /// Whether `value` identifies nothing under `key`, so that it makes no record a repeat. A whole
    /// record always does, and so does any tier, since `*` makes an empty value equal to others.
    pub fn is_empty_value(&self, key: usize, value: &[u8]) -> bool {
        let encoder = &self.encoders[key];
        let marks = &self.order.values.missing;
        let is_empty = value.is_empty()
            || value.eq_ignore_ascii_case(b"N/A")
            || marks.iter().any(|mark| trim(mark.as_bytes()) == value)
            || encoder.is_missing_as_written(value);
        is_empty && self.fixed_sources[key] != Some(KeySource::Record) && encoder.tiers().is_none()
    }

    /// Whether no key is given, and no condition names a column.
    pub fn are_whole_records(&self) -> bool {
        self.order.keys.is_empty()
    }

    /// Says in the `error` for the missing column `name` why it is looked for, if no key names it.
    pub fn explain_missing(&self, name: &str, error: Error) -> Error {
        let has_date_key = self.encoders[..self.ordering].iter().any(Encoder::is_date);
        if self.window.is_none() || has_date_key || name != "time" {
            return error;
        }
        error.note("--since and --until go by the column time, unless you add -k COLUMN:date")
    }

    /// Makes `pattern` the source of the keys that name one of its groups.
    fn add_extract(&mut self, pattern: Pattern) -> Result<()> {
        if pattern.group_names().next().is_none() {
            return Err(Error::usage("--extract needs a named group")
                .note("name the part to take, as in --extract 'DP=(?<depth>\\d+)' -k depth:num"));
        }
        let mut is_used = false;
        for (column, source) in self.columns.iter().zip(&mut self.fixed_sources) {
            let Some(group) = pattern.group(&column.name) else { continue };
            if source.is_some() {
                return Err(Error::usage(format!("two --extract patterns give {column}"))
                    .note("give each group a name of its own"));
            }
            *source = Some(KeySource::Capture { pattern: self.extracts.len(), group });
            is_used = true;
        }
        if is_used {
            self.extracts.push(pattern);
        } else {
            self.unused_extract.get_or_insert(pattern);
        }
        Ok(())
    }

    fn check_labels(&self) -> Result<()> {
        let Some(labels) = &self.order.labels else { return Ok(()) };
        let Some(Tiering { count, .. }) = self.tiering() else {
            return Err(Error::usage("--relabel needs tiers in the first key")
                .note("list them, as in -k level=high,low"));
        };
        if labels.len() != count {
            let given = labels.len();
            let cause = format!("the first key has {count} tiers, but --relabel has {given}");
            return Err(
                Error::usage(cause).note("give one label a tier; write \\, for a comma in a label")
            );
        }
        if self.fixed_sources[0].is_some() {
            return Err(Error::usage("--relabel replaces a cell, and --extract gives none")
                .note("drop --relabel, or make the first key a column"));
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.encoders.len()
    }

    pub fn tiering(&self) -> Option<Tiering> {
        let tiers = self.encoders[0].tiers()?;
        Some(Tiering { count: tiers.count(), decides: self.ordering == 1 })
    }

    pub fn tier_labels(&self, key: usize) -> Option<Arc<dyn TierLabels>> {
        let count = self.encoders[key].tiers()?.count();
        let labels = self.order.labels.clone().filter(|_| key == 0);
        Some(Arc::new(KeyLabels { count, encoder: self.encoders[key].clone(), labels }))
    }

    /// The key's source, unless a header or a record has to name it.
    pub fn numbered_source(&self, key: usize) -> Option<KeySource> {
        self.fixed_sources[key].or(self.columns[key].index.map(KeySource::Cell))
    }

    /// All the keys' sources, if none has to be found by its name.
    pub fn numbered(&self) -> Option<Vec<KeySource>> {
        (0..self.len()).map(|key| self.numbered_source(key)).collect()
    }

    /// The keys' sources in a format that names its cells.
    pub fn named_by_records(&self) -> Vec<KeySource> {
        (0..self.len()).map(|key| self.fixed_sources[key].unwrap_or(KeySource::Cell(key))).collect()
    }

    /// The keys whose columns have to be found by their names.
    pub fn named(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&key| self.numbered_source(key).is_none())
    }

    pub fn has_names(&self) -> bool {
        self.named().next().is_some()
    }

    pub fn named_columns(&self) -> impl Iterator<Item = &Column> {
        self.named().map(|key| &self.columns[key])
    }
}

impl Order {
    /// The same order, whose first `count` keys only make groups.
    pub(crate) fn grouping_by(&self, count: usize) -> Self {
        let mut order = self.clone();
        for key in order.keys.iter_mut().take(count) {
            *key = key.for_grouping();
        }
        order
    }
}

struct KeyLabels {
    count: usize,
    encoder: Encoder,
    labels: Option<Vec<String>>,
}

impl TierLabels for KeyLabels {
    fn len(&self) -> usize {
        self.count
    }

    fn label(&self, rank: usize) -> String {
        let Some(tiers) = self.encoder.tiers() else { return String::new() };
        let tier = self.encoder.rank(tiers, rank);
        match &self.labels {
            Some(labels) => labels[tier].clone(),
            None => tiers.label(tier),
        }
    }
}
