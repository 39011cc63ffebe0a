//! Ending cleanly on a signal. The clean-up runs on a thread, since the job may be blocked in a
//! read, and a handler itself may do almost nothing.
//!
//! The thread waits with `sigwait`. The usual pipe would take descriptors, and a `/dev/fd/3` that
//! was not inherited would then be that pipe.

use std::ffi::c_int;
use std::io;
use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use libc::{SIGABRT, SIGBUS, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use rustix::process::{Resource, getrlimit};
use tiersort::{ErrorKind, Message, Monitor};

use super::crash::Stamps;
use super::messages::{SYSTEM_FAILED, say, shown};

/// How long a thread that has faulted waits for the clean-up.
const GRACE_SECONDS: u32 = 10;

/// The `pthread_t` of the thread that waits for signals.
static WATCHER: AtomicUsize = AtomicUsize::new(0);

/// Call it before any other thread is started, since threads inherit the blocked signals.
pub fn watch(monitor: &Monitor, inputs: &Stamps) -> io::Result<()> {
    // A write past `ulimit -f` then fails like any other.
    set_disposition(SIGXFSZ, libc::SIG_IGN);
    // A signal that was ignored on entry, as under nohup, stays ignored.
    let endings: Vec<_> =
        [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect();
    // These go to the thread that caused them: a mapped file shrank, or an allocation failed.
    let mut faults = vec![SIGBUS];
    if [Resource::As, Resource::Data].into_iter().any(|limit| getrlimit(limit).current.is_some()) {
        faults.push(SIGABRT);
    }
    let all = [&endings[..], &faults].concat();

    let inputs = inputs.clone();
    let monitor = monitor.clone();
    let awaited = set_of(&all);
    set_mask(libc::SIG_BLOCK, &all);
    let watcher = std::thread::Builder::new().spawn(move || {
        let signal = wait_for(&awaited);
        monitor.abandon();
        end(signal, &inputs)
    });
    let watcher = watcher.inspect_err(|_| set_mask(libc::SIG_UNBLOCK, &all))?;
    #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
    WATCHER.store(watcher.into_pthread_t() as usize, SeqCst);
    for &signal in &faults {
        set_disposition(signal, pass_to_watcher as extern "C" fn(c_int) as libc::sighandler_t);
    }
    set_mask(libc::SIG_UNBLOCK, &faults);
    Ok(())
}

fn end(signal: c_int, inputs: &Stamps) -> ! {
    match signal {
        SIGBUS => {
            let cause = "the file shrank, or its disk failed, while it was in use";
            let mut message = Message::error(ErrorKind::System, cause, []);
            message.file = inputs.changed_file().map(shown);
            if message.file.is_none() {
                message.help.push("it is one of the inputs, or the output".into());
            }
            say(&message);
            exit(SYSTEM_FAILED.into())
        }
        SIGABRT => {
            let cause = "out of memory under ulimit -v or ulimit -d";
            say(&Message::error(ErrorKind::System, cause, ["raise that limit".into()]));
            exit(SYSTEM_FAILED.into())
        }
        _ => {
            set_mask(libc::SIG_UNBLOCK, &[signal]);
            // SAFETY: the signal has no handler, so no code runs.
            unsafe { libc::raise(signal) };
            // The kernel shields process 1 from the signal. A shell would show it as this code.
            exit(128 + signal)
        }
    }
}

/// Never returns, so that the thread goes no further with a bad read.
extern "C" fn pass_to_watcher(signal: c_int) {
    // SAFETY: both calls are allowed in a handler, and the watcher lives as long as the process.
    unsafe {
        libc::pthread_kill(WATCHER.load(SeqCst) as libc::pthread_t, signal);
        libc::sleep(GRACE_SECONDS);
    }
    exit(SYSTEM_FAILED.into())
}

/// At once: other threads may hold locks that an orderly exit needs.
fn exit(code: c_int) -> ! {
    // SAFETY: `_exit` runs no code of ours, and is allowed in a handler.
    unsafe { libc::_exit(code) }
}

fn set_of(signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: a set is plain bits, and the calls write only to it.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

fn set_mask(change: c_int, signals: &[c_int]) {
    // SAFETY: the set is valid, and the old mask is not asked for.
    unsafe { libc::pthread_sigmask(change, &set_of(signals), std::ptr::null_mut()) };
}

fn wait_for(signals: &libc::sigset_t) -> c_int {
    let mut signal = 0;
    // SAFETY: both pointers are valid. With a valid set, it fails only when it is interrupted.
    while unsafe { libc::sigwait(signals, &mut signal) } != 0 {}
    signal
}

fn set_disposition(signal: c_int, disposition: libc::sighandler_t) {
    // SAFETY: the callers pass `SIG_IGN`, or a handler that calls only what a handler may.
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
