//! Logs written from known instants come back in the true order.

use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use tiersort::twins::{Outcome, Trickle, outcome, tiny};
use tiersort::{Format, Input, Options, Order};

use super::{every_way, pick, sort_every_way};

/// The start of a record's first line, as a `strftime` pattern. `LEVEL` and `HOST` are filled in,
/// and `LETTER` is the level's first. Times without an offset are on the clocks of Paris.
const HEADS: [&str; 26] = [
    "%F %T,%3f LEVEL [HOST]",
    "%FT%T.%6f%:z HOST app[1]: LEVEL",
    "[%F %T] production.LEVEL:",
    "LEVEL [HOST] %F %T.%3f",
    "\x1b[2m%FT%T.%9f%:z\x1b[0m \x1b[31mLEVEL\x1b[0m",
    "%Y/%m/%d %T [LEVEL] 7#7:",
    "%F %T.%3f %Z [42] LEVEL: ",
    "LETTER, [%FT%T.%6f #9] LEVEL -- :",
    "- %s %Y.%m.%d n1 %F-%H.%M.%S.%6f RAS LEVEL",
    "%Y%m%d-%-H:%-M:%-S:%3f|LEVEL|",
    "10.0.0.1 - - [%d/%b/%Y:%T %z] LEVEL",
    "1:M %d %b %Y %T.%3f LEVEL",
    "%a, %d %b %Y %T %z LEVEL",
    "%b %d, %Y %-I:%M:%S %p LEVEL:",
    "[%a %b %d %T.%6f %Y] [core:LEVEL]",
    "%a %b %e %T %Z %Y: LEVEL",
    "%b %e %T h sshd[1]: LEVEL",
    "<34>%b %e %T h LEVEL",
    "LETTER%m%d %T.%6f    7 f.cc:1]",
    "%m-%d %T.%3f  1702  2395 LETTER Tag:",
    "%s.%3f LEVEL",
    "level=LEVEL ts=%FT%T.%3f%:z msg=",
    "time=\"%F %T %z %Z\" lvl=LEVEL",
    "{\"msg\":\"an error\",\"level\":\"LEVEL\",\"ts\":%s%3f}",
    "web-1 | {\"severity\":\"LEVEL\",\"@timestamp\":\"%FT%T%:z\"}",
    "{\"t\":{\"$date\":\"%FT%T.%3f%:z\"},\"s\":\"LETTER\"}",
];

/// Records take these in turn.
const MESSAGES: [&str; 5] =
    ["", " up", " due 2031-01-01 00:00:00", " took 10:00:00 at 1700000000", " -1000 is an error"];

const TRACE_LINES: [&str; 6] = [
    "",
    "java.io.IOException: late",
    "\tat A.b(since 2020-01-01 00:00:00)",
    "  2020-01-01 00:00:00,000 ERROR [01/Jan/2020:00:00:00 +0000] ts=1700000000",
    "Caused by: it was too late by far at Jan  1 00:00:00",
    "{ not JSON",
];

const LEVELS: [&str; 3] = ["ERROR", "WARNING", "INFO"];

#[derive(Clone)]
struct Record {
    /// As exact as its text is.
    time: Timestamp,
    level: usize,
    bytes: String,
}

fn paris() -> TimeZone {
    TimeZoneDatabase::bundled().get("Europe/Paris").unwrap()
}

/// From December 2023 to September 2024: over a new year, a leap day and a change of the clocks.
fn time(rng: &mut Rng, head: &str) -> Timestamp {
    let around = pick(rng, &[1_704_063_600, 1_709_200_000, 1_711_846_800, 1_725_000_000]);
    let spread = pick(rng, &[2, 4000, 2_000_000]);
    let step = match ["%3f", "%6f", "%9f"].iter().position(|digits| head.contains(digits)) {
        Some(index) => [1_000_000, 1000, 1][index],
        None => 1_000_000_000,
    };
    let nanosecond = rng.i32(0..1_000_000_000) / step * step;
    Timestamp::new(around + rng.i64(-spread..spread), nanosecond).unwrap()
}

