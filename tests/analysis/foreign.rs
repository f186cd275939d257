//! `runner analyze` on tournaments' and GUIs' files, whole or damaged.

use serde_json::{Value, json};

use crate::common::{Ran, Scratch, read_rows};

/// Legal after any first move in the list, for either side.
const PAWN_MOVES: [&str; 12] = ["a3", "a4", "b3", "b4", "c3", "c4", "d3", "d4", "g3", "g4", "h3", "h4"];
const QUEEN_UP: &str = "[FEN \"rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\"]\n";

fn game(round: &str, [white, black]: [&str; 2], more_tags: &str, moves: &str, result: &str) -> String {
    format!(
        "[Event \"test\"]\n[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\
         {more_tags}\n{moves} {result}\n\n"
    )
}

fn analyze(scratch: &Scratch, text: impl AsRef<[u8]>, flags: &str) -> Ran {
    scratch.write("in.pgn", text);
    scratch.run(&format!("analyze in.pgn {flags}")).exits(0)
}

fn figures(text: &str) -> Value {
    analyze(&Scratch::new(), text, "--json").json()
}

/// A match of `pairs` pairs, with a comment after each move.
fn match_games(pairs: usize) -> Vec<String> {
    let game = |number: usize| {
        let moves =
            format!("1. {} {{book}} Nf6 {{-0.10/5 0.1s}} 2. Nf3 {{+0.20/5 0.1s}}", PAWN_MOVES[number / 2]);
        game(
            &(number / 2 + 1).to_string(),
            [["A", "B"], ["B", "A"]][number % 2],
            "[PlyCount \"3\"]\n",
            &moves,
            "1-0",
        )
    };
    (0..2 * pairs).map(game).collect()
}

#[test]
fn no_game_without_a_book_is_dropped_on_a_guess() {
    let cycle = [["A", "B"], ["B", "C"], ["C", "A"], ["B", "A"], ["C", "B"], ["A", "C"]];
    let round_robin = (0..9).map(|at| {
        game(&(at / 3 + 1).to_string(), cycle[at % 6], "", &format!("1. {}", PAWN_MOVES[at]), "1-0")
    });
    // Engines that repeat themselves, and a match that ends on an odd game.
    let alike =
        (0..8).map(|at| game(&(at + 1).to_string(), [cycle[0], cycle[3]][at % 2], "", "1. e4", "1-0"));
    let odd = (0..7).map(|at| {
        game(
            &(at + 1).to_string(),
            [cycle[0], cycle[3]][at % 2],
            "",
            &format!("1. {}", PAWN_MOVES[at]),
            "1-0",
        )
    });
    for (text, games) in [(round_robin.collect::<String>(), 9), (alike.collect(), 8), (odd.collect(), 7)] {
        assert_eq!(figures(&text)["counted_games"], games, "{text}");
    }
}

#[test]
fn a_league_is_paired_by_engines_and_opening() {
    let boards = [["A", "B"], ["C", "D"], ["A", "C"], ["B", "D"], ["A", "D"], ["B", "C"]];
    let games = [0, 1, 2, 3, 4, 5, 5, 4, 1, 0, 2, 3].into_iter().enumerate().map(|(at, board)| {
        let [one, other] = boards[board];
        let players = if at < 6 { [one, other] } else { [other, one] };
        game(
            &format!("{}.{}", at / 2 + 1, at % 2 + 1),
            players,
            "",
            &format!("1. {} {{book}} e6", PAWN_MOVES[board]),
            "1-0",
        )
    });
    let games: Vec<String> = games.collect();
    let whole = figures(&games.concat());
    assert_eq!((&whole["counted_games"], &whole["unpaired_games"]), (&json!(12), &json!(0)));
    let unfinished = figures(&games[..11].concat());
    assert_eq!((&unfinished["counted_games"], &unfinished["unpaired_games"]), (&json!(11), &json!(1)));
}

#[test]
fn a_game_that_is_torn_anywhere_is_skipped_and_named() {
    let (scratch, games) = (Scratch::new(), match_games(3));
    let due = figures(&games.concat());
    let torn = games[2].trim_end();
    for (length, gap) in (1..torn.len()).step_by(2).zip(["", "\n", "\n\n\n", "\0\0\0"].into_iter().cycle()) {
        // With all its moves and a blank line after them, it would pass for whole.
        let gap = if torn[..length].contains("Nf3") && gap.starts_with('\n') { "\n" } else { gap };
        let text = [&games[..2].concat(), &torn[..length], gap, &games[2..].concat()].concat();
        let found = analyze(&scratch, &text, "--json").says("line 19: 1 unfinished game").json();
        assert_eq!((&found["games"], &found["fingerprint"]), (&due["games"], &due["fingerprint"]), "{text}");
    }
}

