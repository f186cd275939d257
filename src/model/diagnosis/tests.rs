use std::time::Duration;

use super::*;
use crate::model::SideFigures;
use crate::referee::GameResult::{self, BlackWins, Draw, WhiteWins};

/// A row with nothing but what any file gives.
pub(crate) fn bare(game: u64, engines: [usize; 2], result: GameResult) -> Row {
    Row { game, engines, result, ..Row::default() }
}

/// A draw in which White, the first engine, gave these scores.
pub(crate) fn scored(game: u64, ending: Termination, peak: i32, last: i32) -> Row {
    let white = SideFigures { peak_score: Some(peak), last_score: Some(last), ..Default::default() };
    Row { termination: Some(ending), sides: [white, Default::default()], ..bare(game, [0, 1], Draw) }
}

fn of(rows: impl IntoIterator<Item = Row>) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(vec!["a".into(), "b".into()], None);
    rows.into_iter().for_each(|row| diagnosis.add(&[row], true));
    diagnosis
}

#[test]
fn a_thrown_win_takes_a_winning_score_and_a_draw_by_rule() {
    let mut diagnosis = of([
        scored(1, Termination::Threefold, 299, 299),
        scored(2, Termination::Threefold, 300, 0),
        scored(3, Termination::Threefold, 900, 800),
        scored(4, Termination::FiftyMove, 31_990, 300),
        scored(5, Termination::InsufficientMaterial, 400, -20),
        scored(6, Termination::AdjudicatedDraw, 900, 0),
        Row { result: WhiteWins, ..scored(7, Termination::Checkmate, 31_999, 31_999) },
    ]);
    diagnosis.add(&[scored(8, Termination::Threefold, 900, 800)], false);
    let text =
        "a: 4 of 6 that it was winning (threefold 2, fifty_move 1, insufficient_material 1); see game 3";
    assert_eq!(diagnosis.urgent_lines(), [("Wins thrown", text.to_owned())]);
    assert_eq!(diagnosis.engines[0].winning_at_last_move, 2);
    assert_eq!(diagnosis.notable_games(), [2, 3, 4, 5]);
}

#[test]
fn a_few_wins_let_go_knowingly_are_no_habit() {
    let is_urgent = |drawn_wins, last| {
        let won = Row { result: WhiteWins, ..scored(1, Termination::Checkmate, 900, 900) };
        let mut rows = vec![scored(1, Termination::Threefold, 900, last); drawn_wins];
        rows.resize(40, won);
        !of(rows).urgent_lines().is_empty()
    };
    assert_eq!([is_urgent(9, 0), is_urgent(10, 0)], [false, true]);
    assert_eq!([is_urgent(3, 900), is_urgent(4, 900)], [false, true]);
}

#[test]
fn speed_comes_only_from_games_with_both_nodes_and_time() {
    let timed = |nodes, seconds| {
        let white = SideFigures { nodes, time: Duration::from_secs(seconds), ..Default::default() };
        Row { sides: [white, Default::default()], plies: Some(48), book_plies: 8, ..bare(1, [0, 1], Draw) }
    };
    let lines = of([timed(4000, 2), timed(0, 6), timed(9999, 0)]).lines();
    assert_eq!(lines[0], ("Time", "a: 200 ms a move, 2,000 nodes a second".to_owned()));
    assert_eq!(lines[1..], [("Book", "100.0% drawn, White scores 50.0%".to_owned())]);
}

#[test]
fn an_opening_is_one_sided_when_one_colour_wins_it_every_time() {
    let openings: [&[GameResult]; 6] = [
        &[WhiteWins, WhiteWins],
        &[BlackWins; 40_000],
        &[WhiteWins],
        &[WhiteWins, BlackWins, BlackWins, BlackWins],
        &[Draw, WhiteWins, WhiteWins],
        &[BlackWins, BlackWins, Draw],
    ];
    let rows = (1..).zip(openings).flat_map(|(opening, results)| {
        results.iter().map(move |&result| Row { opening: Some(opening), ..bare(1, [0, 1], result) })
    });
    let book = of(rows).book.figures();
    let listed: Vec<_> =
        book.listed.iter().map(|listed| (listed.opening, listed.winner, listed.games)).collect();
    assert_eq!(listed, [(2, Color::Black, 40_000), (1, Color::White, 2)]);
    assert_eq!((book.one_sided, book.openings), (2, 6));
}
