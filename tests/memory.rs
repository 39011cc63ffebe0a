//! The memory promise, on inputs of hostile shapes: the command's peak resident size stays under
//! `--memory` plus 32 MiB. The kernel does the counting, so no allocation or mapping escapes it.
//!
//! Whatever grows with the input belongs here, as a shape that makes it grow.
//!
//! It is a program of its own, since a child's peak starts at that of its parent.

#![cfg(all(target_os = "linux", feature = "cli"))]

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// A folder of inputs. They are written as they are made, to keep our own peak low.
struct Shape {
    folder: tempfile::TempDir,
    budget_mib: usize,
    files: Vec<String>,
}

impl Shape {
    fn new(budget_mib: usize) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), budget_mib, files: Vec::new() }
    }

    fn create(&self, name: &str) -> BufWriter<File> {
        BufWriter::new(File::create(self.folder.path().join(name)).unwrap())
    }

    fn write<T: Display>(&self, name: &str, head: &str, count: usize, line: impl Fn(usize) -> T) {
        let mut file = self.create(name);
        file.write_all(head.as_bytes()).unwrap();
        for number in 0..count {
            writeln!(file, "{}", line(number)).unwrap();
        }
    }

    /// Adds an input of `head` and `count` lines.
    fn input<T: Display>(mut self, head: &str, count: usize, line: impl Fn(usize) -> T) -> Self {
        self.files.push(self.files.len().to_string());
        self.write(self.files.last().unwrap(), head, count, line);
        self
    }

    /// Gives the last input `count` times in all.
    fn times(mut self, count: usize) -> Self {
        let last = self.files.last().unwrap().clone();
        self.files.extend(std::iter::repeat_n(last, count - 1));
        self
    }

    /// Runs the command on the inputs, and checks its peak. Gives its exit code and its messages.
    #[track_caller]
    fn run(&self, arguments: &str) -> (i32, String) {
        let messages = self.folder.path().join("messages");
        let mut command = Command::new(env!("CARGO_BIN_EXE_tiersort"));
        command.current_dir(self.folder.path()).args(arguments.split(' ')).args(&self.files);
        command.args(["-T", ".", "-m", &format!("{}MiB", self.budget_mib)]);
        command.stdout(Stdio::null()).stderr(File::create(&messages).unwrap());
        let (code, peak_mib) = exit_code_and_peak(&mut command);
        let shown = &arguments[..arguments.len().min(80)];
        assert!(peak_mib <= self.budget_mib + 32, "{peak_mib} MiB for {shown}");
        (code, head_of(&messages))
    }

    #[track_caller]
    fn fits(&self, arguments: &str) -> &Self {
        let (code, messages) = self.run(arguments);
        assert_eq!(code, 0, "{messages}");
        self
    }

    /// For input past a stated limit, and calls that are wrong: the promise holds then too.
    #[track_caller]
    fn fits_or_is_refused(&self, arguments: &str) -> &Self {
        let (code, messages) = self.run(arguments);
        assert!([0, 2, 3].contains(&code), "exit {code}: {messages}");
        self
    }
}

fn head_of(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).chars().take(500).collect()
}

/// `wait4` tells the peak, which the standard library does not.
fn exit_code_and_peak(command: &mut Command) -> (i32, usize) {
    let child = command.spawn().unwrap().id() as i32;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, for which zeros are valid, and both pointers are to locals.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        assert_eq!(libc::wait4(child, &mut status, 0, &mut usage), child);
        usage
    };
    assert!(libc::WIFEXITED(status), "killed by signal {}", libc::WTERMSIG(status));
    (libc::WEXITSTATUS(status), usage.ru_maxrss as usize / KIB)
}

/// A text repeated, without ever being in memory whole.
fn repeated(text: &str, count: usize) -> impl Display {
    std::fmt::from_fn(move |f| {
        let block = text.repeat(KIB);
        for _ in 0..count / KIB {
            f.write_str(&block)?;
        }
        f.write_str(&text.repeat(count % KIB))
    })
}

/// Like `format!`, but nothing is spelt out until it is written.
macro_rules! lazy {
    ($($arguments:tt)*) => {
        std::fmt::from_fn(move |f| write!(f, $($arguments)*))
    };
}

/// Distinct numbers in no order.
fn scrambled(number: usize) -> usize {
    number * 7919 % 1_000_003
}

#[test]
fn tiny_records_on_many_threads() {
    let shape = Shape::new(32).input("k\n", 4000, |_| repeated("a\nb\nc\nb\n", 256));
    shape.fits("sort -k k -j 64");
}

#[test]
fn long_records() {
    let shape =
        Shape::new(64).input("k,v\n", 12, |n| lazy!("{},{}", n % 5, repeated("x", 8 * MIB - 9)));
    shape
        .fits("sort -k k:num -j 8")
        .fits("sort -k k=3,1,* -j 8")
        .fits("sort -k k --keyed --limit 9");
}

