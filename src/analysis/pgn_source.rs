//! Games from PGN, our own or another tool's.

use std::num::{NonZeroU32, NonZeroU64};

use super::pairing::{Round, ScheduleTags};
use super::pgn_game::{date_of, move_reports, own_ending, replay, result_of, stated_ending};
use super::score_side::ScoreEvidence;
use super::source::{LineList, Source, StoredGame, limit_text, line_number};
use super::{comments, ending, pairing, score_side};
use crate::base::{FrontEnd, InputError};
use crate::chess::Position;
use crate::formats::pgn::comment::Style;
use crate::formats::{Lines, PgnError, PgnGame, PgnReader};
use crate::model::MovesHash;
use crate::model::diagnosis::{Course, PlayedMoves, ScoreCourse, ScoreSide};
use crate::output::pgn_text::FIRST_ENGINE_TAG;
use crate::referee::{IGNORED_STOP, Termination};

/// What a game says that matters only until the whole file has been read.
struct Clues {
    schedule: ScheduleTags,
    scores: ScoreEvidence,
    /// The game has a closing result, or shows in another way that it was written to its end.
    is_whole: bool,
    has_all_moves: bool,
}

/// The games that are counted, but with a warning.
#[derive(Default)]
struct Doubts {
    unplayable: LineList,
    stale_rights: LineList,
}

/// Reads from the current line on.
pub(super) fn read(lines: Lines, source: &mut Source) -> Result<(), InputError> {
    let file = lines.name().to_owned();
    let mut reader = PgnReader::expecting_tears(lines);
    let (mut clues, mut doubts) = (Vec::new(), Doubts::default());
    // With the number of games before it.
    let mut first_tear: Option<(InputError, usize)> = None;
    loop {
        let read = match reader.next_game() {
            Ok(None) => break,
            Ok(Some(pgn)) => read_game(pgn, &file, source, &mut doubts),
            Err(PgnError::BadGame(error)) => Err(error),
            Err(PgnError::Fatal(error)) => return Err(error),
        };
        match read {
            Ok((game, mut its_clues)) => {
                its_clues.is_whole |= its_clues.has_all_moves && reader.ended_in_blank_line();
                source.games.push(game);
                clues.push(its_clues);
            }
            // A game that was written to its end is wrong, and not torn.
            Err(error) if reader.reached_result() => return Err(error),
            Err(error) => {
                let first_line = Some(reader.game().first_line).filter(|&line| line > 0);
                source.unfinished.add(first_line.or(error.line()).unwrap_or_default());
                first_tear.get_or_insert((error, clues.len()));
            }
        }
    }
    match first_tear {
        Some((error, _)) if clues.is_empty() => return Err(error),
        Some((error, before)) if before < clues.len() => {
            source.warnings.push(error.led_by("skipped a torn game").to_string());
        }
        _ => {}
    }
    drop_games_torn_between_moves(source, &mut clues);
    let (tags, scores): (Vec<_>, Vec<_>) =
        clues.into_iter().map(|clues| (clues.schedule, clues.scores)).unzip();
    let unsigned = score_side::to_movers_side(&mut source.games, &mut source.courses, &scores);
    for (lines, rest) in [
        (doubts.unplayable, "with an illegal move, a bad FEN or another variant counted by result alone"),
        (
            doubts.stale_rights,
            "read without a castling right or an en passant square that the FEN cannot have",
        ),
        (unsigned, "left out of the diagnosis of scores, which may be White's or the mover's"),
    ] {
        source.warnings.extend(lines.warning(&file, "game", rest));
    }
    source.warnings.extend(reader.lines().zero_bytes().map(|notice| notice.text(FrontEnd::CommandLine)));
    pairing::arrange(source, &tags, scores.iter().any(|scores| scores.style == Style::WhiteValue));
    Ok(())
}

/// Only the missing result shows such a tear, and only in a file whose games have one.
fn drop_games_torn_between_moves(source: &mut Source, clues: &mut Vec<Clues>) {
    let closed = clues.iter().filter(|clues| clues.is_whole).count();
    let Some(last) = source.games.last_mut().filter(|_| closed > 0) else { return };
    // The last keeps its place in a pair, since no game can have been played in its stead.
    if let Some(clues) = clues.last_mut().filter(|clues| !clues.is_whole) {
        (last.result, clues.is_whole) = (None, true);
    }
    if 2 * closed > clues.len() {
        let mut is_whole = clues.iter().map(|clues| clues.is_whole);
        for torn in source.games.extract_if(.., |_| is_whole.next() == Some(false)) {
            source.unfinished.add(torn.line);
        }
        clues.retain(|clues| clues.is_whole);
    }
}

