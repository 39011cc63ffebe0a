//! Seeded input in the shapes that the benchmarks use.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use tiersort::{Options, Output, Report};

use super::args::{GenerateArgs, Shape, Variant};
use super::messages::Failure;

impl GenerateArgs {
    /// `None` for standard output.
    pub fn path(&self) -> Option<&std::path::PathBuf> {
        self.output.as_ref().filter(|path| *path != "-")
    }

    pub fn run(&self, options: &Options) -> Result<Report, Failure> {
        if self.variant.is_some() && self.shape != Shape::Class {
            return Err(Failure::usage("--variant goes with class only", ["drop it".into()]));
        }
        let output = self.path().map_or_else(Output::stdout, Output::path);
        Ok(output.write_with(options, |out| self.write(out))?)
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
