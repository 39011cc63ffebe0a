//! The commands, each made of some groups of flags.

mod flags;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
pub use flags::{InputArgs, RecordArgs, RunArgs, TableArgs, TierArgs, WriteArgs};
pub use values::Share;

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
    Invite(InviteArgs),
    /// List names from the highest social class to the lowest
    #[command(after_help = help::CLASS)]
    Class(ClassArgs),
    /// Order any table or log by your own tiers
    #[command(after_help = help::with_keys(help::SORT))]
    Sort(SortArgs),
    /// Tell whether a table or log is in order already
    #[command(after_help = help::with_keys(help::CHECK))]
    Check(CheckArgs),
    /// Merge files that are each in order
    #[command(after_help = help::with_keys(help::MERGE))]
    Merge(SortArgs),
    /// Write one file per tier
    #[command(after_help = help::with_keys(help::SPLIT))]
    Split(SplitArgs),
    /// Count the records of each distinct key
    #[command(after_help = help::with_keys(help::COUNT))]
    Count(CountArgs),
    /// Show how a file would be read, and the flags that pin that down
    #[command(after_help = help::with_keys(help::INSPECT))]
    Inspect(InspectArgs),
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
pub struct InviteArgs {
    #[command(flatten)]
    pub task: TaskArgs,
    /// In a table: the heading or number of the titles' column [default: from its values]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    pub title: Option<String>,
}

#[derive(Args)]
pub struct ClassArgs {
    #[command(flatten)]
    pub task: TaskArgs,
    /// In a table: the heading or number of the classes' column [default: from its values]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    pub class: Option<String>,
}

#[derive(Args)]
pub struct TaskArgs {
    /// Read a table: the heading or number of the names' column [default: the heading "name"]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    pub name: Option<String>,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct SortArgs {
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub tiers: TierArgs,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub table: TableArgs,
    /// Take equal keys to be out of order too
    #[arg(short, long, help_heading = "Order")]
    pub unique: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct CountArgs {
    #[command(flatten)]
    pub table: TableArgs,
    /// Only the N most frequent keys, the most frequent first
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub top: Option<u64>,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct InspectArgs {
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
pub struct SplitArgs {
    #[command(flatten)]
    pub table: TableArgs,
    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub into: PathBuf,
    #[command(flatten)]
    pub tiers: TierArgs,
    #[command(flatten)]
    pub records: RecordArgs,
    #[command(flatten)]
    pub run: RunArgs,
}
