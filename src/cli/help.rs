//! Which flags `-h` shows, and what help and the manual page say after the flags.

use tiersort::Format;

/// The flags that `-h` has room for. `--help` and the manual page show them all.
const COMMON_FLAGS: &[&str] = &[
    "key",
    "reverse",
    "format",
    "delimiter",
    "header",
    "no-header",
    "name",
    "title",
    "class",
    "unique",
    "limit-per-tier",
    "limit",
    "top",
    "seed",
    "since",
    "until",
    "only",
    "in",
    "not-in",
    "keep",
    "duplicates",
    "output",
    "into",
    "rows",
    "memory",
];

/// Leaves the other flags out of `-h`. A command with few flags has no groups, and keeps them all.
pub fn shorten(command: clap::Command) -> clap::Command {
    command.mut_args(|flag| {
        let is_common = flag.get_long().is_some_and(|name| COMMON_FLAGS.contains(&name));
        let is_grouped = flag.get_help_heading().is_some();
        let flag = flag.hide_short_help(is_grouped && !is_common);
        if flag.get_long() != Some("format") {
            return flag;
        }
        // clap's own list of the names would take a second line.
        let names: Vec<_> = Format::ALL.iter().map(Format::to_string).collect();
        flag.hide_possible_values(true).help(format!("{} [default: detected]", names.join(", ")))
    })
}

/// Gives each flag one paragraph. With more, clap would set them all out on three lines or more.
pub fn compact(command: clap::Command) -> clap::Command {
    let notes = command.get_after_long_help().or(command.get_after_help()).cloned();
    let command = command.after_long_help(None).after_help(notes.unwrap_or_default());
    command.mut_args(|flag| {
        let Some(text) = flag.get_long_help() else { return flag };
        let paragraph = text.to_string().replace("\n\n", ". ");
        flag.long_help(None).help(paragraph)
    })
}

/// The flags that mean something of their own to one command.
const OWN_HELP: [(&str, &str, &str); 6] = [
    ("count", "limit", "Print only the first N lines"),
    ("dedupe", "key", "COLUMN[:OPTION]... that repeats share; repeatable"),
    ("shuffle", "key", "Keep records with equal keys together; repeatable"),
    ("shuffle", "limit", "Keep an even sample of N records"),
    ("filter", "key", "COLUMN[:OPTION]... to look up in a set; repeatable"),
    ("filter", "limit", "Stop reading after N records are kept"),
];

/// Fits the help of shared flags to `command`, and adds its notes.
pub fn complete(command: clap::Command) -> clap::Command {
    let name = command.get_name().to_owned();
    // The library refuses these, and says why.
    let hidden: &[_] = match &*name {
        "count" => &["keyed", "shard"],
        "dedupe" | "shuffle" | "filter" => &["keyed", "shard", "reverse"],
        _ => &[],
    };
    with_notes(command).mut_args(|flag| {
        let id = flag.get_id().as_str();
        match OWN_HELP.iter().find(|own| (own.0, own.1) == (&name, id)) {
            Some(&(.., help)) => flag.help(help).long_help(None),
            None if hidden.contains(&id) => flag.hide(true),
            None => flag,
        }
    })
}

/// Adds what follows a command's flags: the form of its records or its keys, and its examples.
fn with_notes(command: clap::Command) -> clap::Command {
    let name = command.get_name();
    let own = EXAMPLES.lines().filter(|line| line.split_whitespace().nth(1) == Some(name));
    let examples = format!("Examples:\n{}", Vec::from_iter(own).join("\n"));
    let after = |notes| format!("{notes}\n\n{examples}");
    match name {
        "invite" => command.after_help(after(INVITE)),
        "class" => command.after_help(after(CLASS)),
        "shuffle" | "generate" | "completions" | "man" => command.after_help(examples),
        _ => command.after_help(after(COMMON_KEYS)).after_long_help(after(ALL_KEYS)),
    }
}

const COMMON_KEYS: &str = "\
Keys:
  -k amount, -k 2       by the column's type: numbers, dates, sizes or text
  -k 'risk=high,low,*'  tiers, first to last; * takes every other value
  -k score:desc         largest first; also :text, :nocase, :natural, :day...";

