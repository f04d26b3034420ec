//! Decides whether a provider's error is worth a retry, and words it for the user.
//!
//! The codes and phrases of all protocols share one list, because gateways pass on the errors of
//! the service behind them. Advice comes before the server's words, which may be cut for length.

use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use super::{Fault, filled, select};
use crate::domain::{ErrorKind, Model, ModelError, Stamp};

/// These arrive as 429 or in a stream, but waiting does not help.
const OUT_OF_CREDIT: [&str; 4] = [
    "billing_error",
    "billing_hard_limit_reached",
    "enforced_spend_limit_reached",
    "insufficient_quota",
];

const OVERFLOW_CODES: [&str; 2] = ["context_length_exceeded", "exceed_context_size_error"];

/// In lower case.
const OVERFLOW_PHRASES: [&str; 12] = [
    "context size has been exceeded",
    "exceed context limit",
    "exceeds the available context size",
    "exceeds the context window",
    "greater than the context length",
    "input is too long",
    "longer than the context length",
    "maximum context length",
    "maximum prompt length is",
    "prompt is too long",
    "reduce the length of the messages",
    "too large for model with",
];

/// The status that an error inside a stream would have had on its own.
const STATUS_OF_CODE: [(&str, u16); 7] = [
    ("invalid_api_key", 401),
    ("authentication_error", 401),
    ("permission_error", 403),
    ("not_found_error", 404),
    ("request_too_large", 413),
    ("rate_limit_error", 429),
    ("invalid_request_error", 400),
];

/// An HTTP response that is not a stream of events.
pub struct Failure<'a> {
    pub status: u16,
    /// Looks up a header by its lower-case name.
    pub header: &'a dyn Fn(&str) -> Option<&'a str>,
    pub body: &'a str,
    pub now: Stamp,
}

impl Failure<'_> {
    pub fn classify(&self, model: &Model) -> ModelError {
        let body = serde_json::from_str(self.body).unwrap_or(Value::Null);
        let complaint = Complaint::new(&body, self.body);
        let status = match self.status {
            200..300 if !body["error"].is_null() => complaint.implied_status(),
            status => status,
        };
        let mut error = complaint.judge(model, status);
        let retry = match (self.header)("x-should-retry") {
            _ if error.kind == ErrorKind::Overflow || complaint.has(&OUT_OF_CREDIT) => {
                return error;
            }
            Some("true") => true,
            Some("false") => false,
            _ => error.kind != ErrorKind::Fatal,
        };
        error.kind = match retry {
            true => ErrorKind::Transient { retry_after: self.retry_after() },
            false => ErrorKind::Fatal,
        };
        error
    }

    fn retry_after(&self) -> Option<Duration> {
        let number = |name, per_second: f64| {
            let count: f64 = (self.header)(name)?.trim().parse().ok()?;
            Duration::try_from_secs_f64(count / per_second).ok()
        };
        let date = |name| {
            let instant = DateTimeParser::new().parse_timestamp((self.header)(name)?).ok()?;
            instant.as_millisecond().try_into().ok().map(Stamp)
        };
        number("retry-after-ms", 1e3).or_else(|| number("retry-after", 1.0)).or_else(|| {
            // The server's clock is the one that its date refers to.
            Some(date("retry-after")?.since(date("date").unwrap_or(self.now)))
        })
    }
}

pub(super) fn from_stream(model: &Model, fault: Fault) -> ModelError {
    let host = model.endpoint.host();
    match fault {
        Fault::Reported(body) => {
            let raw = body.to_string();
            let complaint = Complaint::new(&body, &raw);
            complaint.judge(model, complaint.implied_status())
        }
        Fault::Malformed(error) => {
            ModelError::transient(format!("{host} sent an event that is not JSON: {error}"))
        }
        Fault::Withdrawn => ModelError::transient(format!("{host} failed to finish the reply.")),
        Fault::TooLarge => ModelError::fatal(format!("{host} sent a reply too large to keep.")),
    }
}

/// What an error body says, whichever of the usual shapes it has.
struct Complaint<'a> {
    error: &'a Value,
    message: &'a str,
}

impl<'a> Complaint<'a> {
    fn new(body: &'a Value, raw: &'a str) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
        let places = [&error["message"], &body["message"], error, &error["detail"]];
        Self { error, message: places.into_iter().find_map(filled).unwrap_or(raw).trim() }
    }

    fn has(&self, codes: &[&str]) -> bool {
        let given =
            [&self.error["type"], &self.error["code"], &self.error["details"]["error_code"]];
        given.into_iter().filter_map(filled).any(|code| codes.contains(&code))
    }

    fn implied_status(&self) -> u16 {
        let number = self.error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let named = || STATUS_OF_CODE.iter().find(|(code, _)| self.has(&[code])).map(|row| row.1);
        number.filter(|code| (400..600).contains(code)).or_else(named).unwrap_or(500)
    }

    fn is_overflow(&self) -> bool {
        let message = self.message.to_lowercase();
        self.has(&OVERFLOW_CODES) || OVERFLOW_PHRASES.iter().any(|phrase| message.contains(phrase))
    }

    fn judge(&self, model: &Model, status: u16) -> ModelError {
        use ErrorKind::{Fatal, Overflow};
        const RETRY: ErrorKind = ErrorKind::Transient { retry_after: None };

        let host = model.endpoint.host();
        let address = select::address_variable(&model.endpoint);
        let (kind, advice) = match status {
            _ if status == 402 || self.has(&OUT_OF_CREDIT) => (
                Fatal,
                format!("Your account at {host} is out of credit or over its spending limit."),
            ),
            429 => (RETRY, format!("{host} is limiting the rate of requests.")),
            _ if status == 413 || (status >= 400 && self.is_overflow()) => {
                (Overflow, format!("The conversation is too long for {}.", model.id))
            }
            401 => (Fatal, select::key_advice(&model.endpoint)),
            403 => {
                (Fatal, format!("{host} denied access. Check that your key may use {}.", model.id))
            }
            404 => (
                Fatal,
                format!(
                    "{host} has no model {} at this address. Check --model and {address}.",
                    model.id
                ),
            ),
            ..300 => {
                (Fatal, format!("{host} did not answer with an event stream. Check {address}."))
            }
            300..=399 => (
                Fatal,
                format!(
                    "{host} redirects to another server. If you trust it, put it in {address}."
                ),
            ),
            408 | 409 | 500.. => (RETRY, format!("{host} could not serve the request.")),
            _ => (Fatal, format!("{host} refused the request.")),
        };
        let message = match self.message {
            "" => format!("{advice} HTTP {status}"),
            said => format!("{advice} HTTP {status}: {said}"),
        };
        ModelError { kind, message }
    }
}
