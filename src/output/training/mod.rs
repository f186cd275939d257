//! Turning games into training data.

mod encode;
mod viriformat;

use std::path::Path;

use crate::base::{Error, os};
use crate::chess::{Move, Position};
use crate::engines::Score;
use crate::model::{DataCounts, DataFormat, Entry, KeptPositions};
use crate::referee::GameResult;

/// Stands for a missing score where every move must have one. Trainers' score filters drop it.
const NO_SCORE: i16 = i16::MAX;

/// A game from the end of its book on.
pub(crate) struct ScoredGame {
    pub(crate) number: u64,
    pub(crate) start: Position,
    /// Each with the mover's score, as [`Score::as_centipawns`] gives it.
    pub(crate) moves: Vec<(Move, Option<i32>)>,
    pub(crate) result: GameResult,
}

impl ScoredGame {
    /// `None` if it ended in a fault.
    pub(crate) fn of(Entry { row, opening, game }: Entry<'_>) -> Option<Self> {
        game.outcome.fault.is_none().then(|| Self {
            number: row.game,
            start: opening.end(),
            moves: game.plies.iter().map(|ply| (ply.played, ply.score.map(Score::as_centipawns))).collect(),
            result: row.result,
        })
    }
}

/// A position, the move chosen in it, and the mover's score.
#[derive(Clone, Copy)]
struct Sample {
    position: Position,
    played: Move,
    score: Option<i32>,
}

impl Sample {
    /// Centipawns from White's side.
    fn white_score(&self) -> Option<i16> {
        let score = self.score? as i16;
        Some([score, -score][self.position.side_to_move().index()])
    }

    fn is_kept(&self, keep: KeptPositions) -> bool {
        let is_tactical = self.position.is_capture(self.played) || self.played.promotion().is_some();
        self.score.is_some_and(|score| keep.mates || !Score::means_mate(score))
            && (keep.checks || !self.position.in_check())
            && (keep.tactics || !is_tactical)
    }
}

impl DataFormat {
    pub(crate) fn file_name(self) -> &'static str {
        match self {
            Self::Viriformat => "data.vf",
            Self::Bulletformat => "data.bullet",
            Self::Text => "data.txt",
            Self::Csv => "data.csv",
        }
    }

    /// What must be done to a file before a trainer reads it, since its records are in the order of play.
    pub(crate) fn shuffle_advice(self, file: &Path) -> Option<String> {
        let [input, output] =
            [file, &file.with_extension("shuffled.bullet")].map(|path| path.display().to_string());
        let command =
            ["bullet-utils", "shuffle", "--input", &input, "--output", &output, "--mem-used-mb", "4096"];
        (self == Self::Bulletformat)
            .then(|| format!("Shuffle it before you train: {}", os::shell_line(&command)))
    }

    pub(crate) fn header(self) -> &'static str {
        if self == Self::Csv { encode::CSV_HEADER } else { "" }
    }
}

/// Appends one game's data to `out`, and counts it.
pub(crate) fn add_game(
    &ScoredGame { number, start, ref moves, result }: &ScoredGame,
    format: DataFormat,
    keep: KeptPositions,
    data_counts: &mut DataCounts,
    out: &mut Vec<u8>,
) -> Result<(), Error> {
    if moves.is_empty() {
        return Ok(());
    }
    let is_within = |&score: &i32| {
        keep.max_score
            .is_none_or(|most| score.unsigned_abs() <= most || keep.mates && Score::means_mate(score))
    };
    let mut next = start;
    let samples = moves.iter().map(|&(played, score)| {
        let after = next.after_legal(played);
        Sample { position: std::mem::replace(&mut next, after), played, score: score.filter(is_within) }
    });
    let whole_game = format == DataFormat::Viriformat;
    let samples: Vec<Sample> = samples.filter(|sample| whole_game || sample.is_kept(keep)).collect();
    let failed = |cause| Error::aborted(format!("cannot encode game {number}: {cause}"));
    match format {
        DataFormat::Viriformat => viriformat::write_game(&samples, result, out),
        DataFormat::Bulletformat => {
            for sample in &samples {
                encode::bulletformat(sample, result, out).map_err(failed)?;
            }
        }
        DataFormat::Text => samples.iter().for_each(|sample| encode::text(sample, result, out)),
        DataFormat::Csv => samples.iter().for_each(|sample| encode::csv(sample, result, number, out)),
    }
    data_counts.add_game(result, moves.iter().filter(|(_, score)| score.is_none()).count());
    samples.iter().for_each(|sample| data_counts.add_position(&sample.position, sample.white_score()));
    Ok(())
}
