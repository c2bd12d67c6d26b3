//! When the next request may start. All workers share it, so they slow down together.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::sync::lock;

const MIN_SPACING: Duration = Duration::from_millis(25);
const MAX_SPACING: Duration = Duration::from_secs(4);

#[derive(Default)]
pub struct Pace {
    /// The spacing that the user asked for.
    floor: Duration,
    state: Mutex<State>,
    /// Fair, so that no request waits forever.
    queue: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    last_start: Option<Instant>,
    paused_until: Option<Instant>,
    /// Grows with each 429 and fades with each success, so that a pause ends in no stampede.
    spacing: Duration,
}

impl Pace {
    pub fn per_minute(requests: NonZeroU32) -> Self {
        Self { floor: Duration::from_secs(60) / requests.get(), ..Self::default() }
    }

    pub async fn wait(&self) {
        let _turn = self.queue.lock().await;
        while let Some(until) = self.claim() {
            tokio::time::sleep_until(until.into()).await;
        }
    }

    pub fn back_off(&self, delay: Duration) {
        let (mut state, now) = (lock(&self.state), Instant::now());
        // The other requests in flight meet the same limit, and must not count again.
        if state.paused_until.is_none_or(|until| until <= now) {
            state.spacing = (state.spacing * 2).clamp(MIN_SPACING, MAX_SPACING);
        }
        state.paused_until = state.paused_until.max(Some(now + delay));
    }

    pub fn succeed(&self) {
        let mut state = lock(&self.state);
        state.spacing = state.spacing * 9 / 10;
    }

    /// Starts a request now, or says when to ask again.
    fn claim(&self) -> Option<Instant> {
        let (mut state, now) = (lock(&self.state), Instant::now());
        let spaced = state.last_start.map(|last| last + self.floor.max(state.spacing));
        let until = spaced.max(state.paused_until).filter(|&until| until > now);
        if until.is_none() {
            state.last_start = Some(now);
        }
        until
    }
}
