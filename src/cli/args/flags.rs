//! The groups of flags that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use tiersort::{Compression, Decimal, Doubt, Format};

use super::values::{Share, one_of, parse_character, parse_delimiter, parse_share};

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct TableArgs {
    /// COLUMN[:OPTION]...[=TIERS]; repeat it for secondary keys [default: the whole record]
    #[arg(short, long, allow_hyphen_values = true, help_heading = "Order")]
    #[arg(value_hint = ValueHint::Other)]
    pub key: Vec<String>,
    /// Reverse every key
    #[arg(short, long, help_heading = "Order")]
    pub reverse: bool,
    /// Make each named group, as in 'id=(?<id>\d+)', a column; repeatable
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = "Order")]
    pub extract: Vec<String>,
    /// The decimal mark of num keys [default: from the values]
    #[arg(long, value_name = "MARK", help_heading = "Order", value_parser = one_of(&[Decimal::Point, Decimal::Comma]))]
    pub decimal: Option<Decimal>,
    /// How date keys are written, such as '%d/%m/%Y'
    #[arg(long, value_name = "PATTERN", help_heading = "Order")]
    pub date_format: Option<String>,
    /// The zone of times without an offset, such as Europe/Paris or +02:00 [default: UTC]
    #[arg(long, allow_hyphen_values = true, help_heading = "Order")]
    pub zone: Option<String>,
    /// Put times without a year into the twelve months from then
    #[arg(long, value_name = "YYYY[-MM]", help_heading = "Order")]
    pub year: Option<String>,
    /// The language whose alphabet alpha keys follow, such as sv
    #[arg(long, help_heading = "Order")]
    pub locale: Option<String>,
    /// One more mark for a missing value, such as - or .; repeatable
    #[arg(long, value_name = "MARK", allow_hyphen_values = true, help_heading = "Order")]
    pub missing: Vec<String>,
    /// How to read the input [default: from its content]
    #[arg(long, value_parser = one_of(Format::ALL))]
    pub format: Option<Format>,
    /// The character between cells, or "tab"
    #[arg(short, visible_short_alias = 't', long, value_name = "CHAR", value_parser = parse_delimiter)]
    pub delimiter: Option<u8>,
    /// The character that cells are quoted with [default: "]
    #[arg(long, value_name = "CHAR", value_parser = parse_character)]
    pub quote: Option<u8>,
    /// The character that makes the next one literal, such as \
    #[arg(long, value_name = "CHAR", value_parser = parse_character)]
    pub escape: Option<u8>,
    /// Records end with a NUL byte
    #[arg(short, long)]
    pub zero_terminated: bool,
    /// The first line past any comments is the header
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// With columns by number: the first record is data
    #[arg(long)]
    pub no_header: bool,
    /// The first N lines stay on top, and the records follow
    #[arg(long, value_name = "N")]
    pub header_lines: Option<u64>,
    /// Leading lines that start with PREFIX stay on top; repeatable
    #[arg(long, value_name = "PREFIX", allow_hyphen_values = true)]
    pub comment: Vec<String>,
    /// The first record that matches, and the rest of its file, stay at the bottom
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub footer_start: Option<String>,
    /// A line that does not match belongs to the record above it
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub record_start: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct TierArgs {
    /// Write these labels, one per tier, in place of the first key's values
    #[arg(long, value_name = "A,B,...", allow_hyphen_values = true)]
    pub relabel: Option<String>,
    /// Keep the first of the records with equal keys
    #[arg(short, long)]
    pub unique: bool,
    /// Keep the first N records of each tier of the first key
    #[arg(long, value_name = "N")]
    pub limit_per_tier: Option<u64>,
    /// Put FILE: before each line of a log, as grep does
    #[arg(long)]
    pub with_filename: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct RecordArgs {
    /// Keep the first N records
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Compress the output
    #[arg(long, value_name = "FORMAT", value_parser = one_of(&[Compression::Gzip, Compression::Zstd]))]
    pub compress: Option<Compression>,
    /// From 1 (fastest) to 12 for gzip, or to 19 for zstd
    #[arg(long, value_name = "N")]
    pub compress_level: Option<i32>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct WriteArgs {
    /// Replace FILE, all or nothing; it may be an input, and .gz or .zst implies --compress
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub records: RecordArgs,
    /// Write each record as one line behind a key, for other engines to sort
    #[arg(long)]
    pub keyed: bool,
    /// With --keyed: write the Nth FILE alone, read as it would be among the others
    #[arg(long, value_name = "N", requires = "keyed")]
    pub shard: Option<NonZeroUsize>,
}

// What `inspect` shares with the commands that read all of their input.
#[derive(Args)]
pub struct InputArgs {
    /// Files to read as one; none, or -, is standard input. gzip, zstd, xz and bzip2 are recognised
    #[arg(value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// Drop each file's first N lines
    #[arg(long, value_name = "N", help_heading = "Reading")]
    pub skip: Option<u64>,
    /// Never raise this kind of doubt, which its warning names; repeatable
    #[arg(long, value_name = "KIND", value_parser = one_of(Doubt::ALL), help_heading = "Reading")]
    #[arg(hide_possible_values = true)]
    pub allow: Vec<Doubt>,
    /// Stay under SIZE plus 32 MiB: 512MiB, 2G, 25% [default: 50%]
    #[arg(short, visible_short_alias = 'S', long, value_name = "SIZE", help_heading = "Running")]
    pub memory: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Write invalid records to FILE and go on
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    pub rejects: Option<PathBuf>,
    /// With --rejects: fail if more than N records, or P% of them, are invalid
    #[arg(long, value_name = "N|P%", value_parser = parse_share, help_heading = "Reading")]
    pub max_rejects: Option<Share>,
    /// Fail, rather than warn, when the input may have been misread
    #[arg(long, help_heading = "Reading")]
    pub strict: bool,
    /// Where to spill [default: $TMPDIR]
    #[arg(short = 'T', long, value_name = "DIR")]
    pub temp_dir: Option<PathBuf>,
    /// Threads to work on [default: the cores that may be used]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<usize>,
    /// Show progress [default: on a terminal, after a second]
    #[arg(long, overrides_with = "no_progress")]
    pub progress: bool,
    /// Show no progress
    #[arg(long)]
    pub no_progress: bool,
    /// Print the counts as one JSON line on standard error
    #[arg(long)]
    pub stats: bool,
    /// Write that line to FILE, all or nothing
    #[arg(long, value_name = "FILE")]
    pub stats_file: Option<PathBuf>,
}
