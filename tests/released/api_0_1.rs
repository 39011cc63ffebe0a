//! A program that uses every public item of release 0.1.0. It is never edited: if it stops
//! compiling or passing, the library has broken its users. A release that adds items adds a file.

use std::collections::HashSet;
use std::error::Error as _;
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use tiersort::{
    Compression, Decimal, Error, ErrorKind, Format, Input, Key, Monitor, Options, Order, Output,
    Phase, Progress, Report, Result, TierCounts,
};

const TABLE: &str = "k;n;t\nlo;1,5;02/01/2024\nhi;2;01/01/2024\nhi;2;03/01/2024\n\nodd;3;\n";

fn input(text: &str) -> [Input<'_>; 1] {
    [Input::reader("in", text.as_bytes())]
}

fn text(job: impl FnOnce(Output) -> Result<Report>) -> String {
    let mut out = Vec::new();
    job(Output::writer(&mut out)).unwrap();
    String::from_utf8(out).unwrap()
}

fn order(keys: &[&str]) -> Order {
    Order::new(keys.iter().map(|key| key.parse::<Key>().unwrap()))
}

#[test]
fn the_types_keep_their_traits() {
    fn shared<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn plain<T: Copy + Debug + Eq + Send + Sync>() {}
    fn default<T: Default>() {}
    fn moved<T: Debug + Send>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}
    fn parsed<T: std::str::FromStr<Err = Error> + Display>() {}
    fn copied<T: Copy>() {}

    let _ = (shared::<Key>, shared::<Order>, shared::<Options>, shared::<Monitor>);
    let _ = (shared::<Report>, shared::<TierCounts>, shared::<Progress>, copied::<Progress>);
    let _ = (
        plain::<Compression>,
        plain::<Decimal>,
        plain::<ErrorKind>,
        plain::<Format>,
        plain::<Phase>,
    );
    let _ = (default::<Options>, default::<Monitor>, default::<Report>, default::<TierCounts>);
    let _ = (moved::<Input>, moved::<Output>, error::<Error>, parsed::<Key>);
    assert_eq!(Phase::default(), Phase::Reading);
    assert_ne!(Phase::Merging, Phase::Writing);
    let kinds = [
        ErrorKind::OutOfOrder,
        ErrorKind::Usage,
        ErrorKind::BadInput,
        ErrorKind::System,
        ErrorKind::ClosedPipe,
    ];
    assert_eq!(HashSet::from(kinds).len(), 5);
    let outcome: Result<(), u8> = Ok(());
    assert!(outcome.is_ok());
    assert_eq!("n:num:desc".parse::<Key>().unwrap().to_string(), "n:num:desc");
    assert!(format!("{:?} {:?}", Input::stdin(), Output::stdout()).contains("<stdin>"));
}

#[test]
fn the_two_tasks() {
    let options = Options::new();
    let guests = "junk\nal other\nbo doctor\n";
    let invited = text(|out| tiersort::invite(input(guests), out, &options.clone().skip(1)));
    assert_eq!(invited, "bo sensei\nal san\n");
    let people = "al: lower class\nbo: upper class\n";
    assert_eq!(text(|out| tiersort::class(input(people), out, &options.clone().limit(1))), "bo\n");
}

