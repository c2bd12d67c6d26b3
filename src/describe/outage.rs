//! Telling a server that has died from an image that it cannot take.

/// Requests, each sent alone after a failure, that must fail too before the batch stops.
const MAX_FAILED_PROBES: u32 = 2;

/// Whose fault a failed request is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// This request's, so the next may well work.
    Request,
    /// The server failed, through every retry. Some do that for one bad image.
    Server,
    /// No server could be reached.
    Connection,
    /// Every request would fail like this, as with a wrong key.
    Settings,
}

#[derive(Default)]
pub struct Outage {
    /// The server has failed, and not answered since.
    pub is_suspected: bool,
    failed_probes: u32,
}

impl Outage {
    pub fn end(&mut self) {
        *self = Self::default();
    }

    /// Notes a failure of a request that was started before any was suspected.
    pub fn suspect(&mut self) {
        self.is_suspected = true;
    }

    /// Notes the failure of a request that was started under suspicion, and says whether to stop.
    pub fn confirm(&mut self) -> bool {
        self.failed_probes += 1;
        self.failed_probes >= MAX_FAILED_PROBES
    }
}
