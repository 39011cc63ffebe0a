//! A folder as input: the files below it, each once, in the natural order of their paths.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::doubt::Doubt;
use crate::error::{Error, Result, path_name};
use crate::input::{Input, Opener, Source};
use crate::key::write_natural;
use crate::memory::{Budget, Buffer, KIB, Reservation};
use crate::message::Level;
use crate::monitor::Monitor;
use crate::os::{self, is_same_file};
use crate::output::Output;
use crate::record::Doubts;

/// What a file takes beyond its path, which it has twice while the files are put in order.
const BYTES_PER_FILE: usize = 256;
/// A file is text if this much of its start has no NUL byte.
const TEXT_SAMPLE: usize = 8 * KIB;
/// Beside one of these, a folder may have files that were never committed, or were deleted since.
const TRANSACTION_LOGS: [&str; 2] = ["_spark_metadata", "_delta_log"];
/// What logrotate may add to the name of an old log.
const PACKED: [&[u8]; 4] = [b".gz", b".zst", b".xz", b".bz2"];
/// A number this long at the end of a log's name is a date or a Unix time, not a count.
const DATE_DIGITS: usize = 8;

/// The inputs of a job that were found in folders.
pub struct FoundFiles {
    /// For each folder, where its files are among the inputs.
    places: Vec<Range<usize>>,
    memory: Reservation,
    bytes: usize,
    /// The first subfolder that is named like `NAME=value`.
    with_values: Option<PathBuf>,
    /// Whether NUL parts their records or cells.
    pub may_have_nul: bool,
}

impl FoundFiles {
    pub fn new(budget: &Budget) -> Self {
        let memory = budget.reserve("the names of this many files");
        Self { places: Vec::new(), memory, bytes: 0, with_values: None, may_have_nul: false }
    }

    /// Gives `inputs` with each folder's files in its place.
    pub fn expand<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        monitor: &Monitor,
    ) -> Result<Vec<Input<'a>>> {
        let mut expanded = Vec::new();
        for input in inputs {
            let Some(folder) = input.as_path().filter(|path| path.is_dir()) else {
                expanded.push(input);
                continue;
            };
            let start = expanded.len();
            expanded.extend(self.walk(folder, monitor)?.into_iter().map(Input::path));
            self.places.push(start..expanded.len());
        }
        Ok(expanded)
    }

    /// Records that differ only in their folders' values would pass for repeats.
    pub fn check_values(&self, drops_repeats: bool, doubts: &Doubts) -> Result<()> {
        let Some(subfolder) = &self.with_values else { return Ok(()) };
        let cause = "the values in the names of folders such as this are not in the records";
        let why = Error::bad_input(cause).in_file(&path_name(subfolder));
        let why = why.note("to tell the records apart by them, give each subfolder by itself");
        let level = if drops_repeats { Level::Error } else { Level::Note };
        doubts.raise_as(level, Doubt::FolderValues, None, why)
    }

    /// The result of an earlier run would come in again, and double every record.
    pub fn check_output(&self, inputs: &[Input], output: &Output) -> Result<()> {
        if !is_among(output, self.among(inputs)) {
            return Ok(());
        }
        Err(Error::usage("the output is in an input folder, and would be read too")
            .in_file(&output.name())
            .note("write it elsewhere, or start its name with _")
            .note("to replace an input, name the files and not their folder"))
    }

    /// Nobody chose these files one by one, so a stray image must not pass for lines.
    pub fn check_are_text(
        &self,
        inputs: &[Input],
        opener: &Opener,
        monitor: &Monitor,
    ) -> Result<()> {
        for path in self.among(inputs).filter_map(Input::as_path) {
            monitor.check()?;
            let not_text = |cause: &str| {
                let error = Error::bad_input(format!("this is in an input folder, but {cause}"));
                error.in_file(&path_name(path)).note("move it away, or name the files to read")
            };
            // A pipe would wait for a writer that may never come.
            if path.metadata().is_ok_and(|file| !file.is_file()) {
                return Err(not_text("is no regular file"));
            }
            let mut source = Source::open(opener, Input::path(path))?;
            if !self.may_have_nul && source.peek(TEXT_SAMPLE)?.0.contains(&0) {
                return Err(not_text("is not text: it has NUL bytes"));
            }
        }
        Ok(())
    }

    /// Those of the expanded `inputs` that were found, and not named.
    fn among<'i, 'a>(&self, inputs: &'i [Input<'a>]) -> impl Iterator<Item = &'i Input<'a>> {
        self.places.iter().flat_map(|place| &inputs[place.clone()])
    }

    fn walk(&mut self, folder: &Path, monitor: &Monitor) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let mut with_values = None;
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| is_transaction_log(entry) || !is_passed_over(entry))
        {
            monitor.check()?;
            let entry = entry.map_err(|error| unreadable(error, folder))?;
            if is_transaction_log(&entry) {
                return Err(Error::bad_input(
                    "only this log knows which files of its folder count",
                )
                .in_file(&path_name(entry.path()))
                .note("export the table with Spark, or name the files to read"));
            }
            if !entry.file_type().is_dir() {
                self.bytes += BYTES_PER_FILE + 2 * entry.path().as_os_str().len();
                self.memory
                    .grow_to(self.bytes)
                    .map_err(|error| error.in_file(&path_name(folder)))?;
                files.push(entry.into_path());
            } else if has_value(&entry) {
                // The walk's own order differs from one file system to the next.
                with_values = with_values.into_iter().chain([entry.into_path()]).min();
            }
        }
        self.with_values = self.with_values.take().or(with_values);
        Ok(without_second_names(in_order(files)))
    }
}