#[test]
fn a_quoted_tag_or_a_missing_result_is_no_tear() {
    let games = match_games(2).concat();
    for text in [
        games.replacen("{book}", "{book [Event \"y\"]\n1999}", 1),
        games.replacen("{book}", "{book} ; see [Event \"y\"]\n", 1),
        format!("{games}% [Event \"old\"]\n[Event \"new\"]\n[White \"A\"]\n[Black \"B\"]\n*")
            .replacen("} 1-0", "}", 1),
    ] {
        assert_eq!(figures(&text)["counted_games"], 4, "{text}");
    }
}

#[test]
fn zero_bytes_around_the_text_are_passed_over() {
    let (scratch, text) = (Scratch::new(), match_games(2).concat());
    let zeros = "\0".repeat(5000);
    for (padded, line) in
        [(zeros.clone() + &text, 1), (text.clone() + &zeros, 37), (text.replace("1-0\n", "1-0\0\n"), 8)]
    {
        let found =
            analyze(&scratch, padded, "--json").says(&format!("line {line}: passed over zero bytes")).json();
        assert_eq!(found["fingerprint"], figures(&text)["fingerprint"]);
    }
    // The zeros may have cut `1/2-1/2` short.
    scratch.write("in.csv", "white,black,result\na,b,1\0\0\0");
    scratch.run("analyze in.csv").exits(2).says("line 2: binary data");
}

#[test]
fn other_tools_scores_and_times_are_read() {
    let comments = [
        "(Ng1-f3 d7-d5) +0.30/9 2",
        "+0.30 9/14 2000 5000",
        "d=9, mt=2000, n=5000, wv=0.30,",
        "ev=0.30, d=9, mt=00:00:02,",
    ];
    let text = comments
        .iter()
        .zip(["a6", "b6", "c6", "d6"])
        .map(|(comment, reply)| game("?", ["A", "B"], "", &format!("1. Nf3 {{{comment}}} {reply}"), "1-0"));
    let scratch = Scratch::new();
    analyze(&scratch, text.collect::<String>(), "--csv games.csv");
    let read: Vec<String> = read_rows(&scratch.path(""))
        .iter()
        .map(|row| format!("{} {}", row["white_ms"], row["white_peak"]))
        .collect();
    assert_eq!(read, ["2000 30"; 4]);
}

#[test]
fn the_side_of_the_scores_is_told_from_the_scores() {
    let drawn = |[white, black]: [&str; 2]| {
        let moves =
            format!("1. Nf3 {{{white}}} Nf6 {{{black}}} 2. Ng1 {{{white}}} Ng8 {{{black}}} ").repeat(2);
        game("?", ["strong", "weak"], QUEEN_UP, &moves, "1/2-1/2")
    };
    let [from_white, from_mover] = [["4.00/9 3", "4.10/9 3"], ["4.00/9 3", "-4.10/9 3"]].map(drawn);
    let scratch = Scratch::new();
    for text in
        [&from_white, &from_mover, &drawn(["+4.00/9 3s", "+4.10/9 3s"]), &drawn(["wv=4.00,", "wv=4.10,"])]
    {
        let ran = analyze(&scratch, text, "--csv games.csv").prints("strong: 1 of 1");
        assert!(!ran.stdout.contains("weak: 1"), "{}", ran.stdout);
        assert_eq!(read_rows(&scratch.path(""))[0]["black_peak"], "-410");
    }
    let ran = analyze(&scratch, from_white + &from_mover, "").says("may be White's or the mover's");
    assert!(!ran.stdout.contains("Wins thrown"), "{}", ran.stdout);
}

#[test]
fn a_name_is_not_taken_for_an_ending() {
    let ended =
        |players, how: &str| game("?", players, &format!("[Termination \"{how}\"]\n"), "1. e4", "1-0");
    let text = [
        ended(["Crashley", "B"], "Crashley won by resignation"),
        ended(["Installer", "B"], "Installer won by resignation"),
        ended(["A", "B"], "time"),
    ];
    let endings = &figures(&text.concat())["terminations"];
    assert_eq!((&endings["resignation"], &endings["time_forfeit"]), (&json!(2), &json!(1)));
}

