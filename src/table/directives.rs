//! The `#` lines among the records of a GFF3 file. They are no records, and join the lines on top.

use std::sync::{Arc, Mutex};

use crate::error::{Error, ErrorKind};
use crate::input::LineEnds;
use crate::memory::{Budget, Reservation};
use crate::parallel::lock;
use crate::record::{ChunkError, ScanOutput};

/// What a job does with the directives of one file.
pub enum Directives {
    Gathered(Gathered),
    /// The job writes no records.
    Ignored,
    /// The input has to be in order already, and they come first in that order.
    OutOfOrder,
    /// The lines on top may be another process's to write.
    Refused,
}

/// Those of all files, in input order.
#[derive(Clone)]
pub struct Gathered(Arc<Mutex<(Vec<u8>, Reservation)>>);

impl Gathered {
    pub fn new(budget: &Budget) -> Self {
        Self(Arc::new(Mutex::new((Vec::new(), budget.reserve("the # lines among the records")))))
    }

    pub fn lines(&self) -> Vec<u8> {
        lock(&self.0).0.clone()
    }
}

impl Directives {
    /// Where the next one starts, from the line at `start` on; or else the end of `chunk`.
    pub fn next(chunk: &[u8], start: usize, ends: LineEnds) -> usize {
        let mut marks = memchr::memchr_iter(b'#', &chunk[start..]).map(|at| start + at);
        marks.find(|&at| at == start || ends.is_end(chunk[at - 1])).unwrap_or(chunk.len())
    }

    /// Takes `line`, which is at `start` in its chunk and has a line end.
    pub fn take(
        &self,
        start: usize,
        line: Vec<u8>,
        out: &mut ScanOutput,
    ) -> Result<(), ChunkError> {
        let error = match self {
            Self::Gathered(Gathered(all)) => {
                let all = all.clone();
                out.in_turn(start, move |locate| {
                    let (lines, memory) = &mut *lock(&all);
                    // They stand here with spare capacity, and twice more on their way out.
                    memory
                        .grow_to(4 * (lines.len() + line.len()))
                        .map_err(|error| locate().cite_in(error))?;
                    lines.extend(line);
                    Ok(())
                });
                return Ok(());
            }
            Self::Ignored => return Ok(()),
            Self::OutOfOrder => Error::new(ErrorKind::OutOfOrder, "this # line is out of order")
                .note("in GFF3 such lines come before all records; tiersort sort puts them there"),
            Self::Refused => {
                Error::usage("--keyed has no place for a # line among a later file's records")
                    .note("take such lines out first, or use tiersort sort by itself")
            }
        };
        Err(ChunkError::new(start..start, error))
    }
}
