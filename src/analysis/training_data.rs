//! `analyze --data`: training data from games that were played, one game in memory at a time.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::export::Target;
use super::pgn_game::{move_reports, replay, result_of, stated_ending};
use super::score_side::{ScoreEvidence, Votes, stated_side};
use super::source::{LineList, open_pgn, stored_score};
use crate::base::{Error, InputError, os};
use crate::formats::pgn::comment::Style;
use crate::formats::{PgnError, PgnGame};
use crate::model::diagnosis::ScoreSide;
use crate::model::{DataCounts, DataFigures, DataFormat, KeptPositions};
use crate::output::training::{self, ScoredGame};
use crate::output::{GAMES_PGN, disputed_workers};
use crate::referee::Termination;

#[derive(Serialize)]
pub(crate) struct DataSummary {
    /// All that were read, with those that gave no data.
    games: u64,
    #[serde(flatten)]
    figures: DataFigures,
    pub(crate) warnings: Vec<String>,
}

impl Display for DataSummary {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [positions, results, _] = self.figures.lines();
        let lines = [("Games", self.games.to_string()), positions, results];
        lines.iter().try_for_each(|(label, text)| writeln!(out, "{label:<16}{text}"))?;
        write!(out, "\n{}", self.figures)
    }
}

/// Why a game gives no data.
#[derive(Clone, Copy)]
enum Skip {
    Unfinished,
    Unplayable,
    Fault,
    Disputed,
    NoScores,
    UnknownSide,
}

/// By [`Skip`].
const SKIP_TEXTS: [&str; 6] = [
    "left out as unfinished",
    "left out for an illegal move, a bad FEN or another variant",
    "left out for ending in a fault",
    "left out as a disputed worker's",
    "left out for having no scores",
    "left out, since the scores may be White's or the mover's",
];

struct Writer {
    format: DataFormat,
    keep: KeptPositions,
    games: u64,
    counts: DataCounts,
    warnings: Vec<String>,
}

pub(crate) fn write(
    paths: &[PathBuf],
    file: &Path,
    format: DataFormat,
    keep: KeptPositions,
) -> Result<DataSummary, Error> {
    let mut writer = Writer { format, keep, games: 0, counts: DataCounts::default(), warnings: Vec::new() };
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let input = Input::new(path)?;
        if seen.insert(os::real_path(&input.file)) {
            inputs.push(input);
        } else {
            writer.warnings.push(format!("{} is given twice, and counts once", input.file.display()));
        }
    }
    let target = Target::new(file, &inputs.iter().map(|input| &*input.file).collect::<Vec<_>>())?;
    target.write(|out| {
        out.write_all(format.header().as_bytes())?;
        inputs.iter_mut().try_for_each(|input| writer.add(input, out))?;
        if writer.counts.positions > 0 {
            return Ok(());
        }
        let why: String = writer.warnings.iter().map(|why| format!("\n{why}")).collect();
        let message =
            format!("there is no position to write; give PGN whose comments have the engines' scores{why}");
        Err(io::Error::other(Error::input(message)))
    })?;
    Ok(DataSummary { games: writer.games, figures: writer.counts.figures(None), warnings: writer.warnings })
}

impl Writer {
    fn add(&mut self, input: &mut Input, out: &mut dyn Write) -> io::Result<()> {
        let failed = |error: InputError| io::Error::other(Error::from(error));
        let (mut reader, mut data) = (open_pgn(&input.file).map_err(failed)?, Vec::new());
        let (mut skipped, games_before) = (<[LineList; SKIP_TEXTS.len()]>::default(), self.games);
        loop {
            let game = match reader.next_game() {
                Ok(None) => break,
                Ok(Some(pgn)) => input.scored_game(pgn, self.games + 1).map_err(failed)?,
                Err(PgnError::BadGame(error)) => match reader.reached_result() {
                    true => return Err(failed(error)),
                    false => Err(Skip::Unfinished),
                },
                Err(PgnError::Fatal(error)) => return Err(failed(error)),
            };
            self.games += 1;
            match game {
                Ok(game) => training::add_game(&game, self.format, self.keep, &mut self.counts, &mut data)
                    .map_err(io::Error::other)?,
                Err(why) => skipped[why as usize].add(reader.game().first_line),
            }
            out.write_all(&data)?;
            data.clear();
        }
        if self.games == games_before {
            let cure = "training data needs the moves, so give PGN or a run's folder";
            return Err(failed(InputError::new(input.file.display(), "there is no PGN game here", cure)));
        }
        let name = input.file.display().to_string();
        self.warnings.extend(
            skipped.iter().zip(SKIP_TEXTS).filter_map(|(lines, why)| lines.warning(&name, "game", why)),
        );
        Ok(())
    }
}

