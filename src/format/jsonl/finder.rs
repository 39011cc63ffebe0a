//! Following dotted paths through a line.

use std::ops::Range;

use super::fast_walker::{Declined, FastWalker};
use super::path_steps::{FitCache, NameFilter, ascii_fit};
use super::plain::{MAX_STEPS, PlainWalker, Unreadable};
use super::quotes::Quotes;
use super::strings::{string_value, without_surrogates};
use super::template::Template;
use super::walker::{Distance, Field, Name, Walker};
use crate::cpu::Cpu;
use crate::input::Encoding;
use crate::memory::Span;

/// A line with more spellings of each path than this is not searched for the best of them.
const MAX_SPELLINGS: usize = 32;

/// A path that has been followed some of its way.
#[derive(Clone, Copy)]
struct Route<'p> {
    field: usize,
    /// The steps that are left. `None` at the path's end.
    rest: Option<&'p [u8]>,
    /// Where `rest` starts in the path.
    offset: usize,
    is_inexact: bool,
}

/// A value at the end of a route.
struct Match {
    field: usize,
    value: Range<usize>,
    distance: Distance,
}

/// A field that is a match or holds one.
struct Holder {
    name: Range<usize>,
    value: Range<usize>,
}

/// Finds the same paths in one line after another.
pub struct Finder<'p> {
    /// One for each path.
    pub fields: Vec<Field>,
    /// Two stacks, each with a group for every object that the walker is inside.
    routes: Vec<Route<'p>>,
    holders: Vec<Holder>,
    matches: Vec<Match>,
    cache: FitCache<'p>,
    quotes: Quotes,
    pub(super) template: Template,
    /// Whether bare names may take [`ascii_fit`].
    compares_ascii: bool,
    filter: NameFilter,
    plain: bool,
}

impl<'p> Finder<'p> {
    pub fn new(paths: impl Iterator<Item = &'p [u8]>, cpu: Cpu) -> Self {
        let paths: Vec<_> = paths.collect();
        let route =
            |(field, &path)| Route { field, rest: Some(path), offset: 0, is_inexact: false };
        let compares_ascii = !cpu.plain && paths.iter().all(|path| path.is_ascii());
        Self {
            fields: vec![Field::default(); paths.len()],
            routes: paths.iter().enumerate().map(route).collect(),
            holders: Vec::new(),
            matches: Vec::new(),
            compares_ascii,
            filter: if compares_ascii { NameFilter::new(&paths) } else { NameFilter::ALL },
            cache: FitCache::new(paths),
            quotes: Quotes::new(cpu),
            template: Template::new(cpu),
            plain: cpu.plain,
        }
    }

    pub fn decode_names(&mut self, encoding: Encoding) {
        self.cache.encoding = encoding;
    }

    /// Fills `fields`, or says why `line` has none.
    #[inline(always)]
    pub fn search(&mut self, line: Span) -> Result<(), Unreadable> {
        if self.template.fill(line, &mut self.fields) {
            return Ok(());
        }
        self.search_by_walking(line)
    }

    #[inline(never)]
    fn search_by_walking(&mut self, line: Span) -> Result<(), Unreadable> {
        if !self.plain && self.search_fast(line.bytes()).is_ok() {
            self.template.miss(line, &self.fields);
            return Ok(());
        }
        self.search_plainly(line.bytes())
    }

    #[inline]
    pub(super) fn search_fast(&mut self, line: &[u8]) -> Result<(), Declined> {
        let mut quotes = std::mem::take(&mut self.quotes);
        let walked = FastWalker::new(line, self.filter, &mut quotes)
            .and_then(|mut walker| self.walk(&mut walker, line));
        self.quotes = quotes;
        walked
    }

    #[inline(never)]
    fn search_plainly(&mut self, line: &[u8]) -> Result<(), Unreadable> {
        let Err(error) = self.walk(&mut PlainWalker::new(line), line) else { return Ok(()) };
        // JSON allows half a surrogate pair, and cut-off log messages have them; jiter does not.
        match without_surrogates(line) {
            Some(copy) => self.walk(&mut PlainWalker::new(&copy), line),
            None => Err(error),
        }
    }

    pub(super) fn walk<W: Walker>(&mut self, walker: &mut W, line: &[u8]) -> Result<(), W::Error> {
        self.fields.fill(Field::default());
        self.routes.truncate(self.fields.len());
        self.holders.clear();
        self.matches.clear();
        self.walk_object(walker, line, 0, 0)?;
        for found in &self.matches {
            self.fields[found.field].offer(found);
        }
        walker.finish()
    }

