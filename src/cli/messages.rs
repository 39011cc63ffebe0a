//! What goes to standard error, for people or as JSON, and the exit codes.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::json;
use tiersort::{ErrorKind, Input, Level, Message, MessageKind};

pub const SYSTEM_FAILED: u8 = 4;

/// Global, since panics and signals have messages too.
static IS_JSON: AtomicBool = AtomicBool::new(false);

pub fn use_json(is_json: bool) {
    IS_JSON.store(is_json, Relaxed);
}

pub fn is_json() -> bool {
    IS_JSON.load(Relaxed)
}

/// Why a command ended before its work was done.
pub struct Failure(pub Message);

impl From<tiersort::Error> for Failure {
    fn from(error: tiersort::Error) -> Self {
        Self(error.to_message())
    }
}

impl Failure {
    pub fn usage(cause: impl Into<String>, help: impl IntoIterator<Item = String>) -> Self {
        Self(Message::error(ErrorKind::Usage, cause, help))
    }

    pub fn of_stdout(error: io::Error) -> Self {
        // ERROR_PIPE_NOT_CONNECTED, for which std has no kind.
        let is_disconnected = cfg!(windows) && error.raw_os_error() == Some(233);
        let is_closed = error.kind() == io::ErrorKind::BrokenPipe || is_disconnected;
        let kind = if is_closed { ErrorKind::ClosedPipe } else { ErrorKind::System };
        let mut message = Message::error(kind, format!("cannot write: {error}"), []);
        message.file = Some("<stdout>".into());
        Self(message)
    }

    /// clap's text is a paragraph that says what is wrong, and then tips and the usage.
    /// A `hint` takes their place.
    pub fn of_clap(error: &clap::Error, hint: Option<&str>) -> Self {
        let text = error.render().to_string();
        let (cause, rest) = text.split_once("\n\n").unwrap_or((&text, ""));
        let cause: Vec<_> = cause.trim_start_matches("error: ").lines().map(str::trim).collect();
        let help = hint.unwrap_or(rest).lines().map(str::trim).filter(|line| !line.is_empty());
        Self::usage(cause.join(" "), help.map(String::from))
    }

    pub fn announce(self) -> ExitCode {
        let code = match self.0.kind {
            // Nobody wants more of the output.
            MessageKind::Error(ErrorKind::ClosedPipe) => return ExitCode::SUCCESS,
            MessageKind::Error(ErrorKind::OutOfOrder) => 1,
            MessageKind::Error(ErrorKind::Usage) => 2,
            MessageKind::Error(ErrorKind::BadInput) | MessageKind::Doubt(_) => 3,
            MessageKind::Error(_) => SYSTEM_FAILED,
        };
        say(&self.0);
        code.into()
    }
}

pub fn say(message: &Message) {
    let line = match message.level {
        _ if is_json() => to_json(message),
        Level::Error => format!("tiersort: {message}"),
        level => format!("tiersort: {level}: {message}"),
    };
    write_line(line);
}

/// Says how the run is going. That is for people alone.
pub fn say_status(status: impl Display) {
    if !is_json() {
        write_line(format!("tiersort: {status}"));
    }
}

/// Unlike `eprintln`, this does not panic when standard error is closed or full.
pub fn write_line(line: String) {
    let _ = io::stderr().write_all((line + "\n").as_bytes());
}

fn to_json(message: &Message) -> String {
    let fields = [
        ("level", json!(message.level.to_string())),
        ("kind", json!(message.kind.to_string())),
        ("message", json!(message.message)),
        ("help", json!(message.help)),
        ("file", json!(message.file)),
        ("line", json!(message.line)),
    ];
    // An object of serde_json's would sort its fields by name.
    let fields = fields.map(|(name, value)| format!("\"{name}\":{value}"));
    format!("{{{}}}", fields.join(","))
}

/// A path, or any other argument, in a form that cannot act on a terminal.
pub fn shown(path: &std::path::Path) -> String {
    Input::path(path).to_string()
}
