//! A file that takes its name only when it is complete.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, ErrorKind, path_name};
use crate::input::FileVersion;
use crate::monitor::{Monitor, sync_folder};
use crate::os::{self, folder_of};

/// One spelling for all the names of a path, whether or not it exists yet.
pub fn true_path(path: &Path) -> PathBuf {
    let path = os::follow_links(path).unwrap_or_else(|_| path.into());
    path.canonicalize().unwrap_or_else(|_| {
        match (folder_of(&path).canonicalize(), path.file_name()) {
            (Ok(folder), Some(name)) => folder.join(name),
            _ => std::path::absolute(&path).unwrap_or(path),
        }
    })
}

/// A hidden path beside a target, removed unless it is renamed to it.
pub struct Staged {
    pub path: PathBuf,
    monitor: Monitor,
}

impl Staged {
    pub fn create<T>(
        beside: &Path,
        monitor: &Monitor,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        monitor.guard(|unfinished| {
            let mut names = tempfile::Builder::new();
            names.prefix(".tiersort-").disable_cleanup(true);
            let (made, path) = names.make_in(folder_of(beside), create)?.into_parts();
            unfinished.push(path.to_path_buf());
            Ok((Self { path: path.to_path_buf(), monitor: monitor.clone() }, made))
        })
    }

    pub fn rename_to(self, target: &Path) -> io::Result<()> {
        self.monitor.put_in_place(&self.path, target)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        self.monitor.discard(&self.path);
    }
}

/// Fails now where the last step, giving the file its name, would fail after all the work.
fn check_replaceable(target: &Path) -> io::Result<()> {
    if let Err(error) = target.metadata()
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(error);
    }
    if target.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // A rename asks only the folder, so it would replace a file that was protected on purpose.
    let read_only = os::is_read_only(target).then_some("it is read-only");
    let Some(obstacle) = os::obstacle_to_rename(target).or(read_only) else { return Ok(()) };
    let error = Error::new(ErrorKind::System, format!("cannot be replaced: {obstacle}"));
    Err(io::Error::other(error.note("write to another file")))
}

/// An input that the output is to replace, as it was before the job read any of it.
#[derive(Clone)]
pub struct ReplacedInput {
    path: PathBuf,
    version: FileVersion,
}

impl ReplacedInput {
    pub fn new(path: &Path) -> Option<Self> {
        Some(Self { path: path.into(), version: FileVersion::new(&path.metadata().ok()?) })
    }

    /// Fails if the file may now have records that the output lacks.
    pub fn check_unchanged(&self) -> Result<(), Error> {
        if Self::new(&self.path).is_none_or(|now| now.version == self.version) {
            return Ok(());
        }
        let cause = "this input grew or changed during the run, so it is not replaced";
        Err(Error::new(ErrorKind::System, cause)
            .in_file(&path_name(&self.path))
            .note("write to another file, or run again when nothing is writing to it"))
    }
}

pub struct AtomicFile {
    pub file: Arc<File>,
    pub replaced_input: Option<ReplacedInput>,
    target: PathBuf,
    /// `None` while the file has no name at all.
    staged: Option<Staged>,
    monitor: Monitor,
}

impl AtomicFile {
    pub fn create(target: PathBuf, monitor: &Monitor) -> io::Result<Self> {
        check_replaceable(&target)?;
        let nameless = os::create_nameless(folder_of(&target));
        Self::create_from(nameless, target, monitor)
    }

    fn create_from(nameless: Option<File>, target: PathBuf, monitor: &Monitor) -> io::Result<Self> {
        let (staged, file) = match nameless {
            Some(file) => (None, file),
            None => {
                // Until it has the old file's permissions, nobody else may open it.
                let create = |path: &Path| match target.exists() {
                    true => os::create_private(path),
                    false => File::create_new(path),
                };
                let (staged, file) = Staged::create(&target, monitor, create)?;
                (Some(staged), file)
            }
        };
        if let Ok(old) = target.metadata() {
            os::copy_access(&target, &old, &file)?;
        }
        Ok(Self {
            file: Arc::new(file),
            replaced_input: None,
            target,
            staged,
            monitor: monitor.clone(),
        })
    }

    pub fn commit(self) -> io::Result<()> {
        os::sync(&self.file)?;
        // A nameless file must stay open to be named, so a copy stands in to hear of failures.
        os::close(self.file.try_clone()?)?;
        if let Some(input) = &self.replaced_input {
            input.check_unchanged().map_err(io::Error::other)?;
        }
        let name = |path: &Path| os::give_name(&self.file, path);
        let staged = match self.staged {
            Some(staged) => staged,
            None if self.monitor.is_holding() => {
                Staged::create(&self.target, &self.monitor, name)?.0
            }
            None => match self.monitor.guard(|_| name(&self.target)) {
                // Only a rename can replace a file.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    Staged::create(&self.target, &self.monitor, name)?.0
                }
                Err(error) => return Err(error),
                Ok(()) => {
                    sync_folder(folder_of(&self.target));
                    return Ok(());
                }
            },
        };
        drop(self.file);
        staged.rename_to(&self.target)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    /// A folder with an old `out`, and its replacement under way by the named fallback.
    fn replacing(monitor: &Monitor) -> (tempfile::TempDir, AtomicFile) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("out"), "old").unwrap();
        let mut atomic = AtomicFile::create_from(None, folder.path().join("out"), monitor).unwrap();
        atomic.file.write_all(b"new").unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        (folder, atomic)
    }

    fn assert_only(folder: &tempfile::TempDir, content: &str) {
        assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), content);
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    }

    #[test]
    fn the_named_fallback_commits() {
        let (folder, atomic) = replacing(&Monitor::new());
        atomic.commit().unwrap();
        assert_only(&folder, "new");
    }

    #[test]
    fn the_named_fallback_cleans_up_when_dropped() {
        let (folder, atomic) = replacing(&Monitor::new());
        drop(atomic);
        assert_only(&folder, "old");
    }

    #[test]
    fn a_held_file_takes_its_name_only_when_it_is_committed() {
        for is_committed in [true, false] {
            let monitor = Monitor::new();
            monitor.hold();
            let (folder, atomic) = replacing(&monitor);
            atomic.commit().unwrap();
            assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "old");
            if is_committed {
                monitor.commit().unwrap();
            }
            monitor.abandon();
            assert_only(&folder, if is_committed { "new" } else { "old" });
        }
    }

    #[test]
    fn an_abandoned_file_is_gone_and_cannot_commit() {
        let monitor = Monitor::new();
        let (folder, atomic) = replacing(&monitor);
        monitor.abandon();
        assert_only(&folder, "old");
        assert!(atomic.commit().is_err());
        assert_only(&folder, "old");
    }
}
