//! `runner analyze` on PGN as other tools write it.

use serde_json::{Value, json};

use crate::common::Scratch;

const FIRST_MOVES: [&str; 6] = ["a3", "b3", "c3", "d3", "h3", "g3"];
/// The first engine's results as White and as Black, by pair; their pentanomial is `DUE`.
const PAIRS: [[&str; 2]; 6] =
    [["1-0", "0-1"], ["0-1", "1-0"], ["1-0", "1/2-1/2"], ["1-0", "0-1"], ["1-0", "1-0"], ["1-0", "1/2-1/2"]];
const DUE: [u64; 5] = [1, 0, 1, 2, 2];

/// Game `number`, from 1, of a match whose book has two lines.
fn game(number: usize, round: &str) -> String {
    let (pair, swapped) = ((number - 1) / 2, (number - 1) % 2);
    let ([white, black], result) = ([["new", "old"], ["old", "new"]][swapped], PAIRS[pair][swapped]);
    format!(
        "[Round \"{round}\"]\n[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n\
         1. {} {{book}} Nf6 {{-0.10/5 0.1s}} 2. {} {{+0.20/5 0.1s}} {result}\n\n",
        ["e4", "Nf3"][pair % 2],
        FIRST_MOVES[pair]
    )
}

fn analyzed(order: &[usize], round: impl Fn(usize) -> String) -> Value {
    let scratch = Scratch::new();
    scratch.write("games.pgn", order.iter().map(|&number| game(number, &round(number))).collect::<String>());
    scratch.json("analyze games.pgn")
}

#[test]
fn pairs_are_found_however_a_tool_numbers_and_orders_its_games() {
    let numberings: [fn(usize) -> String; 4] = [
        |game| game.div_ceil(2).to_string(),
        |game| game.to_string(),
        |game| format!("{}.{}", game.div_ceil(4), (game - 1) % 4 + 1),
        |game| format!("{}.{}", game.div_ceil(3), (game - 1) % 3 + 1),
    ];
    let in_order: Vec<usize> = (1..=12).collect();
    let fingerprint = &analyzed(&in_order, |_| "1".into())["fingerprint"];
    assert_eq!(analyzed(&in_order, |_| "?".into())["pentanomial"], json!(DUE));
    for round in numberings {
        let found = analyzed(&[2, 5, 3, 9, 6, 1, 7, 12, 4, 10, 8, 11], round);
        assert_eq!((&found["engines"], &found["pentanomial"]), (&json!(["new", "old"]), &json!(DUE)));
        assert_eq!(&found["fingerprint"], fingerprint);

        // Games 5 and 10 share an opening with colours swapped, but are no pair.
        let found = analyzed(&[1, 2, 3, 4, 5, 7, 8, 10, 11, 12], round);
        assert_eq!((&found["half_pairs"], &found["pentanomial"]), (&json!(2), &json!([1, 0, 0, 1, 2])));
    }
}

#[test]
fn games_that_never_swap_colours_are_unpaired_and_count_once() {
    let scratch = Scratch::new();
    let text = [1, 4, 5, 8].map(|number| game(number, "1")).concat();
    scratch.write("a.pgn", &text);
    scratch.write("b.pgn", &text);
    let found = scratch.run("analyze a.pgn b.pgn --json").says("already seen in another file").json();
    assert_eq!(
        (&found["pentanomial"], &found["wins"], &found["losses"]),
        (&Value::Null, &json!(3), &json!(1))
    );
}

#[test]
fn an_unfinished_game_and_its_partner_are_named() {
    let scratch = Scratch::new();
    scratch.write(
        "games.pgn",
        [game(1, "1"), game(2, "1"), game(3, "2"), game(4, "2").replace("1-0", "*")].concat(),
    );
    let ran = scratch
        .run("analyze games.pgn --json")
        .says("line 22: 1 unfinished game")
        .says("line 15: 1 half pair");
    assert_eq!(ran.json()["pentanomial"], json!([0, 0, 0, 0, 1]));
}

#[test]
fn figures_come_from_comments_tags_and_the_final_position() {
    let cases = [
        (
            "[Round \"1\"]",
            "1. e4 {+0.31/9 0.012s, n=40} e5 {-M4/3 1.5s, n=7} 2. d4 {-0.05/2 2s, n=2, Black's connection stalls}",
            "stall,3,42,7,2012,1500,31,-31998,-5,black",
        ),
        (
            "[Round \"1.1\"]\n[Termination \"time forfeit\"]\n[FEN \"4k3/8/8/8/8/8/8/R3K3 b - - 0 9\"]",
            "9... Kd7 {-512/7 12ms} 10. Ra7+ {M3/9 5ms}",
            "time_forfeit,2,0,0,5,12,31997,-512,31997,black",
        ),
        ("", "1. e4 f6 2. d4 g5 3. Qh5#", "checkmate,5,0,0,0,0,,,,"),
        ("", "1. e4 {0.00/1 0s, White wins by adjudication: SyzygyTB}", "tablebase,1,0,0,0,0,0,,0,"),
        ("", "1. e4 e5", ",2,0,0,0,0,,,,"),
    ];
    let columns = "termination plies white_nodes black_nodes white_ms black_ms white_peak black_peak white_last at_fault";
    let scratch = Scratch::new();
    for (tags, moves, due) in cases {
        scratch.write("one.pgn", format!("[White \"a\"]\n[Black \"b\"]\n{tags}\n\n{moves} 1-0\n"));
        scratch.run("analyze one.pgn --csv games.csv").exits(0);
        let row = &scratch.rows(".")[0];
        assert_eq!(columns.split(' ').map(|column| &row[column][..]).collect::<Vec<_>>().join(","), due);
    }
}

#[test]
fn damage_is_named_with_its_line() {
    let scratch = Scratch::new();
    let with_first = |from, to| scratch.write("bad.pgn", game(1, "1").replace(from, to) + &game(2, "1"));
    with_first("[Result \"1-0\"]", "[Result \"0-1\"]");
    scratch.run("analyze bad.pgn").exits(2).says("line 4: the Result tag says 0-1");
    with_first("[White \"new\"]", "");
    scratch.run("analyze bad.pgn").exits(2).says("line 1: the game has no White tag");
    with_first("Nf6", "Nf6 (");
    scratch.run("analyze bad.pgn").exits(2).says("line 6: a variation is never closed");
    with_first("Nf6", "Nf5");
    scratch.run("analyze bad.pgn").exits(0).says("line 1: 1 game with an illegal move").prints("2 won");
}
