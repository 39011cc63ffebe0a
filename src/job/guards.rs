//! Refusing paths that would lose records.

use std::fs::Metadata;
use std::path::Path;

use super::Job;
use crate::error::{Error, Result, path_name};
use crate::os;
use crate::output::{self, Output};

impl Job<'_, '_> {
    /// Only a named output is replaced in one step, so only that may be an input.
    pub(super) fn guard_inputs(&self, output: &Output) -> Result<()> {
        let redirected = output.metadata().filter(|it| it.is_file() && output.as_path().is_none());
        if redirected
            .is_some_and(|file| self.inputs.iter().any(|it| is_same_file(&file, it.metadata())))
        {
            return Err(Error::usage("standard output is also an input")
                .note("after >, the shell has emptied it; to order a file in place, use -o FILE"));
        }
        Ok(())
    }

    /// Rejects written over an input or the output would lose records.
    pub(super) fn guard_rejects(
        &self,
        output_path: Option<&Path>,
        output: Option<Metadata>,
    ) -> Result<()> {
        let Some(rejects) = &self.options.rejects else { return Ok(()) };
        let metadata = rejects.metadata().ok();
        if metadata.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(());
        }
        let place = output::true_path(rejects);
        let is_same = |other| metadata.as_ref().is_some_and(|file| is_same_file(file, other));
        let holds = |other: &Path| place.starts_with(output::true_path(other));
        let clash = if self
            .inputs
            .iter()
            .any(|input| is_same(input.metadata()) || input.as_path().is_some_and(holds))
        {
            "an input"
        } else if self.tier_files.iter().any(|file| is_same(file.metadata().ok()) || holds(file)) {
            "a tier file"
        } else if is_same(output) || output_path.is_some_and(holds) {
            "part of the output"
        } else {
            return Ok(());
        };
        Err(Error::usage(format!("the --rejects file is also {clash}"))
            .in_file(&path_name(rejects))
            .note("give it another name"))
    }
}

fn is_same_file(file: &Metadata, other: Option<Metadata>) -> bool {
    os::identity(file).is_some_and(|it| other.as_ref().and_then(os::identity) == Some(it))
}
