//! Runs every `console` block of the manual, and compares what it prints.

#![cfg(all(target_os = "linux", feature = "cli"))]

mod common;

use std::fs;
use std::path::Path;

use common::Shell;

#[test]
fn the_examples_print_what_the_manual_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in pages
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([root.join("README.md")])
    {
        let shell = Shell::new();
        shell.run(&format!("cp -r '{}' .", root.join("testdata").display())).gives("");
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
    assert!(commands > 15, "only {commands} examples were found");
}
