//! Completions and the manual page, made from the same definitions as `--help`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::args::Cli;

/// Rendered to memory, because clap_complete panics on a closed pipe.
pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tiersort", &mut script);
    script
}

/// One page for all the commands, since it is a single stream.
pub fn write_man_page(out: &mut dyn Write) -> io::Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let page = Man::new(cli.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    let mut roff = Roff::new();
    add_section(&mut roff, "DESCRIPTION", &cli);
    for command in cli.get_subcommands() {
        add_section(&mut roff, &format!("TIERSORT {}", command.get_name().to_uppercase()), command);
    }
    roff.to_writer(out)
}

fn add_section(roff: &mut Roff, title: &str, command: &clap::Command) {
    roff.control("SH", [title]).control("nf", []);
    for line in command.clone().term_width(90).render_help().to_string().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
}
