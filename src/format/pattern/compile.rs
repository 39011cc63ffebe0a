//! From a pattern's text to a regex, and to the memory that running it takes.

use regex_automata::MatchKind;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::NFA;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::util::syntax;
use regex_syntax::hir::{Capture, Hir, HirKind};

use super::labelled::Labelled;
use crate::error::{Error, Result, printable, quoted};
use crate::memory::{KIB, MIB};

/// The regex crate's own limit.
const MAX_SIZE: usize = 10 * MIB;
const DFA_CACHE: usize = 256 * KIB;
/// The most that the two lazy DFAs and the backtracker keep.
pub const OTHER_CACHES: usize = 3 * DFA_CACHE;

pub struct Compiled {
    pub regex: Regex,
    pub group_names: Vec<String>,
    /// Finds the places where a match may start, if that is quick.
    pub prefix: Option<Prefilter>,
    pub labelled: Option<Labelled>,
    /// The bytes that the cache of the PikeVM takes, which is the engine of last resort.
    pub cache_size: usize,
}

/// It captures only the groups whose names are `wanted`. `flag` is what a message calls it.
pub fn compile(text: &str, wanted: impl Fn(&str) -> bool, flag: &'static str) -> Result<Compiled> {
    let wrong = || Error::usage(format!("{} {} cannot be used", flag, quoted(text)));
    let too_large =
        || wrong().note("it is too large; repeat less, or start it with (?-u) for ASCII alone");
    let tree = syntax::parse_with(text, &syntax::Config::new().utf8(false)).map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
        wrong()
            .note(printable(cause.as_bytes(), 200))
            .note("write \\ before ( [ { * + ? to mean them")
    })?;
    let mut groups = Groups { wanted, names: Vec::new(), captured: 0 };
    let tree = groups.prune(tree);

    let limit = Some(MAX_SIZE);
    let config = NFA::config().utf8(false).nfa_size_limit(limit);
    let nfa = NFA::compiler().configure(config).build_from_hir(&tree).map_err(|_| too_large())?;
    // The PikeVM has two tables. For each state, each holds all the slots and one entry of a set.
    let cache_size =
        2 * nfa.states().len() * (nfa.group_info().slot_len() + 1) * size_of::<usize>();
    drop(nfa);

    let config =
        Regex::config().utf8_empty(false).nfa_size_limit(limit).hybrid_cache_capacity(DFA_CACHE);
    let regex =
        Regex::builder().configure(config).build_from_hir(&tree).map_err(|_| too_large())?;
    let prefix = Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, &tree);
    let is_anchored = tree.properties().look_set_prefix().contains_anchor_haystack();
    let prefix = prefix.filter(|prefix| prefix.is_fast() && !is_anchored);
    let labelled = Labelled::new(&tree);
    Ok(Compiled { regex, group_names: groups.names, prefix, labelled, cache_size })
}

struct Groups<F> {
    wanted: F,
    names: Vec<String>,
    captured: u32,
}

impl<F: Fn(&str) -> bool> Groups<F> {
    /// Stops the groups that are not wanted from capturing, since memory grows with their square.
    /// The recursion is bounded, since the parser limits how deeply a pattern nests.
    fn prune(&mut self, tree: Hir) -> Hir {
        if tree.properties().explicit_captures_len() == 0 {
            return tree;
        }
        match tree.into_kind() {
            HirKind::Capture(Capture { name, sub, .. }) => {
                self.names.extend(name.as_deref().map(String::from));
                if !name.as_deref().is_some_and(&self.wanted) {
                    return self.prune(*sub);
                }
                self.captured += 1;
                let index = self.captured;
                Hir::capture(Capture { index, name, sub: Box::new(self.prune(*sub)) })
            }
            HirKind::Repetition(mut repetition) => {
                *repetition.sub = self.prune(*repetition.sub);
                Hir::repetition(repetition)
            }
            HirKind::Concat(parts) => Hir::concat(self.prune_all(parts)),
            HirKind::Alternation(parts) => Hir::alternation(self.prune_all(parts)),
            _ => unreachable!("a leaf has no groups"),
        }
    }

    fn prune_all(&mut self, trees: Vec<Hir>) -> Vec<Hir> {
        trees.into_iter().map(|tree| self.prune(tree)).collect()
    }
}
