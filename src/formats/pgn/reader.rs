//! Finds where games begin and end, and collects each one's main line.

use std::ops::Range;

use memchr::memchr;

use super::game::PgnGame;
use super::syntax;
use super::syntax::{NO_BREAK_SPACE, Word};
use crate::base::InputError;
use crate::formats::{Lines, excerpt};

const MAX_NESTING: usize = 1000;
const MAX_TAGS: usize = 1000;
/// The longest game that the rules allow has under 18,000 plies.
const MAX_PLIES: usize = 100_000;
const MAX_GAME_MIB: usize = 16;

/// Why the reader gave no game.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PgnError {
    /// One game is malformed. The reader has passed it, and can go on with the next.
    #[error(transparent)]
    BadGame(InputError),
    /// The rest of the file cannot be read.
    #[error(transparent)]
    Fatal(#[from] InputError),
}

/// Reads games one at a time.
pub(crate) struct PgnReader {
    lines: Lines,
    /// Whether an `Event` tag begins a game even in the middle of another.
    expects_tears: bool,
    /// The part of the current line that is read as a line: all of it, unless a game is torn there.
    part: Range<usize>,
    /// How much of that part has been read.
    column: usize,
    game: PgnGame,
    state: State,
}

/// What is known of the game being read.
#[derive(Default)]
struct State {
    after_blank_line: bool,
    depth: usize,
    /// Where the outermost open variation began.
    variation_line: u64,
    variation_has_result: bool,
    has_comment: bool,
    /// The first fault. Reading goes on to the game's end, so that the next one is found.
    fault: Option<InputError>,
}

/// Why the scan of a line stopped.
enum Stop {
    LineEnd,
    Comment,
    GameEnd,
}

impl PgnReader {
    /// Starts at the current line of `lines`, so a caller may look at that line first.
    pub(crate) fn new(lines: Lines) -> Self {
        let (part, game, state) = (0..lines.line().len(), PgnGame::default(), State::default());
        Self { lines, expects_tears: false, part, column: 0, game, state }
    }

    /// For a file that may have been added to after a crash.
    pub(crate) fn expecting_tears(lines: Lines) -> Self {
        let mut reader = Self { expects_tears: true, ..Self::new(lines) };
        reader.take_part(0);
        reader
    }

    /// The game that was last read, or as much of it as could be.
    pub(crate) fn game(&self) -> &PgnGame {
        &self.game
    }

    /// Whether that game ends in a result, even if a flaw hid it.
    pub(crate) fn reached_result(&self) -> bool {
        self.game.result.is_some() || self.state.variation_has_result
    }

    /// Whether that game has moves or a comment, and then a blank line.
    pub(crate) fn ended_in_blank_line(&self) -> bool {
        self.state.after_blank_line && (self.state.has_comment || !self.game.moves.is_empty())
    }

    fn line(&self) -> &str {
        &self.lines.line()[self.part.clone()]
    }

    fn take_part(&mut self, start: usize) {
        let rest = &self.lines.line()[start..];
        let glued = self.expects_tears.then(|| syntax::glued_game(rest, self.lines.next_byte())).flatten();
        (self.part, self.column) = (start..start + glued.unwrap_or(rest.len()), 0);
    }

    fn is_at_new_game(&self) -> bool {
        self.expects_tears && self.column == 0 && syntax::starts_game(self.line(), self.lines.next_byte())
    }

    /// The file being read, for its name and hash.
    pub(crate) fn lines(&self) -> &Lines {
        &self.lines
    }

