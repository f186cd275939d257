//! The flags that describe a sequential test.

use serde::{Deserialize, Serialize};

use super::values::one_of;
use super::{Kind, Request, finite};
use crate::base::Error;
use crate::model::gate;
use crate::stats::{Model, Sprt, Stopping};

const DEFAULT_ERROR_RATE: f64 = 0.05;
const VERIFICATION_BOUNDS: (f64, f64) = (0.0, 5.0);

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Sequential test")]
pub(crate) struct SprtFlags {
    /// Test H0: Elo = ELO0 against H1: Elo = ELO1
    #[arg(long, value_name = "ELO0,ELO1", value_parser = parse_bounds, allow_hyphen_values = true)]
    sprt: Option<(f64, f64)>,
    /// The chance of accepting H1 when H0 is true [default: 0.05]
    #[arg(long, value_parser = finite)]
    alpha: Option<f64>,
    /// The chance of accepting H0 when H1 is true [default: 0.05]
    #[arg(long, value_parser = finite)]
    beta: Option<f64>,
    /// The Elo scale of the bounds [default: normalized]
    #[arg(long, value_name = "normalized|logistic")]
    model: Option<Model>,
    /// When to stop: a bounded test has a longest length, and ends a rout early [default: classic; bounded in gate and tune]
    #[arg(long, value_name = "RULE", ignore_case = true, value_parser = one_of::<Stopping>(&["classic", "bounded"]))]
    pub(crate) stopping: Option<Stopping>,
}

impl From<Sprt> for SprtFlags {
    fn from(test: Sprt) -> Self {
        Self {
            sprt: Some((test.elo0(), test.elo1())),
            alpha: Some(test.alpha()),
            beta: Some(test.beta()),
            model: Some(test.model()),
            stopping: Some(test.stopping()),
        }
    }
}

impl Request {
    /// The run's test, with the defaults of its kind.
    pub(crate) fn sprt(&self) -> Result<Option<Sprt>, Error> {
        let bounded = |bounds| self.test.test_or(bounds, Stopping::Bounded).map(Some);
        match self.kind {
            // A CI job needs a known end.
            Kind::Gate => bounded(gate::DEFAULT_BOUNDS),
            Kind::Tune if self.tuning.verify || self.test.sprt.is_some() => bounded(VERIFICATION_BOUNDS),
            _ => self.test.test(),
        }
    }
}

impl SprtFlags {
    pub(crate) fn test(&self) -> Result<Option<Sprt>, Error> {
        let test = self.given_test()?;
        if test.is_none() && self.stopping.is_some() {
            return Err(Error::input("--stopping says when a test stops; add --sprt ELO0,ELO1"));
        }
        Ok(test)
    }

    /// As `test`, but `--stopping` may stand alone, for a test that is stored elsewhere.
    pub(crate) fn given_test(&self) -> Result<Option<Sprt>, Error> {
        if self.sprt.is_none() && (self.alpha.is_some() || self.beta.is_some() || self.model.is_some()) {
            return Err(Error::input("--alpha, --beta and --model describe a test; add --sprt ELO0,ELO1"));
        }
        self.sprt.map(|bounds| self.test_or(bounds, Stopping::Classic)).transpose()
    }

    /// The arguments are the defaults.
    pub(crate) fn test_or(&self, bounds: (f64, f64), stopping: Stopping) -> Result<Sprt, Error> {
        let (elo0, elo1) = self.sprt.unwrap_or(bounds);
        let (alpha, beta) =
            (self.alpha.unwrap_or(DEFAULT_ERROR_RATE), self.beta.unwrap_or(DEFAULT_ERROR_RATE));
        let test =
            Sprt::with(self.model.unwrap_or_default(), elo0, elo1, alpha, beta).map_err(Error::input)?;
        Ok(test.with_stopping(self.stopping.unwrap_or(stopping)))
    }
}

fn parse_bounds(text: &str) -> Result<(f64, f64), String> {
    let bound = |text: &str| finite(text.trim()).ok();
    let bounds =
        text.trim_matches(['[', ']']).split_once(',').and_then(|(elo0, elo1)| bound(elo0).zip(bound(elo1)));
    bounds.ok_or_else(|| "give two Elo bounds with a comma between, such as 0,5 or -5,0".into())
}
