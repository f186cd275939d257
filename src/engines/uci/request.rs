//! The text that asks for a move. The move list grows in place, so a ply costs only its own moves.

use std::time::Duration;

use crate::chess::{Color, Game, Position, Variant};
use crate::engines::Limits;

const PING: &[u8] = b"\nisready\n";

#[derive(Default)]
pub(crate) struct Request {
    text: Vec<u8>,
    /// Where the `position` line ends, and how many moves it has.
    position_end: usize,
    moves: usize,
}

impl Request {
    pub(crate) fn begin(&mut self, start: &Position) {
        self.text.clear();
        if start.variant() == Variant::Standard && *start == Position::startpos() {
            self.text.extend_from_slice(b"position startpos");
        } else {
            self.text.extend_from_slice(b"position fen ");
            start.write_fen(&mut self.text);
        }
        (self.position_end, self.moves) = (self.text.len(), 0);
    }

    /// `game` must have grown from the one last given, or from the start.
    pub(crate) fn update(&mut self, game: &Game, limits: &Limits) {
        self.text.truncate(self.position_end);
        for &played in &game.moves()[self.moves..] {
            self.text.extend_from_slice(if self.moves == 0 { b" moves " } else { b" " });
            game.start().write_uci(played, &mut self.text);
            self.moves += 1;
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

    fn add_limits(&mut self, limits: &Limits, side: Color) {
        // Many engines take a time of 0 for no limit.
        let millis = |time: Duration| (time.as_millis() as u64).max(1);
        self.add("nodes", limits.nodes().or(limits.soft_nodes()));
        self.add("depth", limits.depth().map(u64::from));
        self.add("movetime", limits.move_time().map(millis));
        let Some(own) = limits.clock(side) else { return };
        let [white, black] = Color::ALL.map(|color| limits.clock(color).unwrap_or(own));
        self.add("wtime", Some(millis(white.remaining())));
        self.add("btime", Some(millis(black.remaining())));
        if !(white.increment() + black.increment()).is_zero() {
            self.add("winc", Some(white.increment().as_millis() as u64));
            self.add("binc", Some(black.increment().as_millis() as u64));
        }
        self.add("movestogo", own.moves_to_go().map(u64::from));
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
