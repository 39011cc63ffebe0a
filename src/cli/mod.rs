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

use args::{Command, GenerateArgs, InputArgs, RunArgs, SortArgs, TaskArgs, Which, WriteArgs};
use caller::Caller;
use crash::Stamps;
use messages::Failure;
use tiersort::{Input, Keep, Monitor, Options, Order, Output, Report};
use translate::With;

type Inputs = Vec<Input<'static>>;

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    crash::report_panics(&Stamps::default());
    let outcome = std::panic::catch_unwind(|| run_command(parse::command(&arguments)?));
    match outcome {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(failure)) => failure.announce(),
        // The panic has been reported.
        Err(_) => crash::exit_code().into(),
    }
}

fn run_command(command: Command) -> Result<(), Failure> {
    match command {
        Command::Invite { task, title } => run_task(task, title, tiersort::invite),
        Command::Class { task, class } => run_task(task, class, tiersort::class),
        Command::Sort(SortArgs { table, choice, tiers, write, run }) => {
            run_writing(&tiers.apply(choice.order(&table)?), &run, &write, tiersort::sort)
        }
        Command::Merge { sort: SortArgs { table, choice, tiers, write, run }, assume_sorted } => {
            let order = tiers.apply(choice.order(&table)?).assume_sorted(assume_sorted);
            run_writing(&order, &run, &write, tiersort::merge)
        }
        Command::Count { table, choice, top, write, run } => {
            run_writing(&choice.order(&table)?.with(top, Order::top), &run, &write, tiersort::count)
        }
        Command::Dedupe { shared, keep, duplicates } => {
            let keep = match keep {
                Some(Which::Last) => Keep::Last,
                None if duplicates => Keep::Duplicates,
                Some(Which::First) | None => Keep::First,
            };
            run_writing(&shared.order()?, &shared.run, &shared.write, |order, from, to, options| {
                tiersort::dedupe(order, keep, from, to, options)
            })
        }
        Command::Shuffle { shared, seed } => {
            run_writing(&shared.order()?, &shared.run, &shared.write, |order, from, to, options| {
                tiersort::shuffle(order, seed, from, to, options)
            })
        }
        Command::Filter { shared, is_in, not_in } => {
            let order = shared.order()?.with(is_in, Order::is_in).with(not_in, Order::not_in);
            run_writing(&order, &shared.run, &shared.write, tiersort::filter)
        }
        Command::Check { table, unique, run } => {
            let order = table.order()?.unique(unique);
            run_job(&run, Options::new(), false, |from, options| {
                tiersort::check(&order, from, options)
            })
        }
        Command::Split { table, choice, into, rows, bytes, tiers, records, run } => {
            let order = tiers.apply(choice.order(&table)?);
            let options = records.options().with(rows, Options::rows_per_part);
            run_job(&run, options.with(bytes, Options::bytes_per_part), false, |from, options| {
                tiersort::split(&order, from, into, options)
            })
        }
        Command::Inspect { table, input } => inspect(&table.order()?, &input),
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

fn inspect(order: &Order, input: &InputArgs) -> Result<(), Failure> {
    let options = input.apply(Options::new())?;
    let mut caller = Caller::connect()?;
    let inputs = caller.inputs().unwrap_or_else(|| input.inputs());
    caller.supervise(&Monitor::new(), || {
        let report = tiersort::inspect(order, inputs, Output::stdout(), &options)?;
        report.messages.iter().for_each(messages::say);
        Ok(())
    })
}

fn run_task(
    TaskArgs { name, write, run }: TaskArgs,
    tier: Option<String>,
    task: fn(Inputs, Output<'static>, &Options) -> tiersort::Result<Report>,
) -> Result<(), Failure> {
    let options = write.options().with(name, Options::name_column).with(tier, Options::tier_column);
    run_job(&run, options, write.prints(), |inputs, options| task(inputs, write.output(), options))
}

fn run_writing(
    order: &Order,
    run: &RunArgs,
    write: &WriteArgs,
    job: impl FnOnce(&Order, Inputs, Output<'static>, &Options) -> tiersort::Result<Report>,
) -> Result<(), Failure> {
    run_job(run, write.options(), write.prints(), |inputs, options| {
        job(order, inputs, write.output(), options)
    })
}

/// `prints` says whether the records go to standard output.
fn run_job(
    args: &RunArgs,
    options: Options,
    prints: bool,
    job: impl FnOnce(Inputs, &Options) -> tiersort::Result<Report>,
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
    let inputs = caller.inputs().unwrap_or_else(|| args.input.inputs());
    if is_typed {
        let end = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
        messages::say_status(format!(
            "waiting for records on standard input; end them with {end}, or name a FILE"
        ));
    }
    caller.supervise(&monitor, || {
        let job = || job(inputs, &options);
        let report = if !is_typed && shows_progress(args) {
            progress::during(&monitor, args.progress, prints && io::stdout().is_terminal(), job)?
        } else {
            job()?
        };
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
