//! The doubts of one job: the earliest of each kind, whatever order they are found in.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::doubt::Doubt;
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Origin, UnreadLines};
use crate::parallel::lock;

/// More of a line than any message shows.
const MAX_TEXT_LEN: usize = 1024;

/// A line of an input, kept for a message.
#[derive(Clone)]
pub struct Location {
    pub file_number: usize,
    pub file: String,
    /// Without the `unread` lines above it.
    line: u64,
    pub unread: Option<Arc<UnreadLines>>,
    text: Vec<u8>,
}

impl Location {
    pub fn new(origin: &Origin, line: u64, text: &[u8]) -> Self {
        let text = text[..text.len().min(MAX_TEXT_LEN)].to_vec();
        Self { file_number: origin.number, file: origin.name.clone(), line, unread: None, text }
    }

    /// After a seek, this has to read the file up to here.
    pub fn line(&self) -> u64 {
        self.line + self.unread.as_deref().map_or(0, UnreadLines::count)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.showing(&self.text).at(&self.file, self.line())
    }

    fn position(&self) -> (usize, u64) {
        (self.file_number, self.line)
    }
}

/// Clones share what has been raised.
#[derive(Clone)]
pub struct Doubts {
    is_strict: bool,
    allowed: Vec<Doubt>,
    found: Arc<Mutex<Found>>,
}

#[derive(Default)]
struct Found {
    /// A doubt about the call, and not a line, has no position.
    doubts: BTreeMap<Doubt, (Option<(usize, u64)>, Error)>,
    facts: BTreeMap<usize, Location>,
}

impl Doubts {
    pub fn new(is_strict: bool, allowed: Vec<Doubt>) -> Self {
        Self { is_strict, allowed, found: Arc::default() }
    }

    /// For this one, and the clones that are made of it from now on.
    pub fn allow(&mut self, doubt: Doubt) {
        self.allowed.push(doubt);
    }

    /// False if a doubt in this file, after those raised in it so far, would not be reported.
    pub fn wants(&self, doubt: Doubt, file_number: usize) -> bool {
        let is_earlier = |(position, _): &(Option<(usize, u64)>, Error)| {
            position.is_none_or(|(earlier, _)| earlier <= file_number)
        };
        !self.allowed.contains(&doubt)
            && !lock(&self.found).doubts.get(&doubt).is_some_and(is_earlier)
    }

    /// `why` has the cause and the remedy. A warning fails if the job is strict.
    pub fn raise(&self, doubt: Doubt, location: Option<&Location>, mut why: Error) -> Result<()> {
        if self.allowed.contains(&doubt) {
            return Ok(());
        }
        if let Some(location) = location {
            why = location.blame(why);
        }
        why = why.with_doubt_name(doubt.name());
        if self.is_strict && !doubt.is_note() {
            let note =
                format!("--strict stops at every warning; if all is well, add --allow {doubt}");
            return Err(why.with_kind(ErrorKind::BadInput).note(note));
        }
        let position = location.map(Location::position);
        let doubts = &mut lock(&self.found).doubts;
        if doubts.get(&doubt).is_none_or(|(earlier, _)| position < *earlier) {
            doubts.insert(doubt, (position, why));
        }
        Ok(())
    }

    /// Keeps the first line at which something held that is no doubt by itself. The task numbers
    /// its facts, and weighs them when it finishes.
    pub fn note_fact(&self, fact: usize, file_number: usize, locate: impl FnOnce() -> Location) {
        let facts = &mut lock(&self.found).facts;
        if facts.get(&fact).is_none_or(|earlier| file_number < earlier.file_number) {
            facts.insert(fact, locate());
        }
    }

    /// The facts that have been noted.
    pub fn facts(&self) -> Vec<usize> {
        lock(&self.found).facts.keys().copied().collect()
    }

    pub fn fact(&self, fact: usize) -> Option<Location> {
        lock(&self.found).facts.get(&fact).cloned()
    }

    /// Adds to an error at `location` the warnings about that file so far: one may be its cause.
    pub fn explain(&self, mut error: Error, location: &Location) -> Error {
        for (doubt, (position, why)) in &lock(&self.found).doubts {
            let is_above = |(file, line)| file == location.file_number && line <= location.line;
            if !doubt.is_note() && position.is_some_and(is_above) {
                error = error.note(format!("also, {}", why.in_one_line()));
            }
        }
        error
    }

    /// The message of each doubt, in input order.
    pub fn take(&self) -> Vec<Error> {
        let mut doubts: Vec<_> =
            std::mem::take(&mut lock(&self.found).doubts).into_iter().collect();
        doubts.sort_by_key(|(_, (position, _))| *position);
        let allow = |doubt| format!("if all is well, add --allow {doubt}");
        doubts.into_iter().map(|(doubt, (_, why))| why.note(allow(doubt))).collect()
    }
}
