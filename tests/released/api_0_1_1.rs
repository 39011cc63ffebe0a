//! A program that uses every public item that release 0.1.1 added. It is never edited: if it
//! stops compiling or passing, the library has broken its users.

use std::collections::BTreeSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::str::FromStr;

use tiersort::{
    Compression, Decimal, Doubt, Error, ErrorKind, Format, Input, Key, Monitor, Options, Order,
    Output, Report, Result,
};

const WITH_TOTAL: &str = "id,n\nb,1\na,2\nTotal,3\n";

fn input(text: &str) -> [Input<'_>; 1] {
    [Input::reader("in", text.as_bytes())]
}

fn text(job: impl FnOnce(Output) -> Result<Report>) -> String {
    let mut out = Vec::new();
    job(Output::writer(&mut out)).unwrap();
    String::from_utf8(out).unwrap()
}

fn order(key: &str) -> Order {
    Order::new([key.parse().unwrap()])
}

fn sorted(order: Order, records: &str) -> String {
    text(|out| tiersort::sort(&order, input(records), out, &Options::new().strict(true)))
}

fn report(order: Order, records: &str, options: Options) -> Result<Report> {
    tiersort::sort(&order, input(records), Output::writer(io::sink()), &options)
}

#[test]
fn the_enums_have_names() {
    fn named<T: FromStr<Err = Error> + Display + Debug + Copy + Eq>(values: &[T], names: &str) {
        assert_eq!(values.len(), names.split(' ').count());
        for (value, name) in values.iter().zip(names.split(' ')) {
            assert_eq!((value.to_string(), name.parse::<T>().unwrap()), (name.into(), *value));
        }
        assert_eq!("unheard-of".parse::<T>().unwrap_err().kind(), ErrorKind::Usage);
    }
    fn is_key<T: Ord + Hash + Send + Sync + 'static>(_: &[T]) {}

    let doubts = [
        Doubt::AmbiguousFormat,
        Doubt::OtherQuoting,
        Doubt::RowsAboveHeader,
        Doubt::ExtraHeader,
        Doubt::RepeatedHeader,
        Doubt::RaggedRow,
        Doubt::ShiftedWords,
        Doubt::TotalRow,
        Doubt::MultilineCells,
        Doubt::LineEnds,
        Doubt::UnmatchedTiers,
        Doubt::UnlistedLevel,
        Doubt::PartialDate,
        Doubt::MixedZones,
        Doubt::YearEnd,
        Doubt::Midnight,
        Doubt::ExtraCells,
        Doubt::UnusedFlag,
        Doubt::DatesAsText,
    ];
    named(
        &doubts,
        "ambiguous-format other-quoting rows-above-header extra-header repeated-header ragged-row \
         shifted-words total-row multiline-cells line-ends unmatched-tiers unlisted-level \
         partial-date mixed-zones year-end midnight extra-cells unused-flag dates-as-text",
    );
    is_key(&doubts);
    assert!(BTreeSet::from_iter(Doubt::ALL).is_superset(&doubts.iter().collect()));

    let formats =
        [Format::Csv, Format::Tsv, Format::Words, Format::Jsonl, Format::Lines, Format::Log];
    named(&formats, "csv tsv words jsonl lines log");
    assert!(formats.iter().all(|format| Format::ALL.contains(format)));
    named(&[Decimal::Point, Decimal::Comma], "point comma");
    assert!(Decimal::ALL.contains(&Decimal::Comma));
    named(&[Compression::Gzip, Compression::Zstd], "gzip zstd");
    assert!(Compression::ALL.contains(&Compression::Zstd));
    assert_eq!(Input::stdin().to_string(), "<stdin>");
}

#[test]
fn keys_are_built() -> Result<()> {
    let k = || Key::named("k").unwrap();
    for (key, written) in [
        (Key::numbered(2)?.nocase().natural(), "2:natural:nocase"),
        (Key::named(String::from("2"))?.alpha(), r"\2:alpha"),
        (k().number().descending().missing_first(), "k:num:desc:missing-first"),
        (k().date(), "k:date"),
        (k().size(), "k:size"),
        (k().duration(), "k:duration"),
        (k().ip(), "k:ip"),
        (k().version(), "k:version"),
        (k().class().tiers(["hi", "mid", "lo"]), "k:class=hi,mid,lo"),
        (k().tiers(["a"]).joined_tier(["b", "c"]).tier_file("f").rest_tier(), "k=a,b|c,@f,*"),
    ] {
        assert_eq!(key.to_string(), written);
    }
    assert_eq!(Key::numbered(0).unwrap_err().kind(), ErrorKind::Usage);
    Ok(())
}

