//! What `--help` and the manual page say after the flags.

pub const MAIN: &str = "\
Examples:
  tiersort sort -k severity=critical,high,medium,low findings.csv
  tiersort sort -k time:date app.log syslog
  tiersort inspect findings.csv
  tiersort invite guests.txt
  tiersort help sort

Exit status:
  0 done, 1 out of order, 2 wrong call, 3 bad input, 4 the system failed";

pub const INVITE: &str = "\
Input:
  An optional count line, then one NAME TITLE a line. Teachers and
  doctors are written first, as NAME sensei; then students and others,
  as NAME san. A table with a column called name is read by its columns.

Examples:
  tiersort invite guests.txt
  tiersort invite --name Guest --rejects bad.csv -o list.txt export.csv";

pub const CLASS: &str = "\
Input:
  An optional count line, then one NAME: LEVEL... class a line, where a
  level is upper, middle or lower. Classes compare from the last level
  backwards, a missing level counts as middle, and equal classes go by
  name. A table with a column called name is read by its columns.

Examples:
  tiersort class people.txt
  tiersort class --limit 10 -m 256MiB census.txt.gz";

const KEYS: &str = "\
Keys:
  COLUMN is a header name, a number from 1, or a JSON field or dotted path.
  Any log has the columns time and level. With no key, the whole record is one.
  A backslash makes the next character literal.

  -k level=high,low    tiers, first to last; any other value is invalid
  -k 'level=a|b,*,c,'  | joins values, * takes the rest, and an empty
                       item is the empty cell
  -k 1=@genome.fai     tiers from a file: one a line, to the first tab
  -k host              text in byte order; also :nocase and :natural
  -k name:alpha        text as in a dictionary; see --locale
  -k latency:num       numbers: -12, 1,234.5, 2e-3, (30.00)
  -k seen:date         ISO 8601, 5 Mar 2024, epochs, or by --date-format
  -k used:size         12K, 1.5G, 900 MiB, 12 kB
  -k took:duration     250ms, 1h30m, 21:31, 1:27:09, PT1H
  -k peer:ip           IPv4, then IPv6
  -k tag:version       1.9 < v1.10-rc2 < 1.10
  -k grade:class       nested levels; :class=high,mid,low names your own
  -k latency:num:desc  :desc reverses any key, and goes before any tiers

  From :num to :version, the empty value, NA, N/A, NaN, null and --missing
  marks come last, or first with :missing-first.";

pub fn with_keys(examples: &str) -> String {
    format!("{KEYS}\n\n{examples}")
}

pub const SORT: &str = "\
Examples:
  tiersort sort -k risk=high,medium,low -k score:num:desc findings.csv
  tiersort sort -k CHROM=@genome.fai -k POS:num -o a.vcf a.vcf
  tiersort sort -k time:date --with-filename access.log.gz syslog app.log
  tiersort sort -k id:num -k seen:date:desc --limit-per-tier 1 rows.csv";

pub const CHECK: &str = "\
Examples:
  tiersort check -k severity=high,low findings.csv && echo in order
  tiersort check -k id:num --unique accounts.tsv";

pub const MERGE: &str = "\
Examples:
  tiersort merge -k time:date -o all.jsonl all.jsonl today.jsonl
  tiersort merge -k severity=high,low --limit 100 scans/*.csv.gz";

pub const SPLIT: &str = "\
Examples:
  tiersort split -k risk=high,medium,low --into by-risk findings.csv
  tiersort split -k country --into by-country customers.csv
  tiersort split -k 'level=error,*' --compress zstd --into logs app.jsonl";

pub const COUNT: &str = "\
Examples:
  tiersort count -k country customers.csv
  tiersort count -k 1 --top 20 access.log";

pub const INSPECT: &str = "\
Examples:
  tiersort inspect export.csv
  tiersort inspect -k level=error,warn -k time:date app.log.gz";

pub const GENERATE: &str = "\
Examples:
  tiersort generate table --size 500MB > findings.csv
  tiersort generate class --rows 9000 --variant deep --seed 7 > in.txt";

pub const COMPLETIONS: &str = "\
Examples:
  tiersort completions bash >> ~/.bash_completion
  tiersort completions fish > ~/.config/fish/completions/tiersort.fish";

pub const MAN: &str = "\
Examples:
  tiersort man | man -l -
  tiersort man > ~/.local/share/man/man1/tiersort.1";
