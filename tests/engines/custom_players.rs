//! Players plugged in through the library, the badly behaved ones above all.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use chess_runner::chess::{Color, Position};
use chess_runner::{Engine, ErrorKind, Match, Player, PlayerError, Reply, Summary, Termination, Turn};

use crate::common::Scratch;
use crate::common::audit::audit;

type Misdeed = fn(&Turn<'_>) -> Result<Reply, PlayerError>;

/// Plays its first legal move, except on its third turn as White.
struct Unreliable {
    misdeed: Misdeed,
    turns: u32,
}

impl Player for Unreliable {
    fn new_game(&mut self, _: &chess_runner::GameStart<'_>) -> Result<(), PlayerError> {
        self.turns = 0;
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        self.turns += 1;
        if self.turns == 3 && turn.position().side_to_move() == Color::White {
            return (self.misdeed)(turn);
        }
        Ok(Reply::new(turn.position().legal_moves()[0]))
    }
}

fn against_random(engine: Engine) -> Match {
    Match::new(engine, Engine::builtin("random").unwrap()).games(4).seed(1).concurrency(2)
}

fn unreliable(misdeed: Misdeed) -> Match {
    against_random(Engine::custom("mine", move || Unreliable { misdeed, turns: 0 }))
}

/// It forfeits its two games as White in this way, and plays its other two out.
fn assert_forfeits(game: Match, termination: Termination) -> Summary {
    let scratch = Scratch::new();
    let summary = game.out(scratch.path("run")).run().unwrap();
    audit(&scratch.path("run"));
    assert_eq!((summary.games(), summary.terminations(termination)), (4, 2), "{summary}");
    for row in scratch.rows("run").iter().step_by(2) {
        assert_eq!(
            (&*row["termination"], &*row["result"], &*row["plies"]),
            (&*termination.to_string(), "0-1", "4")
        );
    }
    summary
}

#[test]
fn a_panic_or_an_error_costs_one_game() {
    assert_forfeits(unreliable(|_| panic!("a bug")), Termination::Crash);
    let summary =
        assert_forfeits(unreliable(|_| Ok(Reply::resign().depth("x".parse()?))), Termination::Crash);
    assert_eq!(summary.faults("mine").unwrap().count(Termination::Crash), 2);
    assert_eq!(summary.faults("random").unwrap().total(), 0);
    assert!(summary.warnings().iter().any(|warning| warning.starts_with("mine crashed")));
}

#[test]
fn an_illegal_move_costs_one_game() {
    let other_sides_move: Misdeed = |_| {
        let start = Position::startpos();
        Ok(Reply::new(start.after(start.parse_uci("e2e4")?).unwrap().parse_uci("e7e5")?))
    };
    for misdeed in [other_sides_move, |_| Ok(Reply::uci("e1e8")), |_| Ok(Reply::uci("}\n\n[Event"))] {
        assert_forfeits(unreliable(misdeed), Termination::IllegalMove);
    }
}

#[test]
fn a_resignation_is_no_fault() {
    let summary = assert_forfeits(unreliable(|_| Ok(Reply::resign())), Termination::Resignation);
    assert_eq!(summary.faults("mine").unwrap().total(), 0);
}

#[test]
fn a_player_that_never_returns_is_left_behind() {
    let hang: Misdeed = |_| loop {
        std::thread::park();
    };
    assert_forfeits(unreliable(hang).stall_timeout(Duration::from_millis(500)), Termination::Stall);
}

#[test]
fn a_player_past_its_time_is_told_to_stop() {
    let dawdle: Misdeed = |turn| {
        while !turn.should_stop() {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Reply::new(turn.position().legal_moves()[0]))
    };
    let summary = assert_forfeits(unreliable(dawdle).time_control("0.5+0.05"), Termination::TimeForfeit);
    assert!(summary.warnings().iter().any(|warning| warning.contains("lost on time")));
}

#[test]
fn a_player_is_rebuilt_only_after_a_fault() {
    let built = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&built);
    let engine = Engine::custom("mine", move || {
        counter.fetch_add(1, Ordering::Relaxed);
        Unreliable { misdeed: |_| panic!("a bug"), turns: 0 }
    });
    against_random(engine).concurrency(1).run().unwrap();
    assert_eq!(built.load(Ordering::Relaxed), 3);
}

#[test]
fn too_many_faults_or_a_failed_start_end_the_run() {
    let error = unreliable(|_| panic!("a bug")).max_faults(1).run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Aborted);
    let error =
        against_random(Engine::custom("mine", || -> Unreliable { panic!("no network") })).run().unwrap_err();
    assert_eq!(error.to_string(), "mine did not start: panicked: no network");
}

#[test]
fn two_matches_run_in_one_process() {
    let play = || against_random(Engine::builtin("v1").unwrap().nodes(50)).run().unwrap();
    let (first, second) = std::thread::scope(|scope| {
        let other = scope.spawn(play);
        (play(), other.join().unwrap())
    });
    assert_eq!(first.fingerprint(), second.fingerprint());
}

#[test]
fn senseless_limits_are_refused() {
    let game = || against_random(Engine::builtin("v1").unwrap());
    for senseless in
        [game().max_moves(0), game().move_time(Duration::ZERO), game().nodes(0), game().concurrency(0)]
    {
        assert_eq!(senseless.run().unwrap_err().kind(), ErrorKind::Input);
    }
}
