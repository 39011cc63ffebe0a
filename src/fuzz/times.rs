//! Times. The first line is a `--date-format`, and each other line a time.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::AmbiguousOffset::Fold;
use jiff::tz::TimeZoneDatabase;

use crate::time::{self, Instant, Spelling, Style, TimeSettings, TimeShape};

static ZONES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let database = TimeZoneDatabase::bundled();
    let names = database.available().map(|name| name.to_string());
    names.filter(|name| TimeSettings::new(None, Some(name), None).is_ok()).collect()
});

pub fn times(data: &[u8]) {
    let mut lines = data.split(|&byte| byte == b'\n');
    let pattern = String::from_utf8_lossy(lines.next().unwrap());
    let year = data.len().is_multiple_of(2).then_some("2022-12");
    let with_pattern = TimeSettings::new(Some(&pattern), None, year);
    for text in lines.take(16) {
        time::compare_twins(text);
        without_flags(text);
        if let Ok(settings) = &with_pattern {
            let pattern = settings.pattern().unwrap();
            pattern.compare_twins(text);
            let found = settings.by_pattern(text, &settings.grammar_for_lines());
            assert!(found.is_none_or(|found| (1..=text.len()).contains(&found.len)));
            if read(settings, text).is_none() {
                settings.explain(text);
            }
        }
    }
}

fn read(settings: &TimeSettings, text: &[u8]) -> Option<Instant> {
    Some(settings.read(text)?.0)
}

/// All readers that take the whole of `text` have to give the same instant.
fn without_flags(text: &[u8]) {
    let settings = TimeSettings::default();
    let shown = text.escape_ascii();
    let instant = read(&settings, text);
    if let Ok(text) = str::from_utf8(text) {
        let by_jiff = text.parse().ok().map(Timestamp::as_duration);
        let expected = by_jiff.or_else(|| epoch(text));
        assert!(expected.is_none() || instant == expected, "{shown}");
    }
    with_its_own_fast_path(&settings, text);
    let Some(instant) = instant else {
        return refused(&settings, text);
    };
    for style in Style::ALL {
        if let Some(found) = settings.grammar_for_lines().read(style, text)
            && found.len == text.len()
            && let Some(time) = found.time
        {
            assert_eq!(settings.instant(time).unwrap().0, instant, "{style:?}: {shown}");
        }
    }
    near_a_change_of_clocks(instant);
}

/// Each pattern that the refusal offers has to read `text`.
fn refused(settings: &TimeSettings, text: &[u8]) {
    let shown = text.escape_ascii();
    let (_, remedy) = settings.explain(text);
    for pattern in remedy.split('\'').skip(1).step_by(2).filter(|part| part.contains('%')) {
        let with_pattern = TimeSettings::new(Some(pattern), None, None).unwrap();
        assert!(read(&with_pattern, text).is_some(), "{pattern}: {shown}");
    }
}

/// The fast path that `text` suggests has to agree with the grammar, in a cell and in a log.
fn with_its_own_fast_path(settings: &TimeSettings, text: &[u8]) {
    let shown = text.escape_ascii();
    let mut settled = settings.clone();
    settled.settle([text].into_iter());
    settled.choose_fast_path(&[text]);
    let spelling = Spelling::settle(Some(Style::Ambiguous), &[text], &[text], settings);
    for (at, byte) in (0..text.len()).zip(b"0419:. 7".iter().cycle()) {
        let mut other = text.to_vec();
        other[at] = *byte;
        let fast = settled.parse_fast(other[..].into()).and_then(|time| settled.instant(time));
        assert!(fast.is_none() || fast == settled.read(&other), "{shown} {at}");
        other.extend(b" INFO x");
        assert_eq!(spelling.read(&other, false), spelling.read(&other, true), "{shown} {at}");
    }
}

fn epoch(text: &str) -> Option<Instant> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let digits = format!("{whole}{fraction}000000000");
    let is_epoch = [10, 13, 16, 19].contains(&whole.len())
        && !fraction.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_epoch.then(|| Instant::from_nanos_i128(digits[..19].parse().unwrap()))
}

/// Lets `instant` choose a zone and a local time, and reads that as jiff does.
fn near_a_change_of_clocks(instant: Instant) -> Option<()> {
    let seconds = instant.as_secs();
    let name = &ZONES[seconds.unsigned_abs() as usize % ZONES.len()];
    let zone = TimeZoneDatabase::bundled().get(name).unwrap();
    let change = zone.following(Timestamp::from_second(seconds).ok()?).next()?;
    let shift = Instant::from_secs(seconds % 9 * 1800 - 7200 - seconds % 2);
    let local = change.offset().to_datetime(change.timestamp()).checked_add(shift).ok()?;
    let expected = zone.to_timestamp(local).ok()?.as_duration();
    let settings = TimeSettings::new(None, Some(name), None).unwrap();
    let is_repeated = matches!(zone.to_ambiguous_timestamp(local).offset(), Fold { .. });
    let (found, shape) = settings.read(local.to_string().as_bytes()).unwrap();
    assert_eq!(
        (found, shape.has(TimeShape::REPEATED_HOUR)),
        (expected, is_repeated),
        "{name} {local}"
    );
    Some(())
}
