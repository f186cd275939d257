//! Time controls and the other limits that an engine plays under.

use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::Seconds;

/// A side has used about this much of its clock, and made this many moves, when a usual game ends.
const CLOCK_USED: f64 = 0.95;
const USUAL_MOVES: f64 = 70.0;

const MOST_STAGES: usize = 3;

/// `[MOVES/][MIN:]SECONDS[+INC]` for each stage, with commas between, or `inf` for no clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct TimeControl {
    stages: [Stage; MOST_STAGES],
    count: usize,
}

/// Only the last can be without moves. With them, the last comes again and again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stage {
    pub(crate) moves: Option<u32>,
    pub(crate) base: Seconds,
    pub(crate) increment: Seconds,
}

impl FromStr for TimeControl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut control = Self { stages: Default::default(), count: 0 };
        if matches!(text, "inf" | "infinite") {
            return Ok(control);
        }
        let refused = |cure: &str| format!("`{text}` is not a time control; {cure}");
        for (previous, part) in [""].into_iter().chain(text.split(',')).zip(text.split(',')) {
            if control.count == MOST_STAGES {
                return Err(refused(&format!("give at most {MOST_STAGES} stages")));
            }
            // A comma may be a decimal one, as in `8,5+1` and `40/8+0,08`.
            let is_decimal = |stage: &Stage| stage.moves.is_none() || is_fraction(previous, part);
            if control.stages().last().is_some_and(is_decimal) {
                return Err(refused("write decimals with a point, and stages as in 40/90:00+30,30:00+30"));
            }
            control.stages[control.count] = parse_stage(part.trim()).ok_or_else(|| {
                refused("write [MOVES/][MIN:]SECONDS[+INC], such as 8+0.08 or 40/2:30, for each stage")
            })?;
            control.count += 1;
        }
        Ok(control)
    }
}

impl TimeControl {
    /// Empty if there is no clock.
    pub(crate) fn stages(&self) -> &[Stage] {
        &self.stages[..self.count]
    }

    /// Each stage in these words, with `separator` between.
    pub(crate) fn joined(&self, separator: &str, words: impl Fn(&Stage) -> String) -> String {
        self.stages().iter().map(words).collect::<Vec<_>>().join(separator)
    }

    /// What a side's clock gains for its move of this number, from 1: the increment, and the time of a stage
    /// that then begins.
    pub(crate) fn gain_at(&self, mut number: u32) -> Duration {
        for (place, stage) in self.stages().iter().enumerate() {
            match (stage.moves, self.stages().get(place + 1)) {
                (Some(moves), Some(_)) if number > moves => number -= moves,
                (Some(moves), next) if number.is_multiple_of(moves) => {
                    return stage.increment.get() + next.unwrap_or(stage).base.get();
                }
                _ => return stage.increment.get(),
            }
        }
        Duration::ZERO
    }

    /// How long one side thinks in a usual game.
    pub(crate) fn usual_seconds(self) -> Option<f64> {
        let (mut moves_left, mut seconds) = (USUAL_MOVES, None);
        for (place, Stage { moves, base, increment }) in self.stages().iter().enumerate() {
            let length = moves.map(f64::from);
            let made =
                length.filter(|_| place + 1 < self.count).map_or(moves_left, |length| length.min(moves_left));
            let periods = length.map_or(CLOCK_USED * made / USUAL_MOVES, |length| made / length);
            *seconds.get_or_insert(0.0) +=
                periods * base.get().as_secs_f64() + made * increment.get().as_secs_f64();
            moves_left -= made;
        }
        seconds
    }
}

/// Whether what follows a stage and a comma could be the decimals of its increment.
fn is_fraction(stage: &str, text: &str) -> bool {
    let is_short = text.len() <= 2 || text.starts_with('0') || stage.ends_with("+0");
    stage.contains('+') && text.bytes().all(|byte| byte.is_ascii_digit()) && is_short
}

fn parse_stage(text: &str) -> Option<Stage> {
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
    (base.get() + increment.get() > Duration::ZERO).then_some(Stage { moves, base, increment })
}

impl Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(moves) = self.moves {
            write!(out, "{moves}/")?;
        }
        write!(out, "{}", self.base)?;
        if self.increment.get().is_zero() { Ok(()) } else { write!(out, "+{}", self.increment) }
    }
}

impl Display for TimeControl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if self.count == 0 { "inf".into() } else { self.joined(",", Stage::to_string) };
        // The increment keeps a short last stage from being read as decimals.
        let is_short = text.rsplit_once(',').is_some_and(|(rest, last)| is_fraction(rest, last));
        write!(out, "{text}{}", if is_short { "+0" } else { "" })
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
        let scale_stage =
            |stage: Stage| Stage { base: scale(stage.base), increment: scale(stage.increment), ..stage };
        let tc = self.tc.map(|tc| TimeControl { stages: tc.stages.map(scale_stage), ..tc });
        Self { tc, st: self.st.map(scale), ..self }
    }

    /// The time control, unless it is `inf`.
    pub(crate) fn clock(&self) -> Option<&TimeControl> {
        self.tc.as_ref().filter(|tc| tc.count > 0)
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.st.is_some() || self.clock().is_some()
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
            self.clock().map(TimeControl::to_string),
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
            ("40/90:00+30,30:00+30", "40/5400+30,1800+30"),
            ("40/90:00+0,30:00+30", "40/5400,1800+30"),
            ("40/60+1,0:30", "40/60+1,30+0"),
            ("40/2:00, 20/60, 15+1", "40/120,20/60,15+1"),
        ];
        for (text, normal) in forms {
            assert_eq!(text.parse::<TimeControl>().unwrap().to_string(), normal);
        }
    }

    #[test]
    fn a_clock_gains_its_stages_increment_and_the_next_stages_time() {
        let control: TimeControl = "2/60+1,2/30+2".parse().unwrap();
        assert_eq!([1, 2, 3, 4, 5, 6].map(|number| control.gain_at(number).as_secs()), [1, 31, 2, 32, 2, 32]);
    }

    #[test]
    fn refuses_malformed_forms() {
        for text in ["", "0", "0+0", "-1/60", "40/", "8+", "+1", "8+-1", "1:2:3", "8,5+1", "nan", "1e99"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
        for text in
            ["40/60,", "40/60,inf", "60,40/60", "1/1,1/1,1/1,1", "40/8+0,08", "40/8+1,5", "40/8+0,125"]
        {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }
}
