//! Sharing one image's bands among threads.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::mpsc::{self, TrySendError};
use std::thread;

use crate::sync::lock;

/// Does `work` on each job that `feed` hands over, and returns the results in that order.
///
/// The feeding thread takes a job itself whenever the helpers are behind. That bounds the memory
/// in flight, keeps every thread busy, and with no helpers is a plain loop. `S` is scratch space,
/// one for each thread.
pub fn share<S: Default, J: Send, R: Send, T>(
    helpers: usize,
    work: impl Fn(&mut S, J) -> R + Sync,
    feed: impl FnOnce(&mut dyn FnMut(J)) -> T,
) -> (T, Vec<R>) {
    let (sender, queue) = mpsc::sync_channel(helpers);
    let queue = Mutex::new(queue);
    let drain = |scratch: &mut S, done: &mut Vec<(usize, R)>| {
        let next = || lock(&queue).recv();
        while let Ok((place, job)) = next() {
            done.push((place, work(scratch, job)));
        }
    };
    let help = || {
        let mut done = Vec::new();
        drain(&mut S::default(), &mut done);
        done
    };
    thread::scope(|scope| {
        let (mut scratch, mut done, mut pool) = (S::default(), Vec::new(), Vec::new());
        let mut places = 0..;
        let fed = feed(&mut |job| {
            let place = places.next().unwrap_or_default();
            // The first job is often the only one, and not worth a thread.
            if place > 0 && pool.len() < helpers {
                pool.extend(thread::Builder::new().spawn_scoped(scope, help));
            }
            if let Err(TrySendError::Full((_, job))) = sender.try_send((place, job)) {
                done.push((place, work(&mut scratch, job)));
            }
        });
        drop(sender);
        drain(&mut scratch, &mut done);
        for helper in pool {
            done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done.sort_unstable_by_key(|&(place, _)| place);
        (fed, done.into_iter().map(|(_, result)| result).collect())
    })
}

/// `work` on each of `jobs`, in order.
pub fn map<J: Send, R: Send>(
    helpers: usize,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    share(helpers, |(): &mut (), job| work(job), |hand_over| jobs.for_each(hand_over)).1
}
