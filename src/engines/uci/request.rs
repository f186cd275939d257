//! The text that asks for a move. The move list grows in place, so a ply costs only its own moves.

use std::ops::Range;
use std::time::Duration;

use crate::chess::{Color, Game, Position, Variant};
use crate::engines::Limits;

const PING: &[u8] = b"\nisready\n";

#[derive(Clone, Default)]
pub(crate) struct Request {
    text: Vec<u8>,
    /// Where the `position` line ends.
    position_end: usize,
    /// The position that the line begins with.
    base: Position,
    /// Which of the game's moves the line has.
    moves: Range<usize>,
    /// The reader is `runner uci --hosted`, which passes on exactly what it gets.
    is_hosted: bool,
    short_history: bool,
}

impl Request {
    pub(super) fn new(is_hosted: bool, short_history: bool) -> Self {
        Self { is_hosted, short_history: short_history && !is_hosted, ..Self::default() }
    }

    pub(crate) fn begin(&mut self, start: &Position) {
        self.begin_after(*start, 0);
    }

    fn begin_after(&mut self, base: Position, plies: usize) {
        self.text.clear();
        if base.variant() == Variant::Standard && base == Position::startpos() {
            self.text.extend_from_slice(b"position startpos");
        } else {
            self.text.extend_from_slice(b"position fen ");
            base.write_fen(&mut self.text);
        }
        (self.position_end, self.base, self.moves) = (self.text.len(), base, plies..plies);
    }

    /// `game` must have grown from the one last given, or from the start.
    pub(crate) fn update(&mut self, game: &Game, limits: &Limits) {
        let irreversible = game.moves().len().saturating_sub(game.position().halfmove_clock() as usize);
        if self.short_history && irreversible > self.moves.start {
            let dropped = &game.moves()[self.moves.start..irreversible];
            self.begin_after(
                dropped.iter().fold(self.base, |position, &played| position.after_legal(played)),
                irreversible,
            );
        }
        self.text.truncate(self.position_end);
        for &played in &game.moves()[self.moves.end..] {
            self.text.extend_from_slice(if self.moves.is_empty() { b" moves " } else { b" " });
            self.base.write_uci(played, &mut self.text);
            self.moves.end += 1;
        }
        self.position_end = self.text.len();
        self.text.extend_from_slice(PING);
        self.text.extend_from_slice(b"go");
        self.add_limits(limits, game.position().side_to_move());
        self.text.push(b'\n');
    }

    pub(super) fn split_at_go(&self) -> (&[u8], &[u8]) {
        self.text.split_at(self.position_end + PING.len())
    }

    /// This search, on the opponent's time. It has no `isready`, since nobody waits for it to begin.
    pub(crate) fn to_ponder(&self) -> Vec<u8> {
        [&self.text[..self.position_end], b"\ngo ponder", &self.split_at_go().1[b"go".len()..]].concat()
    }

    fn add_limits(&mut self, limits: &Limits, side: Color) {
        // Many engines take a time of 0 for no limit.
        let millis = |time: Duration| (time.as_millis() as u64).max(1);
        self.add("nodes", limits.nodes().or(limits.soft_nodes().filter(|_| !self.is_hosted)));
        self.add("softnodes", limits.soft_nodes().filter(|_| self.is_hosted));
        self.add("depth", limits.depth().map(u64::from));
        self.add("movetime", limits.move_time().map(millis));
        let own = limits.clock(side);
        if own.is_none() && !self.is_hosted {
            return;
        }
        let [white, black] = Color::ALL.map(|color| limits.clock(color).or(own.filter(|_| !self.is_hosted)));
        self.add("wtime", white.map(|clock| millis(clock.remaining())));
        self.add("btime", black.map(|clock| millis(clock.remaining())));
        if [white, black].iter().flatten().any(|clock| !clock.increment().is_zero()) {
            self.add("winc", white.map(|clock| clock.increment().as_millis() as u64));
            self.add("binc", black.map(|clock| clock.increment().as_millis() as u64));
        }
        self.add("movestogo", own.and_then(|clock| clock.moves_to_go()).map(u64::from));
    }

    fn add(&mut self, name: &str, value: Option<u64>) {
        if let Some(value) = value {
            for part in [" ", name, " ", itoa::Buffer::new().format(value)] {
                self.text.extend_from_slice(part.as_bytes());
            }
        }
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }
}
