use std::io::Cursor;

use proptest::prelude::*;

use super::*;
use crate::formats::Lines;

fn reader(text: &str) -> PgnReader {
    PgnReader::new(Lines::from_reader("f", Cursor::new(text.to_owned())).unwrap())
}

/// Each game as its moves and result, or its error up to the cure.
fn outline(text: &str) -> Vec<String> {
    let mut reader = reader(text);
    let mut games = Vec::new();
    let cause = |error: PgnError| error.to_string().split(';').next().unwrap().to_owned();
    loop {
        match reader.next_game() {
            Ok(Some(game)) => {
                let words: Vec<_> = game.moves().map(|m| m.word).chain(game.result).collect();
                games.push(words.join(" "));
            }
            Ok(None) => return games,
            Err(error @ PgnError::BadGame(_)) => games.push(cause(error)),
            Err(error) => {
                games.push(format!("fatal {}", cause(error)));
                return games;
            }
        }
    }
}

#[test]
fn moves_keep_their_comments_and_lines() {
    let mut reader = reader(
        "\n[A \"b\"]\n\n{intro} 1. e4 {book} 1... c5 {+0.31/9\n 0.012s} $2 {more}\n\
         (1... e5 {aside}) 2.Nf3!? ; rest {\nd6 1/2-1/2 {after}\n",
    );
    let game = reader.next_game().unwrap().unwrap();
    let moves: Vec<_> = game.moves().map(|m| (m.word, m.comment, m.line)).collect();
    let expected = [("e4", "book", 4), ("c5", "+0.31/9 0.012s more", 4), ("Nf3", "rest {", 6), ("d6", "", 7)];
    assert_eq!(moves, expected);
    assert_eq!((game.first_line, game.result), (2, Some("1/2-1/2")));
    assert!(reader.next_game().unwrap().is_none());
}

#[test]
fn tags_are_unescaped_even_when_badly_escaped() {
    let mut reader = reader(
        r#"[A "say \"]\" \\"][ B "é" ]
           [C "the "big" one"]
           [D "C:\é\"]
           [E ""] *"#,
    );
    let game = reader.next_game().unwrap().unwrap();
    let expected = [("A", r#"say "]" \"#), ("B", "é"), ("C", r#"the "big" one"#), ("D", r"C:\é\"), ("E", "")];
    assert_eq!(game.tags().collect::<Vec<_>>(), expected);
    assert_eq!(game.tag("b"), Some("é"));
}

#[test]
fn games_end_without_tags_results_or_blank_lines() {
    for (text, games) in [
        ("1. e4 * 1. d4 1-0 1-0", &["e4 *", "d4 1-0"][..]),
        ("1. e4 e5\n1.d4\n1. ... d5\n", &["e4 e5", "d4 d5"]),
        ("[A \"\"]\ne4\n[A \"\"]\nd4*", &["e4", "d4 *"]),
        ("[FEN \"a\"]\n[FEN \"b\"]\n[X \"\"]\n[X \"\"]", &["", ""]),
        ("[A \"\"]\n\n[B \"\"]\n\n1. e4\n\ne5", &["e4 e5"]),
        ("% e4\n# d4\n{c4}\n", &[]),
    ] {
        assert_eq!(outline(text), games, "{text}");
    }
}

#[test]
fn remarks_are_dropped_but_unknown_words_are_not() {
    let text = "1.\u{a0}0-0 +- 1…exd6 e.p. 2 0-0-0?! -- $1x é ½-½";
    assert_eq!(outline(text), ["0-0 exd6 0-0-0 -- $1x é 1/2-1/2"]);
}

#[test]
fn a_malformed_game_costs_only_itself() {
    for (moves, cause) in [
        ("1. e4 {open\ne5 *", "a comment is never closed"),
        ("1. e4 (1. d4\nd5 *", "a variation is never closed"),
        ("1. e4 ) e5 *", "`)` closes no variation"),
        ("1. e4 } e5 *", "`}` closes no comment"),
        ("[FEN x]\n[B \"\"]\n1. e4 *", "`[FEN x]` is not a tag"),
    ] {
        let bad = format!("[A \"\"]\n{moves}\n");
        let error = format!("f, line 2: {cause}");
        assert_eq!(outline(&bad), [error.as_str()]);
        let followed = format!("{bad}\n[A \"\"]\n1. d4 {{x}} *");
        assert_eq!(outline(&followed), [error.as_str(), "d4 *"]);
    }
    assert_eq!(outline("1. e4 (1. c4 *\n1. d4 *"), ["f, line 1: a variation is never closed", "d4 *"]);
}

#[test]
fn an_open_comment_never_hides_games() {
    for text in [
        "1. e4 {open *\n1. d4 {x} d5 *",
        "1. e4 {open *\n1. d4 d5 *",
        "1. e4 {open\n[A \"\"]\n1. d4 {x} d5 *",
    ] {
        let expected = ["fatal f, line 1: a comment is never closed"];
        assert_eq!(outline(text), expected, "{text}");
    }
    let quoting = "1. e4 {as in\n[Event \"x\"]\n1. d4 1-0\n\n} e5 *";
    assert_eq!(outline(quoting), ["e4 e5 *"]);
}

#[test]
fn limits_are_named() {
    let nested = |depth| format!("e4 {}{} *", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(outline(&nested(1000)), ["e4 *"]);
    let long_comment = format!("e4 {{{}", ("x".repeat(1 << 20) + "\n").repeat(17));
    for (text, limit) in [
        (nested(1001), "nesting is over the limit of 1000"),
        ("e4 ".repeat(100_001), "100000 plies"),
        ("[A \"\"]\n".repeat(1001), "1000 tags"),
        (long_comment, "16 MiB of text"),
    ] {
        let outcome = &outline(&text)[0];
        assert!(outcome.starts_with("fatal") && outcome.ends_with(limit));
    }
}

const ASIDES: [&str; 9] = [
    " ",
    "\n",
    " 12. ",
    " 3... ",
    "$14 ",
    "{a ) ( ; [%clk 1-0]\n}",
    "(4. a3 {)} (4. h3 1-0)\n4... a6)",
    " ; { (\n",
    "\n% e4 {\n",
];

proptest! {
    #![proptest_config(crate::base::fixed_cases(1000))]

    #[test]
    fn asides_never_change_the_main_line(
        games in prop::collection::vec(
            prop::collection::vec(("[NQ]?x?[a-h][1-8]\\+?", prop::sample::select(&ASIDES[..])), 0..9),
            0..4,
        ),
    ) {
        let mut text = String::new();
        let mut expected = Vec::new();
        for moves in &games {
            text += "[Event \"?\"]\n";
            text.extend(moves.iter().flat_map(|(word, aside)| [word.as_str(), aside]));
            text += "0-1\n";
            expected.push(moves.iter().map(|(word, _)| format!("{word} ")).collect::<String>() + "0-1");
        }
        prop_assert_eq!(outline(&text), expected);
    }

    #[test]
    fn any_text_is_read_to_its_end(text in r#"([\[\]{}()";%$*\\ \né…\u{a0}]|1\.|e4|\[A "){0,40}"#) {
        let mut reader = reader(&text);
        let ends = |_| matches!(reader.next_game(), Ok(None) | Err(PgnError::Fatal(_)));
        prop_assert!((0..=text.len()).any(ends));
    }
}
