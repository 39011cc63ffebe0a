//! Prints the three worst findings of each severity, and how many there were.
//!
//! ```text
//! cargo run --example worst_first -- testdata/tables/findings.csv
//! ```

use std::process::ExitCode;

use tiersort::{Input, Options, Order, Output, Report};

fn worst_first(paths: impl Iterator<Item = std::ffi::OsString>) -> tiersort::Result<Report> {
    let keys = ["severity=critical,high,medium,low".parse()?, "score:num:desc".parse()?];
    let order = Order::new(keys).limit_per_tier(3);
    let options = Options::new().memory(64 << 20);
    tiersort::sort(&order, paths.map(Input::path), Output::stdout(), &options)
}

fn main() -> ExitCode {
    match worst_first(std::env::args_os().skip(1)) {
        Ok(report) => {
            for (label, count) in report.tiers.iter() {
                eprintln!("{label}: {count}");
            }
            for message in &report.messages {
                eprintln!("{}: {message}", message.level);
            }
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