    /// The routes from `first_route` on have come to this object.
    fn walk_object<W: Walker>(
        &mut self,
        walker: &mut W,
        line: &[u8],
        first_route: usize,
        depth: u8,
    ) -> Result<(), W::Error> {
        if usize::from(depth) == MAX_STEPS {
            return Err(W::PATH_TOO_DEEP);
        }
        let routes = first_route..self.routes.len();
        let first_holder = self.holders.len();
        let mut next = walker.first_name()?;
        while let Some(name) = next {
            let start = walker.value_start()?;
            self.follow(routes.clone(), &name, line);
            let followed = routes.end..self.routes.len();
            if followed.is_empty() {
                walker.skip_value()?;
            } else {
                self.forget_earlier(&line[name.span.clone()], first_holder, line);
                let matches = self.matches.len();
                let goes_on = |route: &Route| route.rest.is_some();
                if line[start] == b'{' && self.routes[followed.clone()].iter().any(goes_on) {
                    self.walk_object(walker, line, followed.start, depth + 1)?;
                } else {
                    walker.skip_value()?;
                }
                let value = start..walker.position();
                self.end_routes(followed.start, value.clone(), depth);
                if self.matches.len() > matches {
                    self.holders.push(Holder { name: name.span, value });
                }
            }
            next = walker.next_name()?;
        }
        self.holders.truncate(first_holder);
        Ok(())
    }

    /// Pushes each of `routes` that `name` takes further.
    #[inline(always)]
    fn follow(&mut self, routes: Range<usize>, name: &Name, line: &[u8]) {
        let text = &line[name.span.clone()];
        if name.is_bare && self.compares_ascii {
            for index in routes {
                let route = &self.routes[index];
                if let Some(is_exact) = route.rest.and_then(|rest| ascii_fit(text, rest)) {
                    self.routes.push(route.after(text.len(), is_exact));
                }
            }
            return;
        }
        for fit in self.cache.fits(text) {
            // Routes are in order of their fields, and an object has one of each at most.
            let here = &self.routes[routes.clone()];
            if let Ok(index) = here.binary_search_by_key(&fit.field, |route| route.field)
                && here[index].offset == fit.steps.start
            {
                self.routes.push(here[index].after(fit.steps.len(), fit.is_exact));
            }
        }
    }

    /// Of a repeated name the last counts, as in jq and JavaScript: the first goes with all in it.
    #[inline(always)]
    fn forget_earlier(&mut self, name: &[u8], first_holder: usize, line: &[u8]) {
        let is_same = |holder: &Holder| are_same_name(&line[holder.name.clone()], name);
        if let Some(index) = self.holders[first_holder..].iter().position(is_same) {
            let earlier = self.holders.swap_remove(first_holder + index);
            self.matches.retain(|found| !earlier.value.contains(&found.value.start));
        }
    }

    /// Pops the routes from `first` on. Those that are at their end have found `value`.
    #[inline(always)]
    fn end_routes(&mut self, first: usize, value: Range<usize>, depth: u8) {
        for &Route { field, rest, is_inexact, .. } in &self.routes[first..] {
            if rest.is_some() {
                continue;
            }
            if self.matches.len() < MAX_SPELLINGS * self.fields.len() {
                let distance = Distance { is_inexact, depth };
                self.matches.push(Match { field, value: value.clone(), distance });
            } else {
                self.fields[field] = Field { value: Some(value.clone()), ..Field::UNDECIDED };
            }
        }
        self.routes.truncate(first);
    }
}

/// Whether two names, as they are written, are one.
#[inline(always)]
fn are_same_name(a: &[u8], b: &[u8]) -> bool {
    let may_be = a.first() == b.first() || a.starts_with(b"\\") || b.starts_with(b"\\");
    may_be && string_value(a) == string_value(b)
}

impl Route<'_> {
    /// Past `len` bytes of steps, and the dot after them.
    #[inline(always)]
    fn after(self, len: usize, is_exact: bool) -> Self {
        Self {
            field: self.field,
            rest: self.rest.and_then(|rest| rest.get(len + 1..)),
            offset: self.offset + len + 1,
            is_inexact: self.is_inexact || !is_exact,
        }
    }
}

impl Field {
    /// No match is closer than this, so it stays ambiguous.
    const UNDECIDED: Self =
        Self { value: None, ambiguous: true, distance: Distance { is_inexact: false, depth: 0 } };

    #[inline(always)]
    fn offer(&mut self, found: &Match) {
        if self.value.is_none() || found.distance < self.distance {
            self.ambiguous = false;
        } else if found.distance == self.distance {
            self.ambiguous |= found.distance.is_inexact;
        } else {
            return;
        }
        self.value = Some(found.value.clone());
        self.distance = found.distance;
    }
}
