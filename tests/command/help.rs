//! What `-h`, `--help` and the manual page show, and the hints for users of sort(1).

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::common::{Shell, bash};
use regex::Regex;

const WITH_KEYS: [&str; 6] = ["sort", "check", "merge", "split", "count", "inspect"];

/// What the command prints on a terminal of 80 columns.
fn help(arguments: &str) -> String {
    let ran = bash(&format!("COLUMNS=80 tiersort {arguments}"));
    assert_eq!(ran.code, Some(0), "{arguments}: {}", ran.err);
    ran.out
}

fn captures(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn commands() -> BTreeSet<String> {
    let mut commands = captures(r"(?m)^  ([a-z]+)  +[A-Z]", &help("-h"));
    assert!(commands.remove("help") && commands.len() > 10, "{commands:?}");
    commands
}

fn listed_flags(help: &str) -> BTreeSet<String> {
    captures(r"(?m)^  (?:-\w,|   ) (--[a-z-]+)", help)
}

fn all_flags() -> BTreeSet<String> {
    let helps = commands().into_iter().map(|command| help(&format!("{command} --help")));
    helps.flat_map(|help| listed_flags(&help)).collect()
}

#[test]
fn short_help_fits_a_screen_and_has_examples() {
    for command in commands().into_iter().chain([String::new()]) {
        let text = help(&format!("{command} -h"));
        assert!(text.lines().count() <= 42, "{text}");
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        assert!(text.contains("Examples:"), "{text}");
    }
}

#[test]
fn short_help_has_the_common_flags_and_points_to_the_rest() {
    let (short, long) = (help("sort -h"), help("sort --help"));
    assert!(short.contains("see more with '--help'"), "{short}");
    for flag in ["--key", "--header", "--no-header", "--output", "--unique", "--limit-per-tier"] {
        assert!(listed_flags(&short).contains(flag), "{flag}");
    }
    for flag in ["--zone", "--escape", "--footer-start", "--keyed", "--strict", "--stats-file"] {
        assert!(!listed_flags(&short).contains(flag), "{flag}");
        assert!(listed_flags(&long).contains(flag), "{flag}");
    }
    assert!(listed_flags(&help("split -h")).contains("--into"));
    assert!(listed_flags(&help("generate -h")).contains("--seed"));
    assert!(long.lines().count() < 170, "{long}");
}

#[test]
fn the_letters_that_sort_uses_are_shown() {
    for command in WITH_KEYS {
        for flag in ["-h", "--help"] {
            let aliases = captures(r"\[alias:\s+(-\w)\]", &help(&format!("{command} {flag}")));
            assert_eq!(Vec::from_iter(aliases), ["-S", "-t"], "{command} {flag}");
        }
    }
}

/// To anyone who knows SQL or join(1), a join is something else.
#[test]
fn merge_is_not_called_a_join() {
    for arguments in ["-h", "merge -h", "merge --help"] {
        assert!(!help(arguments).to_lowercase().contains("join"), "{arguments}");
    }
}

#[test]
fn the_merge_flag_of_sort_is_translated() {
    bash("echo a > a; tiersort sort -m a a").fails(2, &["--memory", "use tiersort merge"]);
    for command in ["sort", "merge", "invite"] {
        let files = "20240101 20240102";
        bash(&format!("touch {files}; tiersort {command} -m {files}"))
            .fails(2, &[&format!("tiersort merge {files}")]);
    }
    bash("echo a > 20000000; tiersort sort --memory 20000000 20000000").gives("a\n");
    bash("echo a > 64M; tiersort sort -m 64M 64M").gives("a\n");
}

#[test]
fn a_translated_command_does_what_sort_does() {
    let shell = Shell::new();
    let rows = "b,10,x2,1K\nB,9,x10,2M\na,10,y,3\nb,9,x2,1K\nc,-1,,5G\na,10,x,3\nb,10,a,1K\n";
    shell.run(&format!("printf '{rows}' > csv; tr , ' ' < csv | grep -v ^c > words")).gives("");
    shell.run("cut -d, -f2 csv > numbers; LC_ALL=C sort -n numbers > sorted").gives("");
    for call in [
        "-t, -k2,2n -k1,1r csv",
        "-t, -k2,2n -r csv",
        "-t , -nrs -k2,2 csv",
        "-t, -k3r csv",
        "-t, -k2,3 -u csv",
        "-t, -k3.2,3.3 -k4,4hr csv",
        "--field-separator=, --key=3,3V --stable --parallel=2 csv",
        "-k2n -k3,3r words",
        "-f -k3 words",
        "-fr csv",
        "-sr csv",
        "-rn numbers",
        "-nu -S 20000 numbers",
        "-nm sorted sorted",
        "-cn sorted",
    ] {
        let refusal = shell.run(&format!("tiersort sort {call}"));
        let command = refusal.err.lines().find(|line| line.starts_with("  tiersort "));
        let command = command.unwrap_or_else(|| panic!("{call}: {}", refusal.err));
        let (ours, theirs) = (shell.run(command), shell.run(&format!("LC_ALL=C sort {call}")));
        assert_eq!((ours.code, ours.out), (Some(0), theirs.out), "{command}: {}", ours.err);
    }
}

#[test]
fn a_translation_keeps_our_own_flags_and_keys() {
    bash("tiersort sort -nr -k age --strict -o 'by age' in")
        .fails(2, &["tiersort sort -k age:num:desc --strict -o 'by age' in"]);
    bash("printf '\"2,2n\",x\nb,1\na,2\n' | tiersort sort -k 2,2n").gives("\"2,2n\",x\na,2\nb,1\n");
}

#[test]
fn the_separators_of_sort_work() {
    bash("printf 'a=2\nb=1\n' | tiersort sort -ut= --no-header -k 2").gives("b=1\na=2\n");
    let sort = r"printf 'al\0y\nbo\0x\n' | tiersort sort -t '\0' --no-header -k 2";
    bash(sort).gives("bo\0x\nal\0y\n");
    bash(&format!("{sort} -z")).fails(2, &["delimiter"]);
}

#[test]
fn count_lists_no_flag_that_it_refuses() {
    let flags = listed_flags(&help("count --help"));
    assert!(flags.contains("--top") && !flags.contains("--keyed") && !flags.contains("--shard"));
}

#[test]
fn the_manual_page_has_the_long_help() {
    let page = help("man").replace(r"\-", "-");
    for flag in all_flags() {
        assert!(page.contains(&format!(r"\fB{flag}\fR")), "{flag}");
    }
    for text in ["Drop each file", "so it may be an input", "-k peer:ip"] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn the_manual_mentions_every_flag() {
    let docs = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap();
    let manual: String =
        docs.map(|page| fs::read_to_string(page.unwrap().path()).unwrap()).collect();
    let mentioned = captures(r"(--[a-z-]+)", &manual);
    let absent = Vec::from_iter(all_flags().difference(&mentioned).cloned());
    assert!(absent.is_empty(), "{absent:?}");
}
