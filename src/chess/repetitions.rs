//! The positions that lead to a node of a search, for telling a repetition.

use super::{Game, Position};

/// Nothing older matters, by the fifty-move rule.
const GAME_KEYS: usize = 100;
const FILTER_SIZE: usize = 4096;

/// A stack of a game's last positions, and then of the line being searched.
///
/// ```
/// use chess_runner::chess::{Game, Position, Repetitions};
///
/// let mut game = Game::new(Position::startpos());
/// for san in ["Nf3", "Nf6", "Ng1"] {
///     game.play(game.position().parse_san(san)?)?;
/// }
/// let (mut earlier, root) = (Repetitions::new(), game.position());
/// earlier.reset(&game);
/// earlier.push(root);
/// assert!(earlier.contains(&root.after_legal(root.parse_san("Ng8")?)));
/// # Ok::<(), chess_runner::chess::MoveError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Repetitions {
    keys: Vec<u64>,
    /// How many of the keys end in each pattern of bits. Most positions find 0 here, and so need
    /// no walk through the keys.
    filter: [u16; FILTER_SIZE],
}

impl Default for Repetitions {
    fn default() -> Self {
        Self::new()
    }
}

impl Repetitions {
    /// An empty stack.
    pub const fn new() -> Self {
        Self { keys: Vec::new(), filter: [0; FILTER_SIZE] }
    }

    /// Starts again from the positions that came before the game's current one.
    pub fn reset(&mut self, game: &Game) {
        self.keys.drain(..).for_each(|key| self.filter[key as usize % FILTER_SIZE] = 0);
        let earlier = &game.keys()[..game.moves().len()];
        let reach = GAME_KEYS.min(game.position().halfmove_clock() as usize);
        earlier[earlier.len().saturating_sub(reach)..].iter().for_each(|&key| self.push_key(key));
    }

    /// Call it before searching the moves of `position`.
    #[inline(always)]
    pub fn push(&mut self, position: &Position) {
        self.push_key(position.key());
    }

    #[inline(always)]
    fn push_key(&mut self, key: u64) {
        self.keys.push(key);
        let count = &mut self.filter[key as usize % FILTER_SIZE];
        *count = count.wrapping_add(1);
    }

    /// Undoes the last [`push`](Self::push).
    #[inline(always)]
    pub fn pop(&mut self) {
        if let Some(key) = self.keys.pop() {
            let count = &mut self.filter[key as usize % FILTER_SIZE];
            *count = count.wrapping_sub(1);
        }
    }

    /// Whether `position` has occurred since the last capture or pawn move.
    #[inline(always)]
    pub fn contains(&self, position: &Position) -> bool {
        self.contains_within(position, usize::MAX)
    }

    /// Whether the position is among the last `plies` positions only, such as those since a null move.
    #[inline(always)]
    pub fn contains_within(&self, position: &Position, plies: usize) -> bool {
        self.filter[position.key() as usize % FILTER_SIZE] != 0 && self.walk(position, plies)
    }

    #[cold]
    fn walk(&self, position: &Position, plies: usize) -> bool {
        let plies = plies.min(position.halfmove_clock() as usize);
        self.keys.iter().rev().take(plies).any(|&key| key == position.key())
    }
}
