//! The flags of `generate`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};

use super::values::{parse_rows, parse_size};

#[derive(Args)]
#[command(group(ArgGroup::new("amount").required(true)))]
pub struct GenerateArgs {
    /// What to write
    pub shape: Shape,
    /// How many records, such as 500, 2k or 10M
    ///
    /// invite and class then start with a count line.
    #[arg(long, value_name = "N", group = "amount", value_parser = parse_rows)]
    pub rows: Option<u64>,
    /// How many bytes, such as 500MB or 1GiB
    ///
    /// The last record is always written whole.
    #[arg(long, group = "amount", value_parser = parse_size)]
    pub size: Option<u64>,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// For class: which names and how many levels
    #[arg(long)]
    pub variant: Option<Variant>,
    /// Write to FILE; .gz or .zst compresses it
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Shape {
    /// Names of 1-20 letters, each with one of the four titles
    Invite,
    /// Names of 5-20 letters with 1-10 levels
    Class,
    /// A CSV with the columns id, host, severity, latency and message
    Table,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Variant {
    /// One of 200 stems of 10-16 letters plus 6 letters, with 1-2 levels
    Ties,
    /// Names of 5-10 letters with 25-34 levels
    Deep,
}
