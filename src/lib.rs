//! Puts the records of very large files into an order of tiers, at close to the cost of copying
//! them.
//!
//! # Your own tiers
//!
//! An [`Order`] is a list of [`Key`]s. [`sort`] finds out from the content whether the input is
//! CSV, TSV, a log or JSON Lines, keeps its header on top, and moves the records untouched.
//!
//! ```
//! use tiersort::{Input, Options, Order, Output};
//!
//! let findings = "host,severity,score\ndb,low,2.5\nweb,high,7\n\"mail, old\",high,9.8\n";
//! let order = Order::new(["severity=high,low".parse()?, "score:num:desc".parse()?]);
//!
//! let mut sorted = Vec::new();
//! let input = Input::reader("findings", findings.as_bytes());
//! let report = tiersort::sort(&order, [input], Output::writer(&mut sorted), &Options::new())?;
//!
//! assert_eq!(sorted, b"host,severity,score\n\"mail, old\",high,9.8\nweb,high,7\ndb,low,2.5\n");
//! assert_eq!(report.tiers.iter().next(), Some(("high".into(), 2)));
//! # Ok::<(), tiersort::Error>(())
//! ```
//!
//! [`check`], [`merge`], [`split`], [`count`], [`dedupe`], [`filter`], [`shuffle`] and
//! [`inspect`] take the same order. [`invite`] and
//! [`class`] are two fixed tasks on the same engine.
//!
//! # Files larger than memory
//!
//! What does not fit the budget is spilled to nameless temporary files. An [`Output::path`] is
//! replaced only when the job has succeeded, so it may be one of the inputs.
//!
//! ```no_run
//! use tiersort::{Input, Options, Order, Output};
//!
//! let order = Order::new(["level=error,warn,*".parse()?, "time:date".parse()?]);
//! let options = Options::new().memory(256 << 20).rejects("broken.jsonl");
//! tiersort::sort(&order, [Input::path("app.jsonl.gz")], Output::path("app.jsonl.zst"), &options)?;
//! # Ok::<(), tiersort::Error>(())
//! ```
//!
//! # Errors
//!
//! An [`Error`] has a [kind](ErrorKind) for programs and a message for people. It is always about
//! the first bad record, whatever the number of threads.
//!
//! ```
//! use tiersort::{ErrorKind, Input, Options, Output};
//!
//! let guests = Input::reader("guests", &b"ann teacher\nbo techer\n"[..]);
//! let error = tiersort::invite([guests], Output::writer(Vec::new()), &Options::new()).unwrap_err();
//!
//! assert_eq!((error.kind(), error.line()), (ErrorKind::BadInput, Some(2)));
//! assert!(error.to_string().contains("did you mean \"teacher\"?"));
//! ```
//!
//! A job that may have misread its input fails, and [`Error::to_message`] gives the [`Doubt`] that
//! [`Options::allow`] turns off. Show a [`Report`]'s warnings and notes to the user.
//!
//! # What every job promises
//!
//! - Records with equal keys keep their input order.
//! - The output is the same at any thread count and any budget, from a file or a reader.
//! - A writer gets nothing until all input has been found valid, except from [`merge`] and
//!   [`filter`].
//! - The library never prints or exits, and installs no signal handler or global thread pool.

mod cpu;
mod doubt;
mod engine;
mod error;
mod format;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod fuzz;
mod input;
mod job;
mod key;
mod memory;
mod message;
mod monitor;
mod names;
mod options;
mod os;
mod output;
mod parallel;
mod record;
mod report;
mod table;
mod task;
mod time;
#[cfg(any(test, feature = "testing"))]
#[doc(hidden)]
pub mod twins;

use std::path::Path;

pub use doubt::Doubt;
pub use engine::Keep;
pub use error::{Error, ErrorKind, Result};
pub use format::Format;
pub use input::Input;
use job::Job;
pub use key::{Condition, Decimal, Key};
pub use memory::parse_memory;
pub use message::{Level, Message, MessageKind};
pub use monitor::{Monitor, Phase, Progress};
pub use options::Options;
pub use output::{Compression, Output};
pub use report::{Report, TierCounts};
pub use table::Order;

/// Lists teachers and doctors as `NAME sensei`, then students and others as `NAME san`.
///
/// Each input is an optional count line, then one `NAME TITLE` a line; or a table, as
/// [`Options::name_column`] describes.
pub fn invite<'a>(
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.list::<task::Invite>(output)
}

