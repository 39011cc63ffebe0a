//! The flags that several commands share.
//!
//! `-h` shows the first paragraph of a flag's comment, and `--help` all of it.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use tiersort::{Compression, Decimal, Doubt, Format};

use super::values::{Share, one_of, parse_character, parse_delimiter, parse_share};

// The groups in which help lists the flags.
pub const ORDER: &str = "Order";
pub const VALUES: &str = "Values";
pub const INPUT: &str = "Input";
pub const TITLES: &str = "Titles, comments and footers";
pub const OUTPUT: &str = "Output";
pub const ENGINES: &str = "Spark and other engines";
pub const BAD_INPUT: &str = "Bad input";
pub const RUNNING: &str = "Running";

#[derive(Args)]
pub struct TableArgs {
    /// COLUMN[:OPTION]...[=TIERS]; repeat it to break ties
    ///
    /// Without a key, whole lines are compared. See Keys below.
    #[arg(short, long, allow_hyphen_values = true, help_heading = ORDER)]
    #[arg(value_hint = ValueHint::Other)]
    pub key: Vec<String>,
    /// Reverse every key; ties stay in input order
    #[arg(short, long, help_heading = ORDER)]
    pub reverse: bool,
    /// Make a column of each named group, as in 'id=(?<id>\d+)'; repeatable
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = ORDER)]
    pub extract: Vec<String>,

    /// How :date values are written, such as '%d/%m/%Y'
    #[arg(long, value_name = "PATTERN", help_heading = VALUES)]
    pub date_format: Option<String>,
    /// The time zone of times that have no offset, such as Europe/Paris or +02:00 [default: UTC]
    #[arg(long, allow_hyphen_values = true, help_heading = VALUES)]
    pub zone: Option<String>,
    /// The year of times that have none; 2024-12 means the twelve months from that December
    #[arg(long, value_name = "YYYY[-MM]", help_heading = VALUES)]
    pub year: Option<String>,
    /// The decimal mark of numbers, sizes and durations [default: detected]
    #[arg(long, value_name = "MARK", help_heading = VALUES)]
    #[arg(value_parser = one_of(&[Decimal::Point, Decimal::Comma]))]
    pub decimal: Option<Decimal>,
    /// The language whose alphabet :alpha follows, such as sv
    #[arg(long, help_heading = VALUES)]
    pub locale: Option<String>,
    /// Treat MARK, such as "-" or ".", as a missing value; repeatable
    #[arg(long, value_name = "MARK", allow_hyphen_values = true, help_heading = VALUES)]
    pub missing: Vec<String>,

    /// The input's format [default: detected]
    #[arg(long, value_parser = one_of(Format::ALL), help_heading = INPUT)]
    pub format: Option<Format>,
    /// The separator of cells, or "tab"
    #[arg(short, visible_short_alias = 't', long, value_name = "CHAR", help_heading = INPUT)]
    #[arg(value_parser = parse_delimiter)]
    pub delimiter: Option<u8>,
    /// The first line, past any comments, is the header
    #[arg(long, conflicts_with = "no_header", help_heading = INPUT)]
    pub header: bool,
    /// There is no header; columns go by number
    #[arg(long, help_heading = INPUT)]
    pub no_header: bool,
    /// The character around quoted cells [default: "]
    #[arg(long, value_name = "CHAR", value_parser = parse_character, help_heading = INPUT)]
    pub quote: Option<u8>,
    /// The character that makes the next one literal, such as the \ of MySQL and Spark
    #[arg(long, value_name = "CHAR", value_parser = parse_character, help_heading = INPUT)]
    pub escape: Option<u8>,
    /// Start a record at each line that matches; other lines belong to the record above them
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = INPUT)]
    pub record_start: Option<String>,
    /// Records end with a NUL byte, as from find -print0
    #[arg(short, long, help_heading = INPUT)]
    pub zero_terminated: bool,

    /// Keep the first N lines above the records; column names are looked up in them
    #[arg(long, value_name = "N", help_heading = TITLES)]
    pub header_lines: Option<u64>,
    /// Keep leading lines that start with PREFIX above the records, like # lines; repeatable
    #[arg(long, value_name = "PREFIX", allow_hyphen_values = true, help_heading = TITLES)]
    pub comment: Vec<String>,
    /// Keep the first record that matches, and the rest of its file, below the records
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = TITLES)]
    pub footer_start: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = OUTPUT)]
