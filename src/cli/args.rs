//! The command line, and its translation into the library's terms.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use tiersort::{Compression, Decimal, Format, Input, Options, Order, Output};

use super::generate::Generate;
use super::help;

/// Put the records of very large files into an order of tiers
#[derive(Parser)]
#[command(name = "tiersort", version, max_term_width = 100, after_help = help::MAIN)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List teachers and doctors first, with honorifics
    #[command(after_help = help::INVITE)]
    Invite(TaskArgs),
    /// List names from the highest social class to the lowest
    #[command(after_help = help::CLASS)]
    Class(TaskArgs),
    /// Order any table or log by your own tiers
    #[command(after_help = help::with_keys(help::SORT))]
    Sort(SortArgs),
    /// Tell whether a table or log is in order already
    #[command(after_help = help::with_keys(help::CHECK))]
    Check(CheckArgs),
    /// Join files that are each in order
    #[command(after_help = help::with_keys(help::MERGE))]
    Merge(SortArgs),
    /// Write one file per tier
    #[command(after_help = help::with_keys(help::SPLIT))]
    Split(SplitArgs),
    /// Write seeded sample input, for benchmarks
    #[command(after_help = help::GENERATE)]
    Generate(Generate),
    /// Print a completion script for a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = help::MAN)]
    Man,
}

