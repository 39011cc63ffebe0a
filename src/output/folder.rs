//! One file per tier, in a folder that appears all at once.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::atomic::{self, Staged};
use super::{Compressors, Destination, Sink, Stream};
use crate::error::{Error, Result, path_name};
use crate::monitor::Monitor;
use crate::os;
use crate::record::Preamble;
use crate::report::TierLabels;

/// Past this many files, one sync of the file system is cheaper than one of each.
const MANY_FILES: usize = 256;
const LONGEST_LABEL: usize = 100;

pub struct Folder {
    name: String,
    target: PathBuf,
    staged: Staged,
    tiers: Arc<dyn TierLabels>,
    compressors: Option<Arc<Compressors>>,
    monitor: Monitor,
    top: Preamble,
    /// How many files have been started. Only the last is open.
    started: usize,
    open: Option<Box<Stream<'static>>>,
    written: u64,
}

impl Folder {
    pub fn create(
        path: &Path,
        tiers: Arc<dyn TierLabels>,
        compressors: Option<Arc<Compressors>>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let name = path_name(path);
        let failed = |error| Error::io("create", &name, error);
        let target = atomic::true_path(path);
        let old = target.metadata().ok();
        if let Some(old) = &old
            && let Some(obstacle) = obstacle(&target, old).map_err(failed)?
        {
            return Err(Error::usage(obstacle)
                .in_file(&name)
                .note("give --into a new or empty folder"));
        }
        let (staged, ()) =
            Staged::create(&target, monitor, |it| fs::create_dir(it)).map_err(failed)?;
        if let Some(old) = old {
            if let Ok(folder) = File::open(&staged.path) {
                os::copy_owner(&old, &folder);
            }
            fs::set_permissions(&staged.path, old.permissions()).map_err(failed)?;
        }
        let (monitor, top) = (monitor.clone(), Preamble::default());
        let (started, open, written) = (0, None, 0);
        Ok(Self { name, target, staged, tiers, compressors, monitor, top, started, open, written })
    }

    fn file_name(&self, rank: usize) -> String {
        let digits = self.tiers.len().to_string().len();
        let label = safe_name(&self.tiers.label(rank));
        let name = format!("{:0digits$}-{label}.{}", rank + 1, self.top.extension);
        match &self.compressors {
            Some(compressors) => format!("{name}.{}", compressors.format.extension()),
            None => name,
        }
    }

    /// Starts files until there are `count`.
    fn start_files(&mut self, count: usize) -> Result<()> {
        while self.started < count {
            self.close_file()?;
            let file_name = self.file_name(self.started);
            let shown = format!("{}/{file_name}", self.name);
            let file = self.monitor.guard(|_| File::create_new(self.staged.path.join(file_name)));
            let file = file.map_err(|error| Error::io("create", &shown, error))?;
            let stream = Stream::new(Sink::to_file(shown, file, self.compressors.clone()));
            self.open.insert(Box::new(stream)).begin(self.top.clone())?;
            self.started += 1;
        }
        Ok(())
    }

    fn close_file(&mut self) -> Result<()> {
        self.written += self.open.take().map_or(Ok(0), Destination::finish)?;
        Ok(())
    }

    fn commit(self) -> io::Result<()> {
        if self.tiers.len() <= MANY_FILES || !os::sync_file_system(&self.staged.path)? {
            for entry in fs::read_dir(&self.staged.path)? {
                File::options().write(true).open(entry?.path())?.sync_all()?;
            }
            atomic::sync_folder(&self.staged.path);
        }
        // Only Unix renames over an empty folder.
        if !cfg!(unix) && self.target.exists() {
            fs::remove_dir(&self.target)?;
        }
        self.staged.rename_to(&self.target)
    }
}

/// Why the existing `target` cannot be replaced by a finished folder.
fn obstacle(target: &Path, metadata: &fs::Metadata) -> io::Result<Option<&'static str>> {
    let device = |metadata: &fs::Metadata| os::identity(metadata).map(|it| it.device);
    Ok(if !metadata.is_dir() {
        Some("this is not a folder")
    } else if fs::read_dir(target)?.next().is_some() {
        Some("the folder is not empty")
    } else if device(metadata) != device(&atomic::folder_of(target).metadata()?) {
        Some("a mount point cannot be filled all at once")
    } else if std::env::current_dir().is_ok_and(|current| current == target) {
        Some("the current folder cannot be filled all at once")
    } else {
        None
    })
}

/// Letters and digits of any script stay; nothing is left that a path or a shell would act on.
fn safe_name(label: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || "-+.".contains(c) { c } else { '_' };
    let mut name = label.chars().map(safe).collect::<String>().replace("..", "__");
    name.truncate(name.floor_char_boundary(LONGEST_LABEL));
    if name.is_empty() { "empty".into() } else { name }
}

impl Destination for Folder {
    fn wants_ranks(&self) -> bool {
        true
    }

    fn begin(&mut self, top: Preamble) -> Result<()> {
        self.top = top;
        Ok(())
    }

    fn write(&mut self, rank: usize, parts: &[&[u8]]) -> Result<()> {
        self.start_files(rank + 1)?;
        self.open.as_mut().map_or(Ok(()), |stream| stream.write(rank, parts))
    }

    fn finish(mut self: Box<Self>) -> Result<u64> {
        self.start_files(self.tiers.len())?;
        self.close_file()?;
        let (name, written) = (self.name.clone(), self.written);
        self.commit().map_err(|error| Error::io("write", &name, error))?;
        Ok(written)
    }
}

#[cfg(test)]
mod tests {
    use super::safe_name;

    #[test]
    fn labels_become_harmless_names() {
        assert_eq!(safe_name("../../x"), "______x");
        assert_eq!(safe_name("N/A $(x)\n"), "N_A___x__");
        assert_eq!(safe_name("élevé-1.5"), "élevé-1.5");
        assert_eq!(safe_name(""), "empty");
        assert_eq!(safe_name(&"太".repeat(200)).len(), 99);
    }
}
