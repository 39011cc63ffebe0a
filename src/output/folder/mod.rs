//! One file per tier or part, in a folder that appears all at once.

mod file_names;
mod parts;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use parts::{PartCutter, PartSize};

use super::atomic::{self, Staged};
use super::{Compressors, Destination, Sink, Stream};
use crate::error::{Error, Result, path_name, printable, quoted};
use crate::monitor::{Monitor, sync_folder};
use crate::os;
use crate::record::{GroupName, Preamble};
use crate::report::TierLabels;

/// Past this many files, one sync of the file system is cheaper than one of each.
const MANY_FILES: usize = 256;
/// More values or tiers than this are most likely a mistaken key.
pub const MAX_FILES: usize = 100_000;
/// As in Spark's parts.
const PART_DIGITS: usize = 5;

/// What each file of a folder holds.
pub enum Files {
    /// One of these tiers.
    Listed(Arc<dyn TierLabels>),
    /// One group. Each of its keys names a folder, and the last one the file, after a value or after
    /// one of these tiers.
    Groups(Vec<Option<Arc<dyn TierLabels>>>),
    /// The next so many records.
    Parts(PartSize),
}

pub struct Folder {
    name: String,
    target: PathBuf,
    staged: Staged,
    files: Files,
    compressors: Option<Arc<Compressors>>,
    monitor: Monitor,
    preamble: Preamble,
    /// The folders that lead to the open file, from the outermost.
    folders: Vec<String>,
    /// How many files have been started. Only the last is open.
    started: usize,
    open: Option<Box<Stream<'static>>>,
    written: u64,
}

impl Folder {
    pub fn create(
        path: &Path,
        files: Files,
        compressors: Option<Arc<Compressors>>,
        monitor: &Monitor,
    ) -> Result<Self> {
        if matches!(&files, Files::Listed(tiers) if tiers.len() > MAX_FILES) {
            return Err(Error::usage("the first key lists more than 100,000 tiers, each a file")
                .note("list fewer; to put the records in their order, use tiersort sort"));
        }
        let name = path_name(path);
        let failed = |error| Error::io("create", &name, error);
        let target = atomic::true_path(path);
        let old = target.metadata().ok();
        if let Some(old) = &old
            && let Some(cause) = why_not_replaceable(&target, old).map_err(failed)?
        {
            let error = Error::usage(cause).in_file(&name);
            return Err(error.note("give --into a new or empty folder"));
        }
        let (staged, ()) =
            Staged::create(&target, monitor, |path| fs::create_dir(path)).map_err(failed)?;
        // Windows does not open folders.
        if let Some(old) = old
            && let Ok(folder) = File::open(&staged.path)
        {
            os::copy_access(&target, &old, &folder).map_err(failed)?;
        }
        Ok(Self {
            name,
            target,
            staged,
            files,
            compressors,
            monitor: monitor.clone(),
            preamble: Preamble::default(),
            folders: Vec::new(),
            started: 0,
            open: None,
            written: 0,
        })
    }

    fn extension(&self) -> String {
        let format = self.preamble.extension;
        match &self.compressors {
            Some(compressors) => format!("{format}.{}", compressors.format.extension()),
            None => format.into(),
        }
    }

    /// Starts the files of the listed tiers, or the parts, up to the one before `rank`.
    fn start_numbered_before(&mut self, rank: usize) -> Result<()> {
        for rank in self.started..rank {
            let extension = self.extension();
            let file_name = match &self.files {
                Files::Listed(tiers) => {
                    file_names::of_listed(rank, tiers.len(), &tiers.label(rank), Some(&extension))
                }
                Files::Parts(_) => file_names::of_part(rank, PART_DIGITS, &extension),
                Files::Groups(_) => break,
            };
            self.start_file(&file_name, file_name.as_bytes())?;
        }
        Ok(())
    }

