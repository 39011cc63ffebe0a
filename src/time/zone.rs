//! `--zone`: the offset of a time that has none.

use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};

use super::cursor::Cursor;
use super::whole;
use crate::error::{Error, Result, nearest, quoted};

/// The table of changes covers the local times from 1970 to 2100.
const TABLE_END: i64 = 4_102_444_800;

#[derive(Debug)]
pub enum Zone {
    /// In seconds east of UTC.
    Fixed(i32),
    Named(NamedZone),
}

#[derive(Debug)]
pub struct NamedZone {
    rules: TimeZone,
    /// The local times from which the next offset holds.
    changes: Vec<i64>,
    /// One more than there are changes.
    offsets: Vec<i32>,
}

impl Zone {
    pub fn new(name: &str) -> Result<Self> {
        let mut cursor = Cursor(name.as_bytes());
        if let Some(offset) = whole::offset(&mut cursor)
            && cursor.0.is_empty()
        {
            return Ok(Self::Fixed(offset));
        }
        // The machine's database would give other answers on other machines.
        let database = TimeZoneDatabase::bundled();
        if let Ok(rules) = database.get(name)
            && !rules.is_unknown()
        {
            return Ok(Self::Named(NamedZone::new(rules)));
        }
        let error = Error::usage(format!("--zone {} is not a time zone", quoted(name)));
        let names: Vec<_> = database.available().map(|name| name.to_string()).collect();
        Err(match nearest(name.as_bytes(), names.iter().map(String::as_bytes)) {
            Some(meant) => error.note(format!("did you mean {}?", quoted(meant))),
            None => error.note("give a name such as Europe/Paris, or an offset such as +01:00"),
        })
    }

    /// The offset at `local`, which counts seconds since 1970 on the zone's clocks. An hour that is
    /// repeated or skipped has the offset from before the change.
    #[inline]
    pub fn offset(&self, local: i64) -> i32 {
        match self {
            Self::Fixed(offset) => *offset,
            Self::Named(zone) if (0..TABLE_END).contains(&local) => zone.offset_fast(local),
            Self::Named(zone) => zone.offset_plain(local),
        }
    }
}

impl NamedZone {
    fn new(rules: TimeZone) -> Self {
        let start = Timestamp::UNIX_EPOCH - SignedDuration::from_hours(48);
        let mut before = rules.to_offset(start).seconds();
        let mut changes = Vec::new();
        let mut offsets = vec![before];
        for change in rules.following(start) {
            let after = change.offset().seconds();
            let local = change.timestamp().as_second() + i64::from(before.max(after));
            if local >= TABLE_END {
                break;
            }
            changes.push(local);
            offsets.push(after);
            before = after;
        }
        Self { rules, changes, offsets }
    }

    #[inline]
    fn offset_fast(&self, local: i64) -> i32 {
        self.offsets[self.changes.partition_point(|&change| change <= local)]
    }

    #[inline(never)]
    fn offset_plain(&self, local: i64) -> i32 {
        let start = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);
        let local = start.saturating_add(SignedDuration::from_secs(local));
        match self.rules.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset.seconds(),
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => {
                before.seconds()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_rules() {
        let mut rng = fastrand::Rng::with_seed(14);
        for name in ["Europe/Paris", "america/new_york", "Australia/Lord_Howe", "Pacific/Apia"] {
            let Ok(Zone::Named(zone)) = Zone::new(name) else { panic!("{name}") };
            let mut times: Vec<_> = (0..500).map(|_| rng.i64(0..TABLE_END)).collect();
            for change in &zone.changes {
                times.extend([-3601, -3600, -1, 0, 1, 3600].map(|step| change + step));
            }
            for local in times {
                assert_eq!(zone.offset_fast(local), zone.offset_plain(local), "{name} {local}");
            }
        }
    }

    #[test]
    fn offsets_and_mistakes() {
        for (name, offset) in [("+05:30", 19_800), ("-0800", -28_800), ("UTC+2", 7200), ("Z", 0)] {
            assert_eq!(Zone::new(name).unwrap().offset(0), offset);
        }
        for name in ["", "Europe/Pariss", "+99", "local", "Etc/Unknown"] {
            assert!(Zone::new(name).is_err(), "{name}");
        }
    }
}
