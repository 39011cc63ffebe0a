//! Arguments, progress, messages, signals and exit codes. Only this module prints or exits.

mod args;
mod generate;
mod help;
mod manual;
mod messages;
mod progress;
#[cfg(unix)]
mod signals;
mod sort_flags;
#[cfg(target_os = "linux")]
mod startup;
mod translate;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use args::{Cli, Command, InspectArgs, RunArgs, TaskArgs, WriteArgs};
use clap::{CommandFactory, FromArgMatches};
use messages::Failure;
use tiersort::{Input, Monitor, Options, Output, Report};

pub fn main() -> ExitCode {
    let cli = match parse_arguments() {
        Ok(cli) => cli,
        Err(error) => {
            let Some(message) = sort_flags::translation(&error) else { error.exit() };
            messages::say(message);
            return messages::WRONG_CALL.into();
        }
    };
    if let Some(message) = sort_flags::merge_translation(&cli) {
        messages::say(message);
        return messages::WRONG_CALL.into();
    }
    let outcome = match cli.command {
        Command::Invite(args) => run_task(&args.task, args.title.as_ref(), tiersort::invite),
        Command::Class(args) => run_task(&args.task, args.class.as_ref(), tiersort::class),
        Command::Sort(args) => run_writing(&args.run, &args.write, |inputs, output, options| {
            tiersort::sort(&args.order()?, inputs, output, options)
        }),
        Command::Merge(args) => run_writing(&args.run, &args.write, |inputs, output, options| {
            tiersort::merge(&args.order()?, inputs, output, options)
        }),
        Command::Count(args) => run_writing(&args.run, &args.write, |inputs, output, options| {
            tiersort::count(&args.order()?, inputs, output, options)
        }),
        Command::Check(args) => run(&args.run, Options::new(), false, |inputs, options| {
            tiersort::check(&args.order()?, inputs, options)
        }),
        Command::Split(args) => run(&args.run, args.options(), false, |inputs, options| {
            tiersort::split(&args.order()?, inputs, &args.into, options)
        }),
        Command::Inspect(args) => inspect(&args),
        Command::Generate(generate) => generate.run(),
        Command::Completions { shell } => print(|out| out.write_all(&manual::completions(shell))),
        Command::Man => print(manual::write_man_page),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.announce(),
    }
}

fn parse_arguments() -> Result<Cli, clap::Error> {
    let definition = Cli::command().mut_subcommands(help::shorten);
    Cli::from_arg_matches(&definition.try_get_matches()?)
}

fn inspect(args: &InspectArgs) -> Result<(), Failure> {
    let options = args.input.apply(Options::new())?;
    tiersort::inspect(&args.table.order()?, args.input.inputs(), Output::stdout(), &options)?;
    Ok(())
}

fn run_task(
    args: &TaskArgs,
    tier_column: Option<&String>,
    task: fn(Vec<Input<'static>>, Output<'static>, &Options) -> tiersort::Result<Report>,
) -> Result<(), Failure> {
    run(&args.run, args.options(tier_column), args.write.prints(), |inputs, options| {
        task(inputs, args.write.output(), options)
    })
}

fn run_writing(
    args: &RunArgs,
    write: &WriteArgs,
    job: impl FnOnce(Vec<Input<'static>>, Output<'static>, &Options) -> tiersort::Result<Report>,
) -> Result<(), Failure> {
    run(args, write.options(), write.prints(), |inputs, options| {
        job(inputs, write.output(), options)
    })
}

/// `prints` says whether the records go to standard output.
fn run(
    args: &RunArgs,
    options: Options,
    prints: bool,
    job: impl FnOnce(Vec<Input<'static>>, &Options) -> tiersort::Result<Report>,
) -> Result<(), Failure> {
    let monitor = Monitor::new();
    // A mapped file that shrinks raises SIGBUS, so files are mapped only where that is handled.
    #[cfg(unix)]
    let options = options.map_files(signals::watch(&monitor, &args.input.files).is_ok());
    let options = args.apply(options)?.monitor(&monitor);
    let is_typed = args.input.reads_stdin() && io::stdin().is_terminal();
    let mut bar = None;
    let inputs = args.input.inputs();
    if is_typed {
        messages::say(
            "waiting for records on standard input; end them with Ctrl-D, or name a FILE",
        );
    } else if args.progress || (!args.no_progress && io::stderr().is_terminal()) {
        bar = progress::Bar::start(&monitor, args.progress, prints && io::stdout().is_terminal());
    }
    let outcome = job(inputs, &options);
    drop(bar);
    messages::conclude(&outcome?, args);
    Ok(())
}

fn print(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    write(&mut out).and_then(|()| io::Write::flush(&mut out)).map_err(Failure::Stdout)
}
