//! A running proxy, and an HTTP client that shares no code with it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Reply, Request, Rig};

pub const ANSWER: &str = "the upstream's answer";

/// `eyes` reports `SEEN-N`, where N is its request's number. Any other model gives `ANSWER`.
pub fn usual(request: &Request) -> Reply {
    match request.body.model() {
        "eyes" => Reply::text(&format!("SEEN-{}", request.number)),
        _ => Reply::status(200, ANSWER),
    }
}

/// What `eyes` was asked.
pub fn looks(rig: &Rig) -> Vec<Request> {
    rig.server.requests().into_iter().filter(|request| request.body.model() == "eyes").collect()
}

/// What went on to the main models.
pub fn sent(rig: &Rig) -> Vec<Request> {
    rig.server.requests().into_iter().filter(|request| request.body.model() != "eyes").collect()
}

pub fn last_sent(rig: &Rig) -> Request {
    sent(rig).pop().unwrap()
}

pub fn text_of(request: &Request) -> &str {
    str::from_utf8(&request.raw).unwrap()
}

pub struct Proxy {
    child: Child,
    /// Its first line.
    pub record: Value,
    pub address: String,
    pub key: String,
}

pub struct Answer {
    pub status: u16,
    /// The header lines, in lower case.
    pub head: String,
    pub body: Vec<u8>,
    /// Whether the body came to its proper end.
    pub is_whole: bool,
}

impl Proxy {
    pub fn start(rig: &Rig) -> Self {
        Self::with(rig, &[])
    }

    pub fn with(rig: &Rig, flags: &[&str]) -> Self {
        let mut child = rig.spawn(&[&["proxy"], flags].concat());
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let record: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(record["type"], "listening", "{record}");
        let address = record["url"].as_str().unwrap().strip_prefix("http://").unwrap().into();
        Self { child, address, key: record["key"].as_str().unwrap().into(), record }
    }

    /// The headers of a request that the proxy admits.
    pub fn headers(&self) -> String {
        format!("host: {}\r\nauthorization: Bearer {}\r\n", self.address, self.key)
    }

    /// Sends `head`, which ends with its last header's line end, and the start of a body.
    pub fn open(&self, head: &str, body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).unwrap();
        stream
    }

    /// `line` is a method and a path.
    pub fn begin(&self, line: &str, headers: &str, body: &[u8]) -> TcpStream {
        self.open(&format!("{line} HTTP/1.1\r\n{headers}content-length: {}\r\n", body.len()), body)
    }

    /// With the usual headers, and `more`.
    pub fn call(&self, line: &str, more: &str, body: &[u8]) -> Answer {
        Answer::read(self.begin(line, &(self.headers() + more), body))
    }

    pub fn post(&self, path: &str, body: &Value) -> Answer {
        self.call(&format!("POST {path}"), "", body.to_string().as_bytes())
    }

    /// Posts, and asserts that the upstream's answer came back.
    #[track_caller]
    pub fn ask(&self, path: &str, body: &Value) {
        let answer = self.post(path, body);
        assert_eq!((answer.status, answer.text()), (200, ANSWER));
    }

    /// Its stderr.
    pub fn stop(mut self) -> String {
        self.child.kill().unwrap();
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Answer {
    pub fn read(stream: TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let head = read_head(&mut reader).to_lowercase();
        let mut answer =
            Self { status: head[9..12].parse().unwrap(), head, body: Vec::new(), is_whole: true };
        if let Some(length) = answer.header("content-length") {
            answer.body.resize(length.parse().unwrap(), 0);
            reader.read_exact(&mut answer.body).unwrap();
            return answer;
        }
        loop {
            match read_chunk(&mut reader) {
                Some(chunk) if !chunk.is_empty() => answer.body.extend(chunk),
                end => return Self { is_whole: end.is_some(), ..answer },
            }
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

pub fn read_head(reader: &mut impl BufRead) -> String {
    let lines = reader.lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

pub fn read_chunk(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let size = usize::from_str_radix(&reader.lines().next()?.ok()?, 16).ok()?;
    let mut chunk = vec![0; size + 2];
    reader.read_exact(&mut chunk).ok()?;
    chunk.truncate(size);
    Some(chunk)
}
