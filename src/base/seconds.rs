//! Durations as users write them.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Longer than any run, and short enough that no sum with an `Instant` overflows.
const LONGEST: Duration = Duration::from_secs(1_000_000_000);

/// A duration that reads as `90`, `0.5s`, `250ms`, `45m`, `2h` or `3d`, and is stored in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub(crate) struct Seconds(Duration);

impl Seconds {
    pub(crate) const fn whole(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    pub(crate) fn get(self) -> Duration {
        self.0
    }

    /// Like `parse`, for limits that zero would make senseless.
    pub(crate) fn positive(text: &str) -> Result<Self, String> {
        let seconds: Self = text.parse()?;
        if seconds.0.is_zero() {
            Err(format!("`{text}` is no time at all; give more than 0"))
        } else {
            Ok(seconds)
        }
    }
}

impl From<Duration> for Seconds {
    fn from(duration: Duration) -> Self {
        Self(duration.min(LONGEST))
    }
}

impl From<Seconds> for f64 {
    fn from(seconds: Seconds) -> Self {
        seconds.0.as_nanos() as f64 / 1e9
    }
}

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|duration| *duration <= LONGEST)
            .map(Self)
            .ok_or_else(|| format!("{seconds} is not between 0 and {} seconds", LONGEST.as_secs()))
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a time; write it like 90s, 45m, 2h or 0.5");
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let scale = match unit {
            "ms" => 0.001,
            "" | "s" => 1.0,
            "m" | "min" => 60.0,
            "h" => 3600.0,
            "d" => 86_400.0,
            _ => return Err(invalid()),
        };
        Self::try_from(number.trim().parse::<f64>().map_err(|_| invalid())? * scale)
    }
}

impl Display for Seconds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", f64::from(*self))
    }
}

/// A time as the records hold it. Figures from a live run are rounded alike, to equal those from its files.
pub(crate) fn nearest_millisecond(time: Duration) -> u64 {
    time.as_secs() * 1000 + u64::from(time.subsec_micros() + 500) / 1000
}

/// A duration to about two figures, for people.
pub(crate) fn roughly(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.1} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_unit() {
        for (text, millis) in
            [("90", 90_000), ("0.08", 80), ("250ms", 250), ("45m", 2_700_000), ("1.5h", 5_400_000)]
        {
            assert_eq!(text.parse::<Seconds>().unwrap().get(), Duration::from_millis(millis), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_time() {
        for text in ["", "-1", "nan", "inf", "1e400", "5 weeks", "1,5", "99999999999999"] {
            assert!(text.parse::<Seconds>().is_err(), "{text}");
        }
    }
}
