//! A finished game, as data. Wording it is left to whoever shows it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

use crate::base::printable;
use crate::chess::{Color, Ending, Move, Position};
use crate::engines::{ExtraInfo, Flaw, Score};
use crate::formats::Opening;

/// Who won.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GameResult {
    WhiteWins,
    #[default]
    Draw,
    BlackWins,
}

impl GameResult {
    pub(crate) const ALL: [Self; 3] = [Self::WhiteWins, Self::Draw, Self::BlackWins];

    pub(crate) fn loss_for(side: Color) -> Self {
        if side == Color::White { Self::BlackWins } else { Self::WhiteWins }
    }

    /// 0 for a loss, 1 for a draw, 2 for a win.
    pub(crate) fn half_points(self, side: Color) -> usize {
        match self {
            Self::Draw => 1,
            decisive if decisive == Self::loss_for(side) => 0,
            _ => 2,
        }
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::WhiteWins => "1-0",
            Self::Draw => "1/2-1/2",
            Self::BlackWins => "0-1",
        }
    }
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Termination {
    /// The side to move is mated.
    Checkmate,
    /// The side to move has no move and is not in check.
    Stalemate,
    /// Neither side could ever mate.
    InsufficientMaterial,
    /// A position stood for the third time.
    Threefold,
    /// A hundred plies passed with no capture or pawn move.
    FiftyMove,
    /// The engines' scores settled the game as won.
    AdjudicatedWin,
    /// The engines' scores settled the game as drawn.
    AdjudicatedDraw,
    /// The game reached its move limit.
    MaxMoves,
    /// Endgame tables settled the game.
    Tablebase,
    /// A player resigned.
    Resignation,
    /// A player ran out of time.
    TimeForfeit,
    /// A player's move was illegal, malformed or missing.
    IllegalMove,
    /// A player exited, panicked or returned an error.
    Crash,
    /// A player stopped answering.
    Stall,
}

impl Termination {
    pub(crate) const COUNT: usize = Self::VARIANTS.len();

    /// In the order of their declaration.
    pub(crate) fn all() -> [Self; Self::COUNT] {
        std::array::from_fn(|place| Self::VARIANTS[place])
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.into()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|termination| termination.as_str().eq_ignore_ascii_case(name))
    }

    pub(crate) fn is_fault(self) -> bool {
        matches!(self, Self::TimeForfeit | Self::IllegalMove | Self::Crash | Self::Stall)
    }
}

impl From<Ending> for Termination {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Checkmate => Self::Checkmate,
            Ending::Stalemate => Self::Stalemate,
            Ending::InsufficientMaterial => Self::InsufficientMaterial,
            Ending::Threefold => Self::Threefold,
            Ending::FiftyMove => Self::FiftyMove,
        }
    }
}

/// One move by an engine, with what it said about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ply {
    pub(crate) played: Move,
    pub(crate) score: Option<Score>,
    pub(crate) depth: Option<u32>,
    pub(crate) seldepth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    pub(crate) time: Duration,
    /// The mover's clock after the move.
    pub(crate) time_left: Option<Duration>,
    /// The legal part of the expected line; empty unless the run records lines.
    pub(crate) pv: Vec<Move>,
    pub(crate) extra_info: Option<Box<ExtraInfo>>,
}

impl Ply {
    pub(crate) fn ponder_hit(&self) -> Option<bool> {
        self.extra_info.as_ref()?.ponder_hit
    }
}

/// What a player did to forfeit a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub(crate) side: Color,
    /// The offence in a few words.
    pub(crate) detail: String,
    /// The engine gave no answer even when told to stop, which makes a time forfeit a stall too.
    pub(crate) unresponsive: bool,
    /// How far past its time it was when that was noticed.
    pub(crate) overrun: Duration,
    /// The last protocol lines and standard error, where there are any.
    pub(crate) evidence: String,
    /// Known only on the machine that played the game: a cluster does not send it.
    #[serde(skip)]
    pub(crate) cause: Option<FaultCause>,
}

/// The part of a fault's `detail` that code acts on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FaultCause {
    /// What the engine gave as its move.
    IllegalMove(String),
    Exit(crate::base::os::Ending),
}

impl Fault {
    pub(crate) fn new(side: Color, detail: String) -> Self {
        Self {
            side,
            detail,
            unresponsive: false,
            overrun: Duration::ZERO,
            evidence: String::new(),
            cause: None,
        }
    }

    /// Short, and fit for a terminal.
    pub(crate) fn printable_detail(&self) -> String {
        printable(&self.detail, 300)
    }

    pub(crate) fn is_exit(&self, ending: crate::base::os::Ending) -> bool {
        self.cause == Some(FaultCause::Exit(ending))
    }
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub(crate) result: GameResult,
    pub(crate) termination: Termination,
    pub(crate) fault: Option<Fault>,
}

impl Outcome {
    pub(crate) fn draw(termination: Termination) -> Self {
        Self { result: GameResult::Draw, termination, fault: None }
    }

    pub(crate) fn loss(side: Color, termination: Termination) -> Self {
        Self { result: GameResult::loss_for(side), termination, fault: None }
    }

    pub(crate) fn by_rule(ending: Ending, position: &Position) -> Self {
        match ending {
            Ending::Checkmate => Self::loss(position.side_to_move(), Termination::Checkmate),
            drawn => Self::draw(drawn.into()),
        }
    }

    pub(crate) fn forfeit(termination: Termination, fault: Fault, position: &Position) -> Self {
        let spared = termination == Termination::TimeForfeit && position.cannot_mate(!fault.side);
        let result = if spared { GameResult::Draw } else { GameResult::loss_for(fault.side) };
        Self { result, termination, fault: Some(fault) }
    }
}

/// A finished game from an opening that is kept elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GameRecord {
    pub(crate) plies: Vec<Ply>,
    /// By colour: the first thing found wrong with an expected line.
    pub(crate) line_flaws: [Option<Flaw>; 2],
    pub(crate) outcome: Outcome,
}

impl GameRecord {
    pub(crate) fn final_position(&self, opening: &Opening) -> Position {
        self.plies.iter().fold(opening.end(), |position, ply| position.after_legal(ply.played))
    }

    /// How and where `engine` forfeited, for a game that leaves no record to look in.
    pub(crate) fn forfeit_text(&self, engine: &str, opening: &Opening) -> String {
        let detail = self.outcome.fault.as_ref().map(Fault::printable_detail).unwrap_or_default();
        let (termination, fen) = (self.outcome.termination, self.final_position(opening).fen());
        format!("{engine} forfeited by {termination}: {detail}, in {fen}")
    }

    pub(crate) fn plies_of(&self, side: Color, opening: &Opening) -> impl Iterator<Item = &Ply> + Clone {
        let first = (opening.start.side_to_move().index() + opening.moves.len() + side.index()) % 2;
        self.plies.iter().skip(first).step_by(2)
    }

    /// Every move from the opening's start position, book moves first.
    pub(crate) fn moves<'a>(&'a self, opening: &'a Opening) -> impl Iterator<Item = Move> + 'a {
        opening.moves.iter().copied().chain(self.plies.iter().map(|ply| ply.played))
    }
}
