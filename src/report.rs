//! What a finished job has to tell.

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use crate::error::acts_on_terminals;
use crate::message::{Level, Message};

/// The counts of a finished job.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Valid records read, whether or not they were kept.
    pub records: u64,
    /// Records in the output. For [`count`](crate::count), that is its lines.
    pub written: u64,
    /// Invalid records sent to the rejects.
    pub rejected: u64,
    /// Blank lines and rows of nothing but separators.
    pub dropped: u64,
    /// Bytes read, before any decompression.
    pub bytes_in: u64,
    /// Bytes of output written, after any compression.
    pub bytes_out: u64,
    /// Bytes written to temporary files.
    pub spilled_bytes: u64,
    /// The tiers of the first key, if it has any.
    pub tiers: TierCounts,
    /// The warnings and notes that the user should hear of, in input order.
    pub messages: Vec<Message>,
    /// With [`Options::shard`](crate::Options::shard): key columns that no record here had. That
    /// is an error only if no other shard has them either.
    pub absent_columns: Vec<String>,
    /// Of a shard: the properties of its times, which may conflict with another shard's.
    pub(crate) facts: Vec<String>,
    pub(crate) elapsed: Duration,
}

impl Report {
    /// Writes the counts, the seconds taken, the notes and the warnings as one line of JSON.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let out = &mut BufWriter::new(out);
        let Self { records, rejected, dropped, bytes_in, bytes_out, spilled_bytes, .. } = self;
        write!(out, r#"{{"records":{records},"rejected":{rejected},"dropped":{dropped},"#)?;
        write!(out, r#""bytes_in":{bytes_in},"bytes_out":{bytes_out},"#)?;
        write!(out, r#""spilled_bytes":{spilled_bytes},"#)?;
        write!(out, r#""seconds":{:.6}"#, self.elapsed.as_secs_f64())?;
        if !self.tiers.is_empty() {
            let tier = |(label, count): (String, u64)| {
                format!(r#"{{"label":{},"count":{count}}}"#, json_string(&label))
            };
            write_list("tiers", self.tiers.iter().map(tier), out)?;
        }
        if !self.absent_columns.is_empty() {
            let names = self.absent_columns.iter().map(|name| json_string(name));
            write_list("absent_columns", names, out)?;
        }
        if !self.facts.is_empty() {
            write_list("facts", self.facts.iter().map(|name| json_string(name)), out)?;
        }
        write!(out, r#","written":{}"#, self.written)?;
        for (name, level) in [("notes", Level::Note), ("warnings", Level::Warning)] {
            let messages = self.messages.iter().filter(|message| message.level == level);
            write_list(name, messages.map(|message| json_string(&message.to_string())), out)?;
        }
        writeln!(out, "}}")?;
        out.flush()
    }
}

/// Written piece by piece, since there may be a million tiers.
fn write_list(
    name: &str,
    values: impl Iterator<Item = String>,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, r#","{name}":["#)?;
    for (index, value) in values.enumerate() {
        write!(out, "{}{value}", if index == 0 { "" } else { "," })?;
    }
    write!(out, "]")
}

/// JSON lets some characters stand that a terminal would act on.
fn json_string(text: &str) -> String {
    let mut string = String::new();
    for c in serde_json::Value::from(text).to_string().chars() {
        if acts_on_terminals(c) {
            let _ = write!(string, "\\u{:04x}", u32::from(c));
        } else {
            string.push(c);
        }
    }
    string
}

/// Each tier's label and number of valid records read, in output order.
#[derive(Clone, Default)]
pub struct TierCounts {
    labels: Option<Arc<dyn TierLabels>>,
    counts: Arc<Vec<u64>>,
}

/// A task's labels by rank. The report and `split` ask for each as they need it, since there may
/// be millions. Nothing here can fail.
pub trait TierLabels: Send + Sync + RefUnwindSafe {
    fn len(&self) -> usize;
    fn label(&self, rank: usize) -> String;
}

impl TierCounts {
    /// The labels and counts. A tier's label is its new label, else its first value; that of `*`
    /// is `other`.
    pub fn iter(&self) -> impl Iterator<Item = (String, u64)> {
        let labels = self.labels.iter().flat_map(|all| (0..all.len()).map(|rank| all.label(rank)));
        labels.zip(self.counts.iter().copied())
    }

    /// Whether the job had no tiers.
    pub fn is_empty(&self) -> bool {
        self.labels.is_none()
    }

    pub(crate) fn new(labels: Arc<dyn TierLabels>, counts: Vec<u64>) -> Self {
        Self { labels: Some(labels), counts: Arc::new(counts) }
    }

    /// `None` if the tiers were not counted, as those of a set are not.
    pub(crate) fn count(&self, rank: usize) -> Option<u64> {
        self.counts.get(rank).copied()
    }
}

impl fmt::Debug for TierCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
