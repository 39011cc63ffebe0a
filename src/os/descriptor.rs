//! Paths that stand for an open file, such as `/dev/stdout`, `/dev/fd/5` and `/proc/99/fd/5`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::folder_of;

const MAX_LINKS: usize = 40;

/// Follows symbolic links to the path that would be written, which need not exist. Stops at the
/// name of a descriptor.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) if Descriptor::named_by(&path).is_none() => {
                path = folder_of(&path).join(target);
            }
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

pub struct Descriptor {
    number: i32,
    /// Its path, if it is another process's.
    foreign: Option<PathBuf>,
}

impl Descriptor {
    pub const STDOUT: Self = Self::own(1);

    const fn own(number: i32) -> Self {
        Self { number, foreign: None }
    }

    /// The descriptor that `path` leads to, through any symbolic links.
    pub fn behind(path: &Path) -> Option<Self> {
        Self::named_by(&follow_links(path).ok()?)
    }

    /// The descriptor that `path` itself is the name of, whether or not it is open.
    pub fn named_by(path: &Path) -> Option<Self> {
        if !cfg!(unix) {
            return None;
        }
        // These need no /proc to be mounted.
        if path == "/dev/stdout" {
            return Some(Self::STDOUT);
        }
        if path == "/dev/stderr" {
            return Some(Self::own(2));
        }
        let number = path.file_name()?.to_str()?.parse().ok()?;
        let folder = folder_of(path).canonicalize().unwrap_or_else(|_| folder_of(path).into());
        let names: Vec<_> = folder.to_str()?.split('/').collect();
        match names[..] {
            ["", "dev", "fd"] | ["", "proc", "self", "fd"] => Some(Self::own(number)),
            ["", "proc", process, "fd"] | ["", "proc", process, "task", _, "fd"] => {
                let is_own = fs::read_link("/proc/self").is_ok_and(|own| own == Path::new(process));
                Some(Self { number, foreign: (!is_own).then(|| path.into()) })
            }
            _ => None,
        }
    }

    pub fn is_stdout(&self) -> bool {
        self.number == 1 && self.unshared_path().is_none()
    }

    /// Whether it is this process's, and not open.
    pub fn is_closed(&self) -> bool {
        self.foreign.is_none() && super::duplicate(self.number).is_err()
    }

    pub fn open_for_writing(&self) -> io::Result<File> {
        match self.unshared_path() {
            // Its position is out of reach, and appending writes over nothing.
            Some(path) => File::options().append(true).open(path),
            None => super::duplicate_for_writing(self.number),
        }
    }

    /// The path of another process's descriptor, unless this process has inherited it.
    fn unshared_path(&self) -> Option<&Path> {
        let path = self.foreign.as_deref()?;
        let own = super::duplicate_for_writing(self.number).ok();
        let own = own.and_then(|file| super::identity_of(&file));
        let is_inherited = super::is_same_file(own, super::identity_at(path));
        (!is_inherited).then_some(path)
    }
}
