//! The sequential probability ratio test.

use serde::{Deserialize, Serialize};

use super::likelihood::Hypothesis;
use super::{Corrected, Counts, Model, StopRule, Stopping, likelihood};

/// Closer bounds drown in rounding, and would take some 10^12 games to tell apart.
const SMALLEST_GAP: f64 = 1e-3;

/// A sequential test of H0, "the first engine leads by `elo0`", against H1, "it leads by `elo1`".
///
/// Call [`decide`](Self::decide) after each pair, and stop at the first verdict that is not inconclusive.
///
/// ```
/// use chess_runner::stats::{Counts, Model, Sprt, Verdict};
///
/// let sprt = Sprt::with(Model::Logistic, 0.0, 10.0, 0.05, 0.05)?;
/// let counts = Counts::pairs([10, 16, 36, 18, 14]);
/// assert_eq!(format!("{:.2}", sprt.llr(&counts)), "0.30");
/// assert_eq!(sprt.decide(&counts), Verdict::Inconclusive);
/// # Ok::<(), chess_runner::stats::SprtError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Settings")]
pub struct Sprt {
    settings: Settings,
    hypotheses: [Hypothesis; 2],
    /// The classic rule's bounds on the LLR: `ln(beta / (1 - alpha))` and `ln((1 - beta) / alpha)`.
    pub(super) lower: f64,
    pub(super) upper: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Settings {
    model: Model,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    #[serde(default, skip_serializing_if = "Stopping::is_classic")]
    stopping: Stopping,
}

impl Serialize for Sprt {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.settings.serialize(out)
    }
}

impl TryFrom<Settings> for Sprt {
    type Error = SprtError;

    fn try_from(Settings { model, elo0, elo1, alpha, beta, stopping }: Settings) -> Result<Self, SprtError> {
        Ok(Self::with(model, elo0, elo1, alpha, beta)?.with_stopping(stopping))
    }
}

impl Sprt {
    /// A test in normalized Elo with both error rates at 0.05.
    ///
    /// # Errors
    ///
    /// As for [`with`](Self::with).
    pub fn new(elo0: f64, elo1: f64) -> Result<Self, SprtError> {
        Self::with(Model::Normalized, elo0, elo1, 0.05, 0.05)
    }

    /// A test that wrongly accepts H1 with chance `alpha`, and wrongly accepts H0 with chance `beta`.
    ///
    /// # Errors
    ///
    /// `elo1` must be at least 0.001 above `elo0`, and both within ±230 normalized or ±2000
    /// logistic Elo. `alpha` and `beta` must be positive, with a sum below 1.
    pub fn with(model: Model, elo0: f64, elo1: f64, alpha: f64, beta: f64) -> Result<Self, SprtError> {
        let refuse = |cause| Err(SprtError(cause));
        let limit = model.largest_bound();
        for elo in [elo0, elo1] {
            if !(-limit..=limit).contains(&elo) {
                return refuse(Cause::Range { model, elo, limit });
            }
        }
        if elo0 >= elo1 {
            return refuse(Cause::Order { elo0, elo1 });
        }
        // The allowance lets a gap through that is the smallest in decimal but not in binary.
        if elo1 - elo0 < SMALLEST_GAP - 1e-12 {
            return refuse(Cause::Gap { elo0, elo1 });
        }
        for (name, rate) in [("alpha", alpha), ("beta", beta)] {
            if !(rate > 0.0 && rate < 1.0) {
                return refuse(Cause::Rate { name, rate });
            }
        }
        let lower = libm::log(beta) - libm::log(1.0 - alpha);
        let upper = libm::log(1.0 - beta) - libm::log(alpha);
        if alpha + beta >= 1.0 || lower >= 0.0 || upper <= 0.0 {
            return refuse(Cause::RateSum { alpha, beta });
        }
        // Adding zero turns -0.0 into 0.0.
        let (elo0, elo1) = (elo0 + 0.0, elo1 + 0.0);
        Ok(Self {
            settings: Settings { model, elo0, elo1, alpha, beta, stopping: Stopping::Classic },
            hypotheses: [elo0, elo1].map(|elo| Hypothesis::new(model, elo)),
            lower,
            upper,
        })
    }