fn log(rng: &mut Rng, head: &str) -> Vec<Record> {
    let line_end = pick(rng, &["\n", "\n", "\r\n"]);
    let mut records = Vec::new();
    for number in 0..rng.usize(5..16) {
        let time = time(rng, head);
        let level = rng.usize(..LEVELS.len());
        let mut bytes = (time.to_zoned_datetime(paris()).strftime(head).to_string())
            .replace("LEVEL", LEVELS[level])
            .replace("LETTER", &LEVELS[level][..1])
            .replace("HOST", pick(rng, &["a", "long-name-7"]));
        if !head.ends_with('}') {
            bytes += MESSAGES[number % MESSAGES.len()];
        }
        bytes += line_end;
        for _ in 0..rng.usize(..4) * usize::from(rng.u8(..3) == 0) {
            bytes = bytes + pick(rng, &TRACE_LINES) + line_end;
        }
        records.push(Record { time, level, bytes });
    }
    records
}

fn text(records: &[Record]) -> Vec<u8> {
    records.iter().flat_map(|record| record.bytes.bytes()).collect()
}

fn order(keys: &[&str]) -> Order {
    super::order(keys).zone("Europe/Paris").year("2023-12")
}

#[track_caller]
fn assert_gives(outcome: Outcome, records: &[Record]) {
    assert_eq!(String::from_utf8(outcome.unwrap().0), String::from_utf8(text(records)));
}

#[test]
fn every_spelling_sorts_by_level_and_time() {
    let mut rng = Rng::with_seed(30);
    let order = order(&["level=error,warn,info", "time:date"]).format(Format::Log);
    for head in HEADS.iter().chain(&HEADS) {
        let mut records = log(&mut rng, head);
        let bytes = text(&records);
        let options = tiny(1, 1 << rng.usize(5..10), 1 << 20);
        let input = Input::reader(*head, Trickle(&bytes));
        let outcome = outcome(|out| tiersort::sort(&order, [input], out, &options));
        records.sort_by_key(|record| (record.level, record.time));
        assert_gives(outcome, &records);
    }
}

#[test]
fn logs_of_all_spellings_make_one_timeline() {
    let mut rng = Rng::with_seed(31);
    let mut logs = HEADS.map(|head| log(&mut rng, head));
    let order = order(&["time:date"]);
    let mut all = logs.concat();
    all.sort_by_key(|record| record.time);

    let files = logs.each_ref().map(|log| text(log));
    let sorted = every_way(
        &files,
        &mut rng,
        |options| options,
        |inputs, out, options| tiersort::sort(&order, inputs, out, options),
    );
    assert_gives(sorted, &all);

    for log in &mut logs {
        log.sort_by_key(|record| record.time);
    }
    let files = logs.each_ref().map(|log| text(log));
    let inputs = files.iter().zip(HEADS).map(|(bytes, head)| Input::reader(head, Trickle(bytes)));
    let merged = outcome(|out| tiersort::merge(&order, inputs, out, &tiny(2, 128, 1 << 20)));
    assert_gives(merged, &all);
}

/// Ways to write a whole minute with its year. Times without an offset are on the clocks of Paris.
const SPELLINGS: [&str; 26] = [
    "%F %T",
    "%FT%R%:z",
    "%FT%T.%3f%z",
    "%F %T,%6f %Z",
    "%F %T %z %Z",
    "%F %R %Q",
    "%Y/%-m/%-d %-H:%M",
    "%Y.%m.%d - %T",
    "%F-%H.%M.%S",
    "%F_%H-%M-%S",
    "%Y%m%dT%H%M%S",
    "%Y%m%d %T",
    "%Y-%j %T",
    "%G-W%V-%u %R",
    "%Y %b %-d %T",
    "%d/%b/%Y:%T %z",
    "%d-%b-%Y %T %Q",
    "%a, %-d %b %Y %T %z",
    "%B %-d, %Y at %-I:%M %p",
    "%b %d, %Y %I:%M:%S %p",
    "%a %b %e %T %Z %Y",
    "%a %b %d %Y %T GMT%z",
    "%T %Z %a %b %-d %Y",
    "%d.%m.%Y %T",
    "%-d/%-m/%Y %-I:%M %p",
    "%s%3f",
];

/// The numbers that end the lines, once `lines` are sorted by `time`.
fn sorted_numbers(order: &Order, lines: &str) -> Result<Vec<usize>, String> {
    let input = Input::reader("in", lines.as_bytes());
    let options = Options::new().threads(1).strict(true);
    let (output, ..) = outcome(|out| tiersort::sort(order, [input], out, &options))?;
    let output = String::from_utf8(output).unwrap();
    Ok(output.lines().filter_map(|line| line.rsplit_once('#')?.1.parse().ok()).collect())
}

