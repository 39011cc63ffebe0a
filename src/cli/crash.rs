//! What a panic says, and which input has changed under the job and may be the cause.

use std::fs::Metadata;
use std::panic::PanicHookInfo;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::SystemTime;

use tiersort::{ErrorKind, Message};

use super::messages::{self, SYSTEM_FAILED, shown};

/// Rust's own for a panic, unless an input has changed: then another run may well succeed.
static EXIT_CODE: AtomicU8 = AtomicU8::new(101);

/// What the inputs were like when the job began.
#[derive(Clone, Default)]
pub struct Stamps(Arc<[(PathBuf, Option<FileState>)]>);

/// A regular file's length, and when it was last written.
type FileState = (u64, SystemTime);

fn state_of(path: &Path) -> Option<FileState> {
    let file = path.metadata().ok().filter(Metadata::is_file)?;
    Some((file.len(), file.modified().ok()?))
}

impl Stamps {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self(files.into_iter().map(|path| (path.clone(), state_of(path))).collect())
    }

    /// An input that has shrunk, or else one that has been written to.
    pub fn changed_file(&self) -> Option<&Path> {
        let len = |state: Option<FileState>| state.map_or(0, |(len, _)| len);
        let changed = self.0.iter().filter(|(path, before)| state_of(path) != *before);
        let (path, _) = changed.min_by_key(|(path, before)| len(state_of(path)) >= len(*before))?;
        Some(path)
    }
}

/// Makes a panic a message like any other. The job then unwinds, and removes its own files.
pub fn report_panics(inputs: &Stamps) {
    let inputs = inputs.clone();
    let first = Once::new();
    std::panic::set_hook(Box::new(move |panic| {
        // Other threads often fail for the same reason.
        first.call_once(|| {
            let changed = inputs.changed_file();
            if changed.is_some() {
                EXIT_CODE.store(SYSTEM_FAILED, Relaxed);
            }
            messages::say(&describe(&cause(panic), changed));
        });
    }));
}

/// For a run that has panicked.
pub fn exit_code() -> u8 {
    EXIT_CODE.load(Relaxed)
}

fn cause(panic: &PanicHookInfo) -> String {
    let place = panic.location().map_or(String::new(), |place| format!(" at {place}"));
    let text = panic.payload_as_str().unwrap_or("a panic");
    format!("internal error{place}: {}", text.escape_debug())
}

/// A mapped file that is cut and grows again raises no signal. Its bytes change instead, maybe
/// between two looks at them, and a scanner then fails a bounds check. A log that has only grown
/// looks the same from here, so the change is named as a possible cause and no more.
fn describe(cause: &str, changed: Option<&Path>) -> Message {
    let Some(path) = changed else {
        return Message::error(ErrorKind::System, cause, ["this is a bug in tiersort".into()]);
    };
    let help = [
        "this input changed during the run; if the file shrank or was overwritten, that is the cause",
        "if it only grew, this is a bug in tiersort",
    ];
    let mut message = Message::error(ErrorKind::System, cause, help.map(String::from));
    message.file = Some(shown(path));
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_grew_is_no_sure_cause_of_a_panic() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("app.log");
        std::fs::write(&log, "a\n").unwrap();
        let stamps = Stamps::of(std::slice::from_ref(&log));
        let text = || describe("internal error: overflow", stamps.changed_file()).to_string();
        assert_eq!(text(), "internal error: overflow\n  this is a bug in tiersort");

        std::fs::write(&log, "a\nb\n").unwrap();
        assert!(text().contains("app.log: internal error: overflow\n"), "{}", text());
        assert!(text().ends_with("if it only grew, this is a bug in tiersort"), "{}", text());
    }
}