/// Lists names from the highest social class to the lowest, and by name within a class.
///
/// Each input is an optional count line, then one `NAME: LEVEL... class` a line, where a level is
/// `upper`, `middle` or `lower`. Classes compare from the last level backwards, and a missing
/// level counts as `middle`. An input may be a table, as for [`invite`].
pub fn class<'a>(
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.list::<task::Class>(output)
}

/// Puts the records of the inputs, read as one, in `order`.
pub fn sort<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.sort(order, output)
}

/// Fails with [`ErrorKind::OutOfOrder`] unless the inputs, read as one, are in `order`.
pub fn check<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.check(order)
}

/// Merges inputs that are each in `order`. Of equal keys, those of an earlier input go first.
///
/// It writes as it reads, and fails with [`ErrorKind::OutOfOrder`] if an input is not in order.
pub fn merge<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.merge(order, output)
}

/// Like [`sort`], but writes one file per tier of the first key, such as `1-critical.csv`.
///
/// Where that key lists no tiers, each distinct value gets a file, such as `FR.csv`.
/// `folder` must be new or empty, and ends up either as it was or complete.
pub fn split<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    folder: impl AsRef<Path>,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.split(order, folder.as_ref())
}

/// Writes `COUNT<tab>VALUE...` for each distinct key of the inputs, in `order`.
///
/// A listed tier shows its first value, and has a line even with no records. Tabs, line ends and
/// backslashes in values are written as `\t`, `\n`, `\r` and `\\`. See also [`Order::top`].
pub fn count<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.count(order, output)
}

/// Keeps one record for each distinct key of `order`, and leaves the records in input order.
///
/// Keys are equal as under [`Order::unique`]. With no key, whole lines are compared.
///
/// ```
/// use tiersort::{Input, Keep, Options, Order, Output};
///
/// let list = Input::reader("list", "name,mail\nZoe,Z@x\nAl,a@x\nZo,z@x\n".as_bytes());
/// let order = Order::new(["mail:nocase".parse()?]);
/// let mut kept = Vec::new();
/// tiersort::dedupe(&order, Keep::Last, [list], Output::writer(&mut kept), &Options::new())?;
/// assert_eq!(kept, b"name,mail\nAl,a@x\nZo,z@x\n");
/// # Ok::<(), tiersort::Error>(())
/// ```
pub fn dedupe<'a>(
    order: &Order,
    keep: Keep,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.dedupe(order, keep, output)
}

/// Puts whole records in a random order, with the header first.
///
/// Records with equal keys stay together, in input order. The order depends only on `seed` and on
/// those keys, or with no key on the records' positions, and stays the same in later releases.
/// With [`Options::limit`] the output is an even sample. Flag for `seed`: `--seed`.
///
/// ```
/// use tiersort::{Input, Options, Order, Output};
///
/// let input = Input::reader("letters", "a\nb\nc\nd\n".as_bytes());
/// let mut sample = Vec::new();
/// let options = Options::new().limit(2);
/// tiersort::shuffle(&Order::new([]), 0, [input], Output::writer(&mut sample), &options)?;
/// assert_eq!(sample, b"c\nb\n");
/// # Ok::<(), tiersort::Error>(())
/// ```
pub fn shuffle<'a>(
    order: &Order,
    seed: u64,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.shuffle(order, seed, output)
}

/// Writes the records that the conditions and the sets of `order` keep, in input order.
///
/// It writes as it reads, and [`Options::limit`] ends the reading. Keys are needed only for
/// [`Order::is_in`] and [`Order::not_in`].
///
/// ```
/// use tiersort::{Input, Options, Order, Output};
///
/// let requests = Input::reader("requests", "path,ms\n/a,2500\n/b,90\n".as_bytes());
/// let slow = Order::new([]).condition("ms>2000".parse()?);
/// let mut kept = Vec::new();
/// tiersort::filter(&slow, [requests], Output::writer(&mut kept), &Options::new())?;
/// assert_eq!(kept, b"path,ms\n/a,2500\n");
/// # Ok::<(), tiersort::Error>(())
/// ```
pub fn filter<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.filter(order, output)
}

/// Writes, for people, how each input would be read under `order`: its format, what stays on top,
/// its columns, the keys' first values, any doubts, and the flags that pin all this down.
///
/// It reads only the start of each input, and takes each by itself. With no keys, the input's shape
/// alone decides. The wording may change in any release.
pub fn inspect<'a>(
    order: &Order,
    inputs: impl IntoIterator<Item = Input<'a>>,
    output: Output,
    options: &Options,
) -> Result<Report> {
    Job::new(inputs, options)?.inspect(order, output)
}
