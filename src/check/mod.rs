//! Whether a UCI engine is fit for a match.
//!
//! Only what happens in standard chess under a clock can fail. All else warns, because a match can
//! do without it.

mod clock;
mod draws;
mod engine;
mod legality;
mod limits;
mod pondering;
mod protocol;

use std::fmt::Display;

use crate::base::Error;
use crate::chess::{Game, Position, Variant};
use crate::engines::uci::Launch;
use engine::{CheckError, TestedEngine};

/// Each hang takes seconds to see, and the verdict is in after the first.
const MOST_FAILURES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Grade {
    Pass,
    Skip,
    Warn,
    #[strum(to_string = "FAIL")]
    Fail,
}

pub(crate) struct Finding {
    pub(crate) grade: Grade,
    pub(crate) text: String,
}

impl Grade {
    fn because(self, text: impl Display) -> Outcome {
        Ok(Finding { grade: self, text: text.to_string() })
    }
}

type Outcome = Result<Finding, CheckError>;

/// A name, the test, and the cure for a fault in it; without a cure, a fault fails.
type Check = (&'static str, fn(&mut TestedEngine<'_>) -> Outcome, Option<&'static str>);

const CHECKS: [Check; 20] = [
    ("handshake", protocol::handshake, None),
    ("own book", protocol::own_book, None),
    ("clock", clock::game, None),
    ("low clock", clock::low_clock, None),
    ("castling", |engine| legality::examine(engine, &legality::CASTLING, Variant::Standard), None),
    ("en passant", |engine| legality::examine(engine, &legality::EN_PASSANT, Variant::Standard), None),
    ("promotion", |engine| legality::examine(engine, &legality::PROMOTION, Variant::Standard), None),
    ("chess960", legality::chess960, Some("keep to --variant standard")),
    ("stop", protocol::stop, Some("a match sends stop only after a loss on time")),
    ("ponder", pondering::examine, Some("leave out ponder=on")),
    ("nodes", limits::nodes, Some(limits::INSTEAD_OF_NODES)),
    ("depth", limits::depth, Some(limits::INSTEAD_OF_DEPTH)),
    ("movetime", limits::move_time, Some(limits::INSTEAD_OF_MOVE_TIME)),
    ("repeatability", limits::repeatability, Some("use tc=")),
    ("repetition", draws::repetition, Some("use tc=")),
    ("fifty moves", draws::fifty_moves, Some("use tc=")),
    ("bestmove", protocol::one_answer, Some("use tc=")),
    ("scores", protocol::scores, None),
    ("pv", protocol::lines, None),
    ("quit", protocol::quit, Some("a match kills it")),
];

/// Runs every check, and tells `show` of each as it ends.
pub(crate) fn examine(
    launch: Launch<'_>,
    restarts: bool,
    show: &mut dyn FnMut(&str, &Finding) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut engine = TestedEngine::start(launch, restarts)?;
    let (mut failures, mut failed) = (0, false);
    for (name, test, cure) in CHECKS {
        let outcome = if failed && failures >= MOST_FAILURES {
            Grade::Skip.because("it keeps crashing or hanging")
        } else {
            test(&mut engine)
        };
        let finding = match outcome {
            Ok(finding) => finding,
            Err(CheckError::Abort(error)) => return Err(error),
            Err(CheckError::Fault(cause)) => {
                failures += usize::from(!engine.is_running());
                match cure {
                    Some(cure) => Finding { grade: Grade::Warn, text: format!("{cause}; {cure}") },
                    None => Finding { grade: Grade::Fail, text: cause },
                }
            }
        };
        failed |= finding.grade == Grade::Fail;
        show(name, &finding)?;
    }
    Ok(())
}

/// One of the checks' own positions, with the moves that follow it.
fn game(fen: &str, moves: &str, variant: Variant) -> Game {
    let mut game = Game::new(Position::from_fen(fen, variant).expect("the checks' positions are legal"));
    for word in moves.split_whitespace() {
        game.position().parse_uci(word).and_then(|mv| game.play(mv)).expect("the checks' moves are legal");
    }
    game
}

/// A quiet opening that no engine's book is likely to hold.
fn opening() -> Game {
    let moves = "a2a3 h7h6 h2h3 a7a6 d2d4 d7d5 b1c3 g8f6 c1f4 e7e6";
    game(&Position::startpos().fen(), moves, Variant::Standard)
}