    /// This test under another stopping rule.
    ///
    /// ```
    /// use chess_runner::stats::{Sprt, Stopping, Verdict};
    /// use chess_runner::{Engine, Match};
    ///
    /// let test = Sprt::new(0.0, 10.0)?.with_stopping(Stopping::Bounded);
    /// let summary = Match::new(Engine::builtin("v2")?, Engine::builtin("random")?).sprt(test).nodes(200).seed(1).run()?;
    /// assert_eq!(summary.sprt().unwrap().verdict(), Verdict::H1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub const fn with_stopping(mut self, stopping: Stopping) -> Self {
        self.settings.stopping = stopping;
        self
    }

    /// When the test stops: [`Stopping::Classic`] unless another rule was chosen.
    pub const fn stopping(&self) -> Stopping {
        self.settings.stopping
    }

    /// The scale of [`elo0`](Self::elo0) and [`elo1`](Self::elo1).
    pub const fn model(&self) -> Model {
        self.settings.model
    }

    /// The lead under H0.
    pub const fn elo0(&self) -> f64 {
        self.settings.elo0
    }

    /// The lead under H1.
    pub const fn elo1(&self) -> f64 {
        self.settings.elo1
    }

    /// The chance of accepting H1 when H0 is true.
    pub const fn alpha(&self) -> f64 {
        self.settings.alpha
    }

    /// The chance of accepting H0 when H1 is true.
    pub const fn beta(&self) -> f64 {
        self.settings.beta
    }

    /// The generalized log-likelihood ratio of H1 to H0: always finite, and 0 without games.
    ///
    /// It allocates nothing and depends on nothing but the test and the counts.
    pub fn llr(&self, counts: &Counts) -> f64 {
        if counts.game_count() == 0 {
            return 0.0;
        }
        likelihood::llr(counts, self.hypotheses) + 0.0
    }

    /// What these counts decide, under the test's own [`stopping`](Self::stopping) rule.
    pub fn decide(&self, counts: &Counts) -> Verdict {
        StopRule::new(*self).decide(counts).verdict
    }

    /// The logistic Elo difference, freed of the bias that comes from stopping on a streak.
    /// It allows for the test's own [`stopping`](Self::stopping) rule.
    ///
    /// `None` if all results are alike, for a score outside 10% to 90%, and when the bounds are so far
    /// from the counts that the estimate itself would pass ±1000.
    pub fn corrected(&self, counts: &Counts) -> Option<Corrected> {
        Corrected::estimate(self, counts)
    }
}

/// Why a test's settings were refused. The message names the cure.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(transparent)]
pub struct SprtError(Cause);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
enum Cause {
    #[error("the SPRT bound {elo} is out of range; give {model} Elo from -{limit} to {limit}")]
    Range { model: Model, elo: f64, limit: f64 },
    #[error(
        "the SPRT needs elo0 below elo1, but got {elo0},{elo1}; give two different bounds, the lower first, as in 0,5"
    )]
    Order { elo0: f64, elo1: f64 },
    #[error(
        "the SPRT bounds {elo0},{elo1} are too close to tell apart; put them at least {SMALLEST_GAP} apart"
    )]
    Gap { elo0: f64, elo1: f64 },
    #[error("{name} is {rate}, which is not an error rate; give a number above 0 and below 1, such as 0.05")]
    Rate { name: &'static str, rate: f64 },
    #[error(
        "alpha {alpha} and beta {beta} would end the SPRT before its first game; lower them until their sum is below 1"
    )]
    RateSum { alpha: f64, beta: f64 },
}

/// What a test has decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
pub enum Verdict {
    /// The lead is `elo1` rather than `elo0`: the candidate passes.
    H1,
    /// The lead is `elo0` rather than `elo1`: the candidate fails.
    H0,
    /// The games so far do not decide.
    #[serde(rename = "inconclusive")]
    #[strum(to_string = "inconclusive")]
    Inconclusive,
}
