//! `docs/library.md`, and the Rust in `docs/gate.md` and `docs/plugins.md`.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chess_runner::stats::{Sprt, Verdict};
use chess_runner::{
    Analysis, Engine, GameStart, Gate, Match, OptionValue, Player, PlayerError, PlayerOption, Reply, Resume,
    SelfPlay, Tournament, Tune, Turn, Worker, serve_uci,
};

use super::my_engine;
use crate::common::Scratch;

#[derive(Default)]
struct Mine(my_engine::Searcher);

impl Player for Mine {
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let board = my_engine::Board::from_fen(&turn.position().fen())?;
        let best = self.0.search(&board, turn.limits().nodes());
        Ok(Reply::uci(best.to_string()))
    }
}

chess_runner::export_player!("Mine 1.0", Mine::default);

/// It has every method that the manual names, and plays the move that its option chooses.
#[derive(Default)]
struct Tunable {
    margin: i64,
    turns: usize,
}

impl Player for Tunable {
    fn new_game(&mut self, _: &GameStart<'_>) -> Result<(), PlayerError> {
        self.turns = 0;
        Ok(())
    }

    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        self.turns += 1;
        let (position, moves) = (turn.position(), turn.position().legal_moves());
        assert!(turn.game().position() == position && !turn.should_stop());
        let best = position.uci(moves[(self.margin as usize + self.turns) % moves.len()]);
        turn.report(|| Reply::uci(&best));
        Ok(Reply::uci(best))
    }

    fn declare_options(&self) -> Vec<PlayerOption> {
        vec![PlayerOption::spin("Margin", 0, 0..=200)]
    }

    fn apply_option(&mut self, name: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        if let ("Margin", OptionValue::Spin(margin)) = (name, value) {
            self.margin = margin;
        }
        Ok(())
    }
}

fn mine() -> Engine {
    Engine::custom("mine", Mine::default)
}

#[test]
fn a_player_of_ones_own_passes_a_test() -> Result<(), Box<dyn Error>> {
    let games = Match::new(mine(), Engine::builtin("random")?);
    let summary = games.nodes(2000).sprt(Sprt::new(0.0, 50.0)?).seed(1).run()?;
    assert_eq!(summary.sprt().unwrap().verdict(), Verdict::H1, "{summary}");
    Ok(())
}

#[test]
fn a_gate_is_built_from_a_match() -> Result<(), Box<dyn Error>> {
    let _scratch = Scratch::new();
    let gate = |candidate, base| -> Result<Gate, Box<dyn Error>> {
        Ok(Gate::from(Match::new(Engine::builtin(candidate)?, Engine::builtin(base)?).nodes(300).seed(1)))
    };
    gate("v3", "v1")?.assert_passes();
    let weaker = gate("v1", "v3")?;
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| weaker.assert_passes())).is_err());
    Ok(())
}

#[test]
fn each_kind_of_run_has_a_builder() -> Result<(), Box<dyn Error>> {
    let scratch = Scratch::new();
    let (v3, random, folder) = (Engine::builtin("v3")?, Engine::builtin("random")?, scratch.path("data"));
    let tunable = Engine::custom("tunable", Tunable::default);

    let ratings = Tournament::new([mine(), v3.clone(), random]).rounds(5).nodes(200).seed(1).run()?;
    let tuning = Tune::new(tunable).only("Margin")?.games(100).nodes(200).seed(1).run()?;
    SelfPlay::new(v3, &folder).games(10).nodes(200).seed(1).run()?;
    let figures = Analysis::new([&folder]).run()?;

    assert!(ratings.rating("v3").unwrap() > ratings.rating("random").unwrap(), "{ratings}");
    assert!(matches!(tuning.tuned_options()[..], [("Margin", 0.0..=200.0)]), "{tuning}");
    assert_eq!(serde_json::to_value(figures)?["games"], 10);
    Ok(())
}

#[test]
fn a_cancelled_run_resumes_with_its_player() -> Result<(), Box<dyn Error>> {
    let (scratch, stop) = (Scratch::new(), Arc::new(AtomicBool::new(false)));
    let games = Match::new(mine(), Engine::builtin("random")?).nodes(10).sprt(Sprt::new(0.0, 50.0)?).seed(1);
    let watched = games.short_history().out(scratch.path("run")).cancel_on(Arc::clone(&stop));
    let stopped = watched.on_progress(move |_| stop.store(true, Ordering::Relaxed)).run()?;
    assert_eq!(stopped.sprt().unwrap().verdict(), Verdict::Inconclusive);
    let resumed = Resume::new(scratch.path("run")).player(mine()).run()?;
    assert_eq!(resumed.sprt().unwrap().verdict(), Verdict::H1, "{resumed}");
    assert_eq!(serde_json::to_value(resumed)?, scratch.read_json("run/summary.json"));
    Ok(())
}

/// These need a strong engine, a server, tables or a program of their own, so here they only compile.
#[expect(dead_code)]
mod compiled {
    use super::{Mine as NewSearch, Mine as OldSearch, *};

    impl Mine {
        fn new() -> Self {
            Self::default()
        }
    }

    fn beats_v1() -> Result<(), Box<dyn std::error::Error>> {
        let mine = Engine::custom("mine", || Mine(my_engine::Searcher::new()));
        let summary =
            Match::new(mine, Engine::builtin("v1")?).nodes(2000).sprt(Sprt::new(0.0, 10.0)?).seed(1).run()?;
        assert_eq!(summary.sprt().unwrap().verdict(), Verdict::H1, "{summary}");
        Ok(())
    }

    fn no_regression() {
        Gate::new(Engine::custom("new", NewSearch::default), Engine::custom("old", OldSearch::default))
            .assert_passes();
    }

    fn main() {
        serve_uci("Mine", Mine::default())
    }

    fn coordinator() -> Result<(), Box<dyn Error>> {
        let games = Match::new(Engine::library("libmine.so")?, Engine::uci("stockfish", &[])?);
        games.cluster("nats://hub:4222").syzygy(["tables"]).run()?;
        Ok(())
    }

    fn worker(stop: AtomicBool) -> Result<(), Box<dyn Error>> {
        Worker::new("nats://hub:4222").player(Engine::custom("mine 1.4", Mine::new)).run_until(&stop)?;
        Ok(Worker::new("nats://hub:4222").syzygy(["tables"])?.run_until(&stop)?)
    }
}
