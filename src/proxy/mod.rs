//! A server on loopback that lets other programs use images with a model that cannot see.
//!
//! `exchange` takes one request through the rest: `guard` admits it, `scan` finds its images,
//! `describe` or `repair` decides what stands for each, `splice` puts that in, and `route` and
//! `relay` pass it on. `clients` points known programs at the server.

mod answer;
mod api;
mod body;
mod cache;
pub mod clients;
mod contents;
mod describe;
mod exchange;
mod guard;
mod json;
mod look;
mod notes;
mod refusal;
mod relay;
mod repair;
mod route;
mod scan;
mod splice;

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde::Serialize;
use tokio::net::{TcpListener, TcpStream};

use self::cache::Cache;
use self::describe::Describer;
use self::guard::Guard;
use self::look::Looker;
use self::repair::Repairer;
use self::route::Routes;
pub use self::route::Upstream;
use crate::records::{Events, Failure};
use crate::settings::{Settings, folders};
use crate::store::Descriptions;

const LOOKS_AT_ONCE: usize = 4;
const REPAIRS_AT_ONCE: usize = 2;
/// Longer than clients keep an idle connection, so that they are the ones to close it.
const IDLE_LIMIT: Duration = Duration::from_secs(900);

pub struct Options {
    /// 0 takes a free one.
    pub port: u16,
    /// The model for requests that name none.
    pub model: Option<String>,
    pub text_only: bool,
    pub upstreams: Vec<Upstream>,
    pub vision_timeout: Duration,
    pub max_body_bytes: usize,
}

/// What a client needs to know.
#[derive(Serialize)]
#[serde(tag = "type", rename = "listening")]
pub struct Listening {
    pub url: String,
    pub key: String,
}

struct Proxy {
    guard: Guard,
    routes: Routes,
    describer: Arc<Describer>,
    repairer: Repairer,
    max_body_bytes: usize,
    events: Events,
}

/// Serves until the runtime ends.
pub async fn start(
    settings: &Arc<Settings>,
    options: &Options,
    events: Events,
) -> Result<Listening, Failure> {
    let unusable = |error| {
        let message = format!("port {} cannot be used: {error}", options.port);
        Failure::fatal(message, "Choose another with --port.")
    };
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await.map_err(unusable)?;
    let address = listener.local_addr().map_err(unusable)?;

    let (key, data_dir) = (guard::choose_key(settings)?, folders::data_dir()?);
    let looker = Looker::new(settings, options.vision_timeout, &events)?;
    if let Some(looker) = &looker {
        guard::refuse_loop(looker.endpoint()?, address.port())?;
    }
    let descriptions = Cache::new(Descriptions::at(&data_dir), LOOKS_AT_ONCE, events.clone());
    let verdicts = Cache::new(Descriptions::at(&data_dir), REPAIRS_AT_ONCE, events.clone());
    let proxy = Proxy {
        guard: Guard::new(&key),
        routes: Routes::new(Arc::clone(settings), options, address.port(), events.clone()),
        describer: Describer::new(looker, descriptions, events.clone()),
        repairer: Repairer { cache: verdicts, events: events.clone() },
        max_body_bytes: options.max_body_bytes,
        events,
    };
    // Faults in the settings are told now. A client would bury them under its retries.
    if proxy.routes.main()?.is_some_and(|route| route.is_text_only()) {
        proxy.describer.warn_if_unable();
    }
    tokio::spawn(accept(listener, Arc::new(proxy)));
    Ok(Listening { url: format!("http://{address}"), key })
}

async fn accept(listener: TcpListener, proxy: Arc<Proxy>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(serve(stream, Arc::clone(&proxy)))),
            // Out of file descriptors, most likely, until some connection ends.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

async fn serve(stream: TcpStream, proxy: Arc<Proxy>) {
    // Without this, a stream's small pieces would wait for each other.
    let _ = stream.set_nodelay(true);
    let service = service_fn(|request| async { Ok::<_, Infallible>(proxy.answer(request).await) });
    let mut connection = http1::Builder::new();
    connection.timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT);
    // Its errors are clients that left and answers that broke off, and the client knows of both.
    let _ = connection.serve_connection(TokioIo::new(stream), service).await;
}
