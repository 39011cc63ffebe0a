//! What a job does with a doubt: it stops, or keeps the earliest warning or note of each kind.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::doubt::Doubt;
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Origin, UnreadLines};
use crate::message::{Level, Message};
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

    pub fn cite_in(&self, error: Error) -> Error {
        error.showing(&self.text).at(&self.file, self.line())
    }

    pub fn position(&self) -> (usize, u64) {
        (self.file_number, self.line)
    }
}

/// Clones share what has been raised.
#[derive(Clone)]
pub struct Doubts {
    is_strict: bool,
    allowed: Vec<Doubt>,
    muted: Vec<Doubt>,
    found: Arc<Mutex<Messages>>,
}

/// By kind. A doubt about the call, and not a line, has no position.
type Messages = BTreeMap<Doubt, (Option<(usize, u64)>, Message)>;

impl Doubts {
    pub fn new(is_strict: bool, allowed: Vec<Doubt>) -> Self {
        Self { is_strict, allowed, muted: Vec::new(), found: Arc::default() }
    }

    /// For this one, and the clones that are made of it from now on.
    pub fn allow(&mut self, doubt: Doubt) {
        self.allowed.push(doubt);
    }

    /// Like [`Self::allow`], but what is no record still stays out of the records.
    pub fn mute(&mut self, doubt: Doubt) {
        self.muted.push(doubt);
    }

    /// Whether the input is to be taken as it stands.
    pub fn allows(&self, doubt: Doubt) -> bool {
        self.allowed.contains(&doubt)
    }

    /// Whether raising `doubt` does anything.
    pub fn wants(&self, doubt: Doubt) -> bool {
        !self.allows(doubt) && !self.muted.contains(&doubt)
    }

    /// Raises `doubt` at its usual level. `why` has the cause and the remedy.
    pub fn raise(&self, doubt: Doubt, location: Option<&Location>, why: Error) -> Result<()> {
        self.raise_as(usual_level(doubt), doubt, location, why)
    }

    /// Fails for an error, and for a warning if the job is strict.
    pub fn raise_as(
        &self,
        level: Level,
        doubt: Doubt,
        location: Option<&Location>,
        mut why: Error,
    ) -> Result<()> {
        if !self.wants(doubt) {
            return Ok(());
        }
        if let Some(location) = location {
            why = location.cite_in(why);
        }
        why = match level {
            Level::Note => why.of_doubt(doubt, format!("to hide this note, add --allow {doubt}")),
            Level::Error | Level::Warning => allowable(doubt, why),
        };
        match level {
            Level::Error => return Err(why),
            Level::Warning if self.is_strict => {
                return Err(why.note("--strict stops at every warning"));
            }
            Level::Warning | Level::Note => {}
        }
        // A merge reads its files by turns.
        let position = location.map(Location::position);
        let messages = &mut *lock(&self.found);
        if messages.get(&doubt).is_none_or(|(earlier, _)| position < *earlier) {
            messages.insert(doubt, (position, Message { level, ..why.to_message() }));
        }
        Ok(())
    }

    /// For a job that ends in this file, and may have opened later ones ahead of their turn.
    pub fn forget_files_after(&self, file_number: usize) {
        let messages = &mut *lock(&self.found);
        messages.retain(|_, (position, _)| position.is_none_or(|(file, _)| file <= file_number));
    }

    /// The warnings and notes, in input order.
    pub fn messages(&self) -> Vec<Message> {
        let mut messages: Vec<_> = lock(&self.found).values().cloned().collect();
        messages.sort_by_key(|(position, _)| *position);
        messages.into_iter().map(|(_, message)| message).collect()
    }
}

/// `why` as an error of the kind `doubt`.
pub fn allowable(doubt: Doubt, why: Error) -> Error {
    let remedy = format!("to take the input as it stands, add --allow {doubt}");
    why.with_kind(ErrorKind::BadInput).of_doubt(doubt, remedy)
}

pub fn usual_level(doubt: Doubt) -> Level {
    use Doubt::*;
    match doubt {
        UnusedFlag => Level::Warning,
        Rejects | UnlistedLevel | EmptyKeys | DifferentPreambles | FolderValues => Level::Note,
        _ => Level::Error,
    }
}
