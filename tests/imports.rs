//! Imports point one way: each part of the library uses only those in the rows below its own,
//! and inside some folders no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

const ROWS: [&[&str]; 17] = [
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
    &["cpu", "monitor", "report"],
    &["os"],
    &["message"],
    &["parallel", "names"],
    &["error"],
    &["doubt"],
];

/// The command is a crate of its own, and the last two drive the whole library.
const OUTSIDE: [&str; 4] = ["main", "cli", "twins", "fuzz"];

fn source_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| source_files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn row_of(part: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&part))
}

/// `text` without its tests and comments.
fn code(text: &str) -> String {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// What follows `crate::` in the code of `text`.
fn imports(text: &str) -> Vec<String> {
    let code = code(text);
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
        if OUTSIDE.contains(&part) || file.ends_with("tests.rs") {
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

static USE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(pub(?:\([a-z]+\))? )?\buse ([\w:]+)(?:\{((?u:[^}])*)\})?( as \w+)?;")
        .unwrap()
});
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\b[a-z_]+(::\w+)+").unwrap());

/// A module, as the names that lead to it from the crate's root.
type Module = Vec<String>;

/// The paths that one file names.
#[derive(Default)]
struct Uses {
    needed: Vec<String>,
    /// Those that it only passes on with `pub use`, by the name that they get.
    exported: BTreeMap<String, String>,
}

impl Uses {
    fn of(text: &str) -> Self {
        let code = code(text);
        // `mod merge;` does not use the function `merge` that is passed on.
        let rest = USE.replace_all(&code, "").replace("mod ", "mod_");
        let needed = PATH.find_iter(&rest).map(|path| path.as_str().into()).collect();
        let mut uses = Self { needed, ..Self::default() };
        for found in USE.captures_iter(&code) {
            let group = found.get(3).or(found.get(4)).map_or("", |group| group.as_str());
            for item in group.split(',') {
                let item =
                    found[2].to_owned() + if found.get(3).is_some() { item.trim() } else { item };
                let (path, name) =
                    item.split_once(" as ").unwrap_or((&item, item.rsplit(':').next().unwrap()));
                let is_named = || {
                    rest.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
                };
                if name.is_empty() {
                    continue;
                }
                if found.get(1).is_none() || is_named() {
                    uses.needed.push(path.into());
                }
                uses.exported.insert(name.into(), path.into());
            }
        }
        uses
    }
}

/// The file that defines what `path` names in the file `from`.
fn resolve(files: &BTreeMap<Module, Uses>, from: &Module, path: &str) -> Module {
    let mut module = from.clone();
    for name in path.split("::") {
        let child = [&module[..], &[name.into()]].concat();
        match name {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if files.contains_key(&child) => module = child,
            _ => {
                let source = files.get(&module).and_then(|uses| uses.exported.get(name));
                return match source.filter(|source| !source.starts_with(name)) {
                    Some(source) if module != *from => resolve(files, &module, source),
                    _ => module,
                };
            }
        }
    }
    module
}

/// Those of `files` that are in a circle, with what they import.
fn in_circles(files: &BTreeMap<Module, Uses>) -> BTreeMap<&Module, BTreeSet<Module>> {
    let mut left = BTreeMap::new();
    for (module, uses) in files {
        let needed = uses.needed.iter().map(|path| resolve(files, module, path));
        left.insert(module, needed.filter(|other| other != module).collect::<BTreeSet<_>>());
    }
    loop {
        let before: BTreeSet<Module> = left.keys().map(|&module| module.clone()).collect();
        let imported: BTreeSet<Module> = left.values().flatten().cloned().collect();
        left.retain(|module, needed| {
            needed.retain(|other| before.contains(other));
            !needed.is_empty() && imported.contains(*module)
        });
        if left.len() == before.len() {
            return left;
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = "cli engine format input key memory os output record table task time";
    for folder in folders.split(' ') {
        let mut files = BTreeMap::new();
        for file in source_files(source.join(folder)) {
            let path = file.strip_prefix(&source).unwrap().with_extension("");
            let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
            let module: Module = names.filter(|name| name != "mod").collect();
            if !module.last().unwrap().starts_with("test") {
                files.insert(module, Uses::of(&fs::read_to_string(&file).unwrap()));
            }
        }
        let circles = in_circles(&files);
        assert!(files.len() > 3 && circles.is_empty(), "{circles:?}");
    }
}

#[test]
fn a_circle_is_found_through_a_folders_exports() {
    let count = |parent: &str, child: &str| {
        let files = [("t", parent), ("t a", child), ("t b", "use super::A;")];
        let module = |path: &str| path.split(' ').map(String::from).collect();
        in_circles(&files.iter().map(|(path, text)| (module(path), Uses::of(text))).collect()).len()
    };
    let exports = "pub use a::A; pub use b::{B, C};";
    assert_eq!(count(exports, "use super::Parent;"), 0);
    assert_eq!(count(exports, "use crate::t::{C, Parent};"), 2);
    assert_eq!(count("pub use a::A; struct Parent(A);", "use super::Parent;"), 2);
}