    /// The next game, or `None` at the end of the file.
    pub(crate) fn next_game(&mut self) -> Result<Option<&PgnGame>, PgnError> {
        self.game.clear();
        self.state = State::default();
        loop {
            let goes_on = match self.scan_line()? {
                Stop::LineEnd => self.next_line()? && !self.variation_ran_past_game(),
                Stop::Comment => self.read_comment()?,
                Stop::GameEnd => false,
            };
            if !goes_on {
                break;
            }
        }
        if self.state.depth > 0 {
            let error = self.lines.error("a variation is never closed", "add the missing `)`");
            let line = self.state.variation_line;
            self.state.fault.get_or_insert(error.at_line(line));
        }
        match self.state.fault.take() {
            Some(error) => Err(PgnError::BadGame(error)),
            None => Ok((self.game.first_line != 0).then_some(&self.game)),
        }
    }

    fn next_line(&mut self) -> Result<bool, InputError> {
        if self.game.text.len() > MAX_GAME_MIB << 20 {
            let limit = format!("{MAX_GAME_MIB} MiB of text");
            return Err(over_limit(&self.lines, &limit));
        }
        self.state.after_blank_line = self.line().trim_ascii_start().is_empty();
        if self.part.end < self.lines.line().len() {
            self.take_part(self.part.end);
            return Ok(true);
        }
        let has_line = self.lines.next_line()?.is_some();
        self.take_part(0);
        Ok(has_line)
    }

    /// In a file without tags, only a result and then a new first move show where a game with an
    /// open variation ends.
    fn variation_ran_past_game(&self) -> bool {
        self.state.variation_has_result && syntax::starts_first_move(self.line())
    }

    fn scan_line(&mut self) -> Result<Stop, InputError> {
        if self.state.fault.is_some() && self.is_at_new_game() {
            return Ok(Stop::GameEnd);
        }
        let Self { lines, part, column, game, state, .. } = self;
        let line = &lines.line()[part.clone()];
        if *column == 0 {
            let text = line.trim_ascii_start();
            if text.starts_with(['%', '#']) {
                return Ok(Stop::LineEnd);
            }
            // Lists of lines often have neither tags nor results.
            if syntax::starts_first_move(text)
                && state.depth == 0
                && !game.moves.is_empty()
                && game.tag("FEN").is_none()
            {
                return Ok(Stop::GameEnd);
            }
        }
        while let Some(&byte) = line.as_bytes().get(*column) {
            let rest = &line[*column..];
            let mut length = 1;
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c => {}
                0xc2 if rest.as_bytes().starts_with(&NO_BREAK_SPACE) => length = 2,
                b'{' => {
                    *column += 1;
                    return Ok(Stop::Comment);
                }
                b';' => {
                    if state.depth == 0 {
                        game.push_comment(&rest[1..]);
                    }
                    return Ok(Stop::LineEnd);
                }
                b'[' => match state.read_tag(rest, *column == 0, lines, game)? {
                    Some(taken) => length = taken,
                    None => return Ok(Stop::GameEnd),
                },
                b'(' => state.open_variation(lines)?,
                b')' if state.depth > 0 => {
                    state.depth -= 1;
                    state.variation_has_result = false;
                }
                b')' => state.fail(|| lines.error("`)` closes no variation", "remove it")),
                b'}' => state.fail(|| lines.error("`}` closes no comment", "remove it")),
                _ => {
                    length = syntax::word_length(rest.as_bytes());
                    if state.read_word(&rest[..length], lines, game)? {
                        *column += length;
                        return Ok(Stop::GameEnd);
                    }
                }
            }
            *column += length;
        }
        Ok(Stop::LineEnd)
    }

    /// Reads on from a `{` to its `}`. False if the game ended first.
    ///
    /// A missing `}` must not hide the games up to the next comment's, so this watches for signs
    /// that a new game has begun.
    fn read_comment(&mut self) -> Result<bool, InputError> {
        self.state.has_comment = true;
        let first_line = self.lines.number();
        let unclosed = |lines: &Lines| {
            lines.error("a comment is never closed", "add the missing `}`").at_line(first_line)
        };
        let mut passed_game_end = false;
        let mut hides_games = false;
        loop {
            let rest = &self.lines.line()[self.part.start + self.column..self.part.end];
            let end = memchr(b'}', rest.as_bytes());
            let text = &rest[..end.unwrap_or(rest.len())];
            if passed_game_end && text.contains('{') {
                return Err(unclosed(&self.lines));
            }
            if self.state.depth == 0 {
                self.game.push_comment(text);
            }
            if let Some(end) = end {
                self.column += end + 1;
                return Ok(true);
            }
            passed_game_end |= syntax::ends_with_result(text);

            let more = self.next_line()?;
            let line = self.line();
            let is_tag = syntax::tag(line).is_some();
            if !more || (is_tag && self.state.after_blank_line) || self.is_at_new_game() {
                // If whole games were passed, dropping "this game" would lose them uncounted.
                if hides_games {
                    return Err(unclosed(&self.lines));
                }
                self.state.fail(|| unclosed(&self.lines));
                return Ok(false);
            }
            hides_games |= is_tag || (passed_game_end && !line.trim_ascii().is_empty());
            passed_game_end |= is_tag;
        }
    }
}