#[test]
fn records_that_stay_in_their_mapped_files() {
    let text = "x".repeat(400);
    let shape = Shape::new(16).input("k,v\n", 150_000, |n| format!("{},{text}", scrambled(n)));
    let shape = shape.times(3);
    shape.fits("sort -k k:num").fits("sort -k k --unique -j 8").fits("sort -k k=0,7919,* -j 8");
}

#[test]
fn distinct_lines_that_stay_in_their_mapped_files() {
    let text = &"x".repeat(200);
    let mut shape = Shape::new(32);
    // Each file is small enough for the table to refer to it.
    for file in 0..12 {
        shape = shape.input("", 35_000, |n| lazy!("{text}{file}-{}", scrambled(n)));
    }
    shape.fits("dedupe --format lines").fits("dedupe --format lines --duplicates -j 8");
}

#[test]
fn huge_records_among_those_that_stay_in_their_mapped_files() {
    let len = |n| if n > 2000 && n % 1000 == 0 { 7 * MIB } else { 200 };
    let line = |n| lazy!("{},{}", n % 3, repeated("x", len(n)));
    Shape::new(64).input("k,v\n", 30_000, line).fits("sort -k k=2,1,0 -j 4");
}

#[test]
fn long_keys() {
    let shape =
        Shape::new(32).input("k,v\n", 12, |n| lazy!("{}{},1", n % 7, repeated("x", 4 * MIB - 9)));
    shape.fits("sort -k k --unique -j 8").fits("sort -k k -k v --limit-per-tier 1");
    shape.fits("dedupe -k k -j 8").fits("dedupe --duplicates");
    shape.fits("filter -k k --in 0 -j 8").fits("filter --grep x");
    shape.fits("count -k k --top 10").fits("split -k k --into out");
}

#[test]
fn sets_larger_than_memory() {
    let shape = Shape::new(16).input("k,v\n", 2_000_000, |n| lazy!("key-{:020},{n}", 2 * n));
    shape.write("set", "", 2_000_000, |n| lazy!("key-{:020}", 3 * n));
    shape.fits("filter -k k --not-in set -j 8").fits("filter --in 0");
}

