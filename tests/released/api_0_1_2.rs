//! A program that uses every public item that release 0.1.2 added. It is never edited: if it
//! stops compiling or passing, the library has broken its users.

use std::{fs, io};

use tiersort::{
    Doubt, ErrorKind, Input, Keep, Key, Level, Message, MessageKind, Options, Order, Output,
    Report, Result,
};

const VISITS: &str =
    "seen,who\n2024-03-05T14:02:07Z,al\n2024-03-06T09:00:00Z,bo\n2024-03-07T09:00:00Z,al\n";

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

#[test]
fn records_are_chosen() {
    let count = |order| text(|out| tiersort::count(&order, input(VISITS), out, &Options::new()));
    assert_eq!(count(order("seen:day").since("2024-03-06").until("2024-03-07")), "1\t2024-03-06\n");
    assert_eq!(count(order("seen:year").only("who=al".parse().unwrap())), "2\t2024\n");
}

#[test]
fn times_are_cut_down() {
    type Unit = fn(Key) -> Key;
    let units: [(Unit, _); 6] = [
        (Key::second, "2024-03-05T14:02:07Z"),
        (Key::minute, "2024-03-05T14:02Z"),
        (Key::hour, "2024-03-05T14:00Z"),
        (Key::day, "2024-03-05"),
        (Key::month, "2024-03"),
        (Key::year, "2024"),
    ];
    for (unit, shown) in units {
        let order = Order::new([unit(Key::named("seen").unwrap())]).until("2024-03-06");
        let counts = text(|out| tiersort::count(&order, input(VISITS), out, &Options::new()));
        assert_eq!(counts, format!("1\t{shown}\n"));
    }
}

#[test]
fn repeats_are_dropped() {
    let rows = "n,who\n1,al\n2,bo\n3,al\n";
    assert_eq!(Keep::default(), Keep::First);
    for (keep, kept) in [
        (Keep::First, "n,who\n1,al\n2,bo\n"),
        (Keep::Last, "n,who\n2,bo\n3,al\n"),
        (Keep::Duplicates, "n,who\n1,al\n3,al\n"),
    ] {
        let options = Options::new();
        assert_eq!(
            text(|out| tiersort::dedupe(&order("who"), keep, input(rows), out, &options)),
            kept
        );
    }
}

#[test]
fn parts_are_written_and_read_as_a_folder() {
    for options in [Options::new().rows_per_part(2), Options::new().bytes_per_part(60)] {
        let folder = tempfile::tempdir().unwrap();
        let report =
            tiersort::split(&order("seen:date"), input(VISITS), &folder, &options).unwrap();
        assert_eq!((report.written, fs::read_dir(&folder).unwrap().count()), (3, 2));
        // SAFETY: nothing else knows of this folder.
        let mapping = unsafe { Options::new().map_unchanging_files(true) };
        let parts = [Input::path(folder.path())];
        assert_eq!(text(|out| tiersort::sort(&order("seen:date"), parts, out, &mapping)), VISITS);
    }
}

#[test]
fn messages_are_values() {
    let sort = |key, options| {
        let sums = input("id,n\n7,5\n3,20\nTotal,25\n");
        tiersort::sort(&order(key), sums, Output::writer(io::sink()), &options)
    };
    let report = sort("n", Options::new().allow(Doubt::TotalRow)).unwrap();
    let [note] = &report.messages[..] else { panic!("{:?}", report.messages) };
    assert_eq!((note.level, note.kind), (Level::Note, MessageKind::Doubt(Doubt::NumbersAsText)));
    assert_eq!(report.notes, [note.to_string()]);

    let error = sort("n:num", Options::new().strict(true)).unwrap_err();
    let Message { level, kind, message, help, file, line, .. } = error.to_message();
    assert_eq!((level, kind), (Level::Error, MessageKind::Doubt(Doubt::TotalRow)));
    assert_eq!((file.as_deref(), line), (Some("in"), Some(4)));
    assert!(!message.is_empty() && !help.is_empty() && error.messages().is_empty());

    assert_eq!(Level::Warning.to_string(), "warning");
    assert_eq!(MessageKind::Error(ErrorKind::BadInput).to_string(), "bad-input");
}

#[test]
fn the_new_doubts_have_names() {
    for (doubt, name) in [
        (Doubt::UnreadTime, "unread-time"),
        (Doubt::OutputName, "output-name"),
        (Doubt::DifferentPreambles, "different-preambles"),
        (Doubt::Rejects, "rejects"),
        (Doubt::NumbersAsText, "numbers-as-text"),
        (Doubt::HeaderAsRecord, "header-as-record"),
        (Doubt::EmptyKeys, "empty-keys"),
        (Doubt::FolderValues, "folder-values"),
    ] {
        assert_eq!(name.parse::<Doubt>().unwrap(), doubt);
    }
}
