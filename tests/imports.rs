//! Imports point one way: each part of the library uses only those in the rows below its own.

use std::fs;
use std::path::{Path, PathBuf};

const ROWS: [&[&str]; 16] = [
    &["lib"],
    &["job"],
    &["options"],
    &["task"],
    &["table", "engine"],
    &["key"],
    &["format"],
    &["time", "output"],
    &["record"],
    &["input"],
    &["memory"],
    &["os", "cpu", "monitor", "report"],
    &["message"],
    &["parallel", "doubt"],
    &["names"],
    &["error"],
];

/// The command is a crate of its own, and the last three drive the whole library.
const OUTSIDE: [&str; 5] = ["main", "cli", "tests", "twins", "fuzz"];

fn source_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| source_files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn row_of(part: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&part))
}

/// What follows `crate::` in the code of `text`, its tests aside.
fn imports(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_name =
        |path: &str| path.trim().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{') {
            Some(group) => {
                names.extend(group.split('}').next().unwrap().split(',').map(first_name))
            }
            None => names.push(first_name(path)),
        }
    }
    names
}

#[test]
fn each_part_imports_only_those_below_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut checked = 0;
    for file in source_files(source.clone()) {
        let first = file.strip_prefix(&source).unwrap().iter().next().unwrap();
        let part = first.to_str().unwrap().trim_end_matches(".rs");
        if OUTSIDE.contains(&part) {
            continue;
        }
        let row = row_of(part).unwrap_or_else(|| panic!("{part} has no row"));
        for name in imports(&fs::read_to_string(&file).unwrap()) {
            let is_allowed =
                name == part || name.is_empty() || row_of(&name).is_some_and(|other| other > row);
            assert!(is_allowed, "{} imports crate::{name}", file.display());
            checked += 1;
        }
    }
    assert!(checked > 300, "only {checked} imports were found");
}
