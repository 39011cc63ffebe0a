//! The names of levels, and which of the user's tiers each one means.

use foldhash::HashMap;

use crate::format::text::fold;

/// The names of each level, from the most severe: the usual ones, and those that are everyday words
/// or stubs, and so count in text only as labels.
const NAMES: [(&[&str], &[&str]); 7] = [
    (
        &["fatal", "critical", "crit", "panic", "emerg", "emergency", "alert", "ftl", "f", "60"],
        &["fata", "pnc"],
    ),
    (&["error", "err", "severe", "e", "50"], &["fail", "erro", "dpanic"]),
    (&["warn", "warning", "wrn", "w", "40"], &[]),
    (&["notice", "note"], &[]),
    (&["info", "information", "inf", "i", "30"], &["log"]),
    (&["debug", "dbg", "d", "20"], &["dbug", "debu", "fine"]),
    (&["trace", "trc", "v", "10"], &["trce", "trac", "vrb", "verbose", "finer", "finest"]),
];

/// What syslog's numbers from 0 to 7 mean.
pub const SEVERITIES: [&str; 8] =
    ["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"];

/// The fields that hold a level.
pub const FIELDS: [&str; 4] = ["level", "lvl", "severity", "log.level"];
/// The journal's field for a number of syslog's. It counts only in capitals.
pub const PRIORITY: &str = "PRIORITY";
/// Where these hold levels, they may do so as letters or numbers. In other logs they hold other things.
pub const OTHER_FIELDS: [&str; 6] = ["@l", "s", "levelname", "level_name", "loglevel", "log_level"];

/// A longer word is no level.
const MAX_LEN: usize = 32;

/// How many levels are more severe than the one that `name` means.
pub fn severity(name: &[u8]) -> Option<usize> {
    let name = without_steps(name);
    let has =
        |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
    NAMES.iter().position(|(usual, labels)| has(usual) || has(labels))
}

/// Where a name counts as a level: only in a field, also as a label, or as any word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Field,
    Label,
    Word,
}

/// What the name of a level means to one key.
#[derive(Clone, Debug)]
pub struct Level {
    /// The tier that it takes, if it is not listed itself.
    pub synonym: Option<Vec<u8>>,
    /// Whether it is not listed, yet more severe than every level that is.
    pub is_buried: bool,
    pub reach: Reach,
}

#[derive(Debug)]
pub struct Levels {
    /// By folded name.
    names: HashMap<Vec<u8>, Level>,
    /// For each first byte, a bit for each length that a name has. It spares most look-ups.
    lengths: [u64; 256],
    /// Whether some tier is a usual name of a level.
    pub lists_names: bool,
}

