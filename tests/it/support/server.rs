//! A Chat Completions server on loopback, which answers as a test tells it to.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::Body;

pub struct Server {
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    /// Counts from 0.
    pub number: usize,
    pub at: Instant,
    pub method: String,
    pub target: String,
    pub headers: HashMap<String, String>,
    pub size: usize,
    pub body: Body,
    /// The body as it was sent.
    pub raw: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Reply {
    status: u16,
    headers: String,
    body: String,
    bytewise: bool,
    hangs: bool,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (requests, answer) = (Arc::<Mutex<Vec<Request>>>::default(), Arc::new(answer));
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (Arc::clone(&log), Arc::clone(&answer));
                thread::spawn(move || {
                    let mut request = Request::read(&stream)?;
                    let mut log = log.lock().unwrap();
                    request.number = log.len();
                    log.push(request.clone());
                    drop(log);
                    answer(&request).send(stream)
                });
            }
        });
        Self { origin, requests }
    }

    /// Gives these replies in order, and the last one from then on.
    pub fn script(replies: impl Into<Vec<Reply>>) -> Self {
        let replies = replies.into();
        Self::start(move |request| replies[request.number.min(replies.len() - 1)].clone())
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.origin)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    pub fn body(&self, number: usize) -> Body {
        self.requests.lock().unwrap()[number].body.clone()
    }

    pub fn last(&self) -> Body {
        self.body(self.count() - 1)
    }

    /// The model of each request.
    pub fn models(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.body.model().into()).collect()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let target = head.first().and_then(|line| line.split(' ').nth(1));
        let target = target.ok_or(io::ErrorKind::UnexpectedEof)?.into();
        let method = head[0].split(' ').take(1).collect();
        let headers = head[1..].iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, String> =
            headers.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
        let size = headers.get("content-length").map_or(0, |size| size.parse().unwrap());
        let mut raw = vec![0; size];
        reader.read_exact(&mut raw)?;
        let body = Body(serde_json::from_slice(&raw).unwrap_or_default());
        Ok(Self { number: 0, at: Instant::now(), method, target, headers, size, body, raw })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

impl Reply {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), ..Self::default() }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::status(status, json!({"error": {"message": message}}))
    }

    /// These deltas, and nothing that ends the answer.
    pub fn unfinished(deltas: impl IntoIterator<Item = Value>) -> Self {
        let event =
            |delta| format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta}]}));
        Self::status(200, deltas.into_iter().map(event).collect::<String>())
    }

    pub fn stream(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) -> Self {
        let finish = json!({"choices": [{"delta": {}, "finish_reason": finish_reason}]});
        let usage = json!({"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}});
        Self::unfinished(deltas)
            .then(&format!("data: {finish}\n\ndata: {usage}\n\ndata: [DONE]\n\n"))
    }

    pub fn text(text: &str) -> Self {
        Self::stream(text.split_inclusive(' ').map(|word| json!({"content": word})), "stop")
    }

    pub fn calls<const N: usize>(calls: [(&str, Value); N]) -> Self {
        let deltas = calls.into_iter().enumerate().map(|(index, (name, arguments))| {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            json!({"tool_calls": [{"index": index, "id": format!("call_{index}"), "function": function}]})
        });
        Self::stream(deltas, "tool_calls")
    }

    pub fn agent(name: &str, prompt: &str) -> Self {
        Self::calls([(
            "Agent",
            json!({"description": "look", "prompt": prompt, "subagent_type": name}),
        )])
    }

    pub fn read(path: impl AsRef<std::path::Path>) -> Self {
        Self::calls([("Read", json!({"file_path": path.as_ref()}))])
    }

    pub fn then(self, more: &str) -> Self {
        Self { body: self.body + more, ..self }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    /// Asks for a retry with next to no wait.
    pub fn soon(self) -> Self {
        self.header("retry-after-ms", "1")
    }

    /// Sends each byte as a chunk of its own.
    pub fn bytewise(self) -> Self {
        Self { bytewise: true, ..self }
    }

    /// Stays silent after the body, until the client leaves.
    pub fn hanging(self) -> Self {
        Self { hangs: true, ..self }
    }

    fn send(self, mut stream: TcpStream) -> io::Result<()> {
        let Self { status, headers, body, .. } = &self;
        let mut bytes = format!("HTTP/1.1 {status} X\r\n{headers}transfer-encoding: chunked\r\nconnection: close\r\n\r\n").into_bytes();
        for chunk in body.as_bytes().chunks(if self.bytewise { 1 } else { usize::MAX }) {
            bytes.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
        }
        stream.write_all(&bytes)?;
        if self.hangs { stream.read(&mut [0]).map(drop) } else { stream.write_all(b"0\r\n\r\n") }
    }
}