#[test]
fn the_same_moments_have_one_order_in_every_spelling() {
    let mut rng = Rng::with_seed(33);
    let alone = SPELLINGS.iter().map(std::slice::from_ref);
    for spellings in alone.chain([&SPELLINGS[..]; 10]) {
        // Less than an hour apart, over the night in which the clocks go forward.
        let mut minutes = 0;
        let mut times: Vec<_> = (0..40)
            .map(|number| {
                minutes += rng.i64(1..50);
                let time = Timestamp::from_second(1_711_810_800 + 60 * minutes).unwrap();
                (
                    number,
                    time.to_zoned_datetime(paris()).strftime(pick(&mut rng, spellings)).to_string(),
                )
            })
            .collect();
        rng.shuffle(&mut times);
        for (header, line) in [("time;n\n", "TIME;"), ("", "TIME up "), ("", "web | [TIME] up ")] {
            let lines = times
                .iter()
                .map(|(number, time)| format!("{}#{number}\n", line.replace("TIME", time)));
            let lines = header.to_string() + &lines.collect::<String>();
            assert_eq!(
                sorted_numbers(&order(&["time:date"]), &lines),
                Ok((0..40).collect()),
                "{lines}"
            );
        }
    }
}

#[test]
fn each_pattern_that_a_refusal_offers_reads_the_value() {
    let dates =
        "%d/%m/%Y|%-m/%-d/%y|%y.%m.%d|%d-%b-%y|%a %d/%m/%y|%y%m%d|%d%m%Y|%Y年%m月%d日|%d. %m. %Y";
    let clocks = " %T| %R|, %-I:%M:%S %p|T%T.%3f| %T,%6f";
    let zones = "|| %z|%:z| %Z| %Q";
    let mut rng = Rng::with_seed(34);
    let mut refusals = 0;
    for _ in 0..150 {
        let parts =
            [dates, clocks, zones].map(|all| pick(&mut rng, &Vec::from_iter(all.split('|'))));
        let day = jiff::civil::date(rng.i16(2001..2060), rng.i8(1..=12), rng.i8(1..=12));
        let time = day.at(rng.i8(4..24), rng.i8(0..60), 0, 0).to_zoned_datetime(paris()).unwrap();
        let value = time.strftime(&parts.concat()).to_string();
        // Whichever pattern gives the true moment puts it between these.
        let [before, after] =
            [-1, 1].map(|step| time.timestamp() + jiff::SignedDuration::from_secs(step));
        let form = pick(&mut rng, &["time;n\nA;#1\nB;#0\nC;#2\n", "A #1\nB #0\nC #2\n"]);
        let lines = form
            .replace('C', &after.to_string())
            .replace('B', &before.to_string())
            .replace('A', &value);
        let order = order(&["time:date"]);
        let Err(refusal) = sorted_numbers(&order, &lines) else { continue };
        refusals += 1;
        let offered = refusal.split('\'').filter(|part| part.starts_with('%'));
        let orders: Vec<_> = offered
            .map(|pattern| sorted_numbers(&order.clone().date_format(pattern), &lines))
            .collect();
        assert!(orders.iter().all(Result::is_ok), "{refusal}\n{orders:?}");
        assert!(orders.contains(&Ok(vec![0, 1, 2])), "{refusal}\n{orders:?}");
    }
    assert!(refusals > 100, "{refusals}");
}

#[test]
fn midnight_is_found_at_its_line_wherever_chunks_end() {
    const HOUR: usize = 3600;
    let mut rng = Rng::with_seed(32);
    let order = super::order(&["time:date"]);
    let mut crossings = 0;
    for _ in 0..30 {
        let mut second = rng.usize(..24 * HOUR);
        let longest_step = pick(&mut rng, &[HOUR / 10, HOUR, 3 * HOUR]);
        let mut log = String::new();
        let mut crossing = None;
        for _ in 0..rng.usize(5..40) {
            if second >= 24 * HOUR {
                crossing.get_or_insert(log.lines().count() + 1);
            }
            let [hour, minute] = [second / HOUR % 24, second / 60 % 60];
            log += &format!("{hour:02}:{minute:02}:00 INFO all is well\n");
            log += pick(&mut rng, &["", "", "\tat A.b(A.java)\n"]);
            second += rng.usize(..longest_step);
        }
        let error = sort_every_way(&order, &[log.clone().into()], &mut rng).err();
        assert_eq!(error.is_some(), crossing.is_some(), "{log}");
        if let Some((line, error)) = crossing.zip(error) {
            assert!(error.contains(&format!(":{line}: the log seems to pass midnight")), "{error}");
            crossings += 1;
        }
    }
    assert!((5..25).contains(&crossings));
}