const ALL_KEYS: &str = "\
Keys:
  COLUMN is a name in the header, a number from 1, or a JSON field or dotted
  path. Every log has the columns time and level. A backslash makes the next
  character literal.

  -k risk=high,low     tiers, first to last; any other value is invalid
  -k 'risk=a|b,*,c,'   a and b are one tier, * takes every other value, and
                       an empty item is the empty cell
  -k 1=@genome.fai     tiers from a file: one a line, up to the first tab
  -k amount            by the column's type: addresses, numbers, dates,
                       durations, sizes or text; other values follow
  -k host:text         text, in byte order
  -k host:nocase       text, ignoring letter case
  -k host:natural      text with numbers in it: chr2 < chr10
  -k name:alpha        text as in a dictionary; see --locale
  -k latency:num       numbers: -12, 1,234.5, 2e-3, (30.00)
  -k time:date         ISO 8601, 5 Mar 2024, Unix time, or by --date-format
  -k time:hour         the same, cut down to :second, :minute... or :year
  -k used:size         12K, 1.5G, 900 MiB, 12 kB
  -k took:duration     250ms, 1h30m, 21:31, 1:27:09, PT1H
  -k peer:ip           IPv4, then IPv6
  -k tag:version       1.9 < v1.10-rc2 < 1.10
  -k grade:class       nested levels; :class=high,mid,low names your own
  -k latency:desc      :desc reverses any key, and goes before any tiers

  In all but text and tiers, missing values come last, or first with
  :missing-first. They are the empty cell, NA, N/A, NaN, null and any
  --missing MARK.";

pub const MAIN: &str = "\
Examples:
  tiersort sort -k 'severity=critical,high,medium,low,*' findings.csv
  tiersort sort -k time app.log access.log
  tiersort inspect findings.csv
  tiersort invite guests.txt
  tiersort sort -h        the common flags; --help shows them all

Exit status:
  0 done, 1 out of order, 2 wrong usage, 3 bad input, 4 the system failed";

const INVITE: &str = "\
Records:
  One NAME TITLE a line, after an optional line with their count. The titles
  teacher and doctor come first, as NAME sensei; then student and other, as
  NAME san. A spreadsheet's export works too, if it has a column called name
  or you give --name.";

const CLASS: &str = "\
Records:
  One NAME: LEVEL... class a line, after an optional line with their count.
  LEVEL is upper, middle or lower. Classes compare from the last level
  backwards, a missing level counts as middle, and equal classes go by name.
  A spreadsheet's export works too, if it has a column called name or you
  give --name.";

/// Each command shows its own.
const EXAMPLES: &str = "
  tiersort invite guests.txt
  tiersort invite --name 'Full name' -o list.txt export.csv
  tiersort class people.txt
  tiersort class --limit 10 -m 256MiB census.txt.gz
  tiersort sort -k 'risk=high,medium,*' -k score:desc findings.csv
  tiersort sort -k time --with-filename access.log.gz app.log
  tiersort sort -k id -k seen:desc --limit-per-tier 1 rows.csv
  tiersort sort -k CHROM:natural -k POS -o calls.vcf.gz calls.vcf
  tiersort check -k severity=high,low findings.csv && echo in order
  tiersort check -k id --unique accounts.tsv
  tiersort merge -k time -o all.jsonl all.jsonl today.jsonl
  tiersort merge -k severity=high,low --limit 100 scans/*.csv.gz
  tiersort split -k risk=high,medium,low --into by-risk findings.csv
  tiersort split -k at:day -k region --group 2 --into days sales.csv
  tiersort split --rows 1M --header --into parts export.csv
  tiersort count -k country customers.csv
  tiersort count -k 1 --top 20 access.log
  tiersort count -k time:hour app.log
  tiersort dedupe urls.txt
  tiersort dedupe -k mail:nocase --keep last -o list.csv list.csv
  tiersort dedupe -k invoice --duplicates payments.csv
  tiersort shuffle --seed 7 -o shuffled.jsonl corpus.jsonl
  tiersort shuffle --limit 1000 export.csv.gz
  tiersort shuffle -k user events.csv
  tiersort filter --only 'ms>2000' --only 'status!=200,304' requests.csv
  tiersort filter --only 'level>=warn' --grep 'order 1042' app.log
  tiersort filter -k id --not-in today.csv yesterday.csv
  tiersort inspect export.csv
  tiersort inspect -k level=error,warn -k time app.log.gz
  tiersort generate table --size 500MB -o findings.csv
  tiersort generate class --rows 9k --variant deep --seed 7 > in.txt
  tiersort completions bash >> ~/.bash_completion
  tiersort completions fish > ~/.config/fish/completions/tiersort.fish
  tiersort man | man -l -
  tiersort man > ~/.local/share/man/man1/tiersort.1";
