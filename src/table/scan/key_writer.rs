//! A record's keys, joined as bytes that sort like it.

use std::cell::RefCell;

use super::fast_key::FastKey;
use crate::format::text::trim;
use crate::format::{Cells, Value};
use crate::key::{KeyError, KeyRange, SHORT_KEY_CAPACITY, Tiers, is_of_its_type};
use crate::memory::{Buffer, MIB, Span};
use crate::record::{Deferred, HASH_LEN, RankEncoder, Shuffle, ValueHasher};
use crate::table::keys::MAX_FAST_KEYS;
use crate::table::plan::FilePlan;
use crate::table::ranks::PackedCell;
use crate::table::source::Record;
use crate::time::TimeShape;

/// A value that does not fit the key with this number.
#[derive(Clone, Copy)]
pub struct InvalidKey {
    pub key: usize,
    pub error: KeyError,
}

/// One thread's state for one chunk.
pub struct KeyWriter<'a> {
    plan: &'a FilePlan,
    /// That of the chunk in its file.
    offset: u64,
    /// One for each key.
    pub fast: Vec<FastKey<'a>>,
    /// For each key, what this chunk's times have shown so far.
    time_shapes: Vec<TimeShape>,
    /// What the present record's times add to that, by key.
    new_shapes: Vec<(usize, TimeShape)>,
    /// Whether `--missing` marks may hold escapes, as `\N` does.
    pub has_raw_marks: bool,
    /// Whether the present record has a long key that is not empty. That spares decoding it again.
    has_long_key: bool,
    pub scratch: Vec<u8>,
    /// Where each key of the last record's group ends, in its joined keys.
    pub group_ends: Vec<u32>,
    /// For a key that is only compared with a range.
    space: [u8; SHORT_KEY_CAPACITY],
}

impl<'a> KeyWriter<'a> {
    pub fn new(plan: &'a FilePlan, offset: u64, plain: bool) -> Self {
        let count = plan.keys.len();
        let is_fast = !plain && count <= MAX_FAST_KEYS;
        let fast_key = |key| if is_fast { FastKey::new(key, plan) } else { FastKey::None };
        let order = &plan.keys.order;
        Self {
            plan,
            offset,
            fast: (0..count).map(fast_key).collect(),
            time_shapes: vec![TimeShape::NONE; count],
            new_shapes: Vec::new(),
            has_raw_marks: order.escape.is_some() && !order.values.missing.is_empty(),
            has_long_key: false,
            scratch: Vec::new(),
            group_ends: vec![0; plan.emit.group_keys],
            space: [0; SHORT_KEY_CAPACITY],
        }
    }

    /// The fast ways to the keys that records are ordered by.
    #[inline(always)]
    pub fn ordering(&self) -> &[FastKey<'a>] {
        &self.fast[..self.plan.keys.ordering]
    }

    /// The rank of the first key's tier, or 0 if it lists none.
    #[inline(always)]
    pub fn first_rank(&mut self, record: &Record<impl Cells>) -> Result<usize, InvalidKey> {
        match self.plan.encoders[0].tiers() {
            Some(tiers) => self.rank(0, tiers, record),
            None => Ok(0),
        }
    }

    /// The rank of the record's tier among the `tiers` of `key`.
    #[inline(always)]
    pub fn rank(
        &mut self,
        key: usize,
        tiers: &Tiers,
        record: &Record<impl Cells>,
    ) -> Result<usize, InvalidKey> {
        let source = self.plan.sources[key];
        let cache = match &mut self.fast[key] {
            FastKey::Cached { cache, .. } => Some(cache),
            FastKey::Indexed { .. } | FastKey::Number { .. } => None,
            FastKey::Value { .. } | FastKey::None => None,
        };
        let cell = record.find(source).and_then(|cell| PackedCell::of(record.bytes, cell));
        let cached = cache.zip(cell);
        if let Some((cache, cell)) = &cached
            && let Some(rank) = cache.get(*cell)
        {
            return Ok(rank);
        }
        let value = record.value(source, &mut self.scratch).text.bytes();
        let tier = match tiers.find(value) {
            Ok(tier) => tier,
            Err(error) => return Err(InvalidKey { key, error }),
        };
        let rank = self.plan.encoders[key].rank(tiers, tier);
        // The fast path would not notice a blank row, an empty key, or a header that comes again.
        if let Some((cache, cell)) = cached
            && !value.is_empty()
            && !(self.plan.emit.keeps_empty_keys && self.plan.keys.is_empty_value(key, value))
            && !self.plan.checks.is_heading(key, value)
        {
            cache.insert(cell, rank);
        }
        Ok(rank)
    }

