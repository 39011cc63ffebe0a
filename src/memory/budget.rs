//! Dividing `--memory`.
//!
//! Three quarters hold records, less whatever is reserved for tier lists and codecs. One quarter
//! is working space, shared by the threads. The promised 32 MiB on top covers the program itself,
//! stacks, mapped input, and enough working space for a few threads under a small budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytesize::ByteSize;

use super::{KIB, MIB};
use crate::error::{Error, Result};

/// The least working space in which a thread is worth starting.
const THREAD_SPACE: usize = 4 * MIB;
const MAX_THREADS: usize = 1024;

/// The sizes that follow from a budget. No output depends on them; tests make them tiny.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub budget: usize,
    pub threads: usize,
    /// Room for records, before reservations.
    pub store: usize,
    /// Room for the scratch buffers of all threads.
    pub work: usize,
    /// The longest record.
    pub record: usize,
    /// How much input a thread scans at a time; it fits the L2 cache.
    pub chunk: usize,
    /// The unit in which the store takes memory.
    pub slab: usize,
    /// How much a thread sorts at a time; it fits the L2 cache.
    pub bucket: usize,
    /// The least that a merge reads from one source at a time.
    pub merge_buffer: usize,
}

impl Plan {
    pub fn new(budget: usize, threads: usize) -> Self {
        let work = budget / 4 + 6 * MIB;
        let threads = threads.min(work / THREAD_SPACE).min(MAX_THREADS);
        let slab = 1 << (work / threads / 8).clamp(512 * KIB, 4 * MIB).ilog2();
        Self {
            budget,
            threads,
            store: budget / 4 * 3,
            work,
            record: (budget / 8).min(256 * MIB),
            chunk: (slab / 8).min(128 * KIB),
            slab,
            bucket: 512 * KIB,
            merge_buffer: 128 * KIB,
        }
    }

    /// The most that a thread's buffer for one chunk's records keeps until the next chunk.
    pub fn scan_buffer(&self) -> usize {
        8 * self.chunk
    }

    /// A chunk longer than this holds a huge record, and is scanned with nothing else in flight.
    pub fn outsize(&self) -> usize {
        (self.work / self.threads / 32).max(2 * self.chunk)
    }
}

/// A plan, and what has been set aside from it. Clones share the reservations.
#[derive(Clone)]
pub struct Budget {
    pub plan: Plan,
    usage: Arc<Usage>,
}

#[derive(Default)]
struct Usage {
    reserved: AtomicUsize,
    spared: AtomicUsize,
    /// What had been reserved when an overdraft was allowed.
    before_overdraft: OnceLock<usize>,
}

impl Budget {
    pub fn new(plan: Plan) -> Self {
        Self { plan, usage: Arc::default() }
    }

    /// Room for records now. The floor keeps a job moving beside the largest reservations.
    pub fn store(&self) -> usize {
        let taken = self.reserved() + self.usage.spared.load(Relaxed);
        self.plan.store.saturating_sub(taken).max(self.plan.store / 4)
    }

    /// Takes `bytes` from the store for good, for something that only makes the job faster. It has
    /// a share of its own, so that it never costs a reservation its place.
    pub fn try_spare(&self, bytes: usize) -> bool {
        let add = |spared: usize| Some(spared + bytes).filter(|&sum| sum <= self.plan.store / 12);
        self.usage.spared.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    /// Like [`Self::try_spare`], until the result is dropped.
    pub fn borrow_spare(&self, bytes: usize) -> Option<Spare> {
        self.try_spare(bytes).then(|| Spare { budget: self.clone(), bytes })
    }

    pub fn reserved(&self) -> usize {
        self.usage.reserved.load(Relaxed)
    }

    /// The most that may be reserved in all.
    pub fn reservable(&self) -> usize {
        self.plan.budget / 2 + 8 * MIB
    }

    /// From now on a reservation is refused only if it would not fit beside those made so far. The
    /// caller has to watch [`Self::is_overdrawn`], and to free memory before the excess is filled.
    pub fn allow_overdraft(&self) {
        self.usage.before_overdraft.get_or_init(|| self.reserved());
    }

    pub fn is_overdrawn(&self) -> bool {
        self.reserved() > self.reservable()
    }

    /// An empty reservation for `what`, as a message would call it.
    pub fn reserve(&self, what: &'static str) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0, what }
    }

    pub fn exceeded_by(&self, what: &str) -> Error {
        let budget = ByteSize(self.plan.budget as u64);
        Error::bad_input(format!("not enough memory for {what} in a budget of {budget}"))
            .note("raise --memory")
    }
}

/// Memory from [`Budget::borrow_spare`].
pub struct Spare {
    budget: Budget,
    bytes: usize,
}

impl Drop for Spare {
    fn drop(&mut self) {
        self.budget.usage.spared.fetch_sub(self.bytes, Relaxed);
    }
}

/// Memory set aside from the store until this is dropped.
pub struct Reservation {
    budget: Budget,
    bytes: usize,
    what: &'static str,
}

impl Reservation {
    pub fn grow_to(&mut self, bytes: usize) -> Result<()> {
        if bytes > self.bytes {
            self.resize(bytes);
        }
        let needed = match self.budget.usage.before_overdraft.get() {
            Some(earlier) => earlier + self.bytes,
            None => self.budget.reserved(),
        };
        if needed > self.budget.reservable() {
            return Err(self.refusal());
        }
        Ok(())
    }

    /// Grows or shrinks it, even into an overdraft.
    pub fn resize(&mut self, bytes: usize) {
        // Atomic addition wraps, so this subtracts too.
        self.budget.usage.reserved.fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
        self.bytes = bytes;
    }

    pub fn refusal(&self) -> Error {
        self.budget.exceeded_by(self.what)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_would_not_fit_are_not_used() {
        assert_eq!(Plan::new(16 * MIB, 64).threads, 2);
        assert_eq!(Plan::new(4096 * MIB, 64).threads, 64);
    }

    #[test]
    fn what_is_spared_leaves_reservations_their_room() {
        let budget = Budget::new(Plan::new(64 * MIB, 1));
        assert!(budget.try_spare(3 * MIB) && !budget.try_spare(3 * MIB));
        assert_eq!(budget.store(), 45 * MIB);
        budget.reserve("this").grow_to(budget.reservable()).unwrap();
    }

    #[test]
    fn in_an_overdraft_each_reservation_has_only_to_fit_by_itself() {
        let budget = Budget::new(Plan::new(64 * MIB, 1));
        let [mut earlier, mut first, mut second] = ["a", "b", "c"].map(|what| budget.reserve(what));
        earlier.grow_to(10 * MIB).unwrap();
        budget.allow_overdraft();
        first.grow_to(30 * MIB).unwrap();
        assert!(!budget.is_overdrawn());
        second.grow_to(30 * MIB).unwrap();
        assert!(budget.is_overdrawn());
        assert!(second.grow_to(31 * MIB).is_err());
    }

    #[test]
    fn reservations_come_out_of_the_store_until_dropped() {
        let budget = Budget::new(Plan::new(64 * MIB, 1));
        let mut reservation = budget.reserve("this");
        reservation.grow_to(8 * MIB).unwrap();
        assert_eq!(budget.store(), 40 * MIB);
        assert!(reservation.grow_to(60 * MIB).unwrap_err().to_string().contains("--memory"));
        drop(reservation);
        assert_eq!(budget.store(), 48 * MIB);
    }
}