#[test]
fn sort_with_every_setting() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| -> PathBuf { folder.path().join(name) };
    std::fs::write(path("in"), TABLE).unwrap();
    let monitor = Monitor::new();
    let options = Options::new()
        .memory(tiersort::parse_memory("32M").unwrap())
        .threads(2)
        .temp_dir(folder.path())
        .map_files(true)
        .rejects(path("bad"))
        .compress(Compression::Gzip)
        .monitor(&monitor);
    let order = order(&["k=hi,lo", "n:num", "t:date:desc"])
        .format(Format::Csv)
        .delimiter(b';')
        .decimal(Decimal::Comma)
        .date_format("%d/%m/%Y")
        .relabel(["A", "B"])
        .unique(true)
        .limit_per_tier(1);
    let report =
        tiersort::sort(&order, [Input::path(path("in"))], Output::path(path("out")), &options)
            .unwrap();

    let Report { records, rejected, dropped, bytes_in, bytes_out, spilled_bytes, .. } = report;
    assert_eq!(
        [records, rejected, dropped, bytes_in, spilled_bytes],
        [3u64, 1, 1, TABLE.len() as u64, 0]
    );
    assert_eq!(bytes_out, path("out").metadata().unwrap().len());
    let tiers: Vec<(String, u64)> = report.tiers.iter().collect();
    assert!(tiers == [("A".into(), 2), ("B".into(), 1)] && !report.tiers.is_empty());
    let (warnings, absent): (Vec<String>, Vec<String>) = (report.warnings, report.absent_columns);
    assert_eq!((warnings, absent), (vec![], vec![]));
    assert_eq!(std::fs::read(path("bad")).unwrap(), b"odd;3;\n");
    let Progress { phase, bytes, total, .. } = monitor.progress();
    assert!(phase == Phase::Writing && Some(bytes) <= total);

    let by_number = Order::new(["1".parse().unwrap()]).header(true);
    let unpacked =
        text(|out| tiersort::sort(&by_number, [Input::path(path("out"))], out, &Options::new()));
    assert_eq!(unpacked, "k;n;t\nA;2;03/01/2024\nB;1,5;02/01/2024\n");
}

#[test]
fn the_other_formats() {
    let sorted = |order: Order, records: &str| {
        text(|out| tiersort::sort(&order, input(records), out, &Options::new()))
    };
    assert_eq!(
        sorted(order(&["n:num"]).format(Format::Tsv).decimal(Decimal::Point), "n\tv\n2\ta\n1\tb\n"),
        "n\tv\n1\tb\n2\ta\n"
    );
    assert_eq!(
        sorted(order(&["1"]).format(Format::Words).record_start("^[a-z]"), "b\n 1\na\n"),
        "a\nb\n 1\n"
    );
    assert_eq!(
        sorted(order(&["k"]).format(Format::Jsonl), "{\"k\":2}\n{\"k\":1}\n"),
        "{\"k\":1}\n{\"k\":2}\n"
    );
}

#[test]
fn check_merge_split_and_the_keyed_form() {
    let order = order(&["k=hi,lo"]);
    let options = Options::new();
    let error: Error = tiersort::check(&order, input("k\nlo\nhi\n"), &options).unwrap_err();
    assert_eq!(
        (error.kind(), error.file(), error.line()),
        (ErrorKind::OutOfOrder, Some("in"), Some(3))
    );

    let files = || input("k\nlo\n").into_iter().chain(input("k\nhi\n"));
    assert_eq!(text(|out| tiersort::merge(&order, files(), out, &options)), "k\nhi\nlo\n");
    let shard =
        text(|out| tiersort::sort(&order, files(), out, &options.clone().keyed(true).shard(1)));
    assert_eq!(shard.split('\t').nth(2), Some("hi\n"));

    let folder = tempfile::tempdir().unwrap();
    tiersort::split(&order, files(), folder.path(), &options.compress(Compression::Zstd)).unwrap();
    assert!(folder.path().join("1-hi.csv.zst").exists());
}

#[test]
fn failures() {
    let sink = || Output::writer(std::io::sink());
    let error = tiersort::invite([Input::path(Path::new("no such file"))], sink(), &Options::new())
        .unwrap_err();
    let source = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!((error.kind(), source.kind()), (ErrorKind::System, std::io::ErrorKind::NotFound));

    let folder = tempfile::tempdir().unwrap();
    let monitor = Monitor::default();
    monitor.abandon();
    let out = Output::path(folder.path().join("out"));
    assert!(
        tiersort::invite(input("al other\n"), out, &Options::default().monitor(&monitor)).is_err()
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
