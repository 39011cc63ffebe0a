//! What has occurred in the keys' columns. Above all, a typo must not make all keys equal.

use std::hash::BuildHasher;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::detect::FirstFile;
use super::keys::Keys;
use super::sample::missing_column;
use super::seen_times::SeenTimes;
use super::source::{KeySource, Record};
use crate::error::Result;
use crate::format::Cells;
use crate::output::{MAX_FILES, too_many_files};
use crate::parallel::lock;
use crate::record::Doubts;

/// The scans of all files share one.
pub struct SeenColumns {
    pub times: SeenTimes,
    by_key: Vec<AtomicBool>,
    /// Whether any record, valid or not, has had cells to look at.
    any_record: AtomicBool,
    /// For the keys of `--only`: whether a record has had a listed value.
    listed: Vec<AtomicBool>,
    /// For `split`: the hashes of the groups, until there are too many.
    groups: Mutex<HashSet<u64>>,
}

impl SeenColumns {
    pub fn new(keys: &Keys, doubts: &Doubts) -> Self {
        let unseen = || (0..keys.len()).map(|_| AtomicBool::new(false)).collect();
        Self {
            times: SeenTimes::new(keys, doubts),
            by_key: unseen(),
            any_record: AtomicBool::new(false),
            listed: unseen(),
            groups: Mutex::default(),
        }
    }

    pub fn note_groups<'k>(&self, keys: impl Iterator<Item = &'k [u8]>) {
        let hashes: HashSet<_> = keys.map(|key| FixedState::default().hash_one(key)).collect();
        let all = &mut *lock(&self.groups);
        if all.len() <= MAX_FILES {
            all.extend(hashes);
        }
    }

    /// This spares a split the making of very many files, only to remove them.
    pub fn check_file_count(&self) -> Result<()> {
        if lock(&self.groups).len() > MAX_FILES { Err(too_many_files()) } else { Ok(()) }
    }

    #[inline]
    pub fn note_listed(&self, key: usize) {
        if !self.has_listed(key) {
            self.listed[key].store(true, Relaxed);
        }
    }

    #[inline]
    pub fn has_listed(&self, key: usize) -> bool {
        self.listed[key].load(Relaxed)
    }

    /// Notes the columns of `record`, and returns whether some column is still unseen.
    #[inline(never)]
    pub fn note(&self, record: &Record<impl Cells>, sources: &[KeySource]) -> bool {
        if !self.any_record.load(Relaxed) {
            self.any_record.store(true, Relaxed);
        }
        let mut has_unseen = false;
        for (seen, &source) in self.by_key.iter().zip(sources) {
            if seen.load(Relaxed) {
                continue;
            }
            match record.find(source) {
                Some(_) => seen.store(true, Relaxed),
                None => has_unseen = true,
            }
        }
        has_unseen
    }

    /// The names of the columns that no record has had.
    pub fn absent<'k>(&self, keys: &'k Keys, first: &FirstFile) -> impl Iterator<Item = &'k str> {
        let is_absent = move |&key: &usize| {
            // A column that the header names exists, even if every row stops short of it.
            let is_in_header = first.header.as_ref().is_some_and(|names| {
                keys.fixed_sources[key].is_none() && keys.columns[key].index < Some(names.len())
            });
            !is_in_header && !self.by_key[key].load(Relaxed)
        };
        (0..keys.len()).filter(is_absent).map(|key| keys.columns[key].name.as_str())
    }

    pub fn check(&self, keys: &Keys, first: &FirstFile) -> Result<()> {
        let absent = self.absent(keys, first).next();
        let Some(name) = absent.filter(|_| self.any_record.load(Relaxed)) else { return Ok(()) };
        let error = keys.explain_missing(name, missing_column(name, first.cell_names.iter()));
        let error = if keys.extracts.iter().any(|pattern| pattern.group(name).is_some()) {
            error.note("--extract finds it in no record, so all keys would be equal")
        } else {
            first.syntax.cited_in(error.note("no record has it, so all keys would be equal"))
        };
        Err(error.in_file(&first.name))
    }
}
