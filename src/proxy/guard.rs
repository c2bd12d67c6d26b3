//! Who may use the proxy, which spends the user's keys: programs on this machine that have its own.

use hyper::StatusCode;
use hyper::header::{AUTHORIZATION, HOST, ORIGIN, UPGRADE};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;

use super::refusal::Refusal;
use crate::records::Failure;
use crate::settings::{Endpoint, Settings, Var};

pub const KEY_HEADER: &str = "x-api-key";
const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// The key in `WAVE_PROXY_KEY`, or a new one.
pub fn choose_key(settings: &Settings) -> Result<String, Failure> {
    match settings.get(Var::ProxyKey).unwrap_or_default() {
        "" => {
            let mut random = [0; 16];
            getrandom::fill(&mut random).map_err(|error| {
                Failure::fatal(format!("no key can be made: {error}"), "Set WAVE_PROXY_KEY.")
            })?;
            Ok(format!("wave-{:032x}", u128::from_le_bytes(random)))
        }
        key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(key.into()),
        _ => Err(Failure::fatal(
            "WAVE_PROXY_KEY cannot be sent in a header",
            "Use ASCII letters, digits and punctuation, without spaces.",
        )),
    }
}

/// A request that the proxy sent to itself would go round for ever.
pub fn refuse_loop(endpoint: &Endpoint, own_port: u16) -> Result<(), Failure> {
    let url = endpoint.url("");
    if url.port() == Some(own_port) && url.host_str().is_some_and(|host| OWN_HOSTS.contains(&host))
    {
        let message = format!("{} is the proxy's own address", endpoint.url_setting);
        return Err(Failure::fatal(message, "Set it to the model's server."));
    }
    Ok(())
}

/// Holds the key's hash, which compares in constant time.
pub struct Guard(blake3::Hash);

impl Guard {
    pub fn new(key: &str) -> Self {
        Self(blake3::hash(key.as_bytes()))
    }

    pub fn admit(&self, request: &Parts) -> Result<(), Refusal> {
        if request.headers.contains_key(ORIGIN) {
            Err(Refusal::new(StatusCode::FORBIDDEN, "web pages may not use it"))
        } else if !is_addressed_here(request) {
            Err(Refusal::new(StatusCode::FORBIDDEN, "the Host must be 127.0.0.1 or localhost"))
        } else if !self.has_key(request) {
            let message =
                "the key is missing or wrong. Use the one that it printed when it started.";
            Err(Refusal::new(StatusCode::UNAUTHORIZED, message))
        } else if is_websocket(request) {
            // On this status, and no other, Codex changes to HTTP at once.
            Err(Refusal::new(StatusCode::UPGRADE_REQUIRED, "it has no WebSocket mode. Use HTTP."))
        } else {
            Ok(())
        }
    }

    fn has_key(&self, request: &Parts) -> bool {
        let header = |name| request.headers.get(name)?.to_str().ok();
        let bearer = header(AUTHORIZATION.as_str())
            .and_then(|value| value.split_once(' '))
            .and_then(|(scheme, key)| scheme.eq_ignore_ascii_case("bearer").then_some(key));
        let mut offered = bearer.into_iter().chain(header(KEY_HEADER));
        offered.any(|key| blake3::hash(key.trim().as_bytes()) == self.0)
    }
}

/// A page whose own name resolves to 127.0.0.1 sends that name. Any port will do, for SSH tunnels.
fn is_addressed_here(request: &Parts) -> bool {
    let is_own = |authority: &Authority| {
        !authority.as_str().contains('@')
            && OWN_HOSTS.iter().any(|own| authority.host().eq_ignore_ascii_case(own))
    };
    let mut hosts = request.headers.get_all(HOST).iter();
    request.headers.contains_key(HOST)
        && hosts.all(|host| Authority::try_from(host.as_bytes()).is_ok_and(|host| is_own(&host)))
        && request.uri.authority().is_none_or(is_own)
}

fn is_websocket(request: &Parts) -> bool {
    let upgrade = request.headers.get(UPGRADE);
    upgrade.is_some_and(|protocol| protocol.as_bytes().eq_ignore_ascii_case(b"websocket"))
}
