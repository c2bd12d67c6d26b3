//! Receiving a response within bounds: a stream of events, or one JSON body.

use std::error::Error;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use reqwest::Response;
use sse_stream::SseByteStream;
use tokio::time::{Instant, timeout_at};

use super::{Answer, Listener};
use crate::provider::fault::{Fault, Kind};

/// One line, one body, or a run of keep-alives: bytes that add nothing to the answer yet.
const MAX_FRUITLESS_BYTES: usize = 32 << 20;
const MAX_RESPONSE_BYTES: usize = 256 << 20;
/// How long a server may only keep the line open, and how long it may take in all, as multiples
/// of the time that it may stay silent.
const STALL_IN_IDLES: u32 = 6;
const TOTAL_IN_IDLES: u32 = 24;

/// What a response has cost since the answer last grew.
struct Bounds {
    fruitless_bytes: Arc<AtomicUsize>,
    stall: Duration,
    stalls_at: Instant,
    ends_at: Instant,
}

impl Bounds {
    fn new(idle: Duration) -> Self {
        // A setting of centuries must not overflow the clock.
        let (idle, now) = (idle.min(Duration::from_secs(1 << 24)), Instant::now());
        let stall = idle * STALL_IN_IDLES;
        Self {
            fruitless_bytes: Arc::default(),
            stall,
            stalls_at: now + stall,
            ends_at: now + idle * TOTAL_IN_IDLES,
        }
    }

    fn answer_grew(&mut self) {
        self.fruitless_bytes.store(0, Ordering::Relaxed);
        self.stalls_at = Instant::now() + self.stall;
    }

    fn deadline(&self) -> Instant {
        self.stalls_at.min(self.ends_at)
    }

    fn chunks(&self, response: Response) -> impl Stream<Item = Result<Bytes, Fault>> + use<> {
        let (fruitless, mut total) = (Arc::clone(&self.fruitless_bytes), 0);
        response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| Fault::of_connection(&error, false))?;
            total += chunk.len();
            let is_within =
                fruitless.fetch_add(chunk.len(), Ordering::Relaxed) < MAX_FRUITLESS_BYTES;
            let endless =
                || Fault::new(Kind::Endless, format!("the server sent {} MiB", total >> 20));
            if is_within && total < MAX_RESPONSE_BYTES { Ok(chunk) } else { Err(endless()) }
        })
    }
}

fn too_slow() -> Fault {
    Fault::new(Kind::Endless, "the server kept the line open for too long (see WAVE_IDLE_TIMEOUT)")
}

impl Answer<'_> {
    pub async fn receive(&mut self, response: Response, idle: Duration) -> Result<(), Fault> {
        let is_partial =
            response.headers().get("x-dashscope-partialresponse").is_some_and(|it| it == "true");
        let bounds = Bounds::new(idle);
        let mut chunks = pin!(bounds.chunks(response).fuse());
        // Content types cannot be relied on, and some servers send blank lines while they think.
        let mut head = Bytes::new();
        while head.is_empty()
            && let Some(chunk) =
                timeout_at(bounds.deadline(), chunks.next()).await.map_err(|_| too_slow())?
        {
            head = chunk?;
            head = head.slice(head.iter().take_while(|byte| is_padding(byte)).count()..);
        }
        if !matches!(head.first(), Some(b'{' | b'[' | b'<')) {
            // The blank line at the end releases a last event that lacks its own.
            let [head, tail] =
                [head, Bytes::from_static(b"\n\n")].map(|bytes| stream::iter([Ok(bytes)]));
            return self.receive_events(head.chain(chunks).chain(tail), bounds).await;
        }

        let mut body = Vec::from(head);
        while let Some(chunk) =
            timeout_at(bounds.deadline(), chunks.next()).await.map_err(|_| too_slow())?
        {
            match chunk {
                Ok(chunk) => body.extend_from_slice(&chunk),
                // A server that hangs up rudely may have sent it all, and parsing will tell.
                Err(fault) if fault.kind == Kind::Transient => break,
                Err(fault) => return Err(fault),
            }
        }
        let body = String::from_utf8_lossy(&body);
        if body.starts_with('<') {
            return Err(Fault::of_web_page(&body));
        }
        self.add(&body)?;
        if is_partial { Err(Fault::new(Kind::Cut, "the server ran out of time")) } else { Ok(()) }
    }

    async fn receive_events(
        &mut self,
        chunks: impl Stream<Item = Result<Bytes, Fault>>,
        mut bounds: Bounds,
    ) -> Result<(), Fault> {
        let mut events = pin!(SseByteStream::new(chunks));
        let fault = loop {
            let release_time = self.listener.as_deref().and_then(Listener::release_time);
            let data = match timeout_at(release_time.unwrap_or(bounds.deadline()), events.next())
                .await
            {
                Ok(Some(Ok(event))) if event.event.as_deref() == Some("ping") => continue,
                Ok(Some(Ok(event))) => event.data.unwrap_or_default(),
                Ok(Some(Err(error))) => {
                    let cause =
                        error.source().and_then(|cause| cause.downcast_ref::<Fault>()).cloned();
                    break cause
                        .unwrap_or_else(|| Fault::new(Kind::Cut, "the stream is not valid text"));
                }
                Ok(None) => break Fault::new(Kind::Cut, "the stream ended early"),
                Err(_) if release_time.is_none() => break too_slow(),
                Err(_) => {
                    self.listener.iter_mut().for_each(|listener| listener.release(&self.splitter));
                    continue;
                }
            };
            let size = self.progress.size;
            match data.trim() {
                "" => {}
                "[DONE]" => return Ok(()),
                json => match self.add(json) {
                    Err(fault) if fault.kind == Kind::Cut => break fault,
                    added => added?,
                },
            }
            if self.progress.has_ended {
                return Ok(());
            } else if Instant::now() > bounds.deadline() {
                break too_slow();
            } else if self.progress.size > size {
                bounds.answer_grew();
            }
        };
        // After the finish reason, only the token count can be lost.
        if self.progress.finish.is_some() { Ok(()) } else { Err(fault) }
    }
}

/// Blank space, or part of a byte order mark.
fn is_padding(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || "\u{feff}".as_bytes().contains(byte)
}
