//! The flags that describe a sequential test.

use crate::base::Error;
use crate::model::gate;
use crate::stats::{Model, Sprt, Stopping};

const DEFAULT_ERROR_RATE: f64 = 0.05;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Sequential test")]
pub(super) struct SprtFlags {
    /// Test H0: Elo = ELO0 against H1: Elo = ELO1
    #[arg(long, value_name = "ELO0,ELO1", value_parser = parse_bounds, allow_hyphen_values = true)]
    sprt: Option<(f64, f64)>,
    /// The chance of accepting H1 when H0 is true [default: 0.05]
    #[arg(long)]
    alpha: Option<f64>,
    /// The chance of accepting H0 when H1 is true [default: 0.05]
    #[arg(long)]
    beta: Option<f64>,
    /// The Elo scale of the bounds [default: normalized]
    #[arg(long, value_name = "normalized|logistic")]
    model: Option<Model>,
    /// When to stop: a bounded test has a longest length, and ends a rout early [default: classic; bounded in gate and tune]
    #[arg(long, value_name = "classic|bounded", value_parser = parse_stopping)]
    pub(super) stopping: Option<Stopping>,
}

impl SprtFlags {
    pub(super) fn test(&self) -> Result<Option<Sprt>, Error> {
        let test = self.given_test()?;
        if test.is_none() && self.stopping.is_some() {
            return Err(Error::input("--stopping says when a test stops; add --sprt ELO0,ELO1"));
        }
        Ok(test)
    }

    /// As `test`, but `--stopping` may stand alone, for a test that is stored elsewhere.
    pub(super) fn given_test(&self) -> Result<Option<Sprt>, Error> {
        if self.sprt.is_none() && (self.alpha.is_some() || self.beta.is_some() || self.model.is_some()) {
            return Err(Error::input("--alpha, --beta and --model describe a test; add --sprt ELO0,ELO1"));
        }
        self.sprt.map(|bounds| self.test_or(bounds)).transpose()
    }

    /// A gate is bounded by default, because a CI job needs a known end.
    pub(super) fn gate_test(&self) -> Result<Sprt, Error> {
        self.bounded_test(gate::DEFAULT_BOUNDS)
    }

    pub(super) fn bounded_test(&self, default_bounds: (f64, f64)) -> Result<Sprt, Error> {
        Ok(self.test_or(default_bounds)?.with_stopping(self.stopping.unwrap_or(Stopping::Bounded)))
    }

    pub(super) fn test_or(&self, default_bounds: (f64, f64)) -> Result<Sprt, Error> {
        let (elo0, elo1) = self.sprt.unwrap_or(default_bounds);
        let (alpha, beta) =
            (self.alpha.unwrap_or(DEFAULT_ERROR_RATE), self.beta.unwrap_or(DEFAULT_ERROR_RATE));
        let test =
            Sprt::with(self.model.unwrap_or_default(), elo0, elo1, alpha, beta).map_err(Error::input)?;
        Ok(test.with_stopping(self.stopping.unwrap_or_default()))
    }
}

fn parse_stopping(text: &str) -> Result<Stopping, String> {
    match text.to_ascii_lowercase().as_str() {
        "classic" => Ok(Stopping::Classic),
        "bounded" => Ok(Stopping::Bounded),
        _ => Err("use `classic` or `bounded`".into()),
    }
}

fn parse_bounds(text: &str) -> Result<(f64, f64), String> {
    let bound = |text: &str| text.trim().parse().ok();
    let bounds =
        text.trim_matches(['[', ']']).split_once(',').and_then(|(elo0, elo1)| bound(elo0).zip(bound(elo1)));
    bounds.ok_or_else(|| "give two Elo bounds with a comma between, such as 0,5 or -5,0".into())
}