struct Input {
    file: PathBuf,
    disputed: Vec<String>,
    /// Counted when a game first needs them.
    votes: Option<Votes>,
}

impl Input {
    fn new(path: &Path) -> Result<Self, InputError> {
        if !path.is_dir() {
            return Ok(Self { file: path.into(), disputed: Vec::new(), votes: None });
        }
        let file = Some(path.join(GAMES_PGN)).filter(|file| file.exists()).ok_or_else(|| {
            let cure = "name a run's folder; self-play keeps its moves only with --pgn";
            InputError::new(path.display(), format!("this folder has no {GAMES_PGN}"), cure)
        })?;
        Ok(Self { file, disputed: disputed_workers(path), votes: None })
    }

    fn scored_game(&mut self, pgn: &PgnGame, number: u64) -> Result<Result<ScoredGame, Skip>, InputError> {
        let result = result_of(pgn, &self.file.display().to_string())?;
        let Some(result) = result.filter(|_| pgn.result.is_some()) else { return Ok(Err(Skip::Unfinished)) };
        let ending =
            stated_ending(pgn, ["White", "Black"].map(|tag| pgn.tag(tag).unwrap_or_default()), result);
        let (reports, style) = move_reports(pgn);
        if ending.is_some_and(Termination::is_fault) {
            return Ok(Err(Skip::Fault));
        } else if self.disputed.iter().any(|worker| pgn.tag("Site") == Some(worker)) {
            return Ok(Err(Skip::Disputed));
        } else if style != Style::Own && reports.iter().all(|report| report.score.is_none()) {
            return Ok(Err(Skip::NoScores));
        }
        let Some(game) = replay(pgn, ending, &mut LineList::default()) else {
            return Ok(Err(Skip::Unplayable));
        };
        let side = self.side_of(style)?;
        if side == ScoreSide::Unknown {
            return Ok(Err(Skip::UnknownSide));
        }
        // Such a score stands with the move before its position, so the first position has none.
        let shift = usize::from(style == Style::AfterMove);
        let book_plies = pgn.book_plies().max(shift);
        let (book, played) = game.moves().split_at(book_plies);
        let start = book.iter().fold(*game.start(), |position, &next| position.after_legal(next));
        let movers = [start.side_to_move(), !start.side_to_move()].into_iter().cycle();
        let scores = reports[book_plies - shift..].iter().zip(movers);
        let scores = scores.map(|(report, mover)| side.for_mover(report.score?, mover));
        Ok(Ok(ScoredGame { number, start, moves: played.iter().copied().zip(scores).collect(), result }))
    }

    fn side_of(&mut self, style: Style) -> Result<ScoreSide, InputError> {
        if let Some(side) = stated_side(style) {
            return Ok(side);
        }
        let votes = self.votes.take().map_or_else(|| count_votes(&self.file), Ok)?;
        Ok(self.votes.insert(votes).side_of(style))
    }
}

fn count_votes(file: &Path) -> Result<Votes, InputError> {
    if !file.is_file() {
        let cause = "it takes two readings to tell whose side these scores are from, and a pipe allows one";
        return Err(InputError::new(file.display(), cause, "name the file itself"));
    }
    let (mut reader, mut votes) = (open_pgn(file)?, Votes::default());
    loop {
        let (reports, style) = match reader.next_game() {
            Ok(Some(pgn)) => move_reports(pgn),
            Ok(None) => return Ok(votes),
            Err(PgnError::BadGame(_)) => continue,
            Err(PgnError::Fatal(error)) => return Err(error),
        };
        let mut evidence = ScoreEvidence::default();
        evidence.style = style;
        reports
            .iter()
            .for_each(|report| evidence.add(0, report.score.map(|score| stored_score(score.into()))));
        votes.add(&evidence);
    }
}
