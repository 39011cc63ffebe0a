//! A folder as input: the files below it, in the natural order of their paths.

use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::doubt::Doubt;
use crate::error::{Error, Result, path_name};
use crate::input::{Input, Opener, Source};
use crate::key::write_natural;
use crate::memory::{Budget, Buffer, KIB, Reservation};
use crate::monitor::Monitor;
use crate::os::is_same_file;
use crate::output::Output;
use crate::record::Doubts;

/// What a file takes beyond its path, which it has twice while the files are put in order.
const BYTES_PER_FILE: usize = 256;
/// A file is text if this much of its start has no NUL byte.
const TEXT_SAMPLE: usize = 8 * KIB;

/// The inputs of a job that were found in folders.
pub struct FoundFiles {
    /// For each folder, where its files are among the inputs.
    places: Vec<Range<usize>>,
    memory: Reservation,
    bytes: usize,
    /// Whether NUL parts their records or cells.
    pub may_have_nul: bool,
}

impl FoundFiles {
    pub fn new(budget: &Budget) -> Self {
        let memory = budget.reserve("the names of this many files");
        Self { places: Vec::new(), memory, bytes: 0, may_have_nul: false }
    }

    /// Gives `inputs` with each folder's files in its place.
    pub fn expand<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        doubts: &Doubts,
        monitor: &Monitor,
    ) -> Result<Vec<Input<'a>>> {
        let mut expanded = Vec::new();
        for input in inputs {
            let Some(folder) = input.as_path().filter(|path| path.is_dir()) else {
                expanded.push(input);
                continue;
            };
            let start = expanded.len();
            expanded.extend(self.walk(folder, doubts, monitor)?.into_iter().map(Input::path));
            self.places.push(start..expanded.len());
        }
        Ok(expanded)
    }

    /// The result of an earlier run would come in again, and double every record.
    pub fn check_output(&self, inputs: &[Input], output: &Output) -> Result<()> {
        let written = output.identity();
        if written.is_none()
            || !self.among(inputs).any(|input| is_same_file(input.identity(), written))
        {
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

    fn walk(&mut self, folder: &Path, doubts: &Doubts, monitor: &Monitor) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let mut with_values = None;
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_passed_over(entry)) {
            monitor.check()?;
            let entry = entry.map_err(|error| unreadable(error, folder))?;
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
        if let Some(subfolder) = with_values {
            let cause = "the values in the names of folders such as this are not in the records";
            let why = Error::bad_input(cause).in_file(&path_name(&subfolder));
            let why = why.note("to tell the records apart by them, give each subfolder by itself");
            doubts.raise(Doubt::FolderValues, None, why)?;
        }
        sort_naturally(&mut files);
        Ok(files)
    }
}

/// Hidden files, the `_SUCCESS` and `_temporary` of Spark, and links to folders.
fn is_passed_over(entry: &DirEntry) -> bool {
    matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..])
        || (entry.path_is_symlink() && entry.path().is_dir())
}

/// Whether its name is like `NAME=value`.
fn has_value(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().iter().skip(1).any(|&byte| byte == b'=')
}

/// As `:natural` orders them, and by their bytes where it takes `01` for `1`.
fn sort_naturally(files: &mut [PathBuf]) {
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    let mut key = Buffer::new();
    files.sort_by_cached_key(|path| {
        key.clear();
        // The order is the same on every system, whatever its separator.
        for name in path {
            key.push(b'/');
            write_natural(name.as_encoded_bytes(), false, &mut key);
        }
        key.to_vec()
    });
}

fn unreadable(error: walkdir::Error, folder: &Path) -> Error {
    let name = path_name(error.path().unwrap_or(folder));
    let cause = error.into_io_error().expect("only a walk that follows links can loop");
    Error::io("open", &name, cause)
}
