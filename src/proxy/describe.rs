//! For a model that cannot see: each image becomes what the `vision` agent reports.

use std::collections::HashMap;
use std::future::ready;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use blake3::Hash;
use futures_util::future::join_all;

use super::cache::{self, Cache};
use super::look::Looker;
use super::notes;
use super::scan::{Content, Found, Inline, Scan};
use super::splice::Replacement;
use crate::filters::in_background;
use crate::records::Events;
use crate::stderr::explanation;
use crate::sync::lock;

/// The rest wait for a later request.
const MAX_NEW_PER_REQUEST: usize = 100;
/// After this many in a row the vision model is down, and the request waits for no more.
const MAX_FAILURES_PER_REQUEST: usize = 4;
const PAUSE: Duration = Duration::from_secs(30);
const MAX_PAUSE: Duration = Duration::from_secs(600);

pub struct Describer {
    looker: Option<Arc<Looker>>,
    cache: Arc<Cache<String>>,
    failures: Mutex<HashMap<Hash, Failures>>,
    events: Events,
}

/// The failed looks at one image.
struct Failures {
    count: u32,
    latest: Instant,
}

enum Lookup {
    Known(String),
    /// Made before more text joined the image's message, and to be filed under this key too.
    Inherited(Hash, String),
    Missing(Missing),
}

struct Missing {
    looker: Arc<Looker>,
    key: Hash,
    image: Inline,
}

impl Describer {
    pub fn new(looker: Option<Looker>, cache: Arc<Cache<String>>, events: Events) -> Arc<Self> {
        Arc::new(Self { looker: looker.map(Arc::new), cache, failures: Mutex::default(), events })
    }

    pub fn warn_if_unable(&self) {
        if self.looker.is_none() {
            self.events
                .warn("images cannot be described: set WAVE_VISION_MODEL to a model that sees");
        }
    }

    /// A request that only counts tokens may not `look`, and gets estimates.
    pub async fn replacements(
        self: &Arc<Self>,
        scan: &Arc<Scan>,
        may_look: bool,
    ) -> Vec<Option<Replacement>> {
        let (this, shared) = (Arc::clone(self), Arc::clone(scan));
        let lookups: Vec<_> =
            in_background(move || shared.images.iter().map(|found| this.lookup(found)).collect())
                .await;
        let is_missing = |lookup: &Lookup| matches!(lookup, Lookup::Missing(..));
        let mut missing = lookups.iter().filter(|lookup| is_missing(lookup)).count();
        let failed_in_a_row = &Arc::default();
        let texts = lookups.into_iter().zip(&scan.images).map(|(lookup, found)| {
            let is_deferred = missing > MAX_NEW_PER_REQUEST;
            missing -= usize::from(is_missing(&lookup));
            async move {
                Some(Replacement::Text(match lookup {
                    Lookup::Known(text) => text,
                    Lookup::Inherited(key, text) => {
                        self.cache.make(key, ready(Some(text.clone()))).await.unwrap_or(text)
                    }
                    Lookup::Missing(..) if !may_look => notes::estimate(),
                    Lookup::Missing(..) if is_deferred => notes::TOO_MANY.into(),
                    Lookup::Missing(missing) => self.look(missing, found, failed_in_a_row).await,
                }))
            }
        });
        join_all(texts).await
    }

    fn lookup(&self, found: &Found) -> Lookup {
        let (image, looker) = match (&found.content, &self.looker) {
            (Content::Inline(image), Some(looker)) => (image, looker),
            (Content::Elsewhere(reference), _) => {
                return Lookup::Known(notes::elsewhere(reference));
            }
            (_, None) => {
                self.warn_if_unable();
                return Lookup::Known(notes::NO_VISION_MODEL.into());
            }
        };
        let keeps_size = [u8::from(found.keeps_size)];
        let key_for = |question: &str| {
            cache::key(&[
                looker.identity().as_bytes(),
                &image.encoded,
                question.as_bytes(),
                &keeps_size,
            ])
        };
        let key = key_for(&found.question);
        // An inherited description has a key of its own, so that it stays even if another request
        // has the image described for the whole question.
        let heir_key = (!found.earlier_questions.is_empty())
            .then(|| cache::key(&[key.as_bytes(), found.earlier_questions.join("\0").as_bytes()]));
        let known = heir_key.iter().chain([&key]).find_map(|key| self.cache.get(key));
        let inherited = || {
            let text =
                found.earlier_questions.iter().find_map(|it| self.cache.get(&key_for(it)))?;
            Some(Lookup::Inherited(heir_key?, text))
        };
        match known.map(Lookup::Known).or_else(inherited) {
            Some(lookup) => lookup,
            None if lock(&self.failures).get(&key).is_some_and(Failures::is_paused) => {
                Lookup::Known(notes::LOOK_FAILED.into())
            }
            None => {
                Lookup::Missing(Missing { looker: Arc::clone(looker), key, image: image.clone() })
            }
        }
    }

    async fn look(
        self: &Arc<Self>,
        Missing { looker, key, image }: Missing,
        found: &Found,
        failed_in_a_row: &Arc<AtomicUsize>,
    ) -> String {
        let (this, failed_in_a_row) = (Arc::clone(self), Arc::clone(failed_in_a_row));
        let (question, may_slice) = (Arc::clone(&found.question), !found.keeps_size);
        let work = async move {
            if failed_in_a_row.load(Ordering::Relaxed) >= MAX_FAILURES_PER_REQUEST {
                return None;
            }
            match looker.look(image, &question, may_slice).await {
                Ok(text) => {
                    failed_in_a_row.store(0, Ordering::Relaxed);
                    Some(text)
                }
                Err(failure) => {
                    failed_in_a_row.fetch_add(1, Ordering::Relaxed);
                    this.count_failure(key);
                    this.events
                        .warn(format!("an image was not described: {}", explanation(&failure)));
                    None
                }
            }
        };
        self.cache.make(key, work).await.unwrap_or_else(|| notes::LOOK_FAILED.into())
    }

    fn count_failure(&self, key: Hash) {
        let mut failures = lock(&self.failures);
        failures.retain(|_, failed| failed.latest.elapsed() < 2 * MAX_PAUSE);
        let count = failures.get(&key).map_or(0, |failed| failed.count) + 1;
        failures.insert(key, Failures { count, latest: Instant::now() });
    }
}

impl Failures {
    /// The next request tries again at once. After that, a look that keeps failing must not hold up
    /// every turn.
    fn is_paused(&self) -> bool {
        self.latest.elapsed() < (PAUSE * (self.count - 1).saturating_pow(2)).min(MAX_PAUSE)
    }
}