#[test]
fn many_keys() {
    let shape = Shape::new(16).input("", 20_000, |_| r#"{"a":1}"#);
    for count in [30, 1000] {
        shape.fits_or_is_refused(&format!("sort{}", " -k a".repeat(count)));
    }
}

#[test]
fn many_keys_on_one_long_cell() {
    let shape = Shape::new(16).input("a,b\n", 2, |n| lazy!("{n}{},1", repeated("x", 2 * MIB - 9)));
    shape.fits_or_is_refused(&format!("sort{}", " -k a".repeat(30)));
}

#[test]
fn counted_values_that_swell_as_text() {
    let shape =
        Shape::new(64).input("a,b\n", 3, |n| lazy!("{n}{},1", repeated("\x1b", 8 * MIB - 9)));
    for flags in ["-k a -k a", "-k a -k a --top 5", "-k a:desc --top 5", "--top 5"] {
        shape.fits(&format!("count {flags}"));
    }
    shape.fits_or_is_refused("count -k a -k a -k a --top 5");
}

#[test]
fn huge_cells_that_swell_as_keys() {
    // U+FDFA decomposes into 18 characters for a collator, and U+0390 folds into three.
    let shape =
        Shape::new(32).input("k,v\n", 2, |n| lazy!("{n}{},1", repeated("ΐ\u{fdfa}1", 600 * KIB)));
    for key in ["k:nocase", "k:natural", "k=a,*", "k:alpha"] {
        shape.fits_or_is_refused(&format!("sort -k {key}"));
    }
}

#[test]
fn huge_cells_that_are_not_utf_8() {
    let mut shape = Shape::new(64);
    let mut file = shape.create("1252");
    file.write_all(b"k,v\n").unwrap();
    for first in [b"1", b"2"] {
        file.write_all(first).unwrap();
        // In UTF-8, the euro sign takes three bytes.
        (0..7000).for_each(|_| file.write_all(&[0x80; 1000]).unwrap());
        file.write_all(b",1\n").unwrap();
    }
    file.flush().unwrap();
    shape.files.push("1252".into());
    let shape = shape.times(2);
    shape.fits("sort --extract ,(?<z>.) -k z -k v");
    for job in ["sort -k k:nocase", "merge -k k:nocase", "count -k k"] {
        shape.fits_or_is_refused(&format!("{job} --encoding windows-1252"));
    }
}

#[test]
fn patterns_with_many_groups() {
    let shape = Shape::new(64).input("", 100, |_| repeated("123,", 600));
    let sort = "sort -j 8 --format lines -k z --extract";
    shape.fits(&format!("{sort} {}(?<z>[^,]*)", "([^,]*),".repeat(300)));
    let groups: String = (0..200).map(|n| format!("(?<g{n}>[^,]*),")).collect();
    let keys: String = (0..200).map(|n| format!(" -k g{n}")).collect();
    shape.fits(&format!("{sort} {groups}(?<z>[^,]*){keys}"));
}

#[test]
fn very_many_cells() {
    let shape = Shape::new(32).input("", 2, |n| lazy!("{n}{}", repeated(",1", 2 * MIB - 9)));
    shape.fits("sort -k 1:num --no-header").fits_or_is_refused("sort -k absent");
}

#[test]
fn long_preambles_in_many_merge_inputs() {
    let line = |n| if n < 1500 { format!("##{}", "x".repeat(KIB)) } else { "#c\tpos\nc\t1".into() };
    Shape::new(16).input("", 1501, line).times(40).fits("merge -k pos:num");
}

#[test]
fn tiny_records_in_many_merge_inputs() {
    Shape::new(64).input("k\n", 1, |_| repeated("a\n", 70_000)).times(100).fits("merge -k k");
}

#[test]
fn long_records_in_many_merge_inputs() {
    let shape = Shape::new(32).input("k,v\n", 2, |n| lazy!("{n},{}", repeated("x", 3 * MIB)));
    shape.times(24).fits("merge -k k:num -j 8");
}

#[test]
fn large_zstd_windows_in_many_merge_inputs() {
    let mut shape = Shape::new(32);
    let mut file = shape.create("late.zst");
    // Nothing shows how much a file will need until its second frame.
    zstd::stream::copy_encode(format!("k,v\n{}", "0,x\n".repeat(80_000)).as_bytes(), &mut file, 1)
        .unwrap();
    let mut frame = zstd::Encoder::new(file, 1).unwrap();
    frame.window_log(23).unwrap();
    for number in 1..1000 {
        writeln!(frame, "{number},{}", repeated("x", 10_000)).unwrap();
    }
    frame.finish().unwrap().flush().unwrap();
    shape.files.push("late.zst".into());
    shape.times(10).fits("merge -k k:num");
}

#[test]
fn deep_json() {
    let line =
        |_| lazy!(r#"{{"k":1,"v":{}1{}}}"#, repeated(r#"{"a":"#, 300_000), repeated("}", 300_000));
    Shape::new(16)
        .input("", 2, line)
        .fits_or_is_refused("sort -k k:num")
        .fits_or_is_refused("sort -k v.a.b");
}

#[test]
fn wide_json() {
    let array = |n| lazy!(r#"{{"k":{n},"v":[{}1]}}"#, repeated("1,", 2 * MIB - 20));
    Shape::new(32).input("", 2, array).fits("sort -k k:num");
    // A message that lists the fields must not first spell out all their paths.
    let fields =
        |_| lazy!(r#"{{"{}":{{{}"z":1}}}}"#, repeated("p", 2000), repeated(r#""a":1,"#, 100_000));
    Shape::new(16).input("", 2, fields).fits_or_is_refused("sort -k absent");
}

#[test]
fn many_tiers() {
    let shape = Shape::new(32).input("k,v\n", 400_000, |n| lazy!("t{},1", n * 7919 % 400_000));
    shape.write("tiers", "", 400_000, |n| lazy!("t{n}"));
    shape.fits("sort -k k=@tiers --limit-per-tier 1").fits("count -k k=@tiers --top 300000");
}

#[test]
fn many_groups() {
    let shape =
        Shape::new(16).input("k,v\n", 1_000_000, |n| lazy!("user-{:030},{n}", scrambled(n)));
    shape.fits("sort -k k -k v:num --limit-per-tier 1").fits("count -k k --top 900000");
    shape.fits("dedupe -k k --keep last").fits("sort -u");
}

#[test]
fn long_labels() {
    let labels = format!("{},{}", "x".repeat(50_000), "y".repeat(50_000));
    let shape = Shape::new(16).input("k,v\n", 2000, |n| ["a,1", "b,2"][n % 2]);
    shape.fits(&format!("sort -k k=a,b --relabel {labels}"));
    shape.fits(&format!("sort -k k=a,b -k v --relabel {labels}"));
}

#[test]
fn long_rejects() {
    let shape =
        Shape::new(16).input("k,v\n1,x\n", 40, |_| lazy!("bad,{}", repeated("x", 2 * MIB - 9)));
    shape.fits("sort -k k:num --rejects /dev/null -j 8");
}

#[test]
fn a_long_name_on_very_many_lines() {
    let mut shape = Shape::new(128);
    let name = "n".repeat(200);
    shape.write(&name, "", 12, |_| lazy!("2024-03-05 09:00:01 INFO a{}", repeated("\n", 79_000)));
    shape.files = vec![name; 4];
    for command in ["sort", "merge", "dedupe"] {
        shape.fits(&format!("{command} -k time:date --with-filename -j 8"));
    }
}
