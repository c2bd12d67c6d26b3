//! Doing the work on an image once: across turns, restarts, and requests that arrive together.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use blake3::{Hash, Hasher};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, watch};

use crate::filters::in_background;
use crate::records::Events;
use crate::store::Descriptions;
use crate::sync::lock;

/// How many entries are held in memory while the disk takes none.
const MAX_UNSAVED: usize = 200;

/// A key made of `pieces`, which no other split of the same bytes gives.
pub fn key(pieces: &[&[u8]]) -> Hash {
    let mut hasher = Hasher::new();
    for piece in pieces {
        hasher.update(blake3::hash(piece).as_bytes());
    }
    hasher.finalize()
}

/// Dropped without a value if the work fails.
type Job<T> = watch::Sender<Option<T>>;

pub struct Cache<T> {
    store: Descriptions,
    unsaved: Mutex<HashMap<Hash, T>>,
    jobs: Mutex<HashMap<Hash, Job<T>>>,
    slots: Semaphore,
    events: Events,
}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Cache<T> {
    pub fn new(store: Descriptions, jobs_at_once: usize, events: Events) -> Arc<Self> {
        let slots = Semaphore::new(jobs_at_once);
        Arc::new(Self { store, unsaved: Mutex::default(), jobs: Mutex::default(), slots, events })
    }

    /// Reads a file, so it blocks.
    pub fn get(&self, key: &Hash) -> Option<T> {
        let unsaved = lock(&self.unsaved).get(key).cloned();
        unsaved.or_else(|| self.store.get(key))
    }

    /// Runs `work` and keeps its result, or joins the job that is doing so.
    ///
    /// A job that has begun is paid for, so it ends even if nobody waits any more. A client that
    /// timed out then finds it done.
    pub async fn make(
        self: &Arc<Self>,
        key: Hash,
        work: impl Future<Output = Option<T>> + Send + 'static,
    ) -> Option<T> {
        let start = || {
            let job = Job::new(None);
            tokio::spawn(Arc::clone(self).run(key, job.clone(), work));
            job
        };
        let mut outcome = lock(&self.jobs).entry(key).or_insert_with(start).subscribe();
        outcome.wait_for(Option::is_some).await.ok()?.clone()
    }

    async fn run(
        self: Arc<Self>,
        key: Hash,
        job: Job<T>,
        work: impl Future<Output = Option<T>> + Send + 'static,
    ) {
        let _slot = self.slots.acquire().await;
        {
            let mut jobs = lock(&self.jobs);
            if job.is_closed() {
                jobs.remove(&key);
                return;
            }
        }
        // A task of its own, so that even a panic lets the waiting requests go on.
        let outcome = tokio::spawn(Arc::clone(&self).find_or_make(key, work)).await;
        lock(&self.jobs).remove(&key);
        job.send_replace(outcome.ok().flatten());
    }

    async fn find_or_make(
        self: Arc<Self>,
        key: Hash,
        work: impl Future<Output = Option<T>>,
    ) -> Option<T> {
        // Another job may have ended since the caller looked.
        let cache = Arc::clone(&self);
        if let Some(found) = in_background(move || cache.get(&key)).await {
            return Some(found);
        }
        let made = work.await?;
        Some(in_background(move || self.keep(key, made)).await)
    }

    fn keep(&self, key: Hash, made: T) -> T {
        match self.store.add(&key, &made) {
            Ok(first) => first.unwrap_or(made),
            Err(error) => {
                self.events.warn(format!(
                    "descriptions cannot be saved, and will be lost at exit: {}",
                    error.kind()
                ));
                let mut unsaved = lock(&self.unsaved);
                if unsaved.len() == MAX_UNSAVED {
                    unsaved.clear();
                }
                unsaved.insert(key, made.clone());
                made
            }
        }
    }
}