#[test]
fn a_right_that_a_fen_tag_cannot_have_is_dropped() {
    let played = |rights: &str| {
        game("1", ["A", "B"], &format!("[FEN \"4k3/8/8/8/8/8/4P3/4K2R w {rights} 0 1\"]\n"), "1. O-O", "1-0")
    };
    let found =
        analyze(&Scratch::new(), played("KQkq e6"), "--json").says("line 6: 1 game read without").json();
    assert!(
        found["fingerprint"].is_string() && found["fingerprint"] == figures(&played("K -"))["fingerprint"]
    );
}

#[test]
fn a_draw_that_the_delimiter_splits_is_not_a_loss() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "white,black,result,note\na,b,1\na,b,0,5\n");
    scratch.run("analyze in.csv").exits(2).says("line 3: `0,5` is ambiguous");
    scratch.write("in.csv", "white,black,result,plies\na,b,1,71\na,b,0,5\n");
    assert_eq!(scratch.run("analyze in.csv --json").says("line 3: 1 ambiguous").json()["losses"], 1);
    for rows in ["a,b,0,5\nb,a,1,2024-01-02", "a,b,0,5,1\nb,a,1,2"] {
        scratch.write("in.csv", format!("white,black,result,round,note\n{rows}\n"));
        scratch.run("analyze in.csv").exits(2).says("line 2: `0,5` is ambiguous");
    }
}

#[test]
fn many_names_do_not_take_quadratic_time() {
    let scratch = Scratch::new();
    let rows: String = (0..250_000).map(|row| format!("w{row},b{row},1-0\n")).collect();
    scratch.write("in.csv", format!("white,black,result\n{rows}"));
    // The limit only keeps a failing test from running for many minutes.
    scratch.shell("ulimit -t 60; \"$0\" analyze in.csv > out.txt").exits(0);
    assert!(scratch.read("out.txt").contains("250000"));
}

#[test]
fn our_own_fastchess_pgn_always_gives_the_first_engine() {
    let scratch = Scratch::new();
    for (flags, words) in [("", ""), ("-reverse", ""), ("-reverse", "min=true")] {
        let engines = "-engine builtin=v1 name=first -engine builtin=v2 name=second -each nodes=20";
        scratch
            .run(&format!("{engines} -rounds 2 {flags} -pgnout file=own.pgn append=false {words}"))
            .exits(0);
        let ran = scratch.run("analyze own.pgn").exits(0).prints("first vs second");
        assert!(!ran.stdout.contains("guess"), "{}", ran.stdout);
    }
}

#[test]
fn a_side_that_is_a_guess_is_called_so_beside_the_elo() {
    let (scratch, mut games) = (Scratch::new(), match_games(3));
    // An earlier release counted each start back from the time at which it wrote the pair.
    let timed = games.iter().zip([9, 2].into_iter().cycle()).map(|(game, start)| {
        let times = format!("[GameStartTime \"2026-01-01T00:00:0{start} +0000\"]\n[GameEndTime \"2026-01-01T00:00:10 +0000\"]\n[Round");
        game.replace("[Round", &times)
    });
    assert_eq!(figures(&timed.collect::<String>())["engines"], json!(["A", "B"]));

    games.swap(2, 3);
    let ran = analyze(&scratch, games.concat(), "");
    assert!(
        ran.stdout.lines().any(|line| line.starts_with("Elo") && line.contains("for A, which is a guess")),
        "{}",
        ran.stdout
    );
    assert!(!analyze(&scratch, games.concat(), "--candidate A").stdout.contains("guess"));
}

#[test]
fn a_librarys_user_is_told_of_methods_and_not_of_flags() {
    let scratch = Scratch::new();
    scratch.json("tournament --rounds 1 --nodes 9 --out run");
    let test = chess_runner::stats::Sprt::new(0.0, 5.0).unwrap();
    let text =
        chess_runner::Analysis::new([scratch.path("run")]).sprt(test).run().unwrap().warnings().join("\n");
    assert!(
        text.contains("with Analysis::candidate and Analysis::opponent") && !text.contains(" --"),
        "{text}"
    );
}
