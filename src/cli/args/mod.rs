//! The commands, each made of some groups of flags.

mod flags;

mod generate;
mod values;

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
pub use flags::{ChoiceArgs, InputArgs, RecordArgs, RunArgs, TableArgs, TierArgs, WriteArgs};
use flags::{INPUT, ORDER, OUTPUT, RUNNING};

pub use generate::{GenerateArgs, Shape, Variant};
pub use values::{MessageFormat, Share};
use values::{parse_rows, parse_size};

use super::help;

/// Put the records of very large files into an order of tiers
#[derive(Parser)]
#[command(name = "tiersort", version, max_term_width = 100, after_help = help::MAIN)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// With json, each line on standard error is one JSON object
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    #[arg(help_heading = RUNNING)]
    pub message_format: MessageFormat,
}

impl Cli {
    /// Every command with its flags and their help. A run needs only its own flags, and to build
    /// them all would take a sixth of a small job's time.
    pub fn definition() -> clap::Command {
        Self::command().mut_subcommands(|mut deferred| {
            deferred.build();
            let flags = deferred.get_arguments().filter(|flag| flag.get_id() != "help");
            let command = clap::Command::new(deferred.get_name().to_owned())
                .about(deferred.get_about().cloned().unwrap_or_default())
                .display_order(deferred.get_display_order())
                .args(flags)
                .groups(deferred.get_groups().cloned());
            help::complete(command)
        })
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List teachers and doctors first, with honorifics
    Invite {
        #[command(flatten)]
        task: TaskArgs,
        /// The titles' column in a table [default: detected]
        #[arg(long, value_name = "COLUMN", help_heading = INPUT)]
        title: Option<String>,
    },
    /// List names from the highest social class to the lowest
    Class {
        #[command(flatten)]
        task: TaskArgs,
        /// The classes' column in a table [default: detected]
        #[arg(long, value_name = "COLUMN", help_heading = INPUT)]
        class: Option<String>,
    },
    /// Sort a table, a log or plain lines by your own keys and tiers
    Sort(SortArgs),
    /// Tell whether a file is sorted already
    Check {
        #[command(flatten)]
        table: TableArgs,
        /// Fail on equal keys too
        #[arg(short, long, help_heading = ORDER)]
        unique: bool,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Merge sorted files into one, in a single pass
    Merge {
        #[command(flatten)]
        sort: SortArgs,
        /// Read only the window of --since and --until, and trust the rest
        ///
        /// You vouch that each file is in order, and that no cell spans lines. If that is not so,
        /// records may be missed.
        #[arg(long, help_heading = INPUT)]
        assume_sorted: bool,
    },
    /// Write one file for each tier or value, or parts of one size
    Split {
        #[command(flatten)]
        table: TableArgs,
        #[command(flatten)]
        choice: ChoiceArgs,
        /// The folder to write; it must be new or empty
        #[arg(long, value_name = "DIR", help_heading = OUTPUT)]
        into: PathBuf,
        /// Write parts of N records; or use --bytes SIZE
        ///
        /// Write N like 500 or 1M. Each part has the header. Without a key, the records keep their input order.
        #[arg(long, value_name = "N", value_parser = parse_rows, help_heading = OUTPUT)]
        rows: Option<u64>,
        /// Write parts of up to SIZE, such as 100MB
        ///
        /// That is before compression, and with the header.
        #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = OUTPUT)]
        #[arg(conflicts_with = "rows")]
        bytes: Option<u64>,
        #[command(flatten)]
        tiers: TierArgs,
        #[command(flatten)]
        records: RecordArgs,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Count the records of each distinct key
    Count {
        #[command(flatten)]
        table: TableArgs,
        #[command(flatten)]
        choice: ChoiceArgs,
        /// Print only the N most frequent keys, most first
        #[arg(long, value_name = "N", help_heading = OUTPUT)]
        top: Option<u64>,
        #[command(flatten)]
        write: WriteArgs,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Drop repeated records, and keep the input's order
    Dedupe {
        #[command(flatten)]
        shared: UnsortedArgs,
        /// Which record of each key to keep [default: first]
        #[arg(long, value_name = "WHICH", help_heading = OUTPUT, display_order = 0)]
        keep: Option<Which>,
        /// Write instead every record whose key occurs more than once
        #[arg(long, conflicts_with = "keep", help_heading = OUTPUT, display_order = 1)]
        duplicates: bool,
    },
    /// Put records in a random order, or take a sample
    Shuffle {
        #[command(flatten)]
        shared: UnsortedArgs,
        /// The same number always gives the same order
        #[arg(long, value_name = "N", default_value_t = 0, help_heading = ORDER)]
        seed: u64,
    },
    /// Keep the records that meet conditions, or that another file has or lacks
    Filter {
        #[command(flatten)]
        shared: UnsortedArgs,
        /// Keep records whose keys occur in FILE
        ///
        /// Without a key, whole records are compared. FILE has a format and columns of its own, and
        /// with one column it needs no header.
        #[arg(long = "in", value_name = "FILE", help_heading = OUTPUT, display_order = 0)]
        is_in: Option<PathBuf>,
        /// Keep records whose keys do not occur in FILE
        #[arg(long, value_name = "FILE", help_heading = OUTPUT, display_order = 1)]
        not_in: Option<PathBuf>,
    },
    /// Show a file's format, header and columns, as detected
    Inspect {
        #[command(flatten)]
        table: TableArgs,
        #[command(flatten)]
        input: InputArgs,
    },
    /// Write sample input, for trials and benchmarks
    Generate(GenerateArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

#[derive(Args)]
pub struct TaskArgs {
    /// The names' column in a table [default: "name"]
    ///
    /// COLUMN is its name in the header, or a number from 1.
    #[arg(long, value_name = "COLUMN", help_heading = INPUT)]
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
    pub choice: ChoiceArgs,
    #[command(flatten)]
    pub tiers: TierArgs,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

// Of the commands that write records, but not in the order of their keys.
#[derive(Args)]
pub struct UnsortedArgs {
    #[command(flatten)]
    pub table: TableArgs,
    #[command(flatten)]
    pub choice: ChoiceArgs,
    /// Put FILE: before each line, as grep does; for the formats log, words and lines
    #[arg(long, help_heading = OUTPUT)]
    pub with_filename: bool,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Which {
    First,
    Last,
}