#[test]
fn whole_records_and_dialects() {
    assert_eq!(sorted(Order::new([]).reverse(true), "a\nb\n"), "b\na\n");
    assert_eq!(sorted(Order::new([]).zero_terminated(true), "b\0a\0"), "a\0b\0");
    assert_eq!(sorted(order("1").format(Format::Lines), "b x\na y\n"), "a y\nb x\n");
    assert_eq!(sorted(order("n:num").extract(r"=(?<n>\d+)"), "a=10\nb=9\n"), "b=9\na=10\n");
    let marked = order("n:num").quote(b'\'').escape(b'\\');
    assert_eq!(sorted(marked, "k,n\n'a,b',2\nc\\,d,1\n"), "k,n\nc\\,d,1\n'a,b',2\n");
}

#[test]
fn what_stays_above_and_below() {
    assert_eq!(sorted(order("k").header_lines(2), "k,n\n,mm\nb,1\na,2\n"), "k,n\n,mm\na,2\nb,1\n");
    assert_eq!(sorted(order("1:num").comment("%"), "% 9\n2 a\n1 b\n"), "% 9\n1 b\n2 a\n");
    assert_eq!(sorted(order("id").footer_start("^Total"), WITH_TOTAL), "id,n\na,2\nb,1\nTotal,3\n");
}

#[test]
fn values_and_logs() {
    assert_eq!(sorted(order("k:alpha").locale("sv"), "k\nÅsa\nZoe\n"), "k\nZoe\nÅsa\n");
    assert_eq!(sorted(order("n:num").missing("-"), "k,n\na,-\nb,1\n"), "k,n\nb,1\na,-\n");
    let by_time = order("time:date").format(Format::Log).zone("Europe/Paris").year("2023-12");
    assert_eq!(
        sorted(by_time.with_filename(true), "Jan  1 10:00:00 b\nDec 31 10:00:00 a\n"),
        "in:Dec 31 10:00:00 a\nin:Jan  1 10:00:00 b\n"
    );
}

#[test]
fn count_and_inspect() {
    let options = Options::new();
    let table = "k,n\na,1\nb,2\nb,3\n";
    let counted = |order| text(|out| tiersort::count(&order, input(table), out, &options));
    assert_eq!(counted(order("k")), "1\ta\n2\tb\n");
    assert_eq!(counted(order("k").top(1)), "2\tb\n");
    assert!(
        text(|out| tiersort::inspect(&order("k"), input(table), out, &options)).contains("csv")
    );
}

#[test]
fn the_two_tasks_from_a_table() {
    let options = Options::new().name_column("who").tier_column(String::from("3"));
    let guests = "who,was,is\nal,other,doctor\n";
    assert_eq!(text(|out| tiersort::invite(input(guests), out, &options)), "al sensei\n");
}

#[test]
fn doubts() {
    let run = |options| report(order("id"), WITH_TOTAL, options);
    let doubts: Vec<Doubt> = run(Options::new()).unwrap().doubts;
    assert_eq!(doubts, [Doubt::TotalRow]);
    assert_eq!(run(Options::new().strict(true)).unwrap_err().kind(), ErrorKind::BadInput);
    assert!(run(Options::new().strict(true).allow(Doubt::TotalRow)).unwrap().warnings.is_empty());

    struct Closed;
    impl io::Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let output = Output::writer(Closed);
    let error =
        tiersort::sort(&order("id"), input(WITH_TOTAL), output, &Options::new()).unwrap_err();
    let warnings: &[String] = error.warnings();
    assert_eq!((error.kind(), warnings.len()), (ErrorKind::ClosedPipe, 1));
}

#[test]
fn limits_stats_and_levels() {
    let folder = tempfile::tempdir().unwrap();
    let rejecting = || Options::new().rejects(folder.path().join("bad"));
    let run = |options| report(order("k=a"), "k,n\na,1\nb,2\n", options);
    assert_eq!(run(rejecting().max_rejects(0)).unwrap_err().kind(), ErrorKind::BadInput);
    assert_eq!(run(rejecting().max_rejects_percent(49.5)).unwrap_err().kind(), ErrorKind::BadInput);

    let stats = folder.path().join("stats");
    let compressing = rejecting().compress(Compression::Zstd).compress_level(9);
    let mut json = Vec::new();
    let written: io::Result<()> =
        run(compressing.stats_file(&stats)).unwrap().write_json(&mut json);
    assert!(written.is_ok() && json.starts_with(br#"{"records":1,"rejected":1,"#));
    assert_eq!(std::fs::read(stats).unwrap(), json);
}

#[test]
fn a_job_is_cancelled() {
    let monitor = Monitor::new();
    monitor.cancel();
    let error = report(order("id"), WITH_TOTAL, Options::new().monitor(&monitor)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
