//! What the templates take from a [`Diagnosis`], apart from the charts.
//!
//! A "drawn win" is a game that was drawn after the engine's own score said that it was winning.

use std::cmp::Reverse;

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{Replay, comparison_data, short_name};
use crate::model::diagnosis::{
    BookFigures, DRAWN_WIN_ENDINGS, Diagnosis, EngineFigures, WINNING_SCORE, Why, ending_text, seconds_text,
    speed_text,
};

const ENGINES_COMPARED: usize = 6;

pub(super) fn all(diagnosis: &Diagnosis<BookFigures>, replays: &[Replay]) -> Value {
    context! {
        causes => comparison_data::causes(diagnosis, replays),
        comparison => comparison_data::all(diagnosis),
        drawn_wins => drawn_wins(diagnosis),
        drawn_wins_alert => drawn_wins_alert(diagnosis, replays),
        speeds => speeds(diagnosis),
        book => Serde(&diagnosis.book),
        workers => workers(diagnosis),
        viewer => viewer(diagnosis, replays),
    }
}

fn drawn_wins(diagnosis: &Diagnosis<BookFigures>) -> Value {
    let mut engines: Vec<_> = diagnosis.engines().filter(|(_, engine)| engine.scored > 0).collect();
    let all_engines = Value::from_iter(engines.iter().copied().map(drawn_wins_of));
    engines.sort_by_key(|(_, engine)| Reverse(engine.drawn_wins()));
    engines.truncate(ENGINES_COMPARED);
    let endings = DRAWN_WIN_ENDINGS.into_iter().enumerate().map(|(index, ending)| {
        engines.iter().any(|(_, engine)| engine.drawn_wins_by[index] > 0).then(|| ending_text(ending))
    });
    context! {
        engines => all_engines,
        worst_engines => Value::from_iter(engines.iter().copied().map(drawn_wins_of)),
        endings_seen => Value::from_iter(endings),
        winning_score => WINNING_SCORE,
    }
}

fn drawn_wins_of((name, engine): (&str, &EngineFigures)) -> Value {
    context! {
        name => short_name(name),
        winning => engine.winning,
        drawn => engine.drawn_wins(),
        drawn_by_ending => engine.drawn_wins_by,
        winning_at_last_move => engine.winning_at_last_move,
    }
}

/// The worst engine among those that often draw their wins, if there is one.
fn drawn_wins_alert(diagnosis: &Diagnosis<BookFigures>, replays: &[Replay]) -> Option<Value> {
    let (name, engine) =
        diagnosis.engines_that_drew_wins().into_iter().find(|(_, engine)| engine.often_draws_wins())?;
    let (ending, games) =
        DRAWN_WIN_ENDINGS.into_iter().zip(engine.drawn_wins_by).rev().max_by_key(|&(_, games)| games)?;
    let example = diagnosis.notable().into_iter().find(|&(other, notable)| {
        other == name && matches!(notable.why, Why::DrawnWin { ending: seen, .. } if seen == ending)
    });
    Some(context! {
        engine => drawn_wins_of((name, engine)),
        majority_ending => (games * 2 > engine.drawn_wins()).then(|| ending_text(ending)),
        example => example.map(|(_, notable)| {
            context! { number => notable.game, ply => (), has_moves => replays.iter().any(|replay| replay.game == notable.game) }
        }),
    })
}

/// The engines of which any time or node count is known.
fn speeds(diagnosis: &Diagnosis<BookFigures>) -> Value {
    Value::from_iter(diagnosis.engines().filter_map(|(name, engine)| {
        let figures = [
            engine.effort.seconds_a_game.get().map(seconds_text),
            engine.effort.seconds_a_move.get().map(seconds_text),
            engine.effort.nodes_a_move.get().map(speed_text),
            engine.effort.nodes_a_second.get().map(speed_text),
        ];
        figures.iter().any(Option::is_some).then(|| context! { name => short_name(name), figures })
    }))
}

fn workers(diagnosis: &Diagnosis<BookFigures>) -> Value {
    Value::from_iter(diagnosis.workers().map(|(name, worker)| {
        context! {
            name => short_name(name),
            games => worker.games,
            nodes_a_second => worker.effort.nodes_a_second.get().map(speed_text),
            faults => worker.faults,
        }
    }))
}

fn viewer(diagnosis: &Diagnosis<BookFigures>, replays: &[Replay]) -> Value {
    let (mut with_moves, mut without_moves, mut shown) = (Vec::new(), Vec::new(), Vec::<&Replay>::new());
    for (name, notable) in diagnosis.notable() {
        let game = context! {
            number => notable.game,
            engine => short_name(name),
            side => Serde(notable.side),
            reason => reason(notable.why),
        };
        let Some(replay) = replays.iter().find(|replay| replay.game == notable.game) else {
            without_moves.push(game);
            continue;
        };
        with_moves.push(game);
        if shown.iter().all(|other| other.game != replay.game) {
            shown.push(replay);
        }
    }
    // Serialised here, because turning every ply into template values would triple the report's time.
    let replays_json = serde_json::to_string(&shown).expect("a replay has no maps");
    context! { with_moves, without_moves, replays_json }
}

fn reason(why: Why) -> Value {
    match why {
        Why::Cause { place, ply } => context! { kind => "cause", place, ply },
        Why::Fault(fault) => context! { kind => "fault", ending => ending_text(fault) },
        Why::DrawnWin { ending, peak, last } => {
            context! { kind => "drawn_win", ending => ending_text(ending), peak, last }
        }
        Why::QuickestWin { plies } => context! { kind => "quickest_win", moves => plies.div_ceil(2) },
    }
}
