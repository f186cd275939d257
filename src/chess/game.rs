//! A game's history, and the endings that the rules impose.

use super::{Move, MoveError, Position};

/// How the rules end a game. When several apply, the first in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move is mated.
    Checkmate,
    /// The side to move has no move and is not in check.
    Stalemate,
    /// See [`Position::is_insufficient_material`].
    InsufficientMaterial,
    /// The position has occurred for the third time.
    Threefold,
    /// The halfmove clock has reached 100.
    FiftyMove,
}

/// A start position and the legal moves played from it.
///
/// ```
/// use chess_runner::chess::{Ending, Game, Position};
///
/// let mut game = Game::new(Position::startpos());
/// for san in ["Nf3", "Nf6", "Ng1", "Ng8"].repeat(2) {
///     assert_eq!(game.ending(), None);
///     game.play(game.position().parse_san(san)?)?;
/// }
/// assert_eq!(game.ending(), Some(Ending::Threefold));
/// # Ok::<(), chess_runner::chess::MoveError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    start: Position,
    position: Position,
    moves: Vec<Move>,
    keys: Vec<u64>,
}

impl Game {
    /// A game with no move played.
    pub fn new(start: Position) -> Self {
        Self { start, position: start, moves: Vec::new(), keys: vec![start.key()] }
    }

    /// The position before the first move.
    #[inline]
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// The position after the last move.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The moves played.
    #[inline]
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The [key](Position::key) of every position, from the start to the current one inclusive.
    #[inline]
    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Plays a move. Play may go on after a draw that [`ending`](Self::ending) reports.
    ///
    /// # Errors
    ///
    /// [`MoveError::Illegal`], leaving the game as it was.
    pub fn play(&mut self, mv: Move) -> Result<(), MoveError> {
        self.position = self.position.after(mv).ok_or(MoveError::Illegal)?;
        self.moves.push(mv);
        self.keys.push(self.position.key());
        Ok(())
    }

    /// The ending that applies to the current position, if any.
    pub fn ending(&self) -> Option<Ending> {
        let position = &self.position;
        if !position.has_legal_move() {
            Some(if position.in_check() { Ending::Checkmate } else { Ending::Stalemate })
        } else if position.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if self.is_threefold() {
            Some(Ending::Threefold)
        } else if position.halfmove_clock() >= 100 {
            Some(Ending::FiftyMove)
        } else {
            None
        }
    }

    fn is_threefold(&self) -> bool {
        // Nothing before the last capture or pawn move can recur.
        let first = self.moves.len().saturating_sub(self.position.halfmove_clock() as usize);
        let same_turn = self.keys[first..].iter().rev().step_by(2);
        same_turn.filter(|&&key| key == self.position.key()).count() >= 3
    }
}

impl Position {
    /// Whether a game that starts here is already over. Cheaper than building a [`Game`].
    pub(crate) fn is_over(&self) -> bool {
        !self.has_legal_move() || self.is_insufficient_material() || self.halfmove_clock() >= 100
    }
}
