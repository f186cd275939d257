use std::cell::Cell;
use std::time::Duration;

use super::*;
use crate::chess::Color;
use crate::engines::Clock;
use crate::engines::builtin::budget::{POLL_INTERVAL, TimeAllowed};
use crate::engines::player::bench::POSITIONS;

const MS: Duration = Duration::from_millis(1);

fn clock(remaining: Duration, increment: Duration, moves_to_go: Option<u32>) -> Limits {
    Limits { clocks: [Some(Clock { remaining, increment, moves_to_go }); 2], ..Limits::default() }
}

#[test]
fn a_node_limit_is_met_exactly() {
    let one_legal_move = "rnbqkbnr/ppppp1pp/8/5p1Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 1 2";
    for fen in POSITIONS.into_iter().chain([one_legal_move]) {
        for version in SEARCHING {
            for limit in [1, 2, 255, 256, 257, 1000] {
                assert_eq!(fresh(version, &game(fen, ""), nodes(limit)).nodes, limit, "{version} in {fen}");
            }
        }
    }
}

#[test]
fn the_smallest_and_largest_limits_give_a_legal_move_and_a_score() {
    let none = Limits::default();
    let all = [
        nodes(0),
        nodes(1),
        depth(0),
        Limits { soft_nodes: Some(0), ..none },
        Limits { move_time: Some(Duration::ZERO), ..none },
        clock(Duration::ZERO, Duration::ZERO, Some(0)),
        clock(MS, MS, None),
        Limits {
            depth: Some(2),
            nodes: Some(u64::MAX),
            move_time: Some(Duration::MAX),
            ..clock(Duration::MAX, Duration::MAX, Some(u32::MAX))
        },
    ];
    for game in POSITIONS.map(|fen| game(fen, "")) {
        for version in SEARCHING {
            for limits in all {
                let report = fresh(version, &game, limits);
                assert!(
                    game.position().is_legal(report.best) && report.score.is_some(),
                    "{version} with {limits:?}"
                );
            }
        }
    }
}

#[test]
fn limits_combine() {
    let game = game(START, "");
    assert_eq!(fresh(Version::V3, &game, Limits { depth: Some(2), ..nodes(100_000) }).depth, 2);
    assert_eq!(fresh(Version::V3, &game, Limits { depth: Some(40), ..nodes(500) }).nodes, 500);
    assert!(
        fresh(Version::V3, &game, Limits { nodes: Some(100_000), ..clock(MS, MS, None) }).nodes
            <= POLL_INTERVAL
    );
}

#[test]
fn every_iteration_is_reported_and_the_last_is_the_answer() {
    let mut heard = Vec::new();
    let answer = Builtin::new(Version::V3)
        .search(&game(START, ""), &depth(5), &|| false, &mut |report| heard.push(report.clone()));
    assert_eq!(heard.iter().map(|report| report.depth).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    assert_eq!(heard.pop(), answer);
}

#[test]
fn the_stop_signal_ends_a_search_without_limits() {
    let polls = Cell::new(0);
    let should_stop = || polls.replace(polls.get() + 1) == 9;
    let report =
        Builtin::new(Version::V3).search(&game(START, ""), &Limits::default(), &should_stop, &mut |_| {});
    assert_eq!((polls.get(), report.unwrap().nodes), (10, 10 * POLL_INTERVAL));
}

/// Every move takes its whole allowance and a little more, and one is held up by the system.
#[test]
fn the_clock_never_runs_out() {
    let lag = MS / 20;
    for (base, increment, period) in
        [(200, 2, None), (1000, 0, Some(40)), (1000, 0, Some(1)), (1000, 0, None), (10, 100, None)]
    {
        let (base, increment) = (base * MS, increment * MS);
        let mut remaining = base;
        for played in 0..200 {
            let to_go = period.map(|moves| moves - played % moves);
            let allowed =
                TimeAllowed::new(&clock(remaining, increment, to_go), Color::White, 30 * MS).unwrap();
            let hiccup = if played == 79 { 15 * MS } else { Duration::ZERO };
            remaining = remaining.checked_sub(allowed.hard + lag + hiccup).expect("lost on time") + increment;
            if to_go == Some(1) {
                remaining += base;
            }
        }
    }
}

#[test]
fn the_deepest_search_fits_a_small_stack() {
    let search = || {
        // Blind to repetition and with few moves to try, v1 goes all the way down.
        let report =
            fresh(Version::V1, &game("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1", ""), depth(u32::MAX));
        assert!(report.depth == 63 && report.seldepth >= 63);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(search).unwrap().join().unwrap();
}
