//! Completions and the manual page, made from the same definitions as `--help`.

use std::io::{self, Write};

use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::args::Cli;

/// Rendered to memory, because clap_complete panics on a closed pipe.
pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::definition(), "tiersort", &mut script);
    script
}

/// One page for all the commands, since it is a single stream.
pub fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut cli = Cli::definition().disable_help_subcommand(true);
    cli.build();
    let page = Man::new(cli.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    let mut roff = Roff::new();
    roff.control("SH", ["SYNOPSIS"]);
    for command in cli.get_subcommands() {
        let usage = command.clone().render_usage().to_string();
        roff.text([roman(usage.trim_start_matches("Usage: "))]).control("br", []);
    }
    roff.control("SH", ["DESCRIPTION"]).text([roman(about(&cli))]).to_writer(out)?;
    write_notes(&cli, out)?;
    cli.get_subcommands().try_for_each(|command| write_command(command, out))
}

fn write_command(command: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    let title = format!("TIERSORT {}", command.get_name().to_uppercase());
    Roff::new().control("SH", [&*title]).text([roman(about(command))]).to_writer(out)?;
    let mut flags = Vec::new();
    Man::new(command.clone()).render_options_section(&mut flags)?;
    // The groups of flags are subsections of their command.
    out.write_all(String::from_utf8_lossy(&flags).replace("\n.SH ", "\n.SS ").as_bytes())?;
    write_notes(command, out)
}

fn about(command: &clap::Command) -> String {
    command.get_about().map_or(String::new(), |about| format!("{about}."))
}

/// What `--help` says after the flags: headings, each above lines that are laid out by hand.
fn write_notes(command: &clap::Command, out: &mut dyn Write) -> io::Result<()> {
    let notes = command.get_after_long_help().or(command.get_after_help());
    let notes = notes.map(ToString::to_string).unwrap_or_default();
    let mut roff = Roff::new();
    for line in notes.lines() {
        match line.strip_prefix("  ") {
            None if !line.is_empty() => {
                roff.control("SS", [&*line.trim_end_matches(':').to_uppercase()]).control("nf", [])
            }
            text => roff.text([roman(text.unwrap_or_default())]),
        };
    }
    roff.control("fi", []).to_writer(out)
}
