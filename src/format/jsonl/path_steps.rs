//! Which steps of the wanted paths a field's name stands for. A name with dots stands for several.

use std::ops::Range;

use foldhash::HashMap;

use super::strings::string_value;
use crate::format::text::are_alike;
use crate::input::Encoding;
use crate::memory::KIB;

/// About how much memory the remembered names may take.
const CACHE_SIZE: usize = 64 * KIB;

/// Some whole steps of one path, which a name fits.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The number of the path.
    pub field: usize,
    /// In the path's text.
    pub steps: Range<usize>,
    /// Whether they are spelt alike, and not only once folded.
    pub is_exact: bool,
}

/// Decoding and folding are slow, and a file has the same few names on every line.
pub struct FitCache<'p> {
    paths: Vec<&'p [u8]>,
    pub encoding: Encoding,
    /// By the name as it is written. Each range is one of `fits`.
    known: HashMap<Box<[u8]>, Range<usize>>,
    fits: Vec<Fit>,
    size: usize,
}

impl<'p> FitCache<'p> {
    pub fn new(paths: Vec<&'p [u8]>) -> Self {
        Self {
            paths,
            encoding: Encoding::default(),
            known: HashMap::default(),
            fits: Vec::new(),
            size: 0,
        }
    }

    /// All that `written` fits, in order of path and then of position.
    #[inline(never)]
    pub fn fits(&mut self, written: &[u8]) -> &[Fit] {
        if let Some(known) = self.known.get(written) {
            return &self.fits[known.clone()];
        }
        if self.size > CACHE_SIZE {
            self.known.clear();
            self.fits.clear();
            self.size = 0;
        }
        let first = self.fits.len();
        let decoded = self.encoding.decode(written);
        let name = string_value(&decoded);
        for (field, path) in self.paths.iter().enumerate() {
            add_fits(&name, field, path, &mut self.fits);
        }
        let found = first..self.fits.len();
        self.size += written.len() + (2 + found.len()) * size_of::<Fit>();
        if written.len() <= CACHE_SIZE {
            self.known.insert(written.into(), found.clone());
        }
        &self.fits[found]
    }
}

fn add_fits(name: &[u8], field: usize, path: &[u8], fits: &mut Vec<Fit>) {
    // Folding neither adds nor removes a dot.
    let dots = memchr::memchr_iter(b'.', name).count();
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'.', path).map(|dot| dot + 1));
    let ends = memchr::memchr_iter(b'.', path).chain([path.len()]).skip(dots);
    for (start, end) in starts.zip(ends) {
        let is_exact = path[start..end] == *name;
        if is_exact || are_alike(&path[start..end], name) {
            fits.push(Fit { field, steps: start..end, is_exact });
        }
    }
}

/// With so many steps, a filter would admit nearly every name.
const MAX_FILTERED_STEPS: usize = 12;

/// Rules out most ASCII names that fit no steps of some paths, by their length and first letter.
#[derive(Clone, Copy)]
pub struct NameFilter(u64);

impl NameFilter {
    pub const ALL: Self = Self(u64::MAX);

    /// The `paths` are ASCII.
    pub fn new(paths: &[&[u8]]) -> Self {
        let mut bits = 0;
        for path in paths {
            let dots: Vec<_> = memchr::memchr_iter(b'.', path).take(MAX_FILTERED_STEPS).collect();
            if dots.len() == MAX_FILTERED_STEPS {
                return Self::ALL;
            }
            // A name may have dots of its own, and so take several steps.
            for start in [0].into_iter().chain(dots.iter().map(|dot| dot + 1)) {
                for end in dots.iter().copied().chain([path.len()]).filter(|&end| end >= start) {
                    bits |= Self::bit(&path[start..end]);
                }
            }
        }
        Self(bits)
    }

    #[inline(always)]
    fn bit(name: &[u8]) -> u64 {
        let letter = name.first().map_or(0, |first| usize::from(first & 0x1f));
        1 << ((letter + 5 * name.len()) % 64)
    }

    #[inline(always)]
    pub fn admits(self, name: &[u8]) -> bool {
        self.0 & Self::bit(name) != 0
    }
}

/// The fast twin, for ASCII: if `name` fits the first steps of `rest`, whether it does exactly.
#[inline(always)]
pub fn ascii_fit(name: &[u8], rest: &[u8]) -> Option<bool> {
    let (steps, [] | [b'.', ..]) = rest.split_at_checked(name.len())? else { return None };
    let mut is_exact = true;
    for (a, b) in steps.iter().zip(name) {
        if a != b {
            if !a.eq_ignore_ascii_case(b) {
                return None;
            }
            is_exact = false;
        }
    }
    Some(is_exact)
}
