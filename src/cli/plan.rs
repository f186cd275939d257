//! `runner plan`.

use serde::Serialize;

use super::output;
use super::stats::parse_counts;
use crate::base::{Error, roughly};
use crate::model::gate::DEFAULT_BOUNDS;
use crate::run::request::{SprtFlags, finite};
use crate::stats::{Counts, Forecast, Model, Population, Sprt, StopRule, Stopping};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The true difference, on the test's scale [default: midway between the bounds, the costliest case]
    #[arg(long, value_name = "X", value_parser = finite, allow_hyphen_values = true)]
    elo: Option<f64>,
    /// Games a second, to turn games into time
    #[arg(long, value_name = "GAMES", value_parser = positive)]
    rate: Option<f64>,
    /// An earlier run's pair counts on the same book; their spread matters to a logistic test
    #[arg(long, value_name = "A,B,C,D,E", value_parser = parse_counts)]
    counts: Option<Counts>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sprt: SprtFlags,
}

#[derive(Serialize)]
struct Plan {
    #[serde(flatten)]
    test: Sprt,
    elo: f64,
    expected_games: u64,
    pass_probability: f64,
    expected_seconds: Option<f64>,
    #[serde(flatten)]
    longest: Option<Longest>,
}

/// The length by which a bounded test has ended.
#[derive(Clone, Copy, Serialize)]
struct Longest {
    largest_games: u64,
    largest_seconds: Option<f64>,
    /// With pairs spread as expected, which shortens only a logistic test.
    largest_games_at_spread: u64,
}

impl Longest {
    fn new(test: Sprt, spread: &Population, rate: Option<f64>) -> Option<Self> {
        let rule = StopRule::new(test);
        let largest_games = rule.largest_games()?;
        Some(Self {
            largest_games,
            largest_seconds: rate.map(|rate| largest_games as f64 / rate),
            largest_games_at_spread: rule.largest_games_for(spread)?,
        })
    }

    fn text(&self, model: Model, rate: Option<f64>) -> String {
        let length = |games: u64| match rate {
            Some(rate) => format!("{games} games ({})", roughly(games as f64 / rate)),
            None => format!("{games} games"),
        };
        let (largest, at_spread) = (length(self.largest_games), length(self.largest_games_at_spread));
        match model {
            Model::Normalized => format!("The test ends within {largest}\n"),
            Model::Logistic => format!(
                "The test ends within about {at_spread} at this spread of results, and within {largest} at any\n"
            ),
        }
    }
}

pub(super) fn run(args: &Args) -> Result<(), Error> {
    let test = args.sprt.test_or(DEFAULT_BOUNDS, Stopping::Classic)?;
    let spread = match args.counts.map(|counts| counts.cells().try_into()) {
        None => Population::TYPICAL,
        Some(Ok(pairs)) => Population::like(pairs),
        Some(Err(_)) => return Err(Error::input("--counts needs the five counts of pairs")),
    };
    let longest = Longest::new(test, &spread, args.rate);
    let plan = |elo| {
        let Forecast { expected_games, pass_probability } = Forecast::new(&test, &spread, elo);
        let expected_seconds = args.rate.map(|rate| expected_games / rate);
        Plan {
            test,
            elo,
            expected_games: expected_games.round() as u64,
            pass_probability,
            expected_seconds,
            longest,
        }
    };
    let (elo0, elo1) = (test.elo0(), test.elo1());
    let midway = (elo0 + elo1) / 2.0;
    if args.json {
        return output::print_json(&plan(args.elo.unwrap_or(midway)));
    }
    let rule = if test.stopping().is_classic() { "" } else { ", bounded" };
    let mut text = format!(
        "SPRT [{elo0}, {elo1}] {} Elo, alpha {}, beta {}{rule}\n",
        test.model(),
        test.alpha(),
        test.beta()
    );
    text += &format!(
        "{:>10} {:>16} {:>18}{}\n",
        "True Elo",
        "Expected games",
        "Chance of passing",
        args.rate.map_or("", |_| "  Expected time")
    );
    let cases = args.elo.map_or_else(
        || vec![elo0 - (elo1 - elo0), elo0, midway, elo1, elo1 + (elo1 - elo0)],
        |elo| vec![elo],
    );
    for Plan { elo, expected_games, pass_probability, expected_seconds, .. } in cases.into_iter().map(plan) {
        let time = expected_seconds.map(|seconds| format!("{:>15}", roughly(seconds))).unwrap_or_default();
        text += &format!("{elo:>10.2} {expected_games:>16} {:>17.1}%{time}\n", 100.0 * pass_probability);
    }
    text.extend(longest.map(|longest| longest.text(test.model(), args.rate)));
    output::print(text)
}

fn positive(text: &str) -> Result<f64, String> {
    finite(text).ok().filter(|&number| number >= 1e-9).ok_or_else(|| "give a number above 0".into())
}
