//! The progress display. It polls the job from a thread of its own, so the job never waits for it.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use tiersort::{Monitor, Phase, Progress};

use super::messages::say_status;

const POLL: Duration = Duration::from_millis(100);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(2);

/// Shows the progress of `job`. Unless that was asked for, it waits a second, so that short jobs show
/// nothing. If the records go to the terminal, it makes way for them.
pub fn during<T>(
    monitor: &Monitor,
    asked_for: bool,
    makes_way: bool,
    job: impl FnOnce() -> T,
) -> T {
    let delay = Duration::from_secs(if asked_for { 0 } else { 1 });
    thread::scope(|scope| {
        let (_until_dropped, ended) = mpsc::channel::<()>();
        let goes_on = move || ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout);
        // The job can do without the display.
        let _ = thread::Builder::new()
            .spawn_scoped(scope, move || show(monitor, delay, makes_way, goes_on));
        job()
    })
}

/// A log gets a line now and then; a terminal gets a bar.
fn show(monitor: &Monitor, delay: Duration, makes_way: bool, goes_on: impl Fn() -> bool) {
    let is_log = !io::stderr().is_terminal();
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
    let mut polled = Instant::now();
    let (mut phase, mut began, mut due) = (Phase::Reading, polled, polled + delay);
    loop {
        let progress = monitor.progress();
        if progress.phase != phase {
            // It began after the last poll, so the rate errs on the low side.
            (phase, began) = (progress.phase, polled);
        }
        polled = Instant::now();
        if phase == Phase::Writing && makes_way && !is_log {
            break;
        }
        if polled >= due {
            let line = describe(phase, progress.bytes, progress.total, polled - began);
            if is_log {
                say_status(line);
                due = polled + BETWEEN_LOG_LINES;
            } else {
                draw(&bar, progress, line);
            }
        }
        if !goes_on() {
            break;
        }
    }
    bar.finish_and_clear();
}

fn describe(phase: Phase, bytes: u64, total: Option<u64>, elapsed: Duration) -> String {
    let doing = match phase {
        Phase::Reading => "reading",
        Phase::Merging => "merging",
        _ => "writing",
    };
    let rate = bytes as f64 / elapsed.max(POLL).as_secs_f64();
    let of = total.map_or(String::new(), |total| format!(" of {}", HumanBytes(total)));
    let left = total
        .and_then(|total| {
            Duration::try_from_secs_f64(total.saturating_sub(bytes) as f64 / rate).ok()
        })
        .map_or(String::new(), |left| format!(", {} left", HumanDuration(left)));
    format!("{doing} {}{of}, {}/s{left}", HumanBytes(bytes), HumanBytes(rate as u64))
}

fn draw(bar: &ProgressBar, progress: Progress, line: String) {
    let template = if progress.total.is_some() { "{msg:60} {wide_bar}" } else { "{msg}" };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.set_message(line);
    bar.update(|state| {
        state.set_len(progress.total.unwrap_or(0));
        state.set_pos(progress.bytes);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_that_of_the_whole_phase() {
        let line = |bytes, total| describe(Phase::Writing, bytes, total, Duration::from_secs(2));
        assert_eq!(line(200, Some(700)), "writing 200 B of 700 B, 100 B/s, 5 seconds left");
        assert_eq!(line(0, Some(700)), "writing 0 B of 700 B, 0 B/s");
        assert_eq!(line(200, None), "writing 200 B, 100 B/s");
    }
}