    /// Appends all the keys. After an error, `out` may hold some of them.
    #[inline(always)]
    pub fn write(
        &mut self,
        record: &Record<impl Cells>,
        first_rank: usize,
        out: &mut Buffer,
        deferred: &mut Vec<Deferred>,
    ) -> Result<(), InvalidKey> {
        self.new_shapes.clear();
        self.has_long_key = false;
        let plan = self.plan;
        let start = out.len();
        if let Some(shuffle) = plan.emit.shuffle {
            out.extend(&[0; HASH_LEN]);
            let Shuffle::ByKeys(seed) = shuffle else { return Ok(()) };
            let hash = self.hash(seed, record, out)?;
            out[start..].copy_from_slice(&hash);
        }
        for (key, encoder) in plan.encoders[..plan.keys.ordering].iter().enumerate() {
            if let Some(tiers) = encoder.tiers() {
                let rank = if key == 0 { first_rank } else { self.rank(key, tiers, record)? };
                let (bytes, len) = RankEncoder::new(tiers.count()).key(rank);
                out.extend_first(bytes, len);
            } else {
                self.encode(key, record, out)?;
            }
            if let Some(end) = self.group_ends.get_mut(key) {
                *end = (out.len() - start) as u32;
            }
        }
        // Not before, since the times of a record that is set aside do not count.
        if !self.new_shapes.is_empty() {
            self.note_shapes(record.span.start, deferred);
        }
        if plan.emit.keeps_empty_keys && !self.has_long_key && self.has_only_empty_keys(record) {
            out.extend(&(1 + plan.file_number as u32).to_be_bytes());
            out.extend(&(self.offset + record.span.start as u64).to_be_bytes());
        }
        if let Some(group_len) = self.group_ends.last() {
            out.extend_first(group_len.to_be_bytes(), 4);
        }
        Ok(())
    }

    /// Hashes the values of the record's keys. `out` is left as it was.
    #[inline(never)]
    fn hash(
        &mut self,
        seed: u64,
        record: &Record<impl Cells>,
        out: &mut Buffer,
    ) -> Result<[u8; HASH_LEN], InvalidKey> {
        let FilePlan { keys, encoders, sources, .. } = self.plan;
        let mut hasher = ValueHasher::new(seed);
        for (key, encoder) in encoders[..keys.ordering].iter().enumerate() {
            let raw = || trim(&record.bytes[record.find(sources[key]).unwrap_or_default()]);
            if let Some(tiers) = encoder.tiers() {
                hasher.write(&(self.rank(key, tiers, record)? as u32).to_le_bytes());
            } else if !(self.has_raw_marks && encoder.is_missing_mark(raw())) {
                let value = record.value(sources[key], &mut self.scratch);
                encoder.stable_value(value, out, |piece| hasher.write(piece));
            }
            hasher.end_value();
        }
        Ok(hasher.finish())
    }

    #[inline(never)]
    fn has_only_empty_keys(&mut self, record: &Record<impl Cells>) -> bool {
        let FilePlan { keys, sources, .. } = self.plan;
        (0..keys.ordering).all(|key| {
            let raw = || trim(&record.bytes[record.find(sources[key]).unwrap_or_default()]);
            keys.is_empty_value(key, record.value(sources[key], &mut self.scratch).text.bytes())
                || (self.has_raw_marks && keys.is_empty_value(key, raw()))
        })
    }

