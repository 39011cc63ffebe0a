//! The footers of the inputs, waiting for the last record to be written.

use crate::engine::store::spill::{Extent, SpillWriter};
use crate::error::{Error, Result};
use crate::input::Origin;
use crate::memory::{Budget, Buffer};

/// What a job does with footers.
pub enum Footers {
    Kept(Box<KeptFooters>),
    Ignored,
    /// By the command or flag with this name.
    Refused(&'static str),
}

pub struct KeptFooters {
    /// Each with the number of its file. A merge reads several files by turns.
    parts: Vec<(usize, Part)>,
    budget: Budget,
    spill: SpillWriter,
}

struct Part {
    bytes: Stored,
    /// The line end to add if this is the last part of its file, and another footer follows.
    missing_end: &'static [u8],
}

enum Stored {
    InMemory(Vec<u8>),
    Spilled(Extent),
}

impl Footers {
    pub fn kept(budget: &Budget, spill: SpillWriter) -> Self {
        Self::Kept(Box::new(KeptFooters { parts: Vec::new(), budget: budget.clone(), spill }))
    }

    pub fn refusal(by: &'static str) -> Error {
        let remedy = match by {
            "split" => "to leave it out, give --footer-start with a pattern for its first line",
            _ => "cut the footer off first, or use tiersort sort by itself, which keeps it last",
        };
        Error::usage(format!("{by} has no place for a footer")).note(remedy)
    }

    /// Takes the next `bytes` of a file's footer.
    pub fn add(&mut self, origin: &Origin, bytes: &[u8]) -> Result<()> {
        let kept = match self {
            Self::Kept(kept) => kept,
            Self::Ignored => return Ok(()),
            Self::Refused(by) => return Err(Self::refusal(by)),
        };
        let ends = origin.line_ends;
        let missing_end = if ends.ending(bytes).is_empty() { ends.usual() } else { b"" };
        let bytes = if kept.budget.try_spare(bytes.len()) {
            Stored::InMemory(bytes.to_vec())
        } else {
            kept.spill.append(&[bytes])?;
            Stored::Spilled(kept.spill.end_extent()?)
        };
        kept.parts.push((origin.number, Part { bytes, missing_end }));
        Ok(())
    }

    /// Gives the footers to `write`, in the order of their files.
    pub fn write(&mut self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let Self::Kept(kept) = self else { return Ok(()) };
        kept.parts.sort_by_key(|(file_number, _)| *file_number);
        let mut buffer = Buffer::new();
        for (at, (file_number, part)) in kept.parts.iter().enumerate() {
            match &part.bytes {
                Stored::InMemory(bytes) => write(bytes)?,
                Stored::Spilled(extent) => {
                    buffer.clear();
                    extent.append_to(&mut buffer)?;
                    write(&buffer)?;
                }
            }
            if kept.parts.get(at + 1).is_some_and(|(next, _)| next != file_number) {
                write(part.missing_end)?;
            }
        }
        Ok(())
    }
}
