//! An answer's body on its way back, piece by piece as it arrives.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::FutureExt;
use http_body_util::BodyExt;
use hyper::body::{Body, Frame, SizeHint};
use tokio::sync::mpsc;

/// Pieces that have arrived already go out in one write, up to this size.
const MAX_WRITE: usize = 64 << 10;

type Piece = reqwest::Result<Bytes>;

/// Dropping it, as happens when the client hangs up, ends the upstream call.
pub struct Answer {
    /// Read, and not yet passed on.
    start: Vec<u8>,
    broken: Option<reqwest::Error>,
    rest: Option<mpsc::Receiver<Piece>>,
}

impl Answer {
    pub fn whole(body: Vec<u8>) -> Self {
        Self { start: body, broken: None, rest: None }
    }

    /// Starts with whatever came with the headers, which may be nothing.
    pub async fn streamed(upstream: reqwest::Body) -> Self {
        let (sender, rest) = mpsc::channel(1);
        tokio::spawn(pump(upstream, sender));
        let mut answer = Self { rest: Some(rest), ..Self::whole(Vec::new()) };
        answer.read_piece().await;
        answer
    }

    /// The body so far, once it has ended or passed `limit`. It is still passed on whole.
    pub async fn peek(&mut self, limit: usize) -> Bytes {
        while self.start.len() < limit && self.read_piece().await {}
        Bytes::copy_from_slice(&self.start)
    }

    async fn read_piece(&mut self) -> bool {
        let Some(rest) = &mut self.rest else { return false };
        match rest.recv().await {
            Some(Ok(piece)) => self.start.extend_from_slice(&piece),
            Some(Err(error)) => self.broken = Some(error),
            None => return false,
        }
        true
    }
}

impl Body for Answer {
    type Data = Bytes;
    type Error = reqwest::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<reqwest::Result<Frame<Bytes>>>> {
        let piece = if !self.start.is_empty() {
            Some(Ok(std::mem::take(&mut self.start).into()))
        } else if let Some(error) = self.broken.take() {
            Some(Err(error))
        } else if let Some(rest) = &mut self.rest {
            ready!(rest.poll_recv(context))
        } else {
            None
        };
        Poll::Ready(piece.map(|piece| piece.map(Frame::data)))
    }

    fn size_hint(&self) -> SizeHint {
        match self.rest {
            None => SizeHint::with_exact(self.start.len() as u64),
            Some(_) => SizeHint::default(),
        }
    }
}

/// hyper hands over one chunk at a time, however many a read brought. Passed on singly, each would
/// cost a system call here and another in the client, so those that are there already are joined.
/// No timer is involved, and nothing waits for more to arrive.
async fn pump(mut upstream: reqwest::Body, sender: mpsc::Sender<Piece>) {
    let mut joined = Vec::new();
    let mut arrived = upstream.frame().now_or_never();
    let ending = loop {
        let next = match arrived {
            Some(next) => next,
            None if sender.send(Ok(std::mem::take(&mut joined).into())).await.is_err() => return,
            None => tokio::select! {
                next = upstream.frame() => next,
                () = sender.closed() => return,
            },
        };
        match next {
            Some(Ok(frame)) => joined.extend_from_slice(&frame.into_data().unwrap_or_default()),
            Some(Err(error)) => break Some(error),
            None => break None,
        }
        let_others_run().await;
        arrived = if joined.len() < MAX_WRITE { upstream.frame().now_or_never() } else { None };
    };
    for piece in [Ok(joined.into())].into_iter().chain(ending.map(Err)) {
        // It fails only if the client has left.
        let _ = sender.send(piece).await;
    }
}

/// Unlike `tokio::task::yield_now`, this makes no system call.
async fn let_others_run() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