pub struct ChoiceArgs {
    /// Keep records from TIME on
    ///
    /// Write it like '2024-03-05 14:02'. It goes by the first date key, or else by the column time.
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Keep records before TIME
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// Keep records such as level=error,warn or 'ms>2000'
    ///
    /// = and != take a list. >, >=, < and <= go by the column's type, and leave out values that are
    /// missing or do not fit. If it is repeated, all must hold.
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    #[arg(value_hint = ValueHint::Other)]
    pub only: Vec<String>,
    /// Keep records that match anywhere; repeatable
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub grep: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = OUTPUT)]
pub struct TierArgs {
    /// Of records equal in all keys, keep the first
    #[arg(short, long)]
    pub unique: bool,
    /// Keep N records for each value of the first key
    ///
    /// They are the first N. Where that key lists tiers, the limit is for each tier.
    #[arg(long, value_name = "N")]
    pub limit_per_tier: Option<u64>,
    /// Make the first N keys one group [default: 1]
    ///
    /// It goes with --limit-per-tier, and with split, which makes a folder for each of them but the last.
    #[arg(long, value_name = "N")]
    pub group: Option<usize>,
    /// Replace the first key's values with these labels, one for each tier
    #[arg(long, value_name = "A,B,...", allow_hyphen_values = true)]
    pub relabel: Option<String>,
    /// Put FILE: before each line, as grep does; for the formats log, words and lines
    #[arg(long)]
    pub with_filename: bool,
}

#[derive(Args)]
#[command(next_help_heading = OUTPUT)]
pub struct RecordArgs {
    /// Keep only the first N records
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Compress the output; gzip is written as BGZF, which tabix can index
    #[arg(long, value_name = "FORMAT")]
    #[arg(value_parser = one_of(Compression::ALL))]
    pub compress: Option<Compression>,
    /// How hard to compress: 1 to 12 for gzip [default: 3], 1 to 19 for zstd [default: 3]
    #[arg(long, value_name = "N")]
    pub compress_level: Option<i32>,
}

#[derive(Args)]
pub struct WriteArgs {
    /// Write to FILE; .gz or .zst compresses it
    ///
    /// FILE is replaced only once the run has succeeded, so it may be an input.
    #[arg(short, long, value_name = "FILE", help_heading = OUTPUT)]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub records: RecordArgs,
    /// Write each record as one line behind its sort key, for another engine to sort
    #[arg(long, help_heading = ENGINES)]
    pub keyed: bool,
    /// With --keyed: write only the Nth FILE, read as it would be among the others
    #[arg(long, value_name = "N", requires = "keyed", help_heading = ENGINES)]
    pub shard: Option<NonZeroUsize>,
}

// What `inspect` shares with the commands that read all of their input.
#[derive(Args)]
pub struct InputArgs {
    /// Files or folders to read [default: standard input]
    ///
    /// The name - is standard input too. gzip, zstd, xz and bzip2 are recognised by their content.
    #[arg(value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// The input's encoding, such as windows-1252 or gbk [default: UTF-8]
    ///
    /// Names, tiers, patterns and keys see decoded text, and records are written as they were. A
    /// byte-order mark overrides it.
    #[arg(long, value_name = "NAME", value_hint = ValueHint::Other, help_heading = INPUT)]
    pub encoding: Option<String>,
    /// Drop each file's first N lines
    #[arg(long, value_name = "N", help_heading = TITLES)]
    pub skip: Option<u64>,
    /// Take the input as it stands despite an error, warning or note of this KIND; repeatable
    #[arg(long, value_name = "KIND", value_parser = one_of(Doubt::ALL), help_heading = BAD_INPUT)]
    #[arg(hide_possible_values = true)]
    pub allow: Vec<Doubt>,
    /// Memory to use, such as 2G [default: 50%]
    ///
    /// Write it like 512MiB, 2GB or 25%. A run stays under SIZE plus 32 MiB, and uses temporary
    /// files for what does not fit.
    #[arg(short, visible_short_alias = 'S', long, value_name = "SIZE", help_heading = RUNNING)]
    pub memory: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = RUNNING)]
pub struct RunArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Fail, rather than warn, where a line was no record or a flag did nothing
    #[arg(long, help_heading = BAD_INPUT)]
    pub strict: bool,
    /// Write invalid records to FILE and go on
    #[arg(long, value_name = "FILE", help_heading = BAD_INPUT)]
    pub rejects: Option<PathBuf>,
    /// With --rejects: fail if more than N records, or P% of them, are invalid
    #[arg(long, value_name = "N|P%", value_parser = parse_share, help_heading = BAD_INPUT)]
    pub max_rejects: Option<Share>,
    /// Where to put temporary files [default: $TMPDIR]
    #[arg(short = 'T', long, value_name = "DIR")]
    pub temp_dir: Option<PathBuf>,
    /// Threads to use [default: one for each available core]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<usize>,
    /// Show progress [default: on a terminal, after a second]
    #[arg(long, overrides_with = "no_progress")]
    pub progress: bool,
    /// Show no progress
    #[arg(long)]
    pub no_progress: bool,
    /// Print counts and warnings as one line of JSON on standard error
    #[arg(long)]
    pub stats: bool,
    /// Write the line of --stats to FILE
    #[arg(long, value_name = "FILE")]
    pub stats_file: Option<PathBuf>,
}
