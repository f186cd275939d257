//! Turning self-play games into training data.

mod encode;

use crate::base::Error;
use crate::chess::{Move, Position};
use crate::engines::Score;
use crate::model::{DataCounts, DataFormat, Entry, KeptPositions, SelfPlayOptions};

/// A position, the move chosen in it, and the mover's score.
#[derive(Clone, Copy)]
struct Sample {
    position: Position,
    played: Move,
    score: Option<Score>,
}

impl Sample {
    /// Centipawns from White's side.
    fn white_score(&self) -> Option<i16> {
        let score = self.score?.as_centipawns() as i16;
        Some([score, -score][self.position.side_to_move().index()])
    }

    fn is_kept(&self, keep: KeptPositions) -> bool {
        let is_tactical = self.position.is_capture(self.played) || self.played.promotion().is_some();
        self.score.is_some_and(|score| keep.mates || matches!(score, Score::Centipawns(_)))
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

    pub(crate) fn header(self) -> &'static str {
        if self == Self::Csv { encode::CSV_HEADER } else { "" }
    }
}

/// Appends one game's data to `out`, and counts it. A game that ended in a fault gives none.
pub(crate) fn add_game(
    settings: &SelfPlayOptions,
    entry: Entry<'_>,
    data_counts: &mut DataCounts,
    out: &mut Vec<u8>,
) -> Result<(), Error> {
    let Entry { row, opening, game } = entry;
    if game.outcome.fault.is_some() || game.plies.is_empty() {
        return Ok(());
    }
    let mut next = opening.end();
    let samples = game.plies.iter().map(|ply| {
        let after = next.after_legal(ply.played);
        Sample { position: std::mem::replace(&mut next, after), played: ply.played, score: ply.score }
    });
    let whole_game = settings.format == DataFormat::Viriformat;
    let samples: Vec<Sample> = samples.filter(|sample| whole_game || sample.is_kept(settings.keep)).collect();
    let failed = |cause| Error::aborted(format!("cannot encode game {}: {cause}", row.game));
    match settings.format {
        DataFormat::Viriformat => encode::viriformat(&samples, row.result, out).map_err(failed)?,
        DataFormat::Bulletformat => {
            for sample in &samples {
                encode::bulletformat(sample, row.result, out).map_err(failed)?;
            }
        }
        DataFormat::Text => samples.iter().for_each(|sample| encode::text(sample, row.result, out)),
        DataFormat::Csv => samples.iter().for_each(|sample| encode::csv(sample, row, out)),
    }
    data_counts.add_game(row.result, game.plies.iter().filter(|ply| ply.score.is_none()).count());
    samples.iter().for_each(|sample| data_counts.add_position(&sample.position, sample.white_score()));
    Ok(())
}
