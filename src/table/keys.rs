//! An order's keys, checked and loaded.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use regex::bytes::Regex;

use super::{Format, Order};
use crate::error::{Error, Result, quoted};
use crate::format::csv;
use crate::input::Opener;
use crate::key::{Column, Encoder};
use crate::record::Tiering;
use crate::report::TierLabels;
use crate::table::scan::rank_index::RankIndex;

pub struct Keys {
    pub order: Order,
    pub encoders: Vec<Encoder>,
    /// For each key, if it is worth having one.
    pub directories: Vec<Option<RankIndex>>,
    pub record_start: Option<Regex>,
    /// Whether any record has had each key's column.
    pub seen: Vec<AtomicBool>,
    /// Whether any record, valid or not, has had cells to look at.
    pub met_a_record: AtomicBool,
    /// Present if the first key has tiers.
    pub counts: Option<Arc<Counts>>,
}

impl Keys {
    pub fn new(order: &Order, opener: &Opener) -> Result<Self> {
        if let Some((cause, remedy)) = contradiction(order) {
            return Err(Error::usage(cause).note(remedy));
        }
        let record_start = order.record_start.as_deref().map(Regex::new).transpose();
        let record_start =
            record_start.map_err(|error| Error::usage(format!("--record-start: {error}")))?;
        let encoders = order.keys.iter().map(|key| Encoder::new(key, &order.values, opener));
        let encoders = encoders.collect::<Result<Vec<_>>>()?;
        let counts = encoders[0].tiers().map(|tiers| {
            Arc::new(Counts {
                first: encoders[0].clone(),
                labels: order.labels.clone(),
                count: tiers.count(),
            })
        });
        let seen = encoders.iter().map(|_| AtomicBool::new(false)).collect();
        let keys = Self {
            order: order.clone(),
            directories: encoders.iter().map(|it| RankIndex::new(it, &opener.budget)).collect(),
            encoders,
            record_start,
            seen,
            met_a_record: false.into(),
            counts,
        };
        if order.limit_per_tier.is_some() {
            keys.tiers_for("--limit-per-tier")?;
        }
        if let Some(labels) = &order.labels {
            let (given, wanted) = (labels.len(), keys.tiers_for("--relabel")?.len());
            if given != wanted {
                let cause = format!("the first key has {wanted} tiers, but --relabel has {given}");
                return Err(Error::usage(cause)
                    .note("give one label a tier; write \\, for a comma in a label"));
            }
        }
        Ok(keys)
    }

    /// The tiers of the first key, which `feature` cannot do without.
    pub fn tiers_for(&self, feature: &str) -> Result<Arc<Counts>> {
        self.counts.clone().ok_or_else(|| {
            Error::usage(format!("{feature} needs tiers in the first key"))
                .note("list them, as in -k level=high,low")
        })
    }

    pub fn tiering(&self) -> Option<Tiering> {
        self.counts
            .as_ref()
            .map(|counts| Tiering { count: counts.len(), decides: self.encoders.len() == 1 })
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = &Column> + Clone {
        self.order.keys.iter().map(|key| &key.column)
    }

    /// The columns' indices, if they are all given by number.
    pub fn numbered(&self) -> Option<Vec<usize>> {
        self.columns().map(|column| column.index).collect()
    }

    /// A key's column, as a message names it.
    pub fn describe(&self, key: usize) -> String {
        let Column { name, index } = &self.order.keys[key].column;
        format!("column {}", if index.is_some() { name.clone() } else { quoted(name) })
    }
}

fn contradiction(order: &Order) -> Option<(&'static str, &'static str)> {
    let separated = matches!(order.format, None | Some(Format::Csv | Format::Tsv));
    Some(if order.keys.is_empty() {
        ("there is no key to order by", "give one with -k")
    } else if order.delimiter.is_some_and(|byte| !csv::can_separate(byte)) {
        ("the delimiter cannot be used", "it is one ASCII character, and not a quote or a line end")
    } else if order.delimiter.is_some() && !separated {
        ("a delimiter goes with csv and tsv only", "drop -d or --format")
    } else if order.record_start.is_some()
        && (order.delimiter.is_some() || order.format.is_some_and(|it| it != Format::Words))
    {
        ("--record-start goes with the words format only", "drop -d and --format")
    } else if order.header == Some(true) && order.format == Some(Format::Jsonl) {
        ("JSON Lines has no header", "drop --header")
    } else {
        return None;
    })
}

/// How many records each tier of the first key has had.
pub struct Counts {
    first: Encoder,
    labels: Option<Vec<String>>,
    count: usize,
}

impl TierLabels for Counts {
    fn len(&self) -> usize {
        self.count
    }

    fn label(&self, rank: usize) -> String {
        let Some(tiers) = self.first.tiers() else { return String::new() };
        let tier = self.first.rank(tiers, rank);
        self.labels.as_ref().map_or_else(|| tiers.label(tier), |labels| labels[tier].clone())
    }
}
