//! Time controls and the other limits that an engine plays under.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Seconds;

/// A side has used about this much of its clock, and made this many moves, when a usual game ends.
const CLOCK_USED: f64 = 0.95;
const USUAL_MOVES: f64 = 70.0;

/// `[MOVES/][MIN:]SECONDS[+INC]`, or `inf` for no clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum TimeControl {
    Unlimited,
    Clock { moves: Option<u32>, base: Seconds, increment: Seconds },
}

impl FromStr for TimeControl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if matches!(text, "inf" | "infinite") {
            return Ok(Self::Unlimited);
        }
        parse_clock(text).ok_or_else(|| {
            format!(
                "`{text}` is not a time control; write [MOVES/][MIN:]SECONDS[+INC], such as 8+0.08 or 40/2:30"
            )
        })
    }
}

impl TimeControl {
    /// How long one side thinks in a usual game.
    pub(crate) fn usual_seconds(self) -> Option<f64> {
        let Self::Clock { moves, base, increment } = self else { return None };
        let periods = moves.map_or(CLOCK_USED, |moves| USUAL_MOVES / f64::from(moves));
        Some(periods * base.get().as_secs_f64() + USUAL_MOVES * increment.get().as_secs_f64())
    }
}

fn parse_clock(text: &str) -> Option<TimeControl> {
    let (moves, rest) = match text.split_once('/') {
        Some(("inf" | "infinite", rest)) => (None, rest),
        Some((moves, rest)) => (Some(moves.parse().ok()?).filter(|&moves| moves > 0), rest),
        None => (None, text),
    };
    let (base, increment) = rest.split_once('+').unwrap_or((rest, "0"));
    let (minutes, seconds) = base.split_once(':').unwrap_or(("0", base));
    let minutes = Duration::from_secs(u64::from(minutes.parse::<u16>().ok()?) * 60);
    let base = Seconds::from(minutes + seconds.parse::<Seconds>().ok()?.get());
    let increment: Seconds = increment.parse().ok()?;
    (base.get() + increment.get() > Duration::ZERO).then_some(TimeControl::Clock { moves, base, increment })
}

impl Display for TimeControl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Clock { moves, base, increment } = self else { return out.write_str("inf") };
        if let Some(moves) = moves {
            write!(out, "{moves}/")?;
        }
        write!(out, "{base}")?;
        if increment.get().is_zero() { Ok(()) } else { write!(out, "+{increment}") }
    }
}

impl TryFrom<String> for TimeControl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<TimeControl> for String {
    fn from(control: TimeControl) -> Self {
        control.to_string()
    }
}

/// All of one engine's limits. They combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EngineLimits {
    pub(crate) tc: Option<TimeControl>,
    pub(crate) st: Option<Seconds>,
    pub(crate) nodes: Option<u64>,
    pub(crate) soft_nodes: Option<u64>,
    pub(crate) depth: Option<u32>,
    pub(crate) time_margin: Option<Seconds>,
}

impl EngineLimits {
    /// These limits, with those that are absent taken from `fallback`.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            tc: self.tc.or(fallback.tc),
            st: self.st.or(fallback.st),
            nodes: self.nodes.or(fallback.nodes),
            soft_nodes: self.soft_nodes.or(fallback.soft_nodes),
            depth: self.depth.or(fallback.depth),
            time_margin: self.time_margin.or(fallback.time_margin),
        }
    }

    /// For a machine that needs `factor` times as long for the same search.
    pub(crate) fn with_times_scaled(self, factor: f64) -> Self {
        let scale = |time: Seconds| Seconds::from(time.get().mul_f64(factor));
        let tc = self.tc.map(|tc| match tc {
            TimeControl::Clock { moves, base, increment } => {
                TimeControl::Clock { moves, base: scale(base), increment: scale(increment) }
            }
            TimeControl::Unlimited => tc,
        });
        Self { tc, st: self.st.map(scale), ..self }
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.st.is_some() || matches!(self.tc, Some(TimeControl::Clock { .. }))
    }

    pub(crate) fn limits_search(&self) -> bool {
        self.is_timed() || self.limits_work()
    }

    fn limits_work(&self) -> bool {
        self.nodes.is_some() || self.soft_nodes.is_some() || self.depth.is_some()
    }

    /// How long the engine thinks in a usual game, if time alone decides that.
    pub(crate) fn usual_seconds(&self) -> Option<f64> {
        let by_move = self.st.map(|time| USUAL_MOVES * time.get().as_secs_f64());
        let limits = self.tc.and_then(TimeControl::usual_seconds).into_iter().chain(by_move);
        limits.reduce(f64::min).filter(|_| !self.limits_work())
    }
}

impl Display for EngineLimits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.tc.filter(|tc| *tc != TimeControl::Unlimited).map(|tc| tc.to_string()),
            self.st.map(|seconds| format!("{seconds} s a move")),
            self.nodes.map(|nodes| format!("{nodes} nodes")),
            self.soft_nodes.map(|nodes| format!("{nodes} soft nodes")),
            self.depth.map(|depth| format!("depth {depth}")),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if parts.is_empty() { out.write_str("no limit") } else { out.write_str(&parts.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form() {
        let forms = [
            ("8+0.08", "8+0.08"),
            ("40/2:30", "40/150"),
            ("0+1", "0+1"),
            ("40/1:00+0.5", "40/60+0.5"),
            ("inf", "inf"),
        ];
        for (text, normal) in forms {
            assert_eq!(text.parse::<TimeControl>().unwrap().to_string(), normal);
        }
    }

    #[test]
    fn refuses_malformed_forms() {
        for text in ["", "0", "0+0", "-1/60", "40/", "8+", "+1", "8+-1", "1:2:3", "8,5+1", "nan", "1e99"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }
}