fn read_game(
    pgn: &PgnGame,
    file: &str,
    source: &mut Source,
    doubts: &mut Doubts,
) -> Result<(StoredGame, Clues), InputError> {
    let number = |tag| pgn.tag(tag).and_then(|text| text.trim().parse::<u32>().ok());
    let mut engine = |tag| match pgn.tag(tag).map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) => Ok(source.engines.place(name)),
        None => Err(InputError::new(file, format!("the game has no {tag} tag"), "name both engines")
            .at_line(pgn.first_line)),
    };
    let engines = [engine("White")?, engine("Black")?];
    let round = Round::parse(pgn.tag("Round").unwrap_or_default());
    let own_number = number("GameNumber").filter(|_| own_ending(pgn).is_some());
    let book_plies = pgn.book_plies();
    let mut game = StoredGame {
        game: own_number.map_or(0, u64::from),
        pair: own_number.and(NonZeroU64::new(round.number.into())),
        engines,
        worker: source.workers.place(own_number.and(pgn.tag("Site")).unwrap_or_default()),
        line: line_number(pgn.first_line),
        result: result_of(pgn, file)?,
        book_plies: book_plies.try_into().unwrap_or(u16::MAX),
        ..StoredGame::default()
    };

    let fen = pgn.fen();
    let words: Vec<&str> =
        fen.into_iter().chain(pgn.moves().take(book_plies).map(|played| played.word)).collect();
    game.opening = own_number
        .and(number("OpeningNumber"))
        .or_else(|| (!words.is_empty()).then(|| source.openings.place(&words.join(" ")) + 1));
    let first_engine = pgn.tag(FIRST_ENGINE_TAG).map(str::trim);
    if source.first_engine.is_none() {
        source.first_engine = first_engine.map(str::to_owned);
    }
    let time = |tag| pgn.tag(tag).filter(|_| first_engine.is_none()).and_then(milliseconds);
    let schedule = ScheduleTags { round, started: time("GameStartTime"), ended: time("GameEndTime") };
    let mut clues = Clues {
        schedule,
        scores: ScoreEvidence::default(),
        is_whole: pgn.result.is_some(),
        has_all_moves: false,
    };
    let Some(result) = game.result else { return Ok((game, clues)) };

    let clocks = ["WhiteTimeControl", "BlackTimeControl"].map(|tag| pgn.tag(tag).or(pgn.tag("TimeControl")));
    for (engine, clock) in engines.into_iter().zip(clocks) {
        if let Some(clock) = clock {
            source.time_controls.entry(engine).or_insert_with(|| clock.to_owned());
        }
    }
    let limit = Some(limit_text(clocks.map(|clock| clock.unwrap_or("?"))))
        .filter(|limit| !matches!(&**limit, "-" | "?"));
    game.labels = [None, date_of(pgn), limit].map(|label| source.labels.optional_place(&label?));
    let black_starts = fen.and_then(|fen| fen.split_whitespace().nth(1)) == Some("b");
    let (reports, style) = move_reports(pgn);
    clues.scores = comments::sum_up(&reports, usize::from(black_starts), &mut game);
    clues.scores.style = style;
    let closing = pgn.moves().last().map_or("", |played| played.comment);
    let players = engines.map(|engine| &*source.engines.list[engine as usize]);
    let stated = stated_ending(pgn, players, result);
    let played = replay(pgn, stated, &mut doubts.stale_rights);
    clues.has_all_moves =
        played.is_some() && number("PlyCount").is_none_or(|plies| plies as usize == pgn.moves().len());
    if played.is_none() && pgn.result.is_some() {
        doubts.unplayable.add(pgn.first_line);
    }
    // A game without moves may have had them stripped, and is then no twin of any other.
    let played = played
        .filter(|played| !played.moves().is_empty() || stated.is_some() && number("PlyCount") == Some(0));
    game.termination = stated.or_else(|| played.as_ref()?.ending().map(Termination::from));
    if let Some(played) = &played {
        game.moves_hash = Some(MovesHash::of(played.start(), played.moves().iter().copied()));
        let (book, rest) = played.moves().split_at(book_plies.min(played.moves().len()));
        let moves = PlayedMoves {
            start: &book.iter().fold(*played.start(), |position, &next| position.after_legal(next)),
            book_plies: book.len(),
            reports: &reports[book.len()..played.moves().len()],
            score_side: ScoreSide::Mover,
            result,
        };
        let move_at = |ply: usize, _: &Position| rest.get(ply).copied();
        source.courses.push(Course::new(moves, move_at));
        game.course = source.courses.len().try_into().ok().and_then(NonZeroU32::new);
        if clues.scores.style != Style::Own {
            clues.scores.if_whites =
                ScoreCourse::new(PlayedMoves { score_side: ScoreSide::White, ..moves }, move_at);
        }
    }
    let plies = played.as_ref().map(|played| played.moves().len() as u32).or(number("PlyCount"));
    game.plies = plies.and_then(|plies| plies.try_into().ok());
    if game.termination.is_some_and(Termination::is_fault) {
        game.at_fault = ending::loser(result).or(played.map(|played| played.position().side_to_move()));
        game.unresponsive = stated == Some(Termination::Stall) || closing.ends_with(IGNORED_STOP);
    }
    Ok((game, clues))
}

/// An ISO date and time, in whatever zone it has.
fn milliseconds(text: &str) -> Option<i64> {
    let time: jiff::civil::DateTime = text.split([' ', '+', 'Z']).next()?.parse().ok()?;
    time.duration_since(jiff::civil::DateTime::ZERO).as_millis().try_into().ok()
}
