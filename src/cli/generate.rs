//! Seeded input in the shapes that the benchmarks use.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{ArgGroup, Args, CommandFactory, ValueEnum};
use tiersort::{Monitor, Options, Output};

use super::args::Cli;
use super::messages::{Failure, say};

#[derive(Args)]
#[command(group(ArgGroup::new("amount").required(true)))]
pub struct Generate {
    /// What to write
    shape: Shape,
    /// How many records, such as 500, 2k or 10M
    ///
    /// invite and class then start with a count line.
    #[arg(long, value_name = "N", group = "amount", value_parser = parse_rows)]
    rows: Option<u64>,
    /// How many bytes, such as 500MB or 1GiB
    ///
    /// The last record is always written whole.
    #[arg(long, group = "amount", value_parser = parse_size)]
    size: Option<u64>,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// For class: which names and how many levels
    #[arg(long)]
    variant: Option<Variant>,
    /// Write to FILE; .gz or .zst compresses it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shape {
    /// Names of 1-20 letters, each with one of the four titles
    Invite,
    /// Names of 5-20 letters with 1-10 levels
    Class,
    /// A CSV with the columns id, host, severity, latency and message
    Table,
}

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// One of 200 stems of 10-16 letters plus 6 letters, with 1-2 levels
    Ties,
    /// Names of 5-10 letters with 25-34 levels
    Deep,
}

/// A whole number, or any number of thousands, millions or billions.
fn parse_rows(text: &str) -> Result<u64, String> {
    let scaled =
        [("k", "e3"), ("m", "e6"), ("g", "e9")].into_iter().find_map(|(unit, exponent)| {
            let number = text.to_ascii_lowercase().strip_suffix(unit)?.to_owned();
            let rows: f64 = (number + exponent).parse().ok()?;
            // Only a whole number that is in range prints as one that parses.
            rows.to_string().parse().ok()
        });
    text.parse().ok().or(scaled).ok_or_else(|| "write it like 500, 2k or 10M".into())
}

/// The forms of `--memory`, but for a share of the machine.
fn parse_size(text: &str) -> Result<u64, String> {
    let size = tiersort::parse_memory(text).ok().filter(|_| !text.contains('%'));
    size.ok_or_else(|| "write it like 500MB or 1GiB".into())
}

impl Generate {
    pub fn run(&self) -> Result<(), Failure> {
        if self.variant.is_some() && self.shape != Shape::Class {
            let cause = "--variant goes with class only";
            Cli::command().error(clap::error::ErrorKind::ArgumentConflict, cause).exit()
        }
        let monitor = Monitor::new();
        let mut output = Output::stdout();
        if let Some(path) = self.output.as_ref().filter(|path| *path != "-") {
            output = Output::path(path);
            // Without the watch, a signal would only leave more to clean up.
            #[cfg(unix)]
            let _ = super::signals::watch(&monitor, &[]);
        }
        let report = output.write_with(&Options::new().monitor(&monitor), |out| self.write(out))?;
        for warning in &report.warnings {
            say(format_args!("warning: {warning}"));
        }
        Ok(())
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Text { bytes: Vec::new(), state: self.seed };
        let stems: Vec<_> =
            (0..200).map(|_| std::mem::take(&mut text.word(10..=16).bytes)).collect();
        if self.shape == Shape::Table {
            text.put("id,host,severity,latency,message\n");
        } else if let Some(rows) = self.rows {
            text.number(rows).put("\n");
        }
        let mut written = 0;
        for row in 0..self.rows.unwrap_or(u64::MAX) {
            if self.size.is_some_and(|size| written + text.bytes.len() as u64 >= size) {
                break;
            }
            match (self.shape, self.variant) {
                (Shape::Invite, _) => {
                    text.word(1..=20).one_of(&[" teacher", " doctor", " student", " other"])
                }
                (Shape::Class, None) => text.word(5..=20).class(1..=10),
                (Shape::Class, Some(Variant::Ties)) => text.one_of(&stems).word(6..=6).class(1..=2),
                (Shape::Class, Some(Variant::Deep)) => text.word(5..=10).class(25..=34),
                (Shape::Table, _) => text.finding(row + 1),
            };
            if text.put("\n").bytes.len() >= 1 << 18 {
                out.write_all(&text.bytes)?;
                written += text.bytes.len() as u64;
                text.bytes.clear();
            }
        }
        out.write_all(&text.bytes)
    }
}

struct Text {
    bytes: Vec<u8>,
    state: u64,
}

impl Text {
    /// SplitMix64, spelled out so that no update of a crate can change what a seed gives.
    fn draw(&mut self, range: RangeInclusive<u64>) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        let choices = range.end() - range.start() + 1;
        range.start() + ((u128::from(mixed ^ mixed >> 31) * u128::from(choices)) >> 64) as u64
    }

    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.bytes.extend_from_slice(text.as_ref());
        self
    }

    fn number(&mut self, number: u64) -> &mut Self {
        self.put(number.to_string())
    }

    fn one_of(&mut self, choices: &[impl AsRef<[u8]>]) -> &mut Self {
        let choice = self.draw(0..=choices.len() as u64 - 1);
        self.put(&choices[choice as usize])
    }

    fn word(&mut self, letters: RangeInclusive<u64>) -> &mut Self {
        for _ in 0..self.draw(letters) {
            let letter = b'a' + self.draw(0..=25) as u8;
            self.bytes.push(letter);
        }
        self
    }

    fn class(&mut self, levels: RangeInclusive<u64>) -> &mut Self {
        self.put(":");
        for _ in 0..self.draw(levels) {
            self.one_of(&[" upper", " middle", " lower"]);
        }
        self.put(" class")
    }

    fn finding(&mut self, id: u64) -> &mut Self {
        const SEVERITIES: [&str; 10] =
            ["critical", "high", "high", "medium", "medium", "medium", "low", "low", "low", "low"];
        let latency = self.draw(0..=999_999);
        let is_quoted = self.draw(0..=9) == 0;
        self.number(id)
            .put(",")
            .word(6..=12)
            .put(",")
            .one_of(&SEVERITIES)
            .put(",")
            .number(latency)
            .put(",");
        let (quote, gap) = if is_quoted { ("\"", ", ") } else { ("", " ") };
        self.put(quote).word(3..=12).put(gap).word(3..=12).put(quote)
    }
}
