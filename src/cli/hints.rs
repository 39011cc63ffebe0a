//! What to write here in place of a flag of `sort`, `uniq` or `split`.

use std::ffi::OsString;
use std::path::Path;

use super::messages::Failure;

// One letter means different things to the three tools, so each hint names its commands.
const SORT: &str = "sort merge check";
const UNIQ: &str = "dedupe count";
const SORT_AND_UNIQ: &str = "sort merge check dedupe count";
const ALL: &str = "sort merge check dedupe count split";

const MERGE: &str = "-m is --memory here, and takes a size; to merge files, use tiersort merge";
const NOCASE: &str = "to ignore case, use -k COLUMN:nocase, or --format lines -k 1:nocase";

/// The commands, the flags and the hint.
const HINTS: &[(&str, &str, &str)] = &[
    (SORT_AND_UNIQ, "-n -g --numeric-sort --general-numeric-sort", "for numbers, use -k 1:num"),
    (SORT, "--human-numeric-sort", "for sizes such as 2K and 1G, use -k 1:size"),
    (SORT, "-V --version-sort", "use -k 1:natural, or -k 1:version for releases"),
    (SORT, "-M --month-sort", "list the months as tiers: -k 1=Jan,Feb,Mar"),
    (SORT, "-f --ignore-case", NOCASE),
    (SORT, "-b --ignore-leading-blanks", "--format words passes over the blanks before a column"),
    (SORT, "-d --dictionary-order", "for a dictionary's order, use -k 1:alpha"),
    (SORT, "-s --stable", "leave it out: records with equal keys always keep their order"),
    ("sort", "-R --random-sort", "use tiersort shuffle"),
    ("shuffle", "-n --head-count", "for a sample, use --limit N"),
    ("sort", "-c -C --check", "to check the order, use tiersort check"),
    ("sort", "-m --merge", MERGE),
    (ALL, "--field-separator", "use -t CHAR"),
    (ALL, "--buffer-size", "use --memory SIZE"),
    (ALL, "--temporary-directory", "use -T DIR"),
    (ALL, "--parallel", "use -j N"),
    (UNIQ, "-i --ignore-case", NOCASE),
    (UNIQ, "-f --skip-fields", "name the columns to compare: -k 2 -k 3"),
    (UNIQ, "-s --skip-chars", "pick the part to compare: --extract '^.{0,8}(?<part>.*)' -k part"),
    (UNIQ, "-w --check-chars", "pick the part to compare: --extract '^(?<part>.{0,8})' -k part"),
    (UNIQ, "-u --unique", "tiersort count shows a 1 for each record that occurs only once"),
    (UNIQ, "-d -D --repeated --all-repeated", "use tiersort dedupe --duplicates"),
    ("dedupe", "-c --count", "to count the repeats, use tiersort count"),
    ("count", "-c --count", "leave it out: the counts are always written"),
    ("split", "-l --lines", "for parts of N records, use --rows N"),
    ("split", "-b -C --line-bytes", "for parts of one size, use --bytes SIZE"),
    ("split", "-n --number", "give the size of a part, with --rows N or --bytes SIZE"),
    ("split", "--filter", "to compress the parts, use --compress gzip"),
    (
        "split",
        "-a -d --suffix-length --numeric-suffixes --additional-suffix",
        "parts are numbered, and go into the folder that --into names",
    ),
];

/// The hint for a `flag` that `command` has refused.
pub fn for_flag(command: &str, flag: &str) -> Option<&'static str> {
    let has = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let row = HINTS.iter().find(|(commands, flags, _)| has(commands, command) && has(flags, flag));
    row.map(|&(_, _, hint)| hint)
}

/// Refuses `-m FILE...`, which parses, but with the first file as the memory limit.
pub fn refuse_merge(flags: &[OsString]) -> Result<(), Failure> {
    let is_merge = |pair: &[OsString]| {
        let (flag, value) = (pair[0].to_string_lossy(), pair[1].to_string_lossy());
        let letter = flag.strip_prefix('-').map(|rest| rest.trim_start_matches(['r', 'u', 'z']));
        let has_unit = tiersort::parse_memory(&value).is_ok() && !value.ends_with(char::is_numeric);
        let is_file = || Path::new(&pair[1]).metadata().is_ok_and(|file| !file.is_dir());
        letter == Some("m") && !has_unit && is_file()
    };
    if flags.windows(2).any(is_merge) { Err(Failure::usage(MERGE, [])) } else { Ok(()) }
}
