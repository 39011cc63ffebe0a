//! Ending cleanly on Windows: on Ctrl-C, on Ctrl-Break, and when the console is closed.

use std::sync::OnceLock;

use tiersort::Monitor;
use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

static WATCHED: OnceLock<Monitor> = OnceLock::new();

pub fn watch(monitor: &Monitor) {
    WATCHED.get_or_init(|| monitor.clone());
    // SAFETY: the handler lasts as long as the process.
    unsafe { SetConsoleCtrlHandler(Some(clean_up), TRUE) };
}

/// Windows runs it on a thread of its own.
extern "system" fn clean_up(_event: u32) -> BOOL {
    if let Some(monitor) = WATCHED.get() {
        monitor.abandon();
    }
    // The system's own handler then ends the process, with the status that shells expect.
    FALSE
}
