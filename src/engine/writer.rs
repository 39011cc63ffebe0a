//! The last step: from sorted items to the bytes that the destination takes.

use super::Engine;
use super::select::{Selection, Selector, TierKey};
use crate::error::Result;
use crate::memory::{Buffer, KIB, MIB, Span};
use crate::output::{Destination, Keyed, PartCutter};
use crate::record::{GroupName, Item, Preamble, Tiering, items};

/// How much is gathered for one write.
const BATCH: usize = 512 * KIB;

/// Takes sorted records.
///
/// The bucket sorter calls [`Self::consume`] in order, from any thread but one at a time, while
/// the pool's other threads may be waiting for it: it must not start work on that pool. An error
/// ends the job. Nothing is called at the end.
pub trait Consumer: Send {
    /// Whether it takes whole items, rather than their payloads alone. The answer never changes.
    fn takes_items(&self) -> bool {
        true
    }

    fn consume(&mut self, sorted: &[u8]) -> Result<()>;
}

/// One sorted sequence on its way to a consumer, filtered by the job's selection.
pub struct SortedOutput<'a> {
    pub consumer: &'a mut dyn Consumer,
    pub selector: Selector,
    pub shows_progress: bool,
}

impl<'a> SortedOutput<'a> {
    pub fn new(engine: &Engine, consumer: &'a mut dyn Consumer) -> Self {
        Self { consumer, selector: Selector::new(engine.selection), shows_progress: false }
    }

    /// An output whose items are the measure of the job's progress.
    pub fn with_progress(engine: &Engine, consumer: &'a mut dyn Consumer) -> Self {
        Self { shows_progress: true, ..Self::new(engine, consumer) }
    }
}

/// Appends the [`GroupName`]s of the group with these keys, unless they stand in its payloads.
pub type Namer = Box<dyn Fn(&[u8], &mut Buffer) + Send>;

/// The consumer that writes the output.
pub struct RecordWriter<'a> {
    output: RankedOutput<'a>,
    keyed: Option<Keyed>,
    /// Present if the destination keeps tiers apart.
    tier_key: Option<TierKey>,
    /// How many names a group has.
    name_count: usize,
    pub namer: Option<Namer>,
    /// What the namer has made for the present group.
    made_names: Buffer,
    /// The keys of the present group, where there are such names.
    group: Option<Buffer>,
    /// Present if the destination takes parts of one size, each as a rank.
    parts: Option<PartCutter>,
    is_selecting: bool,
    pending: Buffer,
    /// How many records it has been given one by one.
    pub written: u64,
    /// Whether the report has to take `written`, since a limit or a selection drops records.
    pub has_counted: bool,
}

/// A destination, and the rank that is being written to it.
struct RankedOutput<'a> {
    destination: Box<dyn Destination + 'a>,
    rank: usize,
}

impl RankedOutput<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.destination.write(self.rank, &[bytes])
    }

    fn flush(&mut self, pending: &mut Buffer) -> Result<()> {
        if !pending.is_empty() {
            self.write(pending)?;
            pending.clear();
        }
        Ok(())
    }

    #[inline]
    fn flush_if_full(&mut self, pending: &mut Buffer) -> Result<()> {
        if pending.len() > BATCH {
            self.flush(pending)?;
        }
        Ok(())
    }
}

impl<'a> RecordWriter<'a> {
    pub fn new(
        destination: Box<dyn Destination + 'a>,
        tiering: Option<Tiering>,
        selection: &Selection,
        keyed: bool,
    ) -> Self {
        let name_count = destination.name_count();
        let tiering = tiering.filter(|_| name_count == 0);
        Self {
            tier_key: destination.wants_ranks().then(|| TierKey::new(tiering)),
            parts: destination.part_size().map(PartCutter::new),
            output: RankedOutput { destination, rank: 0 },
            keyed: keyed.then(Keyed::default),
            name_count,
            namer: None,
            made_names: Buffer::new(),
            group: None,
            is_selecting: selection.is_active(),
            pending: Buffer::new(),
            written: 0,
            has_counted: selection.is_active(),
        }
    }

    pub fn is_keyed(&self) -> bool {
        self.keyed.is_some()
    }

    /// Whether it has to be given the records one by one, to count them into parts.
    pub fn cuts_parts(&self) -> bool {
        self.parts.is_some()
    }