    /// Where `name` is, in the present folder.
    fn path_of(&self, name: &str) -> PathBuf {
        let mut path = self.staged.path.clone();
        path.extend(&self.folders);
        path.join(name)
    }

    /// Has `create` make `name` in the present folder. Gives its name for messages too.
    fn create_entry<T>(
        &self,
        name: &str,
        value: &[u8],
        create: impl FnOnce(PathBuf) -> io::Result<T>,
    ) -> Result<(T, String)> {
        let names = self.folders.iter().map(String::as_str).chain([name]);
        let shown = names
            .fold(self.name.clone(), |path, name| path + "/" + &printable(name.as_bytes(), 255));
        match self.monitor.guard(|_| create(self.path_of(name))) {
            Ok(created) => Ok((created, shown)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(name_taken(value).in_file(&shown))
            }
            Err(error) => Err(Error::io("create", &shown, error)),
        }
    }

    fn start_file(&mut self, file_name: &str, value: &[u8]) -> Result<()> {
        self.close_file()?;
        let (file, shown) = self.create_entry(file_name, value, File::create_new)?;
        let stream = Stream::new(Sink::to_file(shown, file, self.compressors.clone()));
        self.open.insert(Box::new(stream)).begin(self.preamble.clone())?;
        self.started += 1;
        Ok(())
    }

    fn close_file(&mut self) -> Result<()> {
        if let Some(stream) = self.open.take() {
            self.written += stream.finish()?;
        }
        Ok(())
    }

    /// Gives the first parts as many digits as the last has, so that their names still sort.
    fn widen_part_numbers(&self) -> io::Result<()> {
        let digits = (self.started - 1).to_string().len().max(PART_DIGITS);
        let extension = self.extension();
        let path =
            |number, digits| self.staged.path.join(file_names::of_part(number, digits, &extension));
        for number in 0..self.started {
            let (old, new) = (path(number, PART_DIGITS), path(number, digits));
            if old == new {
                break;
            }
            self.monitor.guard(|_| fs::rename(old, new))?;
        }
        Ok(())
    }

    fn sync(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            self.monitor.check().map_err(io::Error::other)?;
            let path = entry?.path();
            if path.is_dir() {
                self.sync(&path)?;
            } else {
                os::sync(&File::options().write(true).open(path)?)?;
            }
        }
        sync_folder(folder);
        Ok(())
    }

    fn commit(self) -> io::Result<()> {
        if let Files::Parts(_) = self.files {
            self.widen_part_numbers()?;
        }
        if self.started <= MANY_FILES || !os::sync_file_system(&self.staged.path)? {
            self.sync(&self.staged.path)?;
        }
        self.staged.rename_to(&self.target)
    }
}

pub fn too_many_files() -> Error {
    Error::bad_input("the keys to split by have more than 100,000 values, each a file")
        .note("split by a key with fewer; tiersort count shows how many a key has")
}

fn name_taken(value: &[u8]) -> Error {
    Error::bad_input(format!("the file for {} has the name of another value's", quoted(value)))
        .note("this file system may ignore letter case or Unicode composition in names")
        .note("list the tiers, whose files are numbered, or give --into another file system")
}

/// Why the existing `target` cannot be replaced by a finished folder.
fn why_not_replaceable(target: &Path, metadata: &fs::Metadata) -> io::Result<Option<&'static str>> {
    let device = |metadata: &fs::Metadata| Some(os::identity(metadata)?.device);
    Ok(if !metadata.is_dir() {
        Some("this is not a folder")
    } else if fs::read_dir(target)?.next().is_some() {
        Some("the folder is not empty")
    } else if device(metadata) != device(&os::folder_of(target).metadata()?) {
        Some("a mount point cannot be filled all at once")
    } else if std::env::current_dir().is_ok_and(|current| current == target) {
        Some("the current folder cannot be filled all at once")
    } else {
        os::obstacle_to_rename(target)
    })
}

