//! A running job, seen from another thread.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::error::{Error, ErrorKind, Result, path_name};
use crate::os;
use crate::parallel::lock;

/// A handle on a running job, to follow it or stop it. Clones share one state.
///
/// Pass it to [`Options::monitor`](crate::Options::monitor), and use a clone from another thread.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<State>);

#[derive(Debug, Default)]
struct State {
    phase: Mutex<(Phase, Option<u64>)>,
    done: AtomicU64,
    cancelled: AtomicBool,
    unfinished: Mutex<Unfinished>,
}

#[derive(Debug, Default)]
struct Unfinished {
    paths: Vec<PathBuf>,
    abandoned: bool,
    /// After [`Monitor::hold`]: each finished path, and the name that it is to take.
    held: Option<Vec<(PathBuf, PathBuf)>>,
}

/// What a job is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Reading the input.
    #[default]
    Reading,
    /// Merging spilled runs into fewer, longer ones.
    Merging,
    /// Writing the output.
    Writing,
}

/// How far a job has come in its present phase.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The present phase.
    pub phase: Phase,
    /// Bytes handled in this phase.
    pub bytes: u64,
    /// Bytes that this phase will handle, where that is known.
    pub total: Option<u64>,
}

impl Monitor {
    /// A monitor with no job yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Where the job stands now.
    pub fn progress(&self) -> Progress {
        let (phase, total) = *lock(&self.0.phase);
        Progress { phase, total, bytes: self.0.done.load(Relaxed) }
    }

    /// Makes the job stop soon, with [`ErrorKind::Cancelled`]. It returns at once.
    ///
    /// From then on no file or folder is committed. A writer keeps what it has had, and the rejects
    /// stay if all input had been read. A job that is waiting for a pipe, a reader or a writer stops
    /// when that call returns. The monitor stays cancelled, so give each job its own.
    ///
    /// ```
    /// use tiersort::{ErrorKind, Input, Monitor, Options, Output};
    ///
    /// let monitor = Monitor::new();
    /// let options = Options::new().monitor(&monitor);
    /// monitor.cancel();
    ///
    /// let guests = Input::reader("guests", &b"ann teacher\n"[..]);
    /// let error = tiersort::invite([guests], Output::writer(Vec::new()), &options).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Cancelled);
    /// ```
    pub fn cancel(&self) {
        // A commit that is under way ends first.
        let _unfinished = lock(&self.0.unfinished);
        self.0.cancelled.store(true, Relaxed);
    }

    /// Removes the job's unfinished output, and makes it fail rather than commit any more.
    ///
    /// Call this before ending the process in mid-job. A job that returns cleans up by itself.
    pub fn abandon(&self) {
        let mut unfinished = lock(&self.0.unfinished);
        unfinished.abandoned = true;
        for path in unfinished.paths.drain(..) {
            remove(&path);
        }
    }

    /// Keeps finished outputs under hidden names until [`Self::commit`] or [`Self::abandon`].
    /// This is for the command, and no part of the stable API.
    #[doc(hidden)]
    pub fn hold(&self) {
        lock(&self.0.unfinished).held = Some(Vec::new());
    }

    /// Puts the outputs that were held in place, in the order in which they were finished.
    #[doc(hidden)]
    pub fn commit(&self) -> Result<()> {
        let held = lock(&self.0.unfinished).held.take().unwrap_or_default();
        held.iter().try_for_each(|(path, target)| {
            let failed = |error| Error::io("write", &path_name(target), error);
            self.put_in_place(path, target).map_err(failed)
        })
    }

    pub(crate) fn is_holding(&self) -> bool {
        lock(&self.0.unfinished).held.is_some()
    }

    /// Gives a temporary file or folder its name: now, or at [`Self::commit`].
    pub(crate) fn put_in_place(&self, path: &Path, target: &Path) -> io::Result<()> {
        if let Some(held) = &mut lock(&self.0.unfinished).held {
            held.push((path.into(), target.into()));
            return Ok(());
        }
        self.guard(|_| {
            // Only Unix renames over an empty folder.
            if !cfg!(unix) && path.is_dir() && target.exists() {
                fs::remove_dir(target)?;
            }
            fs::rename(path, target)
        })?;
        sync_folder(os::folder_of(target));
        Ok(())
    }

    /// Fails once the job is cancelled. Every long loop calls it, about once a chunk.
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "the job was cancelled"));
        }
        Ok(())
    }

    pub(crate) fn begin(&self, phase: Phase, total: Option<u64>) {
        *lock(&self.0.phase) = (phase, total);
        self.0.done.store(0, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: usize) {
        self.0.done.fetch_add(bytes as u64, Relaxed);
    }

    /// Changes names on disk, never after [`Self::cancel`] or [`Self::abandon`]. `change` adds
    /// any temporary path that it makes to the list.
    pub(crate) fn guard<T>(
        &self,
        change: impl FnOnce(&mut Vec<PathBuf>) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut unfinished = lock(&self.0.unfinished);
        if unfinished.abandoned {
            return Err(io::Error::other("the job was abandoned"));
        }
        self.check().map_err(io::Error::other)?;
        change(&mut unfinished.paths)
    }

    /// Removes a temporary path, if it is still there and is not held.
    pub(crate) fn discard(&self, path: &Path) {
        let mut unfinished = lock(&self.0.unfinished);
        if unfinished.held.iter().flatten().any(|(held, _)| held == path) {
            return;
        }
        for path in unfinished.paths.extract_if(.., |listed| listed == path) {
            remove(&path);
        }
    }
}

/// Makes new names last. Not every system can, and the data itself is already safe.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = fs::File::open(folder).and_then(|folder| os::sync(&folder));
}

fn remove(path: &Path) {
    if cfg!(windows) {
        remove_files_from_outside(path);
    }
    // The job is already failing or ending, so there is nobody to tell if this fails too.
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// On FAT and on shares, Windows keeps a removed file's name, and so its folder, until the file is
/// closed. Moved out first, it holds up nothing, and goes with the process.
fn remove_files_from_outside(folder: &Path) {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    for (number, entry) in entries.filter(|entry| !entry.file_type().is_dir()).enumerate() {
        let outside = folder.with_added_extension(number.to_string());
        let _ = fs::rename(entry.path(), &outside).and_then(|()| fs::remove_file(&outside));
    }
}
