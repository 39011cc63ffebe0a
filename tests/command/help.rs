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
fn the_merge_flag_of_sort_is_refused() {
    for call in ["sort -m a a", "sort -um a", "sort -m -r a", "invite -m 20240101 20240102"] {
        bash(&format!("touch a 20240101 20240102; tiersort {call}"))
            .fails(2, &["--memory", "use tiersort merge"]);
    }
    bash("echo a > 20000000; tiersort sort --memory 20000000 20000000").gives("a\n");
    bash("echo a > 64M; tiersort sort -m 64M 64M").gives("a\n");
}

#[test]
fn a_flag_of_another_tool_gets_a_hint_that_works_for_the_command() {
    let shell = Shell::new();
    shell.run(r"printf '10\n9\n10\n' > numbers; printf 'b\nB\na\n' > letters").gives("");
    for (command, flag, hint, file, output) in [
        ("sort", "-rn", "-k 1:num", "numbers", "9\n10\n10\n"),
        ("sort", "--parallel=2", "-j", "2 letters", "B\na\nb\n"),
        ("sort", "-f", "--format lines -k 1:nocase", "letters", "a\nb\nB\n"),
        ("dedupe", "-i", "--format lines -k 1:nocase", "letters", "b\na\n"),
        ("dedupe", "-d", "--duplicates", "numbers", "10\n10\n"),
        ("dedupe", "-w1", "--extract '^(?<part>.{0,8})' -k part", "numbers", "10\n9\n"),
        ("split", "-l2", "--rows", "2 --no-header --into parts numbers", ""),
    ] {
        shell.run(&format!("tiersort {command} {flag} numbers")).fails(2, &[hint]);
        shell.run(&format!("tiersort {command} {hint} {file}")).gives(output);
    }
    shell.run("tiersort sort -c numbers").fails(2, &["tiersort check"]);
    shell.run("tiersort dedupe -c numbers").fails(2, &["tiersort count"]);
    assert!(!shell.run("tiersort sort --delimiter ab numbers").err.contains(":alpha"));
}

#[test]
fn a_key_of_sort_gets_a_hint_unless_a_column_has_that_name() {
    bash(r"printf 'k,x\nb,1\na,2\n' | tiersort sort -k2,2n").fails(3, &["-k 3:num"]);
    bash("printf '\"2,2n\",x\nb,1\na,2\n' | tiersort sort -k 2,2n").gives("\"2,2n\",x\na,2\nb,1\n");
}

#[test]
fn a_complaint_about_a_flag_escapes_control_characters() {
    for call in ["sort --x@y", "sort -j 1@y", "sort --format x@y", "x@y", "man x@y"] {
        for control in [r"\e[2J", r"\xc2\x9b", r"\r", r"\n"] {
            for format in ["text", "json"] {
                let call = call.replace('@', &format!("$'{control}'"));
                let ran = bash(&format!("tiersort --message-format {format} {call}"));
                assert_eq!(ran.code, Some(2), "{call}");
                assert!(ran.err.lines().next().unwrap().contains("y'"), "{call}: {}", ran.err);
                assert!(!ran.err.contains(['\x1b', '\u{9b}', '\r']), "{call}: {}", ran.err);
            }
        }
    }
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
