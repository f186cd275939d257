//! The position that the runner has set up, and the moves to choose from it.

use chess_runner::chess::{File, Position, Square, Variant, attacks};

pub struct Board {
    pub variant: Variant,
    position: Position,
    plies: usize,
    /// What followed the last `position`; the next one usually only adds to it.
    text: String,
}

impl Board {
    pub fn new() -> Self {
        Self { variant: Variant::Standard, position: Position::startpos(), plies: 0, text: String::new() }
    }

    pub fn forget(&mut self) {
        self.text.clear();
    }

    pub fn plies(&self) -> usize {
        self.plies
    }

    pub fn white_to_move(&self) -> bool {
        self.position.side_to_move().index() == 0
    }

    /// Panics on anything that a runner should not have sent.
    pub fn set(&mut self, text: &str) {
        let added = text.strip_prefix(&self.text).filter(|added| added.starts_with(' '));
        let moves = added.unwrap_or_else(|| self.restart(text));
        for word in moves.split_ascii_whitespace().filter(|&word| word != "moves") {
            let played = self.position.parse_uci(word).expect("a legal move");
            self.position = self.position.after(played).expect("a legal move");
            self.plies += 1;
        }
        text.clone_into(&mut self.text);
    }

    /// Sets up the start, and returns the moves.
    fn restart<'a>(&mut self, text: &'a str) -> &'a str {
        let (start, moves) = text.split_once(" moves").unwrap_or((text, ""));
        let fen = start.strip_prefix("fen ").map_or_else(|| Position::startpos().fen(), str::to_owned);
        (self.position, self.plies) = (Position::from_fen(&fen, self.variant).expect("a valid FEN"), 0);
        moves
    }

    pub fn seeded_move(&self, seed: u64) -> String {
        let moves = self.position.legal_moves();
        assert!(!moves.is_empty(), "asked to move in a finished game");
        let mixed = (self.position.key() ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        self.position.uci(moves[mixed as usize % moves.len()])
    }

    /// The seeded answer to `played`, if there is one.
    pub fn seeded_reply(&self, played: &str, seed: u64) -> Option<String> {
        let position = self.position.after(self.position.parse_uci(played).ok()?)?;
        (!position.legal_moves().is_empty()).then(|| Self { position, ..Self::new() }.seeded_move(seed))
    }

    /// The position after six seeded plies, or fewer if the game ends.
    pub fn seeded_start(seed: u64) -> String {
        let mut board = Self::new();
        while board.plies < 6 && !board.position.legal_moves().is_empty() {
            let played = board.position.parse_uci(&board.seeded_move(seed)).expect("a legal move");
            (board.position, board.plies) =
                (board.position.after(played).expect("a legal move"), board.plies + 1);
        }
        board.position.fen()
    }

    pub fn illegal_move(&self) -> String {
        let king = self.position.king(self.position.side_to_move());
        let far =
            Square::ALL.into_iter().find(|square| square.distance(king) > 3 && square.rank() != king.rank());
        format!("{king}{}", far.expect("a far square"))
    }

    /// Castling with nothing between king and rook, which is illegal all the same.
    pub fn forbidden_castling(&self) -> Option<String> {
        let position = &self.position;
        let side = position.side_to_move();
        let king = position.king(side);
        (position.castling_rooks() & position.by_color(side))
            .into_iter()
            .filter(|&rook| !attacks::between(king, rook).intersects(position.occupied()))
            .map(|rook| {
                let file = if rook.index() > king.index() { File::G } else { File::C };
                let to =
                    if self.variant == Variant::Standard { Square::new(file, king.rank()) } else { rook };
                format!("{king}{to}")
            })
            .find(|text| position.parse_uci(text).is_err())
    }
}
