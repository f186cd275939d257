//! Jobs and games as they travel between machines, and the checks of what arrives.

use serde::{Deserialize, Serialize};

use crate::chess::{Game, Move, Position};
use crate::formats::Opening;
use crate::model::{GameSettings, Job};
use crate::referee::{GameRecord, Rules, verify};

const LONGEST_EXCERPT: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WireJob {
    pub(crate) index: u64,
    fen: String,
    moves: Vec<u16>,
    seatings: Vec<[usize; 2]>,
    values: Option<[Vec<f64>; 2]>,
}

impl WireJob {
    pub(crate) fn of(Job { index, opening, seatings, values, .. }: &Job) -> Self {
        let moves = opening.moves.iter().map(|played| played.to_bits()).collect();
        Self {
            index: *index,
            fen: opening.start.fen(),
            moves,
            seatings: seatings.to_vec(),
            values: values.as_deref().cloned(),
        }
    }

    /// `None` unless it is a job that can be played under `setup`.
    pub(crate) fn to_job(&self, setup: &GameSettings) -> Option<Job> {
        let mut game = Game::new(Position::from_fen(&self.fen, setup.variant).ok()?);
        for &bits in &self.moves {
            game.play(Move::from_bits(bits)?).ok()?;
        }
        let seated = self.seatings.iter().flatten().all(|&engine| engine < setup.engines.len());
        let opening = Opening { number: 0, start: *game.start(), moves: game.moves().to_vec() };
        let seatings = self.seatings[..].try_into().ok()?;
        let fits = |values: &Vec<f64>| setup.engines.len() == 2 && values.len() == setup.tuned.len();
        let values = self.values.clone().map(Into::into);
        (seated && game.ending().is_none() && self.values.iter().flatten().all(fits)).then_some(Job {
            index: self.index,
            opening,
            seatings,
            values,
            clock_scale: None,
        })
    }
}

/// Replays a job's games, and says what in them this referee would not have allowed.
pub(crate) fn check_games(job: &Job, games: &[GameRecord], rules: &Rules) -> Result<(), &'static str> {
    if games.len() != job.seatings.len() {
        return Err("it has the wrong number of games");
    }
    games.iter().try_for_each(|game| verify(&job.opening, game, rules))
}

pub(crate) fn check_clock_scale(scale: Option<f64>) -> Result<(), &'static str> {
    scale
        .is_none_or(|scale| scale.is_finite() && scale > 0.0)
        .then_some(())
        .ok_or("its clock scale is no number")
}

/// Their texts go into the records and onto terminals.
pub(crate) fn make_printable(games: &mut [GameRecord]) {
    for GameRecord { line_flaws, outcome, .. } in games {
        let detail = outcome.fault.as_mut().map(|fault| &mut fault.detail);
        line_flaws
            .iter_mut()
            .flatten()
            .map(|flaw| &mut flaw.detail)
            .chain(detail)
            .for_each(|text| *text = printable(text));
    }
}

/// Text from another machine, made fit for a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(500).collect()
}

/// Makes printable a message of several lines: its first, and its last few.
pub(crate) fn printable_lines(text: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(|line| printable(line.trim())).collect();
    if lines.len() > LONGEST_EXCERPT {
        lines.drain(1..=lines.len() - LONGEST_EXCERPT);
    }
    lines.join("\n  ")
}
