//! A run on behalf of the Python module, which holds the other end of a pipe.
//!
//! The caller sends the names of the inputs, since a command line has too little space for them,
//! and later one byte. Once the line `done` is on standard error, `y` puts the outputs in place.
//! Any other byte ends the run, and so does the end of the pipe, which is how the caller's death
//! shows.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::sync::mpsc;

use tiersort::{ErrorKind, Input, Message, Monitor};

use super::messages::{Failure, SYSTEM_FAILED, write_line};

/// Without a pipe, as when a shell runs the command, it names no files and is asked nothing.
#[derive(Default)]
pub struct Caller {
    pub files: Vec<PathBuf>,
    pipe: Option<BufReader<File>>,
}

impl Caller {
    /// Takes over the inherited pipe whose number is in `TIERSORT_CALLER`. Call it only once.
    pub fn connect() -> Result<Self, Failure> {
        let Ok(number) = std::env::var("TIERSORT_CALLER") else { return Ok(Self::default()) };
        Self::read_names(&number).map_err(|error| {
            let cause = format!("cannot read from the pipe in TIERSORT_CALLER: {error}");
            Failure(Message::error(ErrorKind::System, cause, []))
        })
    }

    /// Each name has a `+` before it and a NUL after it, and one more NUL ends the list.
    fn read_names(number: &str) -> io::Result<Self> {
        let number = number.parse().map_err(io::Error::other)?;
        // SAFETY: the caller opened the pipe for this alone.
        let mut pipe = BufReader::new(unsafe { take_over(number) });
        let mut files = Vec::new();
        loop {
            match (&mut pipe).split(0).next().ok_or(io::ErrorKind::UnexpectedEof)??.split_first() {
                Some((_, name)) => files.push(path_of(name)?),
                None => return Ok(Self { files, pipe: Some(pipe) }),
            }
        }
    }

    /// Hands over the inputs that the caller has named, if any. They may be too many to copy.
    pub fn inputs(&mut self) -> Option<Vec<Input<'static>>> {
        let files = std::mem::take(&mut self.files);
        (!files.is_empty()).then(|| files.into_iter().map(Input::path).collect())
    }

    /// Runs `job`, and puts its outputs in place only when the caller agrees. It starts a thread,
    /// so watch the signals first.
    pub fn supervise(
        self,
        monitor: &Monitor,
        job: impl FnOnce() -> tiersort::Result<()>,
    ) -> Result<(), Failure> {
        let Some(mut pipe) = self.pipe else { return Ok(job()?) };
        let (agree, agreed) = mpsc::channel();
        let watched = monitor.clone();
        std::thread::spawn(move || {
            let mut answer = [0];
            if pipe.read_exact(&mut answer).is_err() || answer != *b"y" {
                watched.abandon();
                std::process::exit(SYSTEM_FAILED.into());
            }
            agree.send(())
        });
        monitor.hold();
        let outcome = job().and_then(|()| {
            close_stdout();
            write_line("done".into());
            // With any other answer, the thread ends the process.
            agreed.recv().map_or(Ok(()), |()| monitor.commit())
        });
        monitor.abandon();
        Ok(outcome?)
    }
}

/// Shows the caller the end of the records, while the process waits for its answer.
fn close_stdout() {
    #[cfg(unix)]
    let number = 1;
    #[cfg(windows)]
    let number = std::os::windows::io::AsRawHandle::as_raw_handle(&io::stdout()) as usize;
    // SAFETY: the job is over, and nothing else prints.
    drop(unsafe { take_over(number) });
}

/// # Safety
/// The descriptor or handle has to be open, and nothing else may use it from now on.
unsafe fn take_over(number: usize) -> File {
    // SAFETY: that is what these ask for.
    unsafe {
        #[cfg(unix)]
        return std::os::fd::FromRawFd::from_raw_fd(number as _);
        #[cfg(windows)]
        return std::os::windows::io::FromRawHandle::from_raw_handle(number as _);
    }
}

#[cfg(unix)]
fn path_of(name: &[u8]) -> io::Result<PathBuf> {
    Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into())
}

#[cfg(windows)]
fn path_of(name: &[u8]) -> io::Result<PathBuf> {
    str::from_utf8(name).map(PathBuf::from).map_err(io::Error::other)
}