    /// Appends one key that lists no tiers.
    #[inline(always)]
    fn encode(
        &mut self,
        key: usize,
        record: &Record<impl Cells>,
        out: &mut Buffer,
    ) -> Result<TimeShape, InvalidKey> {
        let (encoder, source) = (&self.plan.encoders[key], self.plan.sources[key]);
        let raw = || trim(&record.bytes[record.find(source).unwrap_or_default()]);
        let value = if self.has_raw_marks && encoder.is_missing_mark(raw()) {
            Value::text(&b""[..])
        } else {
            record.value(source, &mut self.scratch)
        };
        if value.text.len() > SHORT_KEY_CAPACITY && !self.has_raw_marks {
            self.has_long_key |= !self.plan.keys.is_empty_value(key, value.text.bytes());
        }
        let shape = encoder.encode(value, out).map_err(|error| InvalidKey { key, error })?;
        if shape != TimeShape::NONE && !self.time_shapes[key].has(shape) {
            self.new_shapes.push((key, shape));
        }
        Ok(shape)
    }

    /// Whether the record's `key` is in `range`; and what a time's text said, unless it is missing.
    #[inline(always)]
    pub fn is_within(
        &mut self,
        key: usize,
        range: &KeyRange,
        record: &Record<impl Cells>,
        deferred: &mut Vec<Deferred>,
    ) -> Result<(bool, Option<TimeShape>), InvalidKey> {
        if let FastKey::Value { encoder, known, .. } = &self.fast[key]
            && !self.has_raw_marks
            && self.plan.encoding.is_utf_8()
            && let value = record.value(self.plan.sources[key], &mut self.scratch)
            && let Some((len, shape)) = encoder.write(value, &mut self.space)
            && known.has(shape)
        {
            let is_within = range.contains(Span::new(&self.space, 0..len));
            return Ok((is_within, is_of_its_type(&self.space).then_some(shape)));
        }
        self.is_within_plainly(key, range, record, deferred)
    }

    #[inline(never)]
    fn is_within_plainly(
        &mut self,
        key: usize,
        range: &KeyRange,
        record: &Record<impl Cells>,
        deferred: &mut Vec<Deferred>,
    ) -> Result<(bool, Option<TimeShape>), InvalidKey> {
        thread_local! {
            /// Every chunk's first time comes here, and a new buffer takes two system calls.
            static KEY: RefCell<Buffer> = RefCell::default();
        }
        KEY.with_borrow_mut(|buffer| {
            buffer.reset(MIB);
            self.new_shapes.clear();
            let shape = self.encode(key, record, buffer)?;
            self.note_shapes(record.span.start, deferred);
            Ok((range.contains(buffer[..].into()), is_of_its_type(buffer).then_some(shape)))
        })
    }

    /// See [`Encoder::never_fits`](crate::key::Encoder::never_fits).
    #[cold]
    pub fn never_fits(&mut self, key: usize, record: &Record<impl Cells>) -> bool {
        let value = record.value(self.plan.sources[key], &mut self.scratch);
        self.plan.encoders[key].never_fits(value.text.bytes())
    }

    #[cold]
    fn note_shapes(&mut self, start: usize, deferred: &mut Vec<Deferred>) {
        for &(key, shape) in &self.new_shapes {
            let seen = &mut self.time_shapes[key];
            let new = shape.without(*seen);
            *seen = *seen | new;
            // A January counts anew once it follows a December.
            if new.has(TimeShape::DECEMBER) {
                *seen = seen.without(TimeShape::JANUARY);
            }
            if let FastKey::Value { known, .. } = &mut self.fast[key] {
                *known = *seen;
            }
            let all = self.plan.seen.clone();
            deferred
                .push(Deferred::in_turn(start, move |locate| all.times.note(key, new, locate())));
        }
    }
}
