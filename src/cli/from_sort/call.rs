//! Reading a command line as sort(1) would. Flags that only tiersort has may be mixed in.

use std::ffi::OsString;
use std::path::Path;

use clap::CommandFactory;

use crate::cli::args::Cli;

/// The flags that say how to compare. Each may also follow a key's position.
pub const ORDERING_LETTERS: &str = "bdfghiMnRrV";

/// The long flags that sort(1) has and tiersort does not, or has too, each with its letter.
const LONG_FLAGS: [(&str, char); 25] = [
    ("ignore-leading-blanks", 'b'),
    ("dictionary-order", 'd'),
    ("ignore-case", 'f'),
    ("general-numeric-sort", 'g'),
    ("human-numeric-sort", 'h'),
    ("ignore-nonprinting", 'i'),
    ("month-sort", 'M'),
    ("numeric-sort", 'n'),
    ("random-sort", 'R'),
    ("reverse", 'r'),
    ("version-sort", 'V'),
    ("check", 'c'),
    ("merge", 'm'),
    ("stable", 's'),
    ("unique", 'u'),
    ("zero-terminated", 'z'),
    ("key", 'k'),
    ("field-separator", 't'),
    ("delimiter", 't'),
    ("output", 'o'),
    ("buffer-size", 'S'),
    ("temporary-directory", 'T'),
    ("temp-dir", 'T'),
    ("parallel", 'j'),
    ("threads", 'j'),
];
const LETTERS_WITH_VALUES: &str = "ktoSTj";

#[derive(Default)]
pub struct Call {
    /// The command of tiersort that does the job.
    pub command: String,
    pub takes_keys: bool,
    pub keys: Vec<String>,
    /// The ordering letters that were given as flags.
    pub letters: String,
    pub separator: Option<String>,
    /// Whether equal keys stay equal. If not, sort(1) goes on to compare the whole lines.
    pub is_stable: bool,
    pub merges: bool,
    /// In tiersort's spelling.
    pub other_flags: Vec<String>,
    pub files: Vec<String>,
    /// The first flag that tiersort does not take.
    pub foreign_flag: Option<String>,
}

type Words = std::iter::Peekable<std::vec::IntoIter<String>>;

impl Call {
    /// `None` if the command reads no files, or if a flag is neither program's.
    pub fn parse(arguments: &[OsString]) -> Option<Self> {
        let text = |argument: &OsString| argument.to_string_lossy().into_owned();
        let mut words = Vec::from_iter(arguments.iter().skip(1).map(text)).into_iter().peekable();
        let mut cli = Cli::command();
        cli.build();
        let mut call = Self::default();
        // These may stand before the command.
        while let Some(flag) = words.next_if(|word| word.starts_with("--")) {
            call.read_long(&flag[2..], &mut words, &cli)?;
        }
        call.command = words.next()?;
        let ours = cli.find_subcommand(&call.command)?;
        find_long(ours, "memory")?;
        call.takes_keys = find_long(ours, "key").is_some();
        while let Some(word) = words.next() {
            if word == "--" {
                call.files.push(word);
                call.files.extend(&mut words);
            } else if let Some(flag) = word.strip_prefix("--") {
                call.read_long(flag, &mut words, ours)?;
            } else if let Some(letters) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) {
                call.read_letters(letters, &mut words)?;
            } else {
                call.files.push(word);
            }
        }
        Some(call)
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.other_flags.iter().any(|flag| flag.split('=').next() == Some(name))
    }

    fn read_long(&mut self, flag: &str, words: &mut Words, ours: &clap::Command) -> Option<()> {
        let (name, attached) = flag.split_once('=').map_or((flag, None), |(a, b)| (a, Some(b)));
        let own_flag = find_long(ours, name);
        if own_flag.is_none() {
            self.foreign_flag.get_or_insert(format!("--{name}"));
        }
        let name = match attached {
            Some(order) if name == "sort" => &format!("{order}-sort"),
            _ => name,
        };
        let Some(&(_, letter)) = LONG_FLAGS.iter().find(|(long, _)| *long == name) else {
            self.other_flags.push(format!("--{flag}"));
            if own_flag?.get_action().takes_values() && attached.is_none() {
                self.other_flags.push(words.next()?);
            }
            return Some(());
        };
        if !LETTERS_WITH_VALUES.contains(letter) {
            return self.set(letter);
        }
        self.set_value(letter, attached.map(String::from).or_else(|| words.next())?);
        Some(())
    }

    fn read_letters(&mut self, letters: &str, words: &mut Words) -> Option<()> {
        for (at, letter) in letters.char_indices() {
            let rest = &letters[at + letter.len_utf8()..];
            let value = if rest.is_empty() { words.peek().map(String::as_str) } else { Some(rest) };
            // tiersort has these two letters too, and gives them a value.
            let takes_value = match (letter, value) {
                ('d', Some(value)) => is_separator(value),
                ('m', Some(value)) => is_memory(value, rest.is_empty()),
                _ => LETTERS_WITH_VALUES.contains(letter),
            };
            if takes_value {
                let value = if rest.is_empty() { words.next()? } else { rest.into() };
                self.set_value(letter, value);
                break;
            }
            if !"ruz".contains(letter) {
                self.foreign_flag.get_or_insert(format!("-{letter}"));
            }
            self.set(letter)?;
        }
        Some(())
    }

    fn set(&mut self, letter: char) -> Option<()> {
        match letter {
            'c' | 'C' => self.command = "check".into(),
            'm' => {
                self.command = "merge".into();
                self.merges = true;
            }
            's' => self.is_stable = true,
            'u' => {
                self.is_stable = true;
                self.other_flags.push("-u".into());
            }
            'z' => self.other_flags.push("-z".into()),
            _ if ORDERING_LETTERS.contains(letter) => self.letters.push(letter),
            _ => return None,
        }
        Some(())
    }

    fn set_value(&mut self, letter: char, value: String) {
        match letter {
            'k' => self.keys.push(value),
            't' | 'd' => self.separator = Some(value),
            // To sort(1), a size without a unit is in KiB.
            'S' if value.parse::<u64>().is_ok() => {
                self.other_flags.extend(["-S".into(), value + "K"])
            }
            _ => self.other_flags.extend([format!("-{letter}"), value]),
        }
    }
}

fn find_long<'c>(command: &'c clap::Command, name: &str) -> Option<&'c clap::Arg> {
    command.get_arguments().find(|flag| flag.get_long() == Some(name))
}

fn is_separator(value: &str) -> bool {
    crate::cli::args::parse_delimiter(value).is_ok_and(|byte| !byte.is_ascii_alphabetic())
}

/// Whether what follows `-m` is meant as a size. As a word of its own, anything is but a flag, or
/// the name of a file that has no unit.
fn is_memory(value: &str, is_own_word: bool) -> bool {
    let is_size = tiersort::parse_memory(value).is_ok();
    if !is_own_word {
        return is_size || value.starts_with(|c: char| c.is_ascii_digit() || c == '=');
    }
    let has_unit = is_size && !value.ends_with(|c: char| c.is_ascii_digit());
    let is_file = Path::new(value).metadata().is_ok_and(|file| !file.is_dir());
    has_unit || !(is_file || value.starts_with('-'))
}
