//! A line of a message, in which the settings are data. The command calls them by their flags, and
//! the library by its methods.

use std::fmt::Display;

/// What a message calls the settings that it names.
#[derive(Clone, Copy, Debug, Default)]
pub enum Wording {
    #[default]
    Methods,
    Flags,
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    flag: &'static str,
    method: &'static str,
}

/// The settings of an `Order`, each with its flag.
const ORDER: [(&str, &str); 28] = [
    ("-k", "Key"),
    ("-d", "Order::delimiter"),
    ("-z", "Order::zero_terminated"),
    ("--comment", "Order::comment"),
    ("--date-format", "Order::date_format"),
    ("--decimal", "Order::decimal"),
    ("--escape", "Order::escape"),
    ("--extract", "Order::extract"),
    ("--footer-start", "Order::footer_start"),
    ("--format", "Order::format"),
    ("--header", "Order::header(true)"),
    ("--header-lines", "Order::header_lines"),
    ("--limit-per-tier", "Order::limit_per_tier"),
    ("--locale", "Order::locale"),
    ("--missing", "Order::missing"),
    ("--no-header", "Order::header(false)"),
    ("--only", "Order::only"),
    ("--quote", "Order::quote"),
    ("--record-start", "Order::record_start"),
    ("--relabel", "Order::relabel"),
    ("--reverse", "Order::reverse"),
    ("--since", "Order::since"),
    ("--top", "Order::top"),
    ("--unique", "Order::unique"),
    ("--until", "Order::until"),
    ("--with-filename", "Order::with_filename"),
    ("--year", "Order::year"),
    ("--zone", "Order::zone"),
];

/// The settings that need no `Order`.
const OTHERS: [(&str, &str); 21] = [
    ("-o", "Output::path"),
    ("--allow", "Options::allow"),
    ("--bytes", "Options::bytes_per_part"),
    ("--class", "Options::tier_column"),
    ("--compress", "Options::compress"),
    ("--compress-level", "Options::compress_level"),
    ("--into", "split"),
    ("--keyed", "Options::keyed"),
    ("--limit", "Options::limit"),
    ("--max-rejects", "Options::max_rejects"),
    ("--memory", "Options::memory"),
    ("--name", "Options::name_column"),
    ("--rejects", "Options::rejects"),
    ("--rows", "Options::rows_per_part"),
    ("--shard", "Options::shard"),
    ("--skip", "Options::skip"),
    ("--stats-file", "Options::stats_file"),
    ("--strict", "Options::strict"),
    ("--temp-dir", "Options::temp_dir"),
    ("--threads", "Options::threads"),
    ("--title", "Options::tier_column"),
];

/// A literal is our own text, and names a setting by its flag. A `String` may hold users' text, and
/// stays as it is. [`phrase!`] puts the two together.
#[derive(Clone, Debug, Default)]
pub struct Phrase(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Setting(Setting),
}

/// Like `format!` with `{}` alone, for a literal that names settings. A value may be a [`Phrase`].
macro_rules! phrase {
    ($literal:literal $(, $value:expr)* $(,)?) => {{
        // Has the compiler count the values.
        let _ = format_args!(concat!($literal) $(, stringify!($value))*);
        $crate::error::Phrase::fill($literal, [$($crate::error::PhraseValue::to_phrase(&$value)),*])
    }};
}
pub(crate) use phrase;

pub trait PhraseValue {
    fn to_phrase(&self) -> Phrase;
}

impl<T: Display> PhraseValue for T {
    fn to_phrase(&self) -> Phrase {
        self.to_string().into()
    }
}

impl PhraseValue for Phrase {
    fn to_phrase(&self) -> Phrase {
        self.clone()
    }
}

impl Phrase {
    pub fn fill<const N: usize>(literal: &'static str, values: [Self; N]) -> Self {
        let mut values = values.into_iter();
        let parts = literal.split("{}").flat_map(|part| [Some(part.into()), values.next()]);
        Self(parts.flatten().flat_map(|part| part.0).collect())
    }

    pub fn join(parts: impl IntoIterator<Item: Into<Self>>, between: &'static str) -> Self {
        let pairs = parts.into_iter().flat_map(|part| [between.into(), part.into()]);
        Self(pairs.skip(1).flat_map(|part| part.0).collect())
    }

    pub fn worded(&self, wording: Wording) -> String {
        let words = self.0.iter().map(|piece| match (piece, wording) {
            (Piece::Text(text), _) => text,
            (Piece::Setting(setting), Wording::Flags) => setting.flag,
            (Piece::Setting(setting), Wording::Methods) => setting.method,
        });
        words.collect()
    }

    /// Whether it names a setting that only a job with an `Order` has.
    pub fn needs_order(&self) -> bool {
        self.0.iter().any(|piece| match piece {
            Piece::Setting(setting) => ORDER.iter().any(|(flag, _)| *flag == setting.flag),
            Piece::Text(_) => false,
        })
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&'static str> for Phrase {
    fn from(literal: &'static str) -> Self {
        let mut pieces = Vec::new();
        let mut text = String::new();
        for word in literal.split_inclusive(' ') {
            let len = word.bytes().take_while(|byte| matches!(byte, b'-' | b'a'..=b'z')).count();
            match ORDER.iter().chain(&OTHERS).find(|(flag, _)| *flag == &word[..len]) {
                Some(&(flag, method)) => {
                    pieces.extend([Piece::Text(text), Piece::Setting(Setting { flag, method })]);
                    text = word[len..].into();
                }
                None => {
                    let is_stray = cfg!(feature = "testing") && word.starts_with("--");
                    assert!(!is_stray, "{word} is no known setting");
                    text += word;
                }
            }
        }
        pieces.push(Piece::Text(text));
        Self(pieces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_worded_and_values_are_not() {
        let inner = phrase!("--header-lines {}", 2);
        let remedy = phrase!("for {}, use {}; or jq -c, or --skip", "--zone {}", inner);
        assert_eq!(
            remedy.worded(Wording::Flags),
            "for --zone {}, use --header-lines 2; or jq -c, or --skip"
        );
        assert_eq!(
            remedy.worded(Wording::Methods),
            "for --zone {}, use Order::header_lines 2; or jq -c, or Options::skip"
        );
        assert!(remedy.needs_order());
        assert!(!phrase!("{} and --skip", "--zone").needs_order());
    }

    #[test]
    fn each_method_exists() {
        let sources = [
            ("Order", include_str!("../table/order.rs")),
            ("Options", include_str!("../options.rs")),
        ];
        for (_, method) in ORDER.iter().chain(&OTHERS) {
            for (owner, source) in sources {
                let Some(call) = method.strip_prefix(&format!("{owner}::")) else { continue };
                let name = call.split('(').next().unwrap();
                assert!(source.contains(&format!("pub fn {name}(")), "{method}");
            }
        }
    }
}