#[derive(Args)]
pub struct TaskArgs {
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct SortArgs {
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    tiers: TierArgs,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    table: TableArgs,
    /// Take equal keys to be out of order too
    #[arg(long, help_heading = "Order")]
    unique: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct SplitArgs {
    #[command(flatten)]
    table: TableArgs,
    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub into: PathBuf,
    #[command(flatten)]
    tiers: TierArgs,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
struct TableArgs {
    /// COLUMN[:OPTION]...[=TIERS]; repeat it for secondary keys
    #[arg(short, long, required = true, allow_hyphen_values = true, help_heading = "Order")]
    key: Vec<String>,
    /// The decimal mark of num keys [default: from the values]
    #[arg(long, value_name = "MARK", help_heading = "Order")]
    decimal: Option<DecimalName>,
    /// How date keys are written, such as '%d/%m/%Y'
    #[arg(long, value_name = "PATTERN", help_heading = "Order")]
    date_format: Option<String>,
    /// How to read the input [default: from its content]
    #[arg(long)]
    format: Option<FormatName>,
    /// The character between cells, or "tab"
    #[arg(short, short_alias = 't', long, value_name = "CHAR", value_parser = parse_delimiter)]
    delimiter: Option<u8>,
    /// With columns by number: the first record is a header
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// With columns by number: the first record is data
    #[arg(long)]
    no_header: bool,
    /// A line that does not match belongs to the record above it
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    record_start: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct TierArgs {
    /// Write these labels, one per tier, in place of the first key's values
    #[arg(long, value_name = "A,B,...", allow_hyphen_values = true)]
    relabel: Option<String>,
    /// Keep the first of the records with equal keys
    #[arg(long)]
    unique: bool,
    /// Keep the first N records of each tier of the first key
    #[arg(long, value_name = "N")]
    limit_per_tier: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct RecordArgs {
    /// Keep the first N records
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Compress the output
    #[arg(long, value_name = "FORMAT")]
    compress: Option<CompressionName>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct WriteArgs {
    /// Replace FILE, all or nothing; it may be an input, and .gz or .zst implies --compress
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    records: RecordArgs,
    /// Write each record as one line behind a key, for other engines to sort
    #[arg(long)]
    keyed: bool,
    /// With --keyed: write the Nth FILE alone, read as it would be among the others
    #[arg(long, value_name = "N", requires = "keyed")]
    shard: Option<NonZeroUsize>,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    /// Files to read as one; none, or -, is standard input. gzip and zstd are recognised
    #[arg(value_name = "FILE", help_heading = "Arguments")]
    pub files: Vec<PathBuf>,
    /// Drop each file's first N lines
    #[arg(long, value_name = "N", help_heading = "Reading")]
    skip: Option<u64>,
    /// Write invalid records to FILE and go on
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    pub rejects: Option<PathBuf>,
    /// Stay under SIZE plus 32 MiB: 512MiB, 2G, 25% [default: 50%]
    #[arg(short, short_alias = 'S', long, value_name = "SIZE")]
    memory: Option<String>,
    /// Where to spill [default: $TMPDIR]
    #[arg(short = 'T', long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Threads to work on [default: the cores that may be used]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<usize>,
    /// Show progress [default: on a terminal, after a second]
    #[arg(long, overrides_with = "no_progress")]
    pub progress: bool,
    /// Show no progress
    #[arg(long)]
    pub no_progress: bool,
    /// Print the counts as one JSON line on standard error
    #[arg(long)]
    pub stats: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Csv,
    Tsv,
    Words,
    Jsonl,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecimalName {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum CompressionName {
    Gzip,
    Zstd,
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or \"tab\""),
    }
}

/// Splits at commas. A backslash makes the next character literal.
fn parse_labels(text: &str) -> Vec<String> {
    let (mut labels, mut label, mut chars) = (Vec::new(), String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            ',' => labels.push(std::mem::take(&mut label)),
            '\\' => label.push(chars.next().unwrap_or(c)),
            _ => label.push(c),
        }
    }
    labels.push(label);
    labels
}

/// Calls a builder's method if there is a value for it.
trait With: Sized {
    fn with<V>(self, value: Option<V>, set: impl FnOnce(Self, V) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl With for Order {}
impl With for Options {}

impl TableArgs {
    fn order(&self) -> tiersort::Result<Order> {
        let keys = self.key.iter().map(|key| key.parse()).collect::<tiersort::Result<Vec<_>>>()?;
        let format = self.format.map(|name| match name {
            FormatName::Csv => Format::Csv,
            FormatName::Tsv => Format::Tsv,
            FormatName::Words => Format::Words,
            FormatName::Jsonl => Format::Jsonl,
        });
        let decimal = self.decimal.map(|name| match name {
            DecimalName::Point => Decimal::Point,
            DecimalName::Comma => Decimal::Comma,
        });
        Ok(Order::new(keys)
            .with(format, Order::format)
            .with(self.delimiter, Order::delimiter)
            .with((self.header || self.no_header).then_some(self.header), Order::header)
            .with(self.record_start.as_ref(), Order::record_start)
            .with(decimal, Order::decimal)
            .with(self.date_format.as_ref(), Order::date_format))
    }
}

impl TierArgs {
    fn apply(&self, order: Order) -> Order {
        order
            .unique(self.unique)
            .with(self.relabel.as_deref().map(parse_labels), Order::relabel)
            .with(self.limit_per_tier, Order::limit_per_tier)
    }
}

impl SortArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        self.table.order().map(|order| self.tiers.apply(order))
    }
}

impl CheckArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        self.table.order().map(|order| order.unique(self.unique))
    }
}

impl SplitArgs {
    pub fn order(&self) -> tiersort::Result<Order> {
        self.table.order().map(|order| self.tiers.apply(order))
    }

    pub fn options(&self) -> Options {
        self.records.options()
    }
}

impl RecordArgs {
    fn options(&self) -> Options {
        let compression = self.compress.map(|name| match name {
            CompressionName::Gzip => Compression::Gzip,
            CompressionName::Zstd => Compression::Zstd,
        });
        Options::new().with(self.limit, Options::limit).with(compression, Options::compress)
    }
}

impl WriteArgs {
    pub fn options(&self) -> Options {
        self.records
            .options()
            .keyed(self.keyed)
            .with(self.shard.map(|nth| nth.get() - 1), Options::shard)
    }

    pub fn output(&self) -> Output<'static> {
        self.output.as_ref().filter(|path| *path != "-").map_or_else(Output::stdout, Output::path)
    }
}

impl RunArgs {
    pub fn apply(&self, options: Options) -> tiersort::Result<Options> {
        Ok(options
            .with(self.memory.as_deref().map(tiersort::parse_memory).transpose()?, Options::memory)
            .with(self.threads, Options::threads)
            .with(self.temp_dir.as_ref(), Options::temp_dir)
            .with(self.skip, Options::skip)
            .with(self.rejects.as_ref(), Options::rejects))
    }

    pub fn reads_stdin(&self) -> bool {
        self.files.is_empty() || self.files.iter().any(|path| path == "-")
    }

    pub fn inputs(&self) -> Vec<Input<'static>> {
        let input = |path: &PathBuf| if path == "-" { Input::stdin() } else { Input::path(path) };
        if self.files.is_empty() {
            vec![Input::stdin()]
        } else {
            self.files.iter().map(input).collect()
        }
    }
}
