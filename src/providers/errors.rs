//! Decides whether a provider's error is worth a retry, and words it for the user.
//!
//! The codes and phrases of all protocols share one list, because gateways pass on the errors of
//! the service behind them. Advice comes before the server's words, which may be cut for length.

use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use super::{Blame, Fault, endpoint, filled, list};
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
const OVERFLOW_PHRASES: [&str; 15] = [
    "context size has been exceeded",
    "exceed context limit",
    "exceeds the available context size",
    "exceeds the context length",
    "exceeds the context window",
    "exceeds the maximum number of tokens",
    "greater than the context length",
    "input is too long",
    "longer than the context length",
    "maximum context length",
    "maximum prompt length is",
    "prompt is too long",
    "reduce the length of the messages",
    "request payload size exceeds the limit",
    "too large for model with",
];

/// Gemini and xAI say this of a bad key in a 400. In lower case.
const BAD_KEY_PHRASES: [&str; 2] = ["api key not valid", "incorrect api key"];

/// The status that an error inside a stream would have had on its own.
const STATUS_OF_CODE: [(&str, u16); 13] = [
    ("invalid_api_key", 401),
    ("authentication_error", 401),
    ("permission_error", 403),
    ("not_found_error", 404),
    ("request_too_large", 413),
    ("rate_limit_error", 429),
    ("rate_limit_exceeded", 429),
    ("invalid_request_error", 400),
    ("invalid_prompt", 400),
    ("invalid_encrypted_content", 400),
    ("invalid_image", 400),
    ("invalid_base64_image", 400),
    ("image_parse_error", 400),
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
        let mut error = complaint.judge(model, self.status_given(&body));
        let retry = match (self.header)("x-should-retry") {
            _ if error.kind == ErrorKind::Overflow || complaint.has(&OUT_OF_CREDIT) => {
                return error;
            }
            Some("true") => true,
            Some("false") => false,
            _ => error.kind != ErrorKind::Fatal,
        };
        error.kind = match retry {
            true => ErrorKind::Transient {
                retry_after: self.retry_after().or_else(|| complaint.retry_delay()),
            },
            false => ErrorKind::Fatal,
        };
        error
    }

    /// What the request would pass without.
    pub fn blame(&self) -> Option<Blame> {
        let body = serde_json::from_str(self.body).unwrap_or(Value::Null);
        Complaint::new(&body, self.body).blame(self.status_given(&body), self.body)
    }

    fn status_given(&self, body: &Value) -> u16 {
        match self.status {
            200..300 if !body["error"].is_null() => {
                Complaint::new(body, self.body).implied_status()
            }
            status => status,
        }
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

pub(super) fn blame_in_stream(fault: &Fault) -> Option<Blame> {
    let Fault::Reported(body) = fault else { return None };
    let complaint = Complaint::new(body, "");
    complaint.blame(complaint.implied_status(), &complaint.error.to_string())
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
        self.has(&OVERFLOW_CODES) || self.says(&OVERFLOW_PHRASES)
    }

    fn says(&self, phrases: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        phrases.iter().any(|phrase| message.contains(phrase))
    }

    /// Takes the whole text, as a gateway may put the cause beside a message of its own.
    fn blame(&self, status: u16, whole: &str) -> Option<Blame> {
        Blame::of(status, whole).filter(|_| !self.is_overflow())
    }

    /// Gemini asks for a wait in the body, as in `"retryDelay": "7.5s"`.
    fn retry_delay(&self) -> Option<Duration> {
        let delay = list(&self.error["details"]).iter().find_map(|it| it["retryDelay"].as_str())?;
        Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
    }

    fn judge(&self, model: &Model, status: u16) -> ModelError {
        use ErrorKind::{Fatal, Overflow};
        const RETRY: ErrorKind = ErrorKind::Transient { retry_after: None };

        let host = model.endpoint.host();
        let address = endpoint::address_source(&model.endpoint);
        let (kind, advice) = match status {
            _ if status == 402 || self.has(&OUT_OF_CREDIT) => (
                Fatal,
                format!("Your account at {host} is out of credit or over its spending limit."),
            ),
            429 => (RETRY, format!("{host} is limiting the rate of requests.")),
            _ if status == 413 || (status >= 400 && self.is_overflow()) => {
                (Overflow, format!("The conversation is too long for {}.", model.id))
            }
            _ if status == 401 || self.says(&BAD_KEY_PHRASES) => {
                (Fatal, endpoint::key_advice(&model.endpoint))
            }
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
