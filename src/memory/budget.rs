//! Dividing `--memory`.
//!
//! Three quarters hold records, less whatever is reserved for tier lists and codecs. One quarter
//! is working space, shared by the threads. The promised 32 MiB on top covers the program itself,
//! stacks, mapped input, and enough working space for a few threads under a small budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytesize::ByteSize;

use super::{KIB, MIB};
use crate::error::{Error, Result};

/// The least working space in which a thread is worth starting.
const THREAD_SPACE: usize = 4 * MIB;
const MOST_THREADS: usize = 1024;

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
        let threads = threads.min(work / THREAD_SPACE).min(MOST_THREADS);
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

    /// A chunk longer than this holds a huge record, and is scanned with nothing else in flight.
    pub fn outsize(&self) -> usize {
        (self.work / self.threads / 32).max(2 * self.chunk)
    }
}

/// A plan, and what has been set aside from it. Clones share the reservations.
#[derive(Clone)]
pub struct Budget {
    pub plan: Plan,
    reserved: Arc<AtomicUsize>,
    spared: Arc<AtomicUsize>,
}

impl Budget {
    pub fn new(plan: Plan) -> Self {
        Self { plan, reserved: Arc::default(), spared: Arc::default() }
    }

    /// Room for records now. The floor keeps a job moving beside the largest reservations.
    pub fn store(&self) -> usize {
        let taken = self.reserved() + self.spared.load(Relaxed);
        self.plan.store.saturating_sub(taken).max(self.plan.store / 4)
    }

    /// Takes `bytes` from the store for good, for something that only makes the job faster. It has
    /// a share of its own, so that it never costs a reservation its place.
    pub fn try_spare(&self, bytes: usize) -> bool {
        let add = |spared: usize| Some(spared + bytes).filter(|&it| it <= self.plan.budget / 16);
        self.spared.fetch_update(Relaxed, Relaxed, add).is_ok()
    }

    pub fn reserved(&self) -> usize {
        self.reserved.load(Relaxed)
    }

    /// The most that may be reserved in all.
    pub fn reservable(&self) -> usize {
        self.plan.budget / 2 + 8 * MIB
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

/// Memory set aside from the store until this is dropped.
pub struct Reservation {
    budget: Budget,
    bytes: usize,
    what: &'static str,
}

impl Reservation {
    pub fn grow_to(&mut self, bytes: usize) -> Result<()> {
        let more = bytes.saturating_sub(self.bytes);
        self.bytes += more;
        if self.budget.reserved.fetch_add(more, Relaxed) + more > self.budget.reservable() {
            return Err(self.refusal());
        }
        Ok(())
    }

    pub fn refusal(&self) -> Error {
        self.budget.exceeded_by(self.what)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.reserved.fetch_sub(self.bytes, Relaxed);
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
