//! What a tuning found.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::base::count;
use crate::stats::binomial_tail;
use crate::stats::spsa::{Estimate, Parameter};

/// A parameter that does nothing counts as moved this often.
pub(crate) const CHANCE: f64 = 0.05;
/// How far chance moves a parameter, in standard deviations.
const CHANCE_LIMIT: f64 = 1.96;
const SHOWN_PARAMETERS: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TuningFigures {
    pub(crate) parameters: Vec<TunedParameter>,
    /// The games played so far, and those planned. Neither counts the verification.
    pub(crate) games: u64,
    pub(crate) planned_games: u64,
    pub(crate) lag: u64,
    /// The first few.
    pub(crate) faults: Vec<TuningFault>,
    /// The games showed the result to be weaker than the start, so each value is the start's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rejected: bool,
    #[serde(skip)]
    pub(crate) path: TuningPath,
}

/// Each point has the games so far, and every parameter's `theta`.
pub(crate) type TuningPath = Vec<(u64, Vec<f64>)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TunedParameter {
    pub(crate) name: String,
    pub(crate) start: f64,
    pub(crate) value: f64,
    #[serde(skip)]
    setting: Option<f64>,
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) at_bound: bool,
    /// How far chance alone can move it.
    pub(crate) chance: f64,
    pub(crate) moved: bool,
}

/// A crash, a stall or an illegal move, with the values of the side at fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TuningFault {
    pub(crate) game: u64,
    pub(crate) values: BTreeMap<String, f64>,
}

impl TunedParameter {
    pub(crate) fn new((parameter, estimate): (&Parameter, Estimate)) -> Self {
        let (&Parameter { start, min, max, .. }, Estimate { value, noise, at_bound, .. }) =
            (parameter, estimate);
        let (name, setting, chance) =
            (parameter.name.clone(), Some(parameter.setting(value, 0.5)), CHANCE_LIMIT * noise);
        Self {
            name,
            start,
            value,
            setting,
            min,
            max,
            at_bound,
            chance,
            moved: chance > 0.0 && (value - start).abs() > chance,
        }
    }

    pub(crate) fn at_start(parameter: &Parameter) -> Self {
        let start = parameter.start;
        Self::new((parameter, Estimate { theta: start, value: start, noise: 0.0, at_bound: false }))
    }

    /// What the engine is given: an integer's value, rounded. JSON does not say which are integers.
    pub(crate) fn setting(&self) -> f64 {
        self.setting.unwrap_or(self.value)
    }

    pub(crate) fn has_moved_to_a_bound(&self) -> bool {
        self.moved && self.at_bound && (self.value > self.start) == (self.value > self.min.midpoint(self.max))
    }

    /// The parameter's move, in units of `chance`, so that parameters of any scale compare.
    pub(crate) fn strength(&self) -> f64 {
        if self.chance > 0.0 { (self.value - self.start).abs() / self.chance } else { 0.0 }
    }

    /// With as many decimals as its range calls for.
    pub(crate) fn shown(&self, number: f64) -> String {
        let scale = (self.max - self.min).min(10.0 * self.start.abs().max(self.value.abs())).max(1e-6);
        let text = format!("{number:.*}", (3.0 - scale.log10().floor()).clamp(1.0, 9.0) as usize);
        match text.trim_end_matches('0').trim_end_matches('.') {
            "-0" => "0".into(),
            text => text.into(),
        }
    }
}

impl TuningFigures {
    /// Each with its place, the largest movers first.
    pub(crate) fn by_strength(&self) -> Vec<(usize, &TunedParameter)> {
        let mut parameters: Vec<_> = self.parameters.iter().enumerate().collect();
        parameters.sort_by(|(_, a), (_, b)| b.strength().total_cmp(&a.strength()));
        parameters
    }

    pub(crate) fn moved(&self) -> u64 {
        self.parameters.iter().filter(|parameter| parameter.moved).count() as u64
    }

    /// Whether more of them moved than chance explains, or one moved further than the luckiest would.
    pub(crate) fn shows_progress(&self) -> bool {
        let all = self.parameters.len() as u64;
        let limit = Normal::standard().inverse_cdf(1.0 - CHANCE / 2.0 / all as f64) / CHANCE_LIMIT;
        binomial_tail(self.moved(), all, CHANCE) < CHANCE
            || self.parameters.iter().any(|parameter| parameter.strength() > limit)
    }

    pub(super) fn line(&self) -> String {
        if self.rejected {
            return format!("{} games; the result lost to the start, so the start values stand", self.games);
        }
        let (all, moved) = (count(self.parameters.len() as u64, "parameter"), self.moved());
        format!(
            "{} of {} games; {moved} of {all} moved further than chance would move them",
            self.games, self.planned_games
        )
    }
}

/// The table of the largest movers.
impl Display for TuningFigures {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.rejected {
            return Ok(());
        }
        let shown = &self.by_strength()[..self.parameters.len().min(SHOWN_PARAMETERS)];
        let width = shown.iter().map(|(_, parameter)| parameter.name.chars().count()).fold(9, usize::max);
        writeln!(out, "{:<width$} {:>10} {:>10} {:>10}", "Parameter", "Start", "Value", "Chance")?;
        for (_, parameter) in shown {
            let [start, value, chance] =
                [parameter.start, parameter.value, parameter.chance].map(|number| parameter.shown(number));
            let moved = if parameter.moved { "  moved" } else { "" };
            let bound = if parameter.at_bound { "  at a bound" } else { "" };
            writeln!(
                out,
                "{:<width$} {start:>10} {value:>10} {:>10}{moved}{bound}",
                parameter.name,
                format!("+/- {chance}")
            )?;
        }
        match self.parameters.len() - shown.len() {
            0 => Ok(()),
            more => writeln!(out, "and {more} more, in the report"),
        }
    }
}
