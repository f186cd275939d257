//! The `position` command. A line that extends the last one costs only its new moves.

use crate::chess::{Game, Position, Variant};

pub(super) struct Board {
    variant: Variant,
    /// `None` after a refused command: a move for the position before it would be a wrong answer.
    game: Option<Game>,
    /// The words that gave `game`, if they had `moves`.
    source: String,
}

impl Board {
    pub(super) fn new(variant: Variant) -> Self {
        Self { variant, game: Some(Game::new(Position::usual_start(variant))), source: String::new() }
    }

    pub(super) fn game(&self) -> Option<&Game> {
        self.game.as_ref()
    }

    /// Takes effect with the next `position`.
    pub(super) fn set_variant(&mut self, variant: Variant) {
        self.variant = variant;
        self.source.clear();
    }

    pub(super) fn clear(&mut self) {
        self.game = None;
        self.source.clear();
    }

    /// Reads the words after `position`.
    pub(super) fn set(&mut self, text: &str) -> Result<(), String> {
        self.read(text).inspect_err(|_| self.clear())
    }

    fn read(&mut self, text: &str) -> Result<(), String> {
        let added = text.strip_prefix(self.source.as_str());
        let added = added.filter(|added| !self.source.is_empty() && added.starts_with([' ', '\t']));
        if let Some((added, game)) = added.zip(self.game.as_mut()) {
            self.source.push_str(added);
            return play(game, added);
        }
        let (start, moves) =
            text.split_once("moves").map_or((text, None), |(start, moves)| (start, Some(moves)));
        let start = self.start(start.trim())?;
        self.source.clear();
        self.source.push_str(if moves.is_some() { text } else { "" });
        play(self.game.insert(Game::new(start)), moves.unwrap_or_default())
    }

    fn start(&self, text: &str) -> Result<Position, String> {
        if text == "startpos" {
            return Ok(Position::usual_start(self.variant));
        }
        let fen = text.strip_prefix("fen").ok_or("position takes `startpos` or `fen FEN`, then `moves`")?;
        Position::from_fen(fen.trim(), self.variant).map_err(|cause| {
            let cure = if cause.needs_chess960() { "; set UCI_Chess960" } else { "" };
            format!("bad FEN: {cause}{cure}")
        })
    }
}

fn play(game: &mut Game, moves: &str) -> Result<(), String> {
    for word in moves.split_ascii_whitespace() {
        let played = game.position().parse_uci(word).and_then(|mv| game.play(mv));
        played.map_err(|_| format!("`{word:.20}` is not a legal move in {}", game.position().fen()))?;
    }
    Ok(())
}

#[cfg(all(test, feature = "full"))]
mod tests {
    use super::*;
    use crate::base::Rng;

    #[test]
    fn earlier_commands_never_change_what_a_command_means() {
        let words = [" moves", " g1f3", " g8f6", " f3g1", " f6g8", " e2e4", "q", " ", "\te7e5"];
        let (mut rng, mut used, mut text) = (Rng::new(1), Board::new(Variant::Standard), String::new());
        let mut extended = 0;
        for _ in 0..20_000 {
            if used.game().is_none() || text.is_empty() {
                text = ["startpos", "startpos moves"][rng.below(2) as usize].to_owned();
            }
            text += words[rng.below(words.len() as u64) as usize];
            let mut fresh = Board::new(Variant::Standard);
            assert_eq!((used.set(&text), used.game()), (fresh.set(&text), fresh.game()), "{text}");
            extended += usize::from(used.game().is_some_and(|game| game.moves().len() > 1));
        }
        assert!(extended > 100);
    }
}
