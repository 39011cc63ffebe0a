//! Runs every `console` block of the manual, and follows its links.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::Shell;
use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn readme() -> PathBuf {
    Path::new(ROOT).join("README.md")
}

fn manual_pages() -> Vec<PathBuf> {
    let files = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let paths = files.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

/// The targets of a page's links within the project.
fn links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let link = Regex::new(r"\]\(([^):]+)\)").unwrap();
    link.captures_iter(&text).map(|found| found[1].to_owned()).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_dropped = |letter: char| !letter.is_alphanumeric() && letter != '-';
    headings.map(|(_, title)| title.replace(' ', "-").replace(is_dropped, "")).collect()
}

#[test]
fn the_examples_print_what_the_manual_says() {
    let mut commands = 0;
    for page in manual_pages().into_iter().chain([readme()]) {
        let shell = Shell::new();
        shell.run(&format!("cp -r '{ROOT}/testdata' .")).gives("");
        for block in fs::read_to_string(&page).unwrap().split("```console").skip(1) {
            for example in block.split("\n```").next().unwrap().split("\n$ ").skip(1) {
                let example = example.replace("\\\n", "");
                let (command, expected) = example.split_once('\n').unwrap_or((&example, ""));
                let printed = shell.run(&format!("exec 2>&1; {command}")).out;
                assert_eq!(
                    printed.trim_end(),
                    expected.trim_end(),
                    "{}: {command}",
                    page.display()
                );
                commands += 1;
            }
        }
    }
    assert!(commands > 80, "only {commands} examples were found");
}

#[test]
fn every_link_leads_somewhere() {
    for page in manual_pages().into_iter().chain([readme()]) {
        for link in links(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            let has_anchor = anchor.is_empty() || anchors(&target).contains(&anchor.to_owned());
            assert!(has_anchor, "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_readme_links_to_every_page() {
    let linked: Vec<_> = links(&readme()).iter().map(|link| Path::new(ROOT).join(link)).collect();
    for page in manual_pages() {
        assert!(linked.contains(&page), "{}", page.display());
    }
}

#[test]
fn every_kind_of_warning_is_described() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/warnings.md")).unwrap();
    for kind in tiersort::Doubt::ALL {
        assert!(page.contains(&format!("| `{kind}`")), "{kind}");
    }
}
