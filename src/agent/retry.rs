//! Whether a failed request is tried again, and after how long.

use std::fmt;
use std::time::Duration;

use crate::domain::{ErrorKind, ModelError, Stamp};

pub const MAX_RETRIES: u32 = 8;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const MAX_DELAY: Duration = Duration::from_secs(32);
/// A server that asks for a longer wait is reporting a spent quota, not a busy moment.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Debug, PartialEq)]
pub struct Retry {
    /// From 1.
    pub attempt: u32,
    pub max_attempts: u32,
    pub delay: Duration,
    pub due: Stamp,
    pub reason: String,
    /// Whether it goes to another model, which `reason` names.
    is_fallback: bool,
}

impl Retry {
    /// A first try at another model.
    pub(super) fn at_once(reason: String, at: Stamp) -> Self {
        Self {
            attempt: 1,
            max_attempts: MAX_RETRIES,
            delay: Duration::ZERO,
            due: at,
            reason,
            is_fallback: true,
        }
    }

    /// The next try after `retries` earlier ones, or the message to give up with.
    pub fn plan(error: ModelError, retries: u32, at: Stamp, seed: u64) -> Result<Self, String> {
        let ModelError { kind, message } = error;
        let ErrorKind::Transient { retry_after } = kind else { return Err(message) };
        if retries >= MAX_RETRIES {
            return Err(format!("{message} (gave up after {MAX_RETRIES} retries)"));
        }
        let delay = retry_after.unwrap_or_else(|| backoff(retries, seed ^ at.0));
        if delay > MAX_RETRY_AFTER {
            let minutes = delay.as_secs().div_ceil(60);
            return Err(format!("{message} (the server asks for a wait of {minutes} minutes)"));
        }
        let (attempt, max_attempts) = (retries + 1, MAX_RETRIES);
        Ok(Self {
            attempt,
            max_attempts,
            delay,
            due: at + delay,
            reason: message,
            is_fallback: false,
        })
    }
}

/// Doubles each time, less up to a quarter at random.
fn backoff(retries: u32, noise: u64) -> Duration {
    let full = (FIRST_DELAY * 2u32.pow(retries)).min(MAX_DELAY).as_millis() as u64;
    Duration::from_millis(full - noise % (full / 4))
}

impl fmt::Display for Retry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { attempt, max_attempts, delay, reason, .. } = self;
        if self.is_fallback {
            return f.write_str(reason);
        }
        write!(f, "Retry {attempt} of {max_attempts} in {:.1} s: {reason}", delay.as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(retry_after: Option<u64>, retries: u32, seed: u64) -> Result<Retry, String> {
        let kind = ErrorKind::Transient { retry_after: retry_after.map(Duration::from_secs) };
        Retry::plan(ModelError { kind, message: "busy".into() }, retries, Stamp(0), seed)
    }

    #[test]
    fn waits_double_up_to_a_cap() {
        let waits: Vec<_> = (0..8).map(|n| plan(None, n, 0).unwrap().delay.as_millis()).collect();
        assert_eq!(waits, [500, 1000, 2000, 4000, 8000, 16_000, 32_000, 32_000]);
        assert_eq!(plan(None, 1, 249).unwrap().delay.as_millis(), 751);
        assert_eq!(plan(None, 8, 0), Err("busy (gave up after 8 retries)".into()));
    }

    #[test]
    fn the_servers_wait_is_obeyed_unless_it_is_a_quota() {
        assert_eq!(plan(Some(90), 0, 7).unwrap().due, Stamp(90_000));
        assert!(plan(Some(3600), 0, 7).unwrap_err().contains("60 minutes"));
    }
}
