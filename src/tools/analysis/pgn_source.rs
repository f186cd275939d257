//! Games from PGN: our own, fastchess's, cutechess-cli's or c-chess-cli's.

use std::num::NonZeroU64;

use super::pairing::{Round, ScheduleTags};
use super::source::{LineList, Source, StoredGame, line_number, stored_score};
use super::{csv_cells, ending, pairing};
use crate::base::InputError;
use crate::chess::{Game, Position, Variant};
use crate::engines::Score;
use crate::formats::{Lines, PgnError, PgnGame, PgnReader, excerpt};
use crate::model::MovesHash;
use crate::referee::{GameResult, IGNORED_STOP, Termination};

/// Reads from the current line on.
pub(super) fn read(lines: Lines, source: &mut Source) -> Result<(), InputError> {
    let file = lines.name().to_owned();
    let mut reader = PgnReader::new(lines);
    let (mut tags, mut unplayable) = (Vec::new(), LineList::default());
    // A flaw is an error only if a game follows: at the end it shows that the file was cut short.
    let mut flaw: Option<(InputError, u64)> = None;
    let (mut closed_games, mut last_is_open) = (0, false);
    loop {
        let next = match reader.next_game() {
            Ok(None) => break,
            Ok(Some(pgn)) => Ok(pgn),
            Err(PgnError::BadGame(error)) => Err(error),
            Err(PgnError::Fatal(error)) => return Err(error),
        };
        if let Some((error, _)) = flaw {
            return Err(error);
        }
        let pgn = match next {
            Ok(pgn) => pgn,
            Err(error) => {
                flaw = Some((error, reader.lines().number()));
                continue;
            }
        };
        match read_game(pgn, &file, source, &mut unplayable) {
            Ok((game, schedule_tags)) => {
                last_is_open = pgn.result.is_none();
                closed_games += u64::from(!last_is_open);
                source.games.push(game);
                tags.push(schedule_tags);
            }
            Err(error) if pgn.result.is_none() => flaw = Some((error, pgn.first_line)),
            Err(error) => return Err(error),
        }
    }
    match (flaw, source.games.last_mut()) {
        (Some((error, _)), None) => return Err(error),
        (Some((_, line)), _) => source.unfinished.add(line),
        (None, Some(last)) if last_is_open && closed_games > 0 => last.result = None,
        _ => {}
    }
    let rest = "with an illegal move, a bad FEN or another variant counted by result alone";
    source.warnings.extend(unplayable.warning(&file, "game", rest));
    pairing::arrange(source, &tags);
    Ok(())
}

fn read_game(
    pgn: &PgnGame,
    file: &str,
    source: &mut Source,
    unplayable: &mut LineList,
) -> Result<(StoredGame, ScheduleTags), InputError> {
    let number = |tag| pgn.tag(tag).and_then(|text| text.trim().parse::<u32>().ok());
    let mut engine = |tag| match pgn.tag(tag).map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) => Ok(source.engines.place(name)),
        None => Err(InputError::new(file, format!("the game has no {tag} tag"), "name both engines")
            .at_line(pgn.first_line)),
    };
    let engines = [engine("White")?, engine("Black")?];
    let round = Round::parse(pgn.tag("Round").unwrap_or_default());
    let own_ending = pgn.tag("Ending").and_then(Termination::named);
    let own_number = number("GameNumber").filter(|_| own_ending.is_some());
    let book_plies = pgn.moves().take_while(|played| is_book(played.comment)).count();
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

    let fen = pgn.tag("FEN").map(str::trim).filter(|fen| !fen.is_empty());
    let words: Vec<&str> =
        fen.into_iter().chain(pgn.moves().take(book_plies).map(|played| played.word)).collect();
    game.opening = own_number
        .and(number("OpeningNumber"))
        .or_else(|| (!words.is_empty()).then(|| source.openings.place(&words.join(" ")) + 1));
    let schedule_tags = ScheduleTags { round, started: pgn.tag("GameStartTime").map_or(0, time_order) };
    let Some(result) = game.result else { return Ok((game, schedule_tags)) };

    let black_starts = fen.and_then(|fen| fen.split_whitespace().nth(1)) == Some("b");
    read_comments(pgn, usize::from(black_starts), round.game.is_some(), &mut game);
    let closing = pgn.moves().last().map_or("", |played| played.comment);
    let stated = own_ending
        .or_else(|| ending::described(closing, result))
        .or_else(|| ending::described(pgn.tag("Termination")?, result));
    let played = replay(pgn, fen, stated);
    if played.is_none() && pgn.result.is_some() {
        unplayable.add(pgn.first_line);
    }
    // A game without moves may have had them stripped, and is then no twin of any other.
    let played = played
        .filter(|played| !played.moves().is_empty() || stated.is_some() && number("PlyCount") == Some(0));
    game.termination = stated.or_else(|| played.as_ref()?.ending().map(Termination::from));
    if let Some(played) = &played {
        game.moves_hash = Some(MovesHash::of(played.start(), played.moves().iter().copied()));
    }
    let plies = played.as_ref().map(|played| played.moves().len() as u32).or(number("PlyCount"));
    game.plies = plies.and_then(|plies| plies.try_into().ok());
    if game.termination.is_some_and(Termination::is_fault) {
        game.at_fault = ending::loser(result).or(played.map(|played| played.position().side_to_move()));
        game.unresponsive = stated == Some(Termination::Stall) || closing.ends_with(IGNORED_STOP);
    }
    Ok((game, schedule_tags))
}

