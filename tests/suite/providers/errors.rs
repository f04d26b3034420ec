//! Which HTTP errors are retried, and after how long.

use std::time::Duration;

use serde_json::{Value, json};
use wych::domain::ErrorKind::{self, Fatal, Overflow};
use wych::domain::{ModelError, Stamp};
use wych::providers::Failure;

use super::hosted;

const RETRY: ErrorKind = ErrorKind::Transient { retry_after: None };

fn classify(status: u16, headers: &[(&str, &str)], body: &Value) -> ModelError {
    let header = &|name: &str| headers.iter().find(|row| row.0 == name).map(|row| row.1);
    let failure = Failure { status, header, body: &body.to_string(), now: Stamp(10_000) };
    failure.classify(&hosted("claude-opus-5"))
}

#[test]
fn status_code_and_wording_decide_the_kind() {
    let said = |message: &str| json!({"error": {"message": message}});
    let cases = [
        (400, said("prompt is too long: 9 tokens > 8 maximum"), Overflow),
        (
            400,
            json!({"object": "error", "message": "This model's maximum context length is 8"}),
            Overflow,
        ),
        (400, json!({"error": {"type": "exceed_context_size_error"}}), Overflow),
        (400, json!({"error": "input is longer than the context length"}), Overflow),
        (413, Value::Null, Overflow),
        (429, said("Please reduce the length of the messages per minute"), RETRY),
        (429, json!({"error": {"code": "insufficient_quota"}}), Fatal),
        (429, json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), Fatal),
        (200, json!({"error": {"code": 503}}), RETRY),
    ];
    let plain = [400, 401, 402, 403, 404, 422].map(|status| (status, said("no"), Fatal));
    let passing = [408, 409, 429, 500, 504, 529].map(|status| (status, said("later"), RETRY));
    for (status, body, kind) in cases.into_iter().chain(plain).chain(passing) {
        assert_eq!(classify(status, &[], &body).kind, kind, "{status} {body}");
    }
}

#[test]
fn the_server_may_say_whether_to_retry_except_when_credit_is_out() {
    let should = |verdict| [("x-should-retry", verdict)];
    assert_eq!(classify(400, &should("true"), &Value::Null).kind, RETRY);
    assert_eq!(classify(500, &should("false"), &Value::Null).kind, Fatal);
    let broke = json!({"error": {"type": "insufficient_quota"}});
    assert_eq!(classify(429, &should("true"), &broke).kind, Fatal);
}

#[test]
fn the_wait_is_read_in_every_form() {
    let date = ("retry-after", "Thu, 01 Jan 1970 00:00:30 GMT");
    let cases: [(&[_], _); 8] = [
        (&[("retry-after", "1.5")], Some(1500)),
        (&[("retry-after", "9"), ("retry-after-ms", "250")], Some(250)),
        (&[date], Some(20_000)),
        (&[date, ("date", "Thu, 01 Jan 1970 00:00:25 GMT")], Some(5000)),
        (&[("retry-after", "Thu, 01 Jan 1970 00:00:01 GMT")], Some(0)),
        (&[("retry-after", "-1")], None),
        (&[("retry-after", "1e99")], None),
        (&[("retry-after", "soon")], None),
    ];
    for (headers, millis) in cases {
        let retry_after = millis.map(Duration::from_millis);
        assert_eq!(classify(429, headers, &Value::Null).kind, ErrorKind::Transient { retry_after });
    }
}

#[test]
fn a_rejected_key_names_its_variable_and_where_to_get_another() {
    assert_eq!(
        classify(401, &[], &json!({"error": {"message": "invalid x-api-key"}})).message,
        "api.anthropic.com rejected the key in ANTHROPIC_API_KEY. Set it to a valid key from \
         https://platform.claude.com/settings/keys, or store one with /login. \
         HTTP 401: invalid x-api-key"
    );
}