impl Levels {
    /// `listed` has the values of the key's tiers, in their order. With `error_takes_fatal`, a fatal
    /// level that is not listed goes with the tier of errors.
    pub fn new<'a>(listed: impl Iterator<Item = &'a [u8]>, error_takes_fatal: bool) -> Self {
        let listed: Vec<_> = listed.filter(|name| (1..=MAX_LEN).contains(&name.len())).collect();
        let mut names = HashMap::default();
        for name in &listed {
            let level = Level { synonym: None, is_buried: false, reach: Reach::Word };
            names.insert(fold(name).into_owned(), level);
        }
        let first_listed = |same: &[&str]| {
            let is_same = |value: &[u8]| same.iter().any(|name| name.as_bytes() == &*fold(value));
            listed.iter().find(|value| is_same(value)).map(|value| value.to_vec())
        };
        let most_severe = NAMES.iter().position(|(usual, _)| first_listed(usual).is_some());
        for (rank, (usual, labels)) in NAMES.into_iter().enumerate() {
            let errors = || first_listed(NAMES[1].0).filter(|_| rank == 0 && error_takes_fatal);
            let tier = first_listed(usual).or_else(errors);
            let is_buried = tier.is_none() && most_severe.is_some_and(|listed| rank < listed);
            for name in usual {
                let level = Level { synonym: tier.clone(), is_buried, reach: Reach::Word };
                let level = names.entry(name.as_bytes().to_vec()).or_insert(level);
                level.reach = if name.len() > 2 { Reach::Word } else { Reach::Field };
            }
            // A tier such as `fail` may mean just that, so it takes no usual name.
            let synonym = first_listed(usual).or_else(|| first_listed(labels)).or(tier);
            let is_buried = is_buried && synonym.is_none();
            for name in labels {
                let level = Level { synonym: synonym.clone(), is_buried, reach: Reach::Label };
                names.entry(name.as_bytes().to_vec()).or_insert(level);
            }
        }
        Self::indexed(names, listed.iter().any(|name| is_level_name(name)))
    }

    /// For finding the one level of a line that several keys share. It knows no synonyms.
    pub fn union(keys: &[Self]) -> Self {
        let mut names = Self::new([].into_iter(), true).names;
        for (name, level) in keys.iter().flat_map(|key| &key.names) {
            let all = names.entry(name.clone()).or_insert(Level { synonym: None, ..*level });
            all.is_buried |= level.is_buried;
            all.reach = all.reach.max(level.reach);
        }
        Self::indexed(names, keys.iter().any(|key| key.lists_names))
    }

    fn indexed(names: HashMap<Vec<u8>, Level>, lists_names: bool) -> Self {
        let mut lengths = [0; 256];
        lengths[0x80..].fill(u64::MAX);
        for name in names.keys().filter(|name| (1..=MAX_LEN).contains(&name.len())) {
            let bits = if name.is_ascii() { 1 << name.len() } else { u64::MAX };
            lengths[usize::from(name[0])] |= bits;
            lengths[usize::from(name[0].to_ascii_uppercase())] |= bits;
        }
        Self { names, lengths, lists_names }
    }

    /// The listed tier that `name` belongs to, where it is not that tier's own spelling.
    #[inline]
    pub fn synonym<'a>(&'a self, name: &'a [u8]) -> Option<&'a [u8]> {
        if let Some(level) = self.get(name) {
            return level.synonym.as_deref();
        }
        let stem = without_steps(name);
        Some(self.get(stem)?.synonym.as_deref().unwrap_or(stem))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &Level)> {
        self.names.iter().map(|(name, level)| (&name[..], level))
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&Level> {
        if name.len() > MAX_LEN || self.lengths[usize::from(*name.first()?)] >> name.len() & 1 == 0
        {
            return None;
        }
        if !name.is_ascii() {
            return self.names.get(&*fold(name));
        }
        let mut lower = [0; MAX_LEN];
        for (lower, byte) in lower.iter_mut().zip(name) {
            *lower = byte.to_ascii_lowercase();
        }
        self.names.get(&lower[..name.len()])
    }
}

/// `name` without the steps that slog and OpenTelemetry add to it, as in `ERROR+4` and `ERROR2`.
pub fn without_steps(name: &[u8]) -> &[u8] {
    match name {
        [stem @ .., b'+' | b'-', b'0'..=b'9']
        | [stem @ .., b'+' | b'-', b'0'..=b'9', b'0'..=b'9'] => stem,
        [stem @ .., b'1'..=b'5'] if is_level_name(stem) => stem,
        _ => name,
    }
}

/// Whether `word` is a usual name of a level, as a letter or a number is not.
pub fn is_level_name(word: &[u8]) -> bool {
    let mut names = NAMES.iter().flat_map(|(usual, _)| *usual);
    word.len() > 2 && names.any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(listed: &str) -> Levels {
        Levels::new(listed.split(',').map(str::as_bytes), false)
    }

    #[test]
    fn a_name_takes_the_first_tier_that_means_the_same() {
        let levels = levels("Severe,ERR,warning,info");
        let synonym = |name: &str| levels.get(name.as_bytes()).unwrap().synonym.as_deref();
        assert_eq!(synonym("ERROR"), Some(&b"Severe"[..]));
        assert_eq!(synonym("40"), Some(&b"warning"[..]));
        assert_eq!(synonym("err"), None);
        let buried = ["FATAL", "F", "error", "notice", "debug"]
            .map(|name| levels.get(name.as_bytes()).unwrap().is_buried);
        assert_eq!(buried, [true, true, false, false, false]);
    }

    #[test]
    fn error_takes_fatal_unless_that_is_listed() {
        for (listed, tier) in [("warn,error", "error"), ("error,crit", "crit")] {
            let levels = Levels::new(listed.split(',').map(str::as_bytes), true);
            assert_eq!(levels.synonym(b"FATAL"), Some(tier.as_bytes()));
            assert_eq!(levels.synonym(b"ERR2"), Some(&b"error"[..]));
        }
    }

    #[test]
    fn an_everyday_word_as_a_tier_takes_no_usual_name() {
        let levels = levels("fail,verbose");
        let synonym = |name: &str| levels.get(name.as_bytes()).unwrap().synonym.as_deref();
        assert_eq!([synonym("error"), synonym("VRB")], [None, Some(&b"verbose"[..])]);
    }
}
