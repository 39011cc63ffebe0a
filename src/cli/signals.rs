//! Ending cleanly on a signal. The clean-up runs on a thread, since the job may be blocked in a
//! read, and a handler itself may do almost nothing.

use std::ffi::c_int;
use std::io;
use std::path::PathBuf;

use signal_hook::consts::{SIGBUS, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level;
use tiersort::Monitor;

use super::messages::{SYSTEM_FAILED, say, shown};

pub fn watch(monitor: &Monitor, files: &[PathBuf]) -> io::Result<()> {
    // A write past `ulimit -f` then fails like any other.
    set_disposition(SIGXFSZ, libc::SIG_IGN);
    // std's own SIGBUS handler, which ours would call first, makes the next fault fatal. Without
    // it the faulting thread retries its read until the thread below ends the process.
    set_disposition(SIGBUS, libc::SIG_DFL);
    // A signal that was ignored on entry, as under nohup, stays ignored.
    let endings = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(endings.chain([SIGBUS]))?;

    let length = |path: &PathBuf| path.metadata().map_or(0, |it| it.len());
    let lengths: Vec<_> = files.iter().map(|path| (path.clone(), length(path))).collect();
    let monitor = monitor.clone();
    std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        monitor.abandon();
        if signal != SIGBUS {
            let _ = low_level::emulate_default_handler(signal);
        }
        let shrunk = lengths.iter().find(|(path, before)| length(path) < *before);
        let file = shrunk.map_or("an input or the output".into(), |(path, _)| shown(path));
        say(format_args!("{file}: the file shrank, or its disk failed, while it was in use"));
        low_level::exit(SYSTEM_FAILED.into());
    })?;
    Ok(())
}

fn set_disposition(signal: c_int, disposition: libc::sighandler_t) {
    // SAFETY: the callers pass `SIG_IGN` or `SIG_DFL`, neither of which runs any code.
    unsafe { libc::signal(signal, disposition) };
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
