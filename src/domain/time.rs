//! Time as a value.

use std::ops::Add;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Milliseconds since the Unix epoch. Within one run, stamps never go backwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    /// The time from `earlier` to this stamp, or zero if it is not earlier.
    pub fn since(self, earlier: Stamp) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }

    /// The day in UTC, as `2027-01-02`.
    pub fn date(self) -> String {
        self.format("%F")
    }

    /// In UTC, as `2027-01-02T15:04:05Z`.
    pub fn instant(self) -> String {
        self.format("%FT%TZ")
    }

    fn format(self, pattern: &str) -> String {
        let instant = jiff::Timestamp::UNIX_EPOCH.saturating_add(self.since(Stamp(0)));
        instant.unwrap_or_default().strftime(pattern).to_string()
    }
}

impl Add<Duration> for Stamp {
    type Output = Stamp;

    fn add(self, wait: Duration) -> Stamp {
        Stamp(self.0.saturating_add(wait.as_millis().try_into().unwrap_or(u64::MAX)))
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let time = text.trim().parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}
