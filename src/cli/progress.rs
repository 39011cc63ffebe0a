//! The progress display. It polls the job from a thread of its own, so the job never waits for it.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use tiersort::{Monitor, Phase, Progress};

use super::messages::say;

/// Shown until dropped.
pub struct Bar {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Bar {
    /// Unless it was asked for, it waits a second, so that short jobs show nothing.
    pub fn start(monitor: &Monitor, asked_for: bool) -> Option<Self> {
        let (monitor, (stop, stopped)) = (monitor.clone(), mpsc::channel());
        let goes_on_after =
            move |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
        let show = move || {
            if asked_for || goes_on_after(Duration::from_secs(1)) {
                show(&monitor, goes_on_after);
            }
        };
        Some(Self { stop, thread: Some(thread::Builder::new().spawn(show).ok()?) })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// A log gets a line now and then; a terminal gets a bar.
fn show(monitor: &Monitor, goes_on_after: impl Fn(Duration) -> bool) {
    let is_log = !io::stderr().is_terminal();
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
    let mut shown_phase = None;
    loop {
        let Progress { phase, bytes, total, .. } = monitor.progress();
        // The bar would be drawn over records that go to the same terminal.
        if phase == Phase::Writing && !is_log && io::stdout().is_terminal() {
            break;
        }
        if shown_phase.replace((phase, total)) != Some((phase, total)) {
            restart(&bar, phase, total);
        }
        bar.set_position(bytes);
        if is_log {
            let left = total.map(|total| {
                format!(" of {}, {} left", HumanBytes(total), HumanDuration(bar.eta()))
            });
            let rate = HumanBytes(bar.per_sec() as u64);
            say(format_args!(
                "{} {}{}, {rate}/s",
                bar.message(),
                HumanBytes(bytes),
                left.unwrap_or_default()
            ));
        }
        if !goes_on_after(Duration::from_millis(if is_log { 2000 } else { 100 })) {
            break;
        }
    }
    bar.finish_and_clear();
}

fn restart(bar: &ProgressBar, phase: Phase, total: Option<u64>) {
    let template = match total {
        Some(_) => "{msg} {wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
        None => "{msg} {bytes}, {bytes_per_sec}",
    };
    bar.set_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    bar.set_length(total.unwrap_or(0));
    bar.reset();
    bar.set_message(match phase {
        Phase::Reading => "reading",
        Phase::Merging => "merging",
        _ => "writing",
    });
}
