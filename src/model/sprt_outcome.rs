//! A sequential test's answer, as the summary's `sprt` and in words.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::base::Notice;
use crate::stats::{Corrected, Counts, Decision, ELO_LIMIT, Population, Sprt, StopRule, Verdict};

/// Where a sequential test stands.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SprtOutcome {
    #[serde(flatten)]
    pub(crate) test: Sprt,
    pub(crate) llr: f64,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
    pub(crate) verdict: Verdict,
    pub(crate) corrected: Option<Corrected>,
    /// A fitted test's lower bound, as a loss in logistic Elo at the spread of these pairs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) missable_loss: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stopped: Option<EarlyStop>,
}

/// Where a replayed test left its bounds, if more games follow.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct EarlyStop {
    /// Counted games up to there.
    pub(crate) games: u64,
    pub(crate) llr: f64,
}

impl SprtOutcome {
    pub(crate) fn new(test: Sprt, counts: &Counts) -> Self {
        let Decision { llr, bounds: (lower, upper), verdict, .. } = StopRule::new(test).decide(counts);
        let pairs = counts.cells().try_into().ok().filter(|_| test.is_fit());
        let missable_loss =
            pairs.and_then(|pairs| Population::like(pairs).logistic_loss(-test.elo0(), test.model()));
        Self {
            test,
            llr,
            lower,
            upper,
            verdict,
            corrected: test.corrected(counts),
            missable_loss,
            stopped: None,
        }
    }

    /// Once no more games are to come, gives a fitted test that is still open its verdict, and says how.
    pub(crate) fn widen(&mut self, counts: &Counts) -> Option<Notice> {
        let (planned, wider) = (self.test, self.test.widened_for(counts)?);
        *self = Self::new(wider, counts);
        Some(Notice::TestWidened { planned: planned.elo0(), used: wider.elo0() })
    }

    /// Takes the verdict and the corrected Elo from these earlier counts, and keeps the LLR.
    pub(crate) fn stop_at(&mut self, counts: &Counts) {
        let then = Self::new(self.test, counts);
        *self = Self {
            llr: self.llr,
            stopped: Some(EarlyStop { games: counts.game_count(), llr: then.llr }),
            ..then
        };
    }

    /// For a run whose games are in doubt. Where the test stopped would give the verdict away.
    pub(super) fn withhold_verdict(&mut self) {
        (self.verdict, self.corrected, self.stopped) = (Verdict::Inconclusive, None, None);
    }

    /// The log-likelihood ratio.
    pub fn llr(&self) -> f64 {
        self.llr
    }

    /// The hypothesis accepted, if any.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The logistic Elo, corrected for the bias of stopping at a bound.
    pub fn corrected(&self) -> Option<Corrected> {
        self.corrected
    }

    pub(super) fn verdict_text(&self, engine: &str) -> String {
        let outcome = match self.verdict {
            Verdict::Inconclusive if self.llr <= self.lower || self.llr >= self.upper => {
                return "inconclusive: the LLR has reached a bound, but the games are in doubt".into();
            }
            Verdict::Inconclusive => return "inconclusive: neither bound was reached".into(),
            Verdict::H1 => "Passed",
            Verdict::H0 => "Failed",
        };
        let difference = self.corrected.and_then(|corrected| {
            let [elo, low, high] = [corrected.elo(), corrected.low(), corrected.high()].map(f64::round);
            let (way, [elo, low, high]) =
                if elo > 0.0 { ("stronger", [elo, low, high]) } else { ("weaker", [-elo, -high, -low]) };
            let range = if high < ELO_LIMIT { format!("{low} to {high}") } else { format!("at least {low}") };
            (low > 0.0).then(|| format!("{engine} is {way}, by about {elo} Elo ({range})"))
        });
        format!("{outcome} ({} accepted): {}", self.verdict, difference.unwrap_or_else(|| self.evidence()))
    }

    /// What a test that has a verdict has shown.
    pub(crate) fn evidence(&self) -> String {
        let (elo0, elo1) = (self.test.elo0(), self.test.elo1());
        let (favoured, other) = if self.verdict == Verdict::H1 { (elo1, elo0) } else { (elo0, elo1) };
        let model = self.test.model();
        format!("the games favour a lead of {favoured} {model} Elo over one of {other}{}", self.caveat())
    }

    /// What a fitted test that has passed does not show, as the end of a sentence.
    pub(crate) fn caveat(&self) -> String {
        let loss = self.missable_loss.filter(|_| self.verdict == Verdict::H1);
        loss.map(|loss| format!(", so a loss of up to about {} Elo could have been missed", loss.ceil()))
            .unwrap_or_default()
    }
}

impl Display for SprtOutcome {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let test = self.test;
        let (elo0, elo1, model) = (test.elo0(), test.elo1(), test.model());
        write!(
            out,
            "LLR {:.2} ({:.2}, {:.2}) for [{elo0}, {elo1}] {model} Elo{}",
            self.llr,
            self.lower,
            self.upper,
            test.stopping().suffix()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::SprtOutcome;
    use crate::model::Summary;
    use crate::stats::{Counts, Sprt};

    #[test]
    fn a_withheld_verdict_names_no_bound() {
        let test = Sprt::new(0.0, 5.0).unwrap();
        let mut summary = Summary::of_counts(Counts::pairs([280, 1400, 2350, 1510, 325]), Some(test));
        summary.sprt.as_mut().unwrap().stop_at(&Counts::pairs([271, 1365, 2295, 1474, 315]));
        assert!(summary.to_string().contains("crossed the upper bound"));
        summary.withhold_verdict("odd");
        assert!(!summary.to_string().contains("crossed"));
        assert!(summary.to_string().contains("has reached a bound, but the games are in doubt"));
    }

    #[test]
    fn an_open_end_of_the_interval_is_not_given_as_a_figure() {
        let mut outcome =
            SprtOutcome::new(Sprt::new(0.0, 5.0).unwrap(), &Counts::pairs([0, 100, 400, 500, 100]));
        outcome.corrected = serde_json::from_str(r#"{"elo": 90, "low": 48, "high": 1000}"#).unwrap();
        assert!(outcome.verdict_text("new").ends_with("new is stronger, by about 90 Elo (at least 48)"));
    }
}
