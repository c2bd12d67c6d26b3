//! The proxy's own errors, which a client gets in its dialect.

use std::fmt::Display;

use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};

use super::answer::Answer;
use crate::dialect;
use crate::records::{Dialect, Failure};

pub struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: format!("wave proxy: {message}") }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn response(self, dialect: Dialect) -> Response<Answer> {
        let body = dialect::api(dialect).error_body(self.status.as_u16(), &self.message);
        let mut response = Response::new(Answer::whole(body.to_string().into()));
        *response.status_mut() = self.status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response
    }
}

/// A fault in the settings. Clients would retry a 500, and that cannot help.
impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::bad_request(failure.for_model())
    }
}