/// Whether `output` is the file of one of `inputs`.
pub fn is_among<'i, 'a: 'i>(
    output: &Output,
    inputs: impl IntoIterator<Item = &'i Input<'a>>,
) -> bool {
    let written = output.identity();
    written.is_some() && inputs.into_iter().any(|input| is_same_file(input.identity(), written))
}

/// Hidden files, the `_SUCCESS` and `_temporary` of Spark, the unfinished copies of Hadoop, and
/// links to folders. `_c0=a` is a partition.
fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    name.starts_with(b".")
        || (name.starts_with(b"_") && !has_value(entry))
        || name.ends_with(b"._COPYING_")
        || (entry.path_is_symlink() && entry.path().is_dir())
}

fn is_transaction_log(entry: &DirEntry) -> bool {
    TRANSACTION_LOGS.iter().any(|&name| entry.file_name() == name)
}

/// Whether its name is like `NAME=value`.
fn has_value(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().iter().skip(1).any(|&byte| byte == b'=')
}

/// A file's place among the rotations of one log, oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rotation {
    Dated,
    Numbered(Reverse<u32>),
    Current,
}

/// As `:natural` orders them, and by their bytes where it takes `01` for `1`. The rotations of a log
/// come just before it.
fn in_order(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    fn bytes(path: &Path) -> &[u8] {
        path.as_os_str().as_encoded_bytes()
    }
    files.sort_unstable_by(|a, b| bytes(a).cmp(bytes(b)));
    let find = |log: &[u8]| files.binary_search_by(|file| bytes(file).cmp(log)).ok();
    let mut key = Buffer::new();
    let mut places = Vec::with_capacity(files.len());
    for (number, file) in files.iter().enumerate() {
        let (log, rotation) =
            rotated_from(bytes(file), find).unwrap_or((number, Rotation::Current));
        key.clear();
        // The order is the same on every system, whatever its separator.
        for name in &files[log] {
            key.push(b'/');
            write_natural(name.as_encoded_bytes(), false, &mut key);
        }
        places.push((key.to_vec(), log, rotation, number));
    }
    places.sort_unstable();
    places.into_iter().map(|(.., number)| std::mem::take(&mut files[number])).collect()
}

/// For `NAME.1`, `NAME.2.gz` or `NAME-20240305`: what `find` gives for `NAME`, and the rotation.
fn rotated_from(path: &[u8], find: impl Fn(&[u8]) -> Option<usize>) -> Option<(usize, Rotation)> {
    let path = PACKED.iter().find_map(|ending| path.strip_suffix(*ending)).unwrap_or(path);
    let tail = path.iter().rposition(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'_'));
    (tail.map_or(0, |at| at + 1)..path.len()).find_map(|at| {
        let (log, [mark @ (b'.' | b'-'), suffix @ ..]) = path.split_at(at) else { return None };
        let rotation = match suffix.iter().filter(|byte| byte.is_ascii_digit()).count() {
            DATE_DIGITS.. => Rotation::Dated,
            _ if *mark == b'.' => {
                Rotation::Numbered(Reverse(str::from_utf8(suffix).ok()?.parse().ok()?))
            }
            _ => return None,
        };
        Some((find(log)?, rotation))
    })
}

/// Keeps the first name of each file, but a symbolic link only if the file has no name of its own here.
fn without_second_names(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    for links in [false, true] {
        let mut is_new = |path: &Path| os::identity_at(path).is_none_or(|file| seen.insert(file));
        files.retain(|path| path.is_symlink() != links || is_new(path));
    }
    files
}

fn unreadable(error: walkdir::Error, folder: &Path) -> Error {
    let name = path_name(error.path().unwrap_or(folder));
    let cause = error.into_io_error().expect("only a walk that follows links can loop");
    Error::io("open", &name, cause)
}
