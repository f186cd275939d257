//! `runner plan`.

use serde::Serialize;

use super::output;
use super::stats::parse_counts;
use crate::base::{Error, Seconds, roughly};
use crate::model::gate::DEFAULT_BOUNDS;
use crate::referee::TimeControl;
use crate::run::FITTED_SHARE;
use crate::run::request::{NOTHING_TO_FIT, SprtFlags, finite};
use crate::stats::{Counts, Forecast, Model, Population, Reach, Sprt, StopRule, Stopping};
use crate::workers::physical_cores;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The true difference, on the test's scale [default: midway between the bounds, the costliest case]
    #[arg(long, value_name = "X", value_parser = finite, allow_hyphen_values = true)]
    elo: Option<f64>,
    /// Games a second, to turn games into time
    #[arg(long, value_name = "GAMES", value_parser = positive)]
    rate: Option<f64>,
    /// In place of --rate: the clock of the games, such as 8+0.08
    #[arg(long, value_name = "[MOVES/][MIN:]SECONDS[+INC],...", conflicts_with = "rate")]
    tc: Option<TimeControl>,
    /// With --tc: the cores that play, a game on each [default: this machine's]
    #[arg(long, value_name = "N", requires = "tc", conflicts_with = "rate", value_parser = clap::value_parser!(u32).range(1..))]
    cores: Option<u32>,
    /// Say what the test can do in this time, such as 45m
    #[arg(long, value_name = "TIME", value_parser = Seconds::positive)]
    max_time: Option<Seconds>,
    /// Say what it can do in this many games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// An earlier run's pair counts on the same book; their spread matters to a logistic test
    #[arg(long, value_name = "A,B,C,D,E", value_parser = parse_counts)]
    counts: Option<Counts>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sprt: SprtFlags,
}

impl Args {
    /// Games a second.
    fn rate(&self) -> Result<Option<f64>, Error> {
        let Some(clock) = self.tc else { return Ok(self.rate) };
        let thinking =
            clock.usual_seconds().ok_or_else(|| Error::input("--tc inf sets no pace; give --rate"))?;
        Ok(Some(self.cores.map_or_else(|| physical_cores() as f64, f64::from) / (2.0 * thinking)))
    }

    /// The most games that can be played, in this share of the time.
    fn most_games(&self, share: f64) -> Result<Option<u64>, Error> {
        let in_time = match (self.max_time, self.rate()?) {
            (None, _) => None,
            (Some(time), Some(rate)) => Some((share * rate * time.get().as_secs_f64()) as u64 / 2 * 2),
            (Some(_), None) => {
                return Err(Error::input("--max-time needs the pace of the games; add --tc or --rate"));
            }
        };
        Ok(in_time.into_iter().chain(self.games.map(|games| games.saturating_add(games % 2))).min())
    }

    fn test(&self) -> Result<Sprt, Error> {
        if !self.sprt.is_fit() {
            return self.sprt.test_or(DEFAULT_BOUNDS, Stopping::Classic);
        }
        self.sprt
            .fitted_test(Some(self.most_games(FITTED_SHARE)?.ok_or_else(|| Error::input(NOTHING_TO_FIT))?))
    }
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
    #[serde(flatten)]
    limited: Option<Limited>,
    /// Within the limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict_probability: Option<f64>,
}

/// What the test can do within a limit on its time or its games.
#[derive(Clone, Copy, Serialize)]
struct Limited {
    available_games: u64,
    /// On the test's scale.
    smallest_loss_caught: Option<f64>,
    smallest_logistic_loss_caught: Option<f64>,
}

impl Limited {
    fn new(reach: Reach<'_>) -> Self {
        let loss = reach.smallest_loss_caught();
        Self {
            available_games: reach.games,
            smallest_loss_caught: loss,
            smallest_logistic_loss_caught: loss
                .and_then(|loss| reach.spread.logistic_loss(loss, reach.test.model())),
        }
    }

    fn text(&self, model: Model) -> String {
        let caught = match (self.smallest_loss_caught.zip(self.smallest_logistic_loss_caught), model) {
            (None, _) => "too few to be sure of catching even a rout".to_owned(),
            (Some((..0.05, _)), _) => "enough to catch any loss 19 times in 20".to_owned(),
            (Some((loss, _)), Model::Logistic) => {
                format!("enough to catch a loss of {loss:.1} Elo 19 times in 20")
            }
            (Some((loss, logistic)), Model::Normalized) => format!(
                "enough to catch a loss of {loss:.1} normalized Elo (about {logistic:.0} Elo) 19 times in 20"
            ),
        };
        format!("The limit allows {} games: {caught}\n", self.available_games)
    }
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
    let (test, rate) = (args.test()?, args.rate()?);
    let spread = match args.counts.map(|counts| counts.cells().try_into()) {
        None => Population::TYPICAL,
        Some(Ok(pairs)) => Population::like(pairs),
        Some(Err(_)) => return Err(Error::input("--counts needs the five counts of pairs")),
    };
    let longest = Longest::new(test, &spread, rate);
    let reach = args.most_games(1.0)?.map(|games| Reach { test: &test, spread: &spread, games });
    let limited = reach.map(Limited::new);
    let plan = |elo| {
        let Forecast { expected_games, pass_probability } = Forecast::new(&test, &spread, elo);
        let expected_seconds = rate.map(|rate| expected_games / rate);
        Plan {
            test,
            elo,
            expected_games: expected_games.round() as u64,
            pass_probability,
            expected_seconds,
            longest,
            limited,
            verdict_probability: reach.map(|reach| reach.verdict_probability(elo)),
        }
    };
    let (elo0, elo1) = (test.elo0(), test.elo1());
    let midway = (elo0 + elo1) / 2.0;
    if args.json {
        return output::print_json(&plan(args.elo.unwrap_or(midway)));
    }
    let rule = test.stopping().suffix();
    let mut text = format!(
        "SPRT [{elo0}, {elo1}] {} Elo, alpha {}, beta {}{rule}\n",
        test.model(),
        test.alpha(),
        test.beta()
    );
    text += &format!(
        "{:>10} {:>16} {:>18}{}{}\n",
        "True Elo",
        "Expected games",
        "Chance of passing",
        rate.map_or("", |_| "  Expected time"),
        reach.map_or("", |_| "  Verdict within the limit")
    );
    let cases = args.elo.map_or_else(
        || vec![elo0 - (elo1 - elo0), elo0, midway, elo1, elo1 + (elo1 - elo0)],
        |elo| vec![elo],
    );
    for Plan { elo, expected_games, pass_probability, expected_seconds, verdict_probability, .. } in
        cases.into_iter().map(plan)
    {
        let time = expected_seconds.map(|seconds| format!("{:>15}", roughly(seconds))).unwrap_or_default();
        let verdict =
            verdict_probability.map(|chance| format!("{:>25.0}%", 100.0 * chance)).unwrap_or_default();
        text +=
            &format!("{elo:>10.2} {expected_games:>16} {:>17.1}%{time}{verdict}\n", 100.0 * pass_probability);
    }
    text.extend(longest.map(|longest| longest.text(test.model(), rate)));
    text.extend(limited.map(|limited| limited.text(test.model())));
    output::print(text)
}

fn positive(text: &str) -> Result<f64, String> {
    finite(text).ok().filter(|&number| number >= 1e-9).ok_or_else(|| "give a number above 0".into())
}
