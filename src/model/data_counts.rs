//! What a self-play run has written so far.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::diagnosis::percent;
use crate::base::Notice;
use crate::chess::{Color, Position};
use crate::referee::GameResult;

/// Where each class of score begins, in centipawns from White's side; the first has no floor.
const SCORE_FLOORS: [i16; 10] = [-1000, -500, -250, -100, -25, 26, 101, 251, 501, 1001];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DataCounts {
    pub(crate) positions: u64,
    /// The index of the first job that is not in the records.
    pub(crate) next_job: u64,
    pub(crate) lopsided_starts: u64,
    pub(crate) lopsided_in_a_row: u64,
    pub(crate) unscored_moves: u64,
    /// The games that gave data, by White's half points.
    results: [u64; 3],
    scores: [u64; SCORE_FLOORS.len() + 1],
    /// By the number of pieces less one.
    pieces: [u64; 32],
}

impl DataCounts {
    pub(crate) fn add_game(&mut self, result: GameResult, unscored_moves: usize) {
        self.unscored_moves += unscored_moves as u64;
        self.results[result.half_points(Color::White)] += 1;
    }

    pub(crate) fn add_position(&mut self, position: &Position, white_score: Option<i16>) {
        self.positions += 1;
        self.pieces[position.occupied().count() as usize - 1] += 1;
        if let Some(score) = white_score {
            self.scores[SCORE_FLOORS.partition_point(|&floor| floor <= score)] += 1;
        }
    }

    pub(crate) fn note_start(&mut self, job: u64, is_lopsided: bool) {
        self.next_job = job + 1;
        self.lopsided_starts += u64::from(is_lopsided);
        self.lopsided_in_a_row = if is_lopsided { self.lopsided_in_a_row + 1 } else { 0 };
    }

    pub(crate) fn warnings(&self, ran_out_of_starts: bool) -> impl Iterator<Item = Notice> {
        let unscored = (self.unscored_moves * 100 > self.positions)
            .then_some(Notice::UnscoredMoves(self.unscored_moves));
        ran_out_of_starts.then_some(Notice::NoStartsLeft).into_iter().chain(unscored)
    }

    pub(crate) fn figures(&self, positions_per_second: Option<f64>) -> DataFigures {
        let score_class = |(class, &positions): (usize, &u64)| Class {
            from: class.checked_sub(1).map(|below| SCORE_FLOORS[below]),
            to: SCORE_FLOORS.get(class).map(|next| next - 1),
            positions,
        };
        let piece_class =
            |(&positions, pieces): (&u64, i16)| Class { from: Some(pieces), to: Some(pieces), positions };
        let [black_wins, drawn, white_wins] = self.results;
        DataFigures {
            positions: self.positions,
            positions_per_second,
            results: Balance { white_wins, draws: drawn, black_wins },
            lopsided_starts: self.lopsided_starts,
            score_distribution: self.scores.iter().enumerate().map(score_class).collect(),
            piece_distribution: self.pieces.iter().zip(1..).skip(1).map(piece_class).collect(),
        }
    }
}

/// Self-play's part of the summary.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DataFigures {
    pub(crate) positions: u64,
    /// Since the run was last started or resumed.
    pub(crate) positions_per_second: Option<f64>,
    pub(crate) results: Balance,
    pub(crate) lopsided_starts: u64,
    pub(crate) score_distribution: Vec<Class>,
    pub(crate) piece_distribution: Vec<Class>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Balance {
    pub(crate) white_wins: u64,
    pub(crate) draws: u64,
    pub(crate) black_wins: u64,
}

/// Both ends are included; `None` is open.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Class {
    pub(crate) from: Option<i16>,
    pub(crate) to: Option<i16>,
    pub(crate) positions: u64,
}

impl Class {
    pub(crate) fn label(&self) -> String {
        match (self.from, self.to) {
            (Some(from), Some(to)) if from == to => from.to_string(),
            (Some(from), Some(to)) => format!("{from} to {to}"),
            (Some(from), None) => format!("over {}", from - 1),
            (None, to) => format!("under {}", to.unwrap_or_default() + 1),
        }
    }
}

impl DataFigures {
    /// Each figure's label and text.
    pub(crate) fn lines(&self) -> [(&'static str, String); 3] {
        let rate = self.positions_per_second.map(|rate| format!(" ({rate:.0} a second)")).unwrap_or_default();
        let Balance { white_wins, draws, black_wins } = self.results;
        [
            ("Positions", format!("{}{rate}", self.positions)),
            ("Results", format!("White won {white_wins}, {draws} drawn, Black won {black_wins}")),
            ("Starts", format!("{} were too unbalanced, and were replaced", self.lopsided_starts)),
        ]
    }

    /// The piece counts, four to a class.
    pub(crate) fn piece_groups(&self) -> Vec<Class> {
        let joined = |classes: &[Class]| Class {
            to: classes[classes.len() - 1].to,
            positions: classes.iter().map(|class| class.positions).sum(),
            ..classes[0]
        };
        self.piece_distribution.rchunks(4).rev().map(joined).collect()
    }
}

/// The two distributions, side by side.
impl Display for DataFigures {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let share = |class: &Class| percent(class.positions, self.positions);
        writeln!(out, "{:<16}{:>9}    {:<10}{:>9}", "White's score", "Positions", "Pieces", "Positions")?;
        let mut pieces = self.piece_groups().into_iter();
        for scores in &self.score_distribution {
            let beside = pieces.next().map(|class| format!("    {:<10}{:>9}", class.label(), share(&class)));
            writeln!(out, "{:<16}{:>9}{}", scores.label(), share(scores), beside.unwrap_or_default())?;
        }
        Ok(())
    }
}
