//! Runs the built command from bash, in an empty folder.

use std::path::Path;
use std::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tiersort");

pub struct Shell(pub tempfile::TempDir);

pub struct Ran {
    pub out: String,
    pub err: String,
    pub code: Option<i32>,
}

impl Shell {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn run(&self, script: &str) -> Ran {
        let tools = Path::new(BINARY).parent().unwrap().display();
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", script])
            .current_dir(self.0.path())
            .env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()))
            .env("TMPDIR", self.0.path())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran { out: text(&output.stdout), err: text(&output.stderr), code: output.status.code() }
    }
}

/// Runs `tiersort ARGUMENTS in` on a file called `in`.
pub fn tiersort(arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    let shell = Shell::new();
    std::fs::write(shell.0.path().join("in"), input).unwrap();
    shell.run(&format!("tiersort {arguments} in"))
}

pub fn bash(script: &str) -> Ran {
    Shell::new().run(script)
}

/// `flags` with each of the ways out that `message` offers.
pub fn ways_out(flags: &str, message: &str) -> Vec<String> {
    let value = r#"(?:'[^']*'|"[^"]*"|tab|,|[0-9]+|csv|tsv|words|lines|log)"#;
    let flag = format!("--allow [a-z-]+|--(?:no-)?header\\b(?: |$|;)|(?:--[a-z-]+|-d) {value}");
    let offer = format!(r"(?m)(?:add|use|with) ((?:(?:{flag}) ?)+)(?:in place of (\S+))?");
    let offers = regex::Regex::new(&offer).unwrap();
    let with_offer = |offer: regex::Captures| {
        let kept =
            offer.get(2).map_or(flags.into(), |replaced| flags.replace(replaced.as_str(), ""));
        format!("{kept} {}", offer[1].trim_end_matches([';', ' ']))
    };
    offers.captures_iter(message).map(with_offer).collect()
}

impl Ran {
    #[track_caller]
    pub fn gives(&self, out: &str) -> &Self {
        assert_eq!((self.code, self.out.as_str()), (Some(0), out), "{}", self.err);
        self
    }

    /// It failed with `code`, and wrote no record.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &[&str]) {
        assert_eq!((self.code, self.out.as_str()), (Some(code), ""), "{}", self.err);
        self.says(words);
    }

    #[track_caller]
    pub fn says(&self, words: &[&str]) {
        for word in words {
            assert!(self.err.contains(word), "no {word:?} in: {}", self.err);
        }
    }
}