impl State {
    fn fail(&mut self, error: impl FnOnce() -> InputError) {
        self.fault.get_or_insert_with(error);
    }

    /// Takes the tag that `text` starts with and returns its length, or `None` if it belongs to
    /// the next game.
    fn read_tag(
        &mut self,
        text: &str,
        starts_line: bool,
        lines: &Lines,
        game: &mut PgnGame,
    ) -> Result<Option<usize>, InputError> {
        let in_moves = !game.moves.is_empty() || self.depth > 0;
        let Some(tag) = syntax::tag(text) else {
            if in_moves && starts_line && self.after_blank_line {
                return Ok(None);
            }
            let cause = || format!("`{}` is not a tag", excerpt(text));
            self.fail(|| lines.error(cause(), "write it as [Name \"value\"]"));
            return Ok(Some(text.len()));
        };
        // A game may be tags alone, so a tag that comes again can also begin the next one.
        let may_begin_game = self.after_blank_line || matches!(tag.name, "Event" | "FEN");
        if in_moves || (may_begin_game && game.tag(tag.name).is_some()) {
            return Ok(None);
        }
        if game.tags.len() == MAX_TAGS {
            return Err(over_limit(lines, &format!("{MAX_TAGS} tags")));
        }
        if game.first_line == 0 {
            game.first_line = lines.number();
        }
        game.push_tag(tag.name, tag.escaped_value, lines.number());
        Ok(Some(tag.length))
    }

    fn open_variation(&mut self, lines: &Lines) -> Result<(), InputError> {
        if self.depth == MAX_NESTING {
            return Err(lines.error(
                format!("variation nesting is over the limit of {MAX_NESTING}"),
                "remove the variations",
            ));
        }
        if self.depth == 0 {
            self.variation_line = lines.number();
        }
        self.depth += 1;
        Ok(())
    }

    /// True if the word ends the game.
    #[inline]
    fn read_word(&mut self, word: &str, lines: &Lines, game: &mut PgnGame) -> Result<bool, InputError> {
        match syntax::classify(word) {
            Word::Move(word) if self.depth == 0 => {
                if game.moves.len() == MAX_PLIES {
                    return Err(over_limit(lines, &format!("{MAX_PLIES} plies")));
                }
                if game.first_line == 0 {
                    game.first_line = lines.number();
                }
                game.push_move(word, lines.number());
            }
            Word::Result(_) if self.depth > 0 => self.variation_has_result = true,
            // A result with no tag or move before it, such as a repeated one, is not a game.
            Word::Result(result) if game.first_line != 0 => {
                game.result = Some(result);
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }
}

#[cold]
fn over_limit(lines: &Lines, limit: &str) -> InputError {
    lines.error(
        format!("a game is over the limit of {limit}"),
        "check that the file is PGN, and that each game ends with a result",
    )
}
