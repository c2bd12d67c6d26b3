//! A parallel map that keeps its input's order, and never waits for input to deliver a result.
//!
//! The pool for one image's bands borrows its work and joins its threads. This one can do neither.

use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;

/// The number of threads that `-j` asks for, or else one for each core.
pub fn threads(jobs: Option<NonZeroUsize>) -> usize {
    const MOST: usize = 256;
    jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from).min(MOST)
}

/// `step` of each item, on up to `threads` threads, with a few results at most held back.
///
/// The threads are not joined, since one may be waiting on stdin when stdout closes.
pub fn map<T, R: Send + 'static>(
    items: impl Iterator<Item = T> + Send + 'static,
    threads: usize,
    step: impl Fn(T) -> R + Send + Sync + 'static,
) -> impl Iterator<Item = R> {
    let (order, results) = mpsc::sync_channel(2 * threads);
    let queue = Mutex::new(Queue { items: items.fuse(), order, unstarted: threads - 1 });
    // A panic must end the program, and not just the results as if they were complete.
    let step = move |item| panic::catch_unwind(AssertUnwindSafe(|| step(item)));
    let pool = Arc::new(Pool { queue, step });
    thread::spawn(move || pool.work());
    let results = results.into_iter().map_while(|result: Receiver<_>| result.recv().ok());
    results.map(|result| result.unwrap_or_else(|panic| panic::resume_unwind(panic)))
}

struct Pool<I, R, F> {
    queue: Mutex<Queue<I, R>>,
    step: F,
}

struct Queue<I, R> {
    items: I,
    /// A slot for each result, in the order that the items were taken.
    order: SyncSender<Receiver<R>>,
    unstarted: usize,
}

impl<I, R, F> Pool<I, R, F>
where
    I: Iterator + Send + 'static,
    R: Send + 'static,
    F: Fn(I::Item) -> R + Send + Sync + 'static,
{
    fn work(self: Arc<Self>) {
        while let Some((item, slot)) = self.take() {
            // If nobody is listening any more, the next `take` ends the loop.
            let _ = slot.send((self.step)(item));
        }
    }

    fn take(self: &Arc<Self>) -> Option<(I::Item, SyncSender<R>)> {
        let mut queue = self.queue.lock().ok()?;
        let item = queue.items.next()?;
        let (slot, result) = mpsc::sync_channel(1);
        queue.order.send(result).ok()?;
        if queue.unstarted > 0 {
            queue.unstarted -= 1;
            let pool = Arc::clone(self);
            // With one thread fewer, the work only takes longer.
            let _ = thread::Builder::new().spawn(move || pool.work());
        }
        Some((item, slot))
    }
}
