//! The flags that describe a sequential test.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::values::one_of;
use super::{Kind, Request, Text, finite};
use crate::base::Error;
use crate::model::gate;
use crate::stats::{Model, Sprt, StopRule, Stopping};

const DEFAULT_ERROR_RATE: f64 = 0.05;
const VERIFICATION_BOUNDS: (f64, f64) = (0.0, 5.0);
pub(crate) const NOTHING_TO_FIT: &str =
    "--sprt fit needs a length to fit the test to; add --max-time or --games";

#[derive(Clone, Debug, Default, Serialize, Deserialize, clap::Args)]
#[command(next_help_heading = "Sequential test")]
pub(crate) struct SprtFlags {
    /// Test H0: Elo = ELO0 against H1: Elo = ELO1; `fit` is the narrowest test for a loss that ends within --max-time or --games; `off` cancels a file's test
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Text<Bounds>>,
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
            sprt: Some(Text(Bounds::Given(test.elo0(), test.elo1()))),
            alpha: Some(test.alpha()),
            beta: Some(test.beta()),
            model: Some(test.model()),
            stopping: Some(test.stopping()),
        }
    }
}

impl Request {
    /// The run's test, with the defaults of its kind. A fitted one is not yet fitted to the time limit.
    pub(crate) fn sprt(&self) -> Result<Option<Sprt>, Error> {
        let bounded = |bounds| self.test.test_or(bounds, Stopping::Bounded).map(Some);
        match self.kind {
            Kind::Match | Kind::Gate if self.test.is_fit() => match self.extent.games {
                None if self.extent.max_time.is_none() => Err(Error::input(NOTHING_TO_FIT)),
                games => self.test.fitted_test(games).map(Some),
            },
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
        self.sprt.map(|_| self.test_or(gate::DEFAULT_BOUNDS, Stopping::Classic)).transpose()
    }

    /// The arguments are the defaults.
    pub(crate) fn test_or(&self, bounds: (f64, f64), stopping: Stopping) -> Result<Sprt, Error> {
        let (elo0, elo1) = match self.sprt {
            None => bounds,
            Some(Text(Bounds::Given(elo0, elo1))) => (elo0, elo1),
            Some(Text(Bounds::Fit)) => {
                return Err(Error::input(
                    "--sprt fit is for match, gate and plan; here, give --sprt ELO0,ELO1",
                ));
            }
            Some(Text(Bounds::Off)) => {
                return Err(Error::input("--sprt off is for the commands that play; here, leave it out"));
            }
        };
        let [alpha, beta] = self.error_rates();
        let test =
            Sprt::with(self.model.unwrap_or_default(), elo0, elo1, alpha, beta).map_err(Error::input)?;
        Ok(test.with_stopping(self.stopping.unwrap_or(stopping)))
    }

    pub(crate) fn is_fit(&self) -> bool {
        matches!(self.sprt, Some(Text(Bounds::Fit)))
    }

    pub(super) fn is_off(&self) -> bool {
        matches!(self.sprt, Some(Text(Bounds::Off)))
    }

    /// With no number of games, the widest.
    pub(crate) fn fitted_test(&self, games: Option<u64>) -> Result<Sprt, Error> {
        if self.stopping.is_some() || self.model == Some(Model::Logistic) {
            return Err(Error::input(
                "--sprt fit has its own stopping rule, and normalized bounds; leave out --stopping and --model",
            ));
        }
        let [alpha, beta] = self.error_rates();
        let widest = Sprt::widest_fit(alpha, beta).map_err(Error::input)?;
        let Some(games) = games else { return Ok(widest) };
        widest.fitted_to(games.div_ceil(2) as f64).ok_or_else(|| {
            let least = StopRule::new(widest).largest_games().unwrap_or_default();
            Error::input(format!("no test fits in {games} games; allow for at least {least}"))
        })
    }

    fn error_rates(&self) -> [f64; 2] {
        [self.alpha, self.beta].map(|rate| rate.unwrap_or(DEFAULT_ERROR_RATE))
    }
}

#[derive(Clone, Copy, Debug)]
enum Bounds {
    Given(f64, f64),
    Fit,
    /// Outranks the test of a lower layer, and is gone once the layers are merged.
    Off,
}

impl FromStr for Bounds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("fit") {
            return Ok(Self::Fit);
        }
        if ["off", "false"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
            return Ok(Self::Off);
        }
        let bound = |text: &str| finite(text.trim()).ok();
        let bounds = text.trim_matches(['[', ']']).split_once(',');
        bounds
            .and_then(|(elo0, elo1)| Some(Self::Given(bound(elo0)?, bound(elo1)?)))
            .ok_or("give two Elo bounds with a comma between, such as 0,5 or -5,0, or the word fit")
    }
}

impl Display for Bounds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Given(elo0, elo1) => write!(out, "{elo0},{elo1}"),
            Self::Fit => out.write_str("fit"),
            Self::Off => out.write_str("off"),
        }
    }
}