    pub fn begin(&mut self, preamble: Preamble) -> Result<()> {
        if let Some(parts) = &mut self.parts {
            parts.begin(&preamble);
        }
        if !self.is_keyed() {
            return self.output.destination.begin(preamble);
        }
        self.output.destination.begin(Preamble::default())?;
        if !preamble.bytes.is_empty() {
            let text = [&preamble.bytes, preamble.missing_end].concat();
            self.write_record(b"", text.as_slice().into())?;
        }
        self.flush()
    }

    /// Writes records of the tier at `rank` as they are.
    pub fn write_tier(&mut self, rank: usize, parts: &[&[u8]]) -> Result<()> {
        self.output.rank = rank;
        self.output.destination.write(rank, parts)
    }

    /// Writes one record, which comes in `parts`.
    #[inline]
    pub fn write_one(&mut self, parts: &[&[u8]]) -> Result<()> {
        self.written += 1;
        parts.iter().try_for_each(|&part| self.write_span(part.into()))
    }

    /// Writes bytes that start no record, such as a footer.
    #[inline]
    pub fn write_text(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_span(bytes.into())
    }

    /// Commits the output, and returns how many bytes it has.
    pub fn finish(mut self) -> Result<u64> {
        self.flush()?;
        self.output.destination.finish()
    }

    fn flush(&mut self) -> Result<()> {
        self.output.flush(&mut self.pending)
    }

    #[inline]
    fn write_span(&mut self, span: Span) -> Result<()> {
        if span.len() > BATCH {
            self.flush()?;
            return self.output.write(span.bytes());
        }
        self.pending.extend_span::<64>(span);
        self.output.flush_if_full(&mut self.pending)
    }

    #[inline]
    fn write_record(&mut self, key: &[u8], record: Span) -> Result<()> {
        if self.parts.as_mut().is_some_and(|parts| parts.starts_part(record.len())) {
            self.flush()?;
            self.output.rank += 1;
        }
        let Self { keyed: Some(keyed), output, pending, .. } = self else {
            return self.write_span(record);
        };
        keyed.write_line(key, record.bytes(), pending, |pending| output.flush_if_full(pending))?;
        output.flush_if_full(pending)
    }

    /// Moves on to the tier of `item` if that is a new one, and gives the item's record.
    #[inline]
    fn enter_tier<'i>(&mut self, tier_key: TierKey, item: Item<'i>) -> Result<Span<'i>> {
        let mut payload = item.payload();
        if let TierKey::Listed(tiering) = tier_key {
            let rank = tiering.rank(item.key());
            if rank != self.output.rank {
                self.flush()?;
                self.output.rank = rank;
            }
            return Ok(payload);
        }
        let group = tier_key.of(item.key());
        if self.group.as_deref() != Some(group) {
            self.start_group(group, payload)?;
        }
        if self.made_names.is_empty() {
            for _ in 0..self.name_count {
                GroupName::take(&mut payload);
            }
        }
        Ok(payload)
    }

    /// `payload` is that of the group's first record.
    fn start_group(&mut self, group: &[u8], payload: Span) -> Result<()> {
        self.flush()?;
        self.output.rank += usize::from(self.group.is_some());
        self.made_names.clear();
        if let Some(namer) = &self.namer {
            namer(group, &mut self.made_names);
        }
        let mut names =
            if self.made_names.is_empty() { payload } else { Span::from(&*self.made_names) };
        for depth in 0..self.name_count {
            let GroupName { key_end, value } = GroupName::take(&mut names);
            if !self.group.as_ref().is_some_and(|last| last.starts_with(&group[..key_end])) {
                self.output.destination.start_named(depth, value)?;
            }
        }
        let present = self.group.get_or_insert_default();
        present.reset(MIB);
        present.extend(group);
        Ok(())
    }
}

impl Consumer for RecordWriter<'_> {
    fn takes_items(&self) -> bool {
        self.is_selecting || self.keyed.is_some() || self.tier_key.is_some() || self.cuts_parts()
    }

    fn consume(&mut self, sorted: &[u8]) -> Result<()> {
        if !self.takes_items() {
            return self.output.write(sorted);
        }
        for (_, item) in items(sorted) {
            let record = match self.tier_key {
                Some(tier_key) => self.enter_tier(tier_key, item)?,
                None => item.payload(),
            };
            self.write_record(item.key(), record)?;
            self.written += 1;
        }
        self.flush()
    }
}
