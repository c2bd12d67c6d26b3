//! Telling a server that has died from an image that it cannot take.
//!
//! Some servers fail with a 500 for one bad image, so one failure only raises a suspicion. Requests
//! then go one at a time, as probes, until one is answered or enough have failed.

const MAX_FAILED_PROBES: u32 = 2;

#[derive(Default)]
pub struct Outage {
    is_suspected: bool,
    failed_probes: u32,
}

/// When a request was started.
#[derive(Clone, Copy)]
pub enum Start {
    Usual,
    /// Under suspicion.
    Probe,
}

impl Outage {
    pub fn is_suspected(&self) -> bool {
        self.is_suspected
    }

    pub fn is_certain(&self) -> bool {
        self.failed_probes >= MAX_FAILED_PROBES
    }

    pub fn start(&self) -> Start {
        if self.is_suspected { Start::Probe } else { Start::Usual }
    }

    pub fn note_answer(&mut self) {
        *self = Self::default();
    }

    pub fn note_failure(&mut self, start: Start) {
        match start {
            Start::Usual => self.is_suspected = true,
            Start::Probe => self.failed_probes += 1,
        }
    }
}
