//! What the templates take from a [`Summary`].

use std::cmp::Reverse;

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{short_name, short_text};
use crate::base::count;
use crate::model::diagnosis::ending_text;
use crate::model::{Class, DataFigures, GateOutcome, SprtOutcome, Standing, Summary, TuningPath, points};
use crate::referee::Termination;
use crate::stats::Sprt;

/// The cross table and the superiority table show this many engines, the strongest.
const MOST_COLUMNS: usize = 24;
/// The superiority at which a 95% interval of the gap leaves out zero.
const CLEAR_LEAD: f64 = 0.975;
/// In the order of the columns of the table of faults.
const FAULTS: [Termination; 4] =
    [Termination::Crash, Termination::Stall, Termination::IllegalMove, Termination::TimeForfeit];

pub(super) fn all(summary: &Summary, tuning_path: &TuningPath) -> Value {
    let engines: Vec<String> = summary.engines.iter().map(|name| short_name(name)).collect();
    context! {
        title => if matches!(engines.len(), 1 | 2) { engines.join(" vs ") } else { count(engines.len() as u64, "engine") },
        engines,
        games => summary.games,
        side_is_a_guess => summary.side_is_a_guess,
        counted_games => summary.counted_games,
        duplicate_pairs => summary.duplicate_pairs,
        wins_draws_losses => summary.wins.map(|wins| [wins, summary.draws(), summary.losses()]),
        counts => counts(summary),
        sprt => summary.sprt.as_ref().map(sprt),
        gate => summary.gate.as_ref().map(gate),
        ratings => summary.ratings.as_ref().map(|standings| ratings(&standings.0)),
        self_play => summary.self_play.as_ref().map(self_play),
        tune => summary.tune.as_ref().map(|tune| super::tuning_data::all(tune, tuning_path)),
        endings => endings(summary),
        faults => faults(summary),
        pondering => Value::from_iter(summary.pondering.iter().map(|(name, hits)| {
            context! { name => short_name(name), moves => hits.moves(), hits => hits.hits }
        })),
        warnings => Value::from_iter(summary.warnings.iter().map(|warning| short_text(warning))),
        status => Serde(summary.status),
        seed => summary.seed,
        fingerprint => summary.fingerprint.as_deref().map(short_text),
    }
}

/// Where the counts have lost their weights, the interval is the stored Elo and its error.
fn counts(summary: &Summary) -> Value {
    let (counts, exact) = (summary.counts(), summary.exact_counts());
    let stored = summary.elo().zip(summary.elo_error()).map(|(elo, error)| (elo - error, elo + error));
    context! {
        is_paired => counts.is_paired(),
        cells => counts.cells().to_vec(),
        score => counts.score(),
        elo => summary.elo(),
        elo_error => summary.elo_error(),
        elo_interval => exact.map_or(stored, |counts| counts.elo_interval()).map(|(low, high)| context! { low, high }),
        normalized_elo => summary.nelo,
        normalized_elo_error => exact.and_then(|counts| counts.normalized_elo_error()),
        los => summary.los,
    }
}

/// As text, because a template would print 5 as `5.0`.
pub(super) fn test_settings(test: Sprt) -> Value {
    context! {
        model => test.model().to_string(),
        elo0 => test.elo0().to_string(),
        elo1 => test.elo1().to_string(),
        alpha => test.alpha().to_string(),
        beta => test.beta().to_string(),
    }
}

fn sprt(sprt: &SprtOutcome) -> Value {
    context! {
        test => test_settings(sprt.test),
        verdict => Serde(sprt.verdict),
        caveat => sprt.caveat(),
        corrected => Serde(sprt.corrected),
        stopped_at_game => sprt.stopped.map(|stop| stop.games),
    }
}

fn gate(gate: &GateOutcome) -> Value {
    context! {
        passed => gate.passed,
        reason => Serde(gate.reason),
        explanation => short_text(gate.cause().trim_end_matches('.')),
        speed_ratio => gate.speed_ratio,
    }
}

fn ratings(standings: &[Standing]) -> Value {
    let columns = standings.len().min(MOST_COLUMNS);
    let result = |games: [u64; 3]| {
        context! { points => points(games).to_string(), games => games.iter().sum::<u64>() }
    };
    let engines = standings.iter().zip(1..).map(|(engine, rank): (_, usize)| {
        context! {
            rank,
            name => short_name(&engine.name),
            elo => engine.elo,
            elo_error => engine.elo_error,
            is_sweep => engine.sweep,
            games => engine.games,
            points => engine.points,
            group => engine.group,
            against => Value::from_iter(engine.against[..columns].iter().map(|games| games.map(result))),
            superiority => engine.superiority[..columns].to_vec(),
        }
    });
    context! { engines => Value::from_iter(engines), columns, lead => lead(standings) }
}

/// The first engine's lead over the second, if all the ratings are comparable.
fn lead(standings: &[Standing]) -> Option<Value> {
    let [first, second, ..] = standings else { return None };
    if standings.iter().any(|engine| engine.group != first.group) {
        return None;
    }
    let is_clear =
        first.superiority[1..].iter().all(|chance| chance.is_some_and(|chance| chance >= CLEAR_LEAD));
    Some(context! { elo => first.elo? - second.elo?, is_clear, has_sweep => first.sweep || second.sweep })
}

fn self_play(figures: &DataFigures) -> Value {
    let row = |class: &Class| (class.label(), class.positions);
    context! {
        positions => figures.positions,
        positions_a_second => figures.positions_per_second.map(|rate| rate.round() as u64),
        lopsided_starts => figures.lopsided_starts,
        results => [figures.results.white_wins, figures.results.draws, figures.results.black_wins],
        scores => Value::from_iter(figures.score_distribution.iter().map(row)),
        pieces => Value::from_iter(figures.piece_groups().iter().map(row)),
    }
}

/// The most frequent first.
fn endings(summary: &Summary) -> Value {
    let mut endings = Vec::from_iter(&summary.terminations);
    endings.sort_by_key(|&(_, games)| Reverse(games));
    Value::from_iter(endings.into_iter().map(|(&ending, &games)| {
        context! { name => ending_text(ending), is_fault => ending.is_fault(), games }
    }))
}

fn faults(summary: &Summary) -> Value {
    let engines = summary.faults.iter().filter(|(_, faults)| faults.total() > 0).map(|(name, faults)| {
        context! { name => short_name(name), counts => FAULTS.map(|fault| faults.count(fault)) }
    });
    let total: u64 = FAULTS.iter().map(|&fault| summary.terminations(fault)).sum();
    context! { engines => Value::from_iter(engines), total }
}
