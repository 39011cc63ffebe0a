//! Arguments, progress, messages, signals and exit codes. Only this module prints or exits.
//!
//! `parse` makes a [`Command`] of the arguments that `args` declares, and `translate` turns its flags
//! into the library's `Order` and `Options`. Whatever ends a run early is a [`Failure`], which
//! `messages` prints and gives an exit code.

mod args;
mod caller;
#[cfg(windows)]
mod console;
mod crash;
mod generate;
mod help;
mod hints;
mod manual;
mod messages;
mod parse;
mod progress;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod startup;
mod translate;
#[cfg(windows)]
mod wildcards;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use args::{
    Command, GenerateArgs, InspectArgs, MergeArgs, RunArgs, ShuffleArgs, TaskArgs, WriteArgs,
};
use caller::Caller;
use crash::Stamps;
use messages::Failure;
use tiersort::{Input, Monitor, Options, Output, Report};

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    crash::report_panics(&Stamps::default());
    let outcome = std::panic::catch_unwind(|| run_command(parse::command(&arguments)?));
    match outcome {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(mut failure)) => {
            if let Failure::Error(error) = &mut failure {
                hints::add_for_key(error);
            }
            failure.announce()
        }
        // The panic has been reported.
        Err(_) => crash::exit_code().into(),
    }
}

fn run_command(command: Command) -> Result<(), Failure> {
    match command {
        Command::Invite(args) => run_task(&args.task, args.title.as_ref(), tiersort::invite),
        Command::Class(args) => run_task(&args.task, args.class.as_ref(), tiersort::class),
        Command::Sort(args) => run_writing(&args.run, &args.write, |inputs, output, options| {
            tiersort::sort(&args.order()?, inputs, output, options)
        }),
        Command::Merge(MergeArgs { sort: args, assume_sorted }) => {
            run_writing(&args.run, &args.write, |inputs, output, options| {
                tiersort::merge(
                    &args.order()?.assume_sorted(assume_sorted),
                    inputs,
                    output,
                    options,
                )
            })
        }
        Command::Count(args) => run_writing(&args.run, &args.write, |inputs, output, options| {
            tiersort::count(&args.order()?, inputs, output, options)
        }),
        Command::Dedupe(args) => {
            run_writing(&args.shared.run, &args.shared.write, |inputs, output, options| {
                tiersort::dedupe(&args.shared.order()?, args.keep(), inputs, output, options)
            })
        }
        Command::Shuffle(ShuffleArgs { shared: args, seed }) => {
            run_writing(&args.run, &args.write, |inputs, output, options| {
                tiersort::shuffle(&args.order()?, seed, inputs, output, options)
            })
        }
        Command::Filter(args) => {
            run_writing(&args.shared.run, &args.shared.write, |inputs, output, options| {
                tiersort::filter(&args.order()?, inputs, output, options)
            })
        }
        Command::Check(args) => run(&args.run, Options::new(), false, |inputs, options| {
            tiersort::check(&args.order()?, inputs, options)
        }),
        Command::Split(args) => run(&args.run, args.options(), false, |inputs, options| {
            tiersort::split(&args.order()?, inputs, &args.into, options)
        }),
        Command::Inspect(args) => inspect(&args),
        Command::Generate(args) => generate(&args),
        Command::Completions { shell } => print(|out| out.write_all(&manual::completions(shell))),
        Command::Man => print(manual::write_man_page),
    }
}

fn generate(args: &GenerateArgs) -> Result<(), Failure> {
    let monitor = Monitor::new();
    if args.path().is_some() {
        watch_signals(&monitor, &Stamps::default());
    }
    let report = args.run(&Options::new().monitor(&monitor))?;
    report.messages.iter().for_each(messages::say);
    Ok(())
}

fn inspect(args: &InspectArgs) -> Result<(), Failure> {
    let options = args.input.apply(Options::new())?;
    let order = args.table.order()?;
    let mut caller = Caller::connect()?;
    let inputs = caller.inputs().unwrap_or_else(|| args.input.inputs());
    caller.supervise(&Monitor::new(), || {
        let report = tiersort::inspect(&order, inputs, Output::stdout(), &options)?;
        report.messages.iter().for_each(messages::say);
        Ok(())
    })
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
    let mut caller = Caller::connect()?;
    let stamps = Stamps::of(args.input.files.iter().chain(&caller.files));
    crash::report_panics(&stamps);
    let handles_faults = watch_signals(&monitor, &stamps);
    // SAFETY: no program can keep others from changing its input. The manual says what happens
    // then, and the SIGBUS of a mapped file that shrinks ends the run with a message.
    let options = unsafe { options.map_unchanging_files(handles_faults) };
    let options = args.apply(options)?.monitor(&monitor);
    let is_typed = args.input.reads_stdin() && io::stdin().is_terminal();
    let mut bar = None;
    let inputs = caller.inputs().unwrap_or_else(|| args.input.inputs());
    if is_typed {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        messages::say_status(format!(
            "waiting for records on standard input; end them with {end}, or name a FILE"
        ));
    } else if shows_progress(args) {
        bar = progress::Bar::start(&monitor, args.progress, prints && io::stdout().is_terminal());
    }
    caller.supervise(&monitor, || {
        let outcome = job(inputs, &options);
        drop(bar);
        let report = outcome?;
        report.messages.iter().for_each(messages::say);
        if args.stats {
            let _ = report.write_json(io::stderr().lock());
        }
        Ok(())
    })
}

/// Has a signal remove the job's unfinished files. Tells whether SIGBUS is now handled too.
#[cfg(unix)]
fn watch_signals(monitor: &Monitor, inputs: &Stamps) -> bool {
    signals::watch(monitor, inputs).is_ok()
}

#[cfg(windows)]
fn watch_signals(monitor: &Monitor, _: &Stamps) -> bool {
    console::watch(monitor);
    false
}

fn shows_progress(args: &RunArgs) -> bool {
    !messages::is_json() && (args.progress || (!args.no_progress && io::stderr().is_terminal()))
}

fn print(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    write(&mut out).and_then(|()| io::Write::flush(&mut out)).map_err(Failure::of_stdout)
}
