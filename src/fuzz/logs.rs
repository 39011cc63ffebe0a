//! Logs, through detection and a whole sort. The first byte chooses the settings.

use jiff::Timestamp;

use super::{order_by, permutation};
use crate::Format;

const KEYS: [&[&str]; 8] = [
    &["time:date"],
    &["level=error,warn,*", "time:date"],
    &["level=fatal,error,warn,info,debug,"],
    &["time:date:desc", "level"],
    &["ms:num", "time"],
    &["a.k", "time:date"],
    &["3", "level=*,info"],
    &["msg:natural"],
];

/// The start of a line, as a `strftime` pattern. None is an epoch or a `ts`, which can yield to a message.
const HEADS: [&str; 9] = [
    "<189>7: .%b %e %Y %T: %%SYS-5-X:",
    "%F %T,%3f INFO app:",
    "web1 [%FT%T%:z] app:",
    "10.0.0.1 - - [%d/%b/%Y:%T %z] GET",
    "%b %e %T db1 kernel:",
    "E%m%d %T.%6f 7 main.cc:1]",
    "[%a %b %d %T %Y] [notice]",
    "%Y/%m/%d %T [error] 7#7:",
    "time=%FT%TZ level=info",
];

pub fn logs(data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let choice = usize::from(choice);
    if choice >= 224 {
        return as_messages(HEADS[choice % HEADS.len()], data);
    }
    let order = order_by(KEYS[choice % 8]);
    let order = match choice / 16 {
        8 | 9 => order.zone("Europe/Paris").year("2023-12"),
        10 | 11 => order.date_format("%y/%m/%d %T"),
        12 => order.record_start(r"^\S"),
        _ => order,
    };
    if choice / 8 % 2 == 0 {
        permutation::check(&order.format(Format::Log), data, |line| line.trim_ascii().is_empty());
    } else {
        permutation::check(&order, data, |line| line.iter().all(|byte| b" \t,;|".contains(byte)));
    }
}

/// Puts a known time before each line of `data`. Whatever the messages say, those times give the
/// order, unless the run stops.
fn as_messages(head: &str, data: &[u8]) {
    const MARCH_2024: i64 = 1_709_251_200;
    let mut records = Vec::new();
    for (number, message) in (1..).zip(data.split(|&byte| byte == b'\n')) {
        let time = Timestamp::from_second(MARCH_2024 + number * 7 % 11 * 100_003).unwrap();
        records.push((
            time,
            [time.strftime(head).to_string().as_bytes(), b" ", message, b"\n"].concat(),
        ));
    }
    let text = |records: &[(Timestamp, Vec<u8>)]| -> Vec<u8> {
        records.iter().flat_map(|(_, record)| record).copied().collect()
    };
    let log = text(&records);
    records.sort_by_key(|&(time, _)| time);
    let order = order_by(&["time:date"]).format(Format::Log);
    if let Ok((output, ..)) = permutation::sort_both_ways(&order, &log) {
        assert!(output == text(&records), "{}", log.escape_ascii());
    }
}
