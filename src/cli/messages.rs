//! What goes to standard error, and the exit codes.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;
use tiersort::{ErrorKind, Report};

use super::args::RunArgs;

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
                ErrorKind::ClosedPipe => return ExitCode::SUCCESS,
                ErrorKind::OutOfOrder => (error.to_string(), 1),
                ErrorKind::Usage => (error.to_string(), 2),
                ErrorKind::BadInput => (error.to_string(), 3),
                _ => (error.to_string(), SYSTEM_FAILED),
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
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    path.to_string_lossy().chars().map(escape).collect()
}

pub fn conclude(report: &Report, args: &RunArgs, elapsed: Duration) {
    report.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    if let Some(path) = args.rejects.as_ref().filter(|_| report.rejected > 0) {
        let noun = if report.rejected == 1 { "record" } else { "records" };
        say(format_args!("{} invalid {noun} set aside in {}", report.rejected, shown(path)));
    }
    if args.stats {
        let _ = write_stats(report, elapsed, &mut BufWriter::new(io::stderr().lock()));
    }
}

/// Written piece by piece, since there may be a million tiers.
fn write_stats(report: &Report, elapsed: Duration, out: &mut impl Write) -> io::Result<()> {
    let Report { records, rejected, dropped, bytes_in, bytes_out, spilled_bytes, .. } = report;
    write!(out, r#"{{"records":{records},"rejected":{rejected},"dropped":{dropped},"#)?;
    write!(
        out,
        r#""bytes_in":{bytes_in},"bytes_out":{bytes_out},"spilled_bytes":{spilled_bytes},"#
    )?;
    write!(out, r#""seconds":{:.6}"#, elapsed.as_secs_f64())?;
    if !report.tiers.is_empty() {
        for (rank, (label, count)) in report.tiers.iter().enumerate() {
            let before = if rank == 0 { r#","tiers":["# } else { "," };
            write!(out, r#"{before}{{"label":{},"count":{count}}}"#, json!(label))?;
        }
        write!(out, "]")?;
    }
    if !report.absent_columns.is_empty() {
        write!(out, r#","absent_columns":{}"#, json!(report.absent_columns))?;
    }
    writeln!(out, "}}")?;
    out.flush()
}