/// `None` for an unfinished game.
fn result_of(pgn: &PgnGame, file: &str) -> Result<Option<GameResult>, InputError> {
    let tag = pgn.tag("Result").unwrap_or_default().trim();
    let wrong = |cause: String, cure| Err(InputError::new(file, cause, cure).at_line(pgn.tag_line("Result")));
    if pgn.tag("Termination") == Some("unterminated") {
        return Ok(None);
    }
    match (csv_cells::result(tag), pgn.result.and_then(csv_cells::result)) {
        (Some(tagged), Some(closing)) if tagged != closing => wrong(
            format!("the Result tag says {tag} and the moves end in {}", closing.as_str()),
            "correct one of them",
        ),
        (None, None) if !matches!(tag, "" | "*" | "?") => {
            wrong(format!("`{}` is not a result", excerpt(tag)), "write 1-0, 0-1, 1/2-1/2 or *")
        }
        (tagged, closing) => Ok(tagged.or(closing)),
    }
}

fn is_book(comment: &str) -> bool {
    comment.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("book"))
}

/// A number that grows with an ISO date and time, to the millisecond.
fn time_order(text: &str) -> u64 {
    let local = text.split([' ', '+']).next().unwrap_or_default();
    let digits = local.bytes().filter(u8::is_ascii_digit).chain(std::iter::repeat(b'0'));
    digits.take(17).fold(0, |order, digit| order * 10 + u64::from(digit - b'0'))
}

/// `None` if the moves are not those of a game of chess or Chess960.
fn replay(pgn: &PgnGame, fen: Option<&str>, stated: Option<Termination>) -> Option<Game> {
    let name: String =
        pgn.tag("Variant").unwrap_or_default().to_lowercase().matches(char::is_alphanumeric).collect();
    let variant = match &name[..] {
        "" | "standard" | "chess" | "normal" | "fromposition" => Variant::Standard,
        _ if ["960", "fischer", "frc"].iter().any(|part| name.contains(part)) => Variant::Chess960,
        _ => return None,
    };
    let start = match fen {
        Some(fen) => {
            Position::from_fen(fen, variant).or_else(|_| Position::from_fen(fen, Variant::Chess960)).ok()?
        }
        None => Position::usual_start(variant),
    };
    let mut game = Game::new(start);
    let mut written = pgn.moves();
    while let Some(next) = written.next() {
        let position = game.position();
        match position.parse_san(next.word).or_else(|_| position.parse_uci(next.word)) {
            Ok(legal) => game.play(legal).ok()?,
            // Some tools write the move that forfeited the game.
            Err(_) if written.len() == 0 && stated == Some(Termination::IllegalMove) => {}
            Err(_) => return None,
        }
    }
    Some(game)
}

/// Sums up comments such as `+0.31/9 0.012s, n=4000` and `31/9 12ms`.
fn read_comments(pgn: &PgnGame, first_side: usize, mates_in_moves: bool, game: &mut StoredGame) {
    let mut micros = [0u64; 2];
    for (ply, played) in pgn.moves().enumerate() {
        let side = (first_side + ply) % 2;
        for (place, word) in played.comment.split_ascii_whitespace().enumerate() {
            let word = word.strip_suffix(',').unwrap_or(word);
            if let Some(nodes) = word.strip_prefix("n=") {
                game.nodes[side] =
                    game.nodes[side].saturating_add(nodes.parse().unwrap_or(0)).min(i64::MAX as u64);
            } else if place < 2
                && let Some(time) = word.strip_suffix('s')
            {
                let (number, places) = time.strip_suffix('m').map_or((time, 6), |millis| (millis, 3));
                micros[side] = micros[side].saturating_add(fixed_point(number, places).unwrap_or(0));
            } else if place == 0
                && let Some(score) = score_of(word, mates_in_moves)
            {
                game.last_scores[side] = Some(stored_score(score.as_centipawns().into()));
                game.peak_scores[side] = game.peak_scores[side].max(game.last_scores[side]);
            }
        }
    }
    game.millis = micros.map(|micros| (micros / 1000).try_into().unwrap_or(0));
}

/// A score with a decimal point is in pawns, and one without in centipawns.
fn score_of(word: &str, mates_in_moves: bool) -> Option<Score> {
    let score = &word[..word.bytes().position(|byte| byte == b'/')?];
    let sign = if score.starts_with('-') { -1 } else { 1 };
    let size = score.strip_prefix(['+', '-']).unwrap_or(score);
    let bounded = |number: u64| sign * number.min(1 << 30) as i32;
    Some(match size.strip_prefix('M') {
        Some(distance) => {
            let distance = fixed_point(distance, 0)?;
            Score::Mate(bounded(if mates_in_moves { distance } else { distance.div_ceil(2) }))
        }
        None => Score::Centipawns(bounded(fixed_point(size, if size.contains('.') { 2 } else { 0 })?)),
    })
}

/// A decimal number times 10 to the power of `places`, cut to a whole one.
fn fixed_point(text: &str, places: u32) -> Option<u64> {
    let (mut number, mut decimals) = (0u64, None);
    for byte in text.bytes() {
        match byte {
            b'.' if decimals.is_none() => decimals = Some(0),
            b'0'..=b'9' if decimals == Some(places) => {}
            b'0'..=b'9' => {
                number = number.checked_mul(10)?.checked_add((byte - b'0').into())?;
                decimals = decimals.map(|count| count + 1);
            }
            _ => return None,
        }
    }
    number.checked_mul(10u64.pow(places - decimals.unwrap_or(0))).filter(|_| !text.is_empty())
}
