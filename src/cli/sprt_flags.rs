//! The flags that describe a sequential test.

use crate::base::Error;
use crate::stats::{Model, Sprt};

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
}

impl SprtFlags {
    pub(super) fn test(&self) -> Result<Option<Sprt>, Error> {
        if self.sprt.is_none() && (self.alpha.is_some() || self.beta.is_some() || self.model.is_some()) {
            return Err(Error::input("--alpha, --beta and --model describe a test; add --sprt ELO0,ELO1"));
        }
        self.sprt.map(|bounds| self.test_or(bounds)).transpose()
    }

    pub(super) fn test_or(&self, default_bounds: (f64, f64)) -> Result<Sprt, Error> {
        let (elo0, elo1) = self.sprt.unwrap_or(default_bounds);
        let (alpha, beta) =
            (self.alpha.unwrap_or(DEFAULT_ERROR_RATE), self.beta.unwrap_or(DEFAULT_ERROR_RATE));
        Sprt::with(self.model.unwrap_or_default(), elo0, elo1, alpha, beta).map_err(Error::input)
    }
}

fn parse_bounds(text: &str) -> Result<(f64, f64), String> {
    let bound = |text: &str| text.trim().parse().ok();
    let bounds =
        text.trim_matches(['[', ']']).split_once(',').and_then(|(elo0, elo1)| bound(elo0).zip(bound(elo1)));
    bounds.ok_or_else(|| "give two Elo bounds with a comma between, such as 0,5 or -5,0".into())
}