impl Destination for Folder {
    fn wants_ranks(&self) -> bool {
        self.part_size().is_none()
    }

    fn part_size(&self) -> Option<PartSize> {
        if let Files::Parts(size) = self.files { Some(size) } else { None }
    }

    fn begin(&mut self, preamble: Preamble) -> Result<()> {
        self.preamble = preamble;
        Ok(())
    }

    fn name_count(&self) -> usize {
        if let Files::Groups(keys) = &self.files { keys.len() } else { 0 }
    }

    fn start_named(&mut self, depth: usize, value: &[u8]) -> Result<()> {
        let Files::Groups(keys) = &self.files else { return Ok(()) };
        if self.started == MAX_FILES {
            return Err(too_many_files());
        }
        self.folders.truncate(depth);
        let extension = (depth + 1 == keys.len()).then(|| self.extension());
        let extension = extension.as_deref();
        let mut name = match keys[depth].as_ref().zip(value.first_chunk()) {
            Some((tiers, &rank)) => {
                let rank = u32::from_le_bytes(rank) as usize;
                file_names::of_listed(rank, tiers.len(), &tiers.label(rank), extension)
            }
            None => file_names::of_value(value, extension),
        };
        if value.len() == GroupName::MAX_LEN && self.path_of(&name).exists() {
            name = file_names::of_later_value(value, self.started + 1, extension);
        }
        if extension.is_some() {
            return self.start_file(&name, value);
        }
        self.create_entry(&name, value, fs::create_dir)?;
        self.folders.push(name);
        Ok(())
    }

    fn write(&mut self, rank: usize, parts: &[&[u8]]) -> Result<()> {
        self.start_numbered_before(rank + 1)?;
        self.open.as_mut().expect("a tier is started before it is written").write(rank, parts)
    }

    fn finish(mut self: Box<Self>) -> Result<u64> {
        let least_files = match &self.files {
            Files::Listed(tiers) => tiers.len(),
            Files::Groups(_) => 0,
            Files::Parts(_) => 1,
        };
        self.start_numbered_before(least_files)?;
        self.close_file()?;
        let name = self.name.clone();
        let written = self.written;
        self.commit().map_err(|error| Error::io("write", &name, error))?;
        Ok(written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    fn refusal(started: usize, second: &[u8]) -> String {
        let parent = tempfile::tempdir().unwrap();
        let path = parent.path().join("out");
        let mut folder =
            Folder::create(&path, Files::Groups(vec![None]), None, &Monitor::new()).unwrap();
        folder.started = started;
        folder.start_named(0, b"FR").unwrap();
        let error = folder.start_named(0, second).unwrap_err();
        drop(folder);
        assert_eq!(error.kind(), ErrorKind::BadInput);
        assert_eq!(parent.path().read_dir().unwrap().count(), 0);
        error.to_string()
    }

    #[test]
    fn a_name_that_is_taken_is_never_overwritten() {
        // To a file system that ignores case, a second `FR` is what `fr` looks like.
        assert!(refusal(0, b"FR").contains("\"FR\" has the name of another"));
    }

    #[test]
    fn many_parts_all_get_the_digits_of_the_last() {
        let parent = tempfile::tempdir().unwrap();
        let files = Files::Parts(PartSize::Rows(1));
        let mut folder =
            Folder::create(&parent.path().join("out"), files, None, &Monitor::new()).unwrap();
        folder.write(2, &[b"c\n"]).unwrap();
        folder.started = 100_001;
        // It ends at the first part that this test has not made.
        assert_eq!(folder.widen_part_numbers().unwrap_err().kind(), io::ErrorKind::NotFound);
        let entries = folder.staged.path.read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, ["part-000000.txt", "part-000001.txt", "part-000002.txt"]);
    }

    #[test]
    fn the_file_past_the_limit_is_refused() {
        assert!(refusal(MAX_FILES - 1, b"DE").contains("100,000"));
    }
}
