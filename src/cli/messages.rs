//! What goes to standard error, and the exit codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use tiersort::{ErrorKind, Input, Report};

use super::args::RunArgs;

pub const WRONG_CALL: u8 = 2;
pub const SYSTEM_FAILED: u8 = 4;

pub enum Failure {
    Job(tiersort::Error),
    Stdout(io::Error),
}

impl From<tiersort::Error> for Failure {
    fn from(error: tiersort::Error) -> Self {
        Self::Job(error)
    }
}

impl Failure {
    pub fn announce(self) -> ExitCode {
        let (message, code) = match self {
            Self::Stdout(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Stdout(error) => (format!("<stdout>: cannot write: {error}"), SYSTEM_FAILED),
            Self::Job(error) => match error.kind() {
                ErrorKind::ClosedPipe => {
                    warn(error.warnings());
                    return ExitCode::SUCCESS;
                }
                ErrorKind::OutOfOrder => (format!("{error:#}"), 1),
                ErrorKind::Usage => (format!("{error:#}"), WRONG_CALL),
                ErrorKind::BadInput => (format!("{error:#}"), 3),
                _ => (format!("{error:#}"), SYSTEM_FAILED),
            },
        };
        say(message);
        code.into()
    }
}

/// Unlike `eprintln`, this does not panic when standard error is closed or full.
pub fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("tiersort: {message}\n").as_bytes());
}

/// A path that cannot act on a terminal.
pub fn shown(path: &std::path::Path) -> String {
    Input::path(path).to_string()
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        say(format_args!("warning: {warning}"));
    }
}

pub fn conclude(report: &Report, args: &RunArgs) {
    warn(&report.warnings);
    if let Some(path) = args.rejects.as_ref().filter(|_| report.rejected > 0) {
        let noun = if report.rejected == 1 { "record" } else { "records" };
        let place = if path == "-" { "<stdout>".into() } else { shown(path) };
        say(format_args!("{} invalid {noun} set aside in {place}", report.rejected));
    }
    if args.stats {
        let _ = report.write_json(io::stderr().lock());
    }
}
