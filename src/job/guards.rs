//! Refusing paths that would lose records, before any file is opened for writing.

use std::path::{Path, PathBuf};

use super::Job;
use super::folders::is_among;
use crate::error::{Error, ErrorKind, Result, path_name};
use crate::input::Input;
use crate::os::{Descriptor, Identity, is_same_file};
use crate::output::{self, Output};

impl<'a> Job<'a, '_> {
    pub(super) fn all_inputs(&self) -> impl Iterator<Item = &Input<'a>> {
        self.inputs.iter().chain(&self.sets)
    }

    /// `output` is where the records go, if anywhere: a file, a stream or a folder.
    pub(super) fn guard_paths(&self, output: Option<&Output>) -> Result<()> {
        let side_files = self.side_files().map(|(_, path)| path);
        let paths = Vec::from_iter(output.and_then(Output::as_path).into_iter().chain(side_files));
        let inputs = self.all_inputs().filter_map(Input::as_path);
        inputs.chain(paths.iter().copied()).try_for_each(guard_descriptor)?;
        paths.into_iter().try_for_each(guard_binary_table)?;
        let mut written = Vec::new();
        if let Some(output) = output {
            self.guard_inputs(output)?;
            written.push(("part of the output".to_owned(), FileId::of_output(output)));
        }
        for (flag, path) in self.side_files() {
            let file = FileId::of_output(&Output::path_or_stdout(path));
            if path == "-" && written.iter().any(|(_, other)| other.is_stdout) {
                return Err(Error::usage(format!("{flag} - is standard output, which is taken"))
                    .note(format!("give {flag} the name of a file")));
            }
            if let Some(clash) = self.clash(&file, &written) {
                return Err(Error::usage(format!("the {flag} file is also {clash}"))
                    .in_file(&path_name(path))
                    .note("give it another name"));
            }
            written.push((format!("the {flag} file"), file));
        }
        Ok(())
    }

    /// The files that the job writes beside its records, with the flags that name them.
    pub(super) fn side_files(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let files =
            [("--rejects", &self.options.rejects), ("--stats-file", &self.options.stats_file)];
        files.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// Only a file that is replaced in one step may be an input.
    fn guard_inputs(&self, output: &Output) -> Result<()> {
        let Some(descriptor) = output.descriptor() else { return Ok(()) };
        if !is_among(output, self.all_inputs()) {
            return Ok(());
        }
        let name = if descriptor.is_stdout() { "standard output".into() } else { output.name() };
        Err(Error::usage(format!("{name} is also an input"))
            .note("after >, the shell has emptied it; to order a file in place, use -o FILE"))
    }

    /// What would be lost by writing to `file`.
    fn clash(&self, file: &FileId, written: &[(String, FileId)]) -> Option<String> {
        // A device or a pipe holds nothing to write over.
        if file.is_special {
            return None;
        }
        if self.all_inputs().any(|input| file.is_in(&FileId::of_input(input))) {
            return Some("an input".into());
        }
        if self.tier_files.iter().any(|path| file.is_in(&FileId::of_input(&Input::path(path)))) {
            return Some("a tier file".into());
        }
        written.iter().find(|(_, other)| file.is_in(other)).map(|(what, _)| what.clone())
    }
}

/// A descriptor that is closed now could later be the number of one of the job's own files.
/// Tier files have been read by now, while the job had no other file open.
fn guard_descriptor(path: &Path) -> Result<()> {
    if Descriptor::behind(path).is_some_and(|descriptor| descriptor.is_closed()) {
        return Err(Error::new(ErrorKind::System, "this descriptor is not open")
            .in_file(&path_name(path))
            .note("have the caller pass it on, or name a file"));
    }
    Ok(())
}

/// Text in place of a workbook would lose its sheets, whatever the records are.
fn guard_binary_table(path: &Path) -> Result<()> {
    // Nothing is replaced through a descriptor, and reading one could move its position.
    if path == "-" || Descriptor::behind(path).is_some() {
        return Ok(());
    }
    let Some(what) = output::binary_table(path) else { return Ok(()) };
    Err(Error::usage(format!("this is {what}, and tiersort would replace it with text"))
        .in_file(&path_name(path))
        .note("write to another name, or remove the file first"))
}

/// A file or folder, as far as it can be told from others. It need not exist, or have a name.
struct FileId {
    path: Option<PathBuf>,
    identity: Option<Identity>,
    is_special: bool,
    is_stdout: bool,
}

impl FileId {
    fn of_input(input: &Input) -> Self {
        let path = input.as_path().map(output::true_path);
        Self { path, identity: input.identity(), is_special: false, is_stdout: false }
    }

    fn of_output(output: &Output) -> Self {
        Self {
            path: output.as_path().map(output::true_path),
            identity: output.identity(),
            is_special: output.is_special(),
            is_stdout: output.descriptor().is_some_and(|descriptor| descriptor.is_stdout()),
        }
    }

    /// Whether it is `other`, or inside it.
    fn is_in(&self, other: &Self) -> bool {
        if is_same_file(self.identity, other.identity) {
            return true;
        }
        matches!((&self.path, &other.path), (Some(own), Some(other)) if own.starts_with(other))
    }
}
