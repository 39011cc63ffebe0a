//! The `*` and `?` in the names of input files, which the shells of Windows leave to the program.

use std::path::{Path, PathBuf};

use glob::MatchOptions;

/// The files and folders that `pattern` matches, in the order of their names. If there are none it
/// stays as it is, so that the error names it.
pub fn expand(pattern: &Path) -> Vec<PathBuf> {
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    // The `?` of `\\?\C:\` is no wildcard.
    let text =
        pattern.to_str().filter(|text| text.trim_start_matches(r"\\?\").contains(['*', '?']));
    // Brackets are ordinary in the names of Windows.
    let found = text.and_then(|text| glob::glob_with(&text.replace('[', "[[]"), options).ok());
    // A folder that cannot be searched stays too, for the job to fail on.
    let path = |entry: glob::GlobResult| entry.unwrap_or_else(|error| error.path().into());
    let paths: Vec<_> = found.into_iter().flatten().map(path).collect();
    if paths.is_empty() { vec![pattern.into()] } else { paths }
}
