//! The engine's one parallel shape: jobs made in order, done in any order, committed in order.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, ErrorKind, Result};

/// Locks through poison: the panic that caused it is already on its way to the caller.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pool of the job's own; the global one belongs to the caller.
pub fn pool(threads: usize) -> Result<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        Error::new(ErrorKind::System, format!("cannot start {threads} threads: {error}"))
            .note("ask for fewer with --threads")
    })
}

/// Runs `work` on every job, on one thread of the current pool per worker, and hands the results
/// to `commit` in the jobs' order. At most `in_flight` jobs are between the two at a time.
///
/// No thread is set aside for either end: whoever needs a job makes it, and whoever finishes the
/// oldest commits. So reading and writing overlap the work, on as few as two cores. The first
/// error of `commit` stops it: no job is made or committed after that.
pub fn ordered<W: Send, J, R: Send>(
    workers: &mut [W],
    in_flight: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut W, J) -> R + Sync,
    commit: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let useful = jobs.size_hint().1.unwrap_or(usize::MAX).min(workers.len());
    let workers = Mutex::new(workers.iter_mut());
    let jobs = Mutex::new(jobs.fuse());
    let commit = Mutex::new(commit);
    let queue = Queue::new(in_flight);
    on_threads(useful, &|| {
        let worker = lock(&workers).next().expect("there is one for each thread");
        let _stop_others = StopOnPanic(&queue);
        loop {
            let mut jobs = lock(&jobs);
            if !queue.wait_for_slot() {
                return;
            }
            let Some(job) = jobs.next() else { return };
            let ticket = queue.take_ticket();
            drop(jobs);
            queue.deliver(ticket, work(worker, job), |result| lock(&commit)(result));
        }
    });
    if let Some(error) = lock(&queue.state).error.take() {
        return Err(error);
    }
    Ok(())
}

/// Calls `run` on `count` threads of the current pool, of which this is one.
fn on_threads(count: usize, run: &(dyn Fn() + Sync)) {
    if count > 0 {
        rayon::scope(|scope| {
            for _ in 1..count {
                scope.spawn(|_| run());
            }
            run();
        });
    }
}

/// Results waiting for their turn.
struct Queue<R> {
    state: Mutex<QueueState<R>>,
    moved: Condvar,
    in_flight: usize,
}

struct QueueState<R> {
    /// One slot per job in flight. The first is empty while it is being committed.
    slots: VecDeque<Option<R>>,
    first_ticket: usize,
    stopped: bool,
    error: Option<Error>,
}

impl<R> Queue<R> {
    fn new(in_flight: usize) -> Self {
        let state =
            QueueState { slots: VecDeque::new(), first_ticket: 0, stopped: false, error: None };
        Self { state: Mutex::new(state), moved: Condvar::new(), in_flight }
    }

    /// False when the run has stopped.
    fn wait_for_slot(&self) -> bool {
        let full =
            |state: &mut QueueState<R>| state.slots.len() >= self.in_flight && !state.stopped;
        let state = self.moved.wait_while(lock(&self.state), full);
        !state.unwrap_or_else(PoisonError::into_inner).stopped
    }

    fn take_ticket(&self) -> usize {
        let mut state = lock(&self.state);
        state.slots.push_back(None);
        state.first_ticket + state.slots.len() - 1
    }

    fn deliver(&self, ticket: usize, result: R, commit: impl Fn(R) -> Result<()>) {
        let mut state = lock(&self.state);
        let slot = ticket - state.first_ticket;
        state.slots[slot] = Some(result);
        while !state.stopped
            && let Some(oldest) = state.slots.front_mut().and_then(Option::take)
        {
            drop(state);
            let error = commit(oldest).err();
            state = lock(&self.state);
            if state.slots.len() >= self.in_flight || error.is_some() {
                self.moved.notify_all();
            }
            state.slots.pop_front();
            state.first_ticket += 1;
            state.stopped |= error.is_some();
            state.error = error;
        }
    }
}

/// Without this, a panic in one worker would leave the others waiting for its result.
struct StopOnPanic<'a, R>(&'a Queue<R>);

impl<R> Drop for StopOnPanic<'_, R> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.state).stopped = true;
            self.0.moved.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(fail_at: usize) -> (Vec<usize>, Result<()>) {
        let mut seen = Vec::new();
        let work = |_: &mut (), job: usize| {
            for _ in 0..job % 7 {
                std::thread::yield_now();
            }
            job
        };
        let commit = |job: usize| {
            seen.push(job);
            if job >= fail_at { Err(Error::usage(job.to_string())) } else { Ok(()) }
        };
        let outcome = pool(4).unwrap().install(|| ordered(&mut [(); 4], 3, 0..500, work, commit));
        (seen, outcome)
    }

    #[test]
    fn results_arrive_in_order() {
        let (seen, outcome) = run(usize::MAX);
        assert!(outcome.is_ok());
        assert_eq!(seen, (0..500).collect::<Vec<_>>());
    }

    #[test]
    fn the_first_error_stops_the_run() {
        let (seen, outcome) = run(100);
        assert_eq!(outcome.unwrap_err().to_string(), "100");
        assert_eq!(seen.len(), 101);
    }
}
