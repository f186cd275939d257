//! Reads a whole book, and decides what becomes of each opening.

use super::format::Format;
use super::store::Store;
use super::{
    Book, BookOptions, MAX_OPENINGS, MAX_TOTAL_PLIES, Source, Start, Unusable, epd, format, pgn_line,
};
use crate::base::{Cure, InputError, Notice};
use crate::chess::Move;
use crate::formats::{Lines, PgnError, PgnReader};

/// How many skipped openings of each kind are named.
const MAX_EXAMPLES: usize = 5;

pub(super) fn load(mut lines: Lines, options: &BookOptions) -> Result<Book, InputError> {
    let mut loader =
        Loader { file: lines.name().to_owned(), skip_bad: options.skip_bad, ..Loader::default() };
    match format::detect(&mut lines)? {
        Some(Format::Epd) => loader.read_epd(&mut lines, options)?,
        Some(Format::Pgn { numbered }) => {
            let mut reader = PgnReader::new(lines);
            loader.read_pgn(&mut reader, numbered, options)?;
            return loader.finish(reader.lines());
        }
        None => {}
    }
    loader.finish(&lines)
}

#[derive(Default)]
struct Loader {
    file: String,
    skip_bad: bool,
    store: Store,
    /// Openings met so far, usable or not.
    seen: u32,
    bad: u64,
    bad_examples: Vec<InputError>,
    over: u64,
    over_lines: Vec<u64>,
    mended: u64,
    first_mended_line: Option<u64>,
}

impl Loader {
    /// Reads from the current line on.
    fn read_epd(&mut self, lines: &mut Lines, options: &BookOptions) -> Result<(), InputError> {
        loop {
            let (text, line) = (lines.line().trim(), lines.number());
            if !format::is_blank_or_comment(text) {
                let start = match epd::read(text, &self.file, line, options) {
                    Ok(start) if start.position.is_over() => Err(Unusable::AlreadyOver { line }),
                    read => read.map_err(Unusable::Bad),
                };
                self.take(start, &[])?;
            }
            if lines.next_line()?.is_none() {
                return Ok(());
            }
        }
    }

    fn read_pgn(
        &mut self,
        pgn: &mut PgnReader,
        numbered: bool,
        options: &BookOptions,
    ) -> Result<(), InputError> {
        let mut moves = Vec::new();
        loop {
            let start = match pgn.next_game() {
                Ok(Some(game)) => {
                    if !numbered {
                        pgn_line::check_one_line(game, &self.file)?;
                    }
                    pgn_line::read(game, &self.file, options, &mut moves)
                }
                Ok(None) => return Ok(()),
                Err(PgnError::BadGame(error)) => Err(Unusable::Bad(error)),
                Err(PgnError::Fatal(error)) => return Err(error),
            };
            self.take(start, &moves)?;
        }
    }

    fn take(&mut self, start: Result<Start, Unusable>, moves: &[Move]) -> Result<(), InputError> {
        if self.seen == MAX_OPENINGS {
            let cause = format!("the book is over the limit of {MAX_OPENINGS} openings");
            return Err(self.error(cause, "use a part of it"));
        }
        self.seen += 1;
        match start {
            Ok(_) if self.store.total_plies() + moves.len() > MAX_TOTAL_PLIES => {
                let cause = format!("the book is over the limit of {MAX_TOTAL_PLIES} plies in all");
                return Err(self.error(cause, Cure::ShortenLines));
            }
            Ok(start) => {
                self.store.push(self.seen, start.position.pack(), moves);
                self.mended += u64::from(start.mended_at.is_some());
                self.first_mended_line = self.first_mended_line.or(start.mended_at);
            }
            Err(Unusable::Bad(error)) if !self.skip_bad => return Err(error.skippable()),
            Err(Unusable::Bad(error)) => note(&mut self.bad, &mut self.bad_examples, error),
            Err(Unusable::AlreadyOver { line }) => note(&mut self.over, &mut self.over_lines, line),
        }
        Ok(())
    }

    fn error(&self, cause: impl Into<String>, cure: impl Into<Cure>) -> InputError {
        InputError::new(&self.file, cause, cure)
    }

    fn finish(self, lines: &Lines) -> Result<Book, InputError> {
        if self.store.len() == 0 {
            return Err(self.nothing_usable());
        }

        Ok(Book {
            warnings: self.warnings().into_iter().chain(lines.zero_bytes()).collect(),
            skipped: self.bad + self.over,
            source: Source::File(self.store),
            sha256: lines.sha256().expect("books are opened with a hash"),
        })
    }

    fn nothing_usable(&self) -> InputError {
        match self.bad_examples.first() {
            Some(first) => first.clone().led_by("no opening is usable, starting with this one"),
            None if self.over > 0 => self.error(
                "no opening is usable, because every game is already over",
                Cure::ReplaceBookOrShortenLines,
            ),
            None => self.error("no openings found", "give a file of EPD, FEN lines or PGN"),
        }
    }

    fn warnings(&self) -> Vec<Notice> {
        let mut warnings = Vec::new();
        if self.bad > 0 {
            warnings.push(Notice::SkippedBadOpenings { file: self.file.clone(), count: self.bad });
            warnings.extend(self.bad_examples.iter().cloned().map(Notice::SkippedOpening));
        }
        if let Some(first_line) = self.first_mended_line {
            warnings.push(Notice::StaleRights { file: self.file.clone(), count: self.mended, first_line });
        }
        if self.over > 0 {
            let (file, first_lines) = (self.file.clone(), self.over_lines.clone());
            warnings.push(Notice::SkippedFinishedGames { file, count: self.over, first_lines });
        }
        warnings
    }
}

fn note<T>(count: &mut u64, examples: &mut Vec<T>, example: T) {
    *count += 1;
    if examples.len() < MAX_EXAMPLES {
        examples.push(example);
    }
}
