//! The library's builders give what the command line gives.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use chess_runner::stats::Sprt;
use chess_runner::{
    Analysis, Engine, Match, OptionValue, Player, PlayerError, PlayerOption, Reply, Resume, SelfPlay, Status,
    Summary, Tournament, Turn,
};
use serde_json::Value;

use crate::common::{Scratch, figures};

fn builtin(version: &str) -> Engine {
    Engine::builtin(version).unwrap()
}

fn json(summary: &Summary) -> Value {
    serde_json::from_str(&summary.to_json()).unwrap()
}

/// It plays the move at this place in the list.
#[derive(Default)]
struct Nth(usize);

impl Player for Nth {
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let moves = turn.position().legal_moves();
        Ok(Reply::new(moves[self.0 % moves.len()]))
    }

    fn declare_options(&self) -> Vec<PlayerOption> {
        vec![PlayerOption::spin("Place", 0, 0..=9)]
    }

    fn apply_option(&mut self, _: &str, value: OptionValue<'_>) -> Result<(), PlayerError> {
        if let OptionValue::Spin(place) = value {
            self.0 = place as usize;
        }
        Ok(())
    }
}

#[test]
fn a_match_a_tournament_and_an_analysis_agree_with_their_commands() {
    let scratch = Scratch::new();
    let games =
        Match::new(builtin("v3").restart(), builtin("v2").soft_nodes(30)).games(20).seed(1).soft_nodes(90);
    let games = games
        .draw_adjudication(5, 2, 30)
        .resign_adjudication(2, 300, true)
        .sequential_openings()
        .skip_openings(6);
    let flags = "--soft-nodes 90 --draw movenumber=5 movecount=2 score=30 --resign movecount=2 score=300 twosided=true";
    let due = scratch.json(&format!(
        "match --engine v3 --engine v2 softnodes=30 --games 20 --seed 1 {flags} --order sequential --start 7"
    ));
    assert_eq!(figures(json(&games.run().unwrap())), figures(due));

    let tournament =
        Tournament::new(["v3", "v2", "v1"].map(builtin)).gauntlet().rounds(5).anchor("v1", 1000.0);
    let summary = tournament.nodes(60).seed(1).out(scratch.path("run")).run().unwrap();
    assert_eq!(
        figures(json(&summary)),
        figures(scratch.json("tournament --gauntlet --rounds 5 --anchor v1=1000 --nodes 60 --seed 1"))
    );
    assert_eq!(summary.rating("v1"), Some(1000.0));

    let analysis = Analysis::new([scratch.path("run")])
        .candidate("v1")
        .opponent("v3")
        .sprt(Sprt::new(0.0, 5.0).unwrap());
    let found = json(&analysis.csv(scratch.path("out.csv")).run().unwrap());
    let due = scratch
        .json(&format!("analyze {} --candidate v1 --opponent v3 --sprt 0,5", scratch.path("run").display()));
    assert!(found.as_object().unwrap().iter().all(|(field, value)| due[field] == *value), "{found}");
    assert_eq!(scratch.read("out.csv").lines().count(), 11);
}

#[test]
fn self_play_writes_the_commands_data_and_is_extended() {
    let scratch = Scratch::new();
    let self_play = SelfPlay::new(builtin("v3"), scratch.path("built"))
        .format("text")
        .unwrap()
        .keep_checks()
        .random_plies(4);
    self_play.positions(100).nodes(50).seed(1).run().unwrap();
    let summary = Resume::new(scratch.path("built")).positions(500).run().unwrap();
    let due = scratch.json("selfplay --format text --keep checks --random-plies 4 --positions 500 --nodes 50 --seed 1 --out typed");
    assert_eq!(
        (summary.positions(), scratch.read("built/data.txt")),
        (due["positions"].as_u64(), scratch.read("typed/data.txt"))
    );
}

#[test]
fn a_run_shows_its_progress_is_cancelled_and_resumes_with_its_player() {
    let scratch = Scratch::new();
    let (cancel, shown) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicU64::new(0)));
    let mine = || Engine::custom("mine", Nth::default);
    let games = Match::new(mine().option("place", 3), builtin("random")).games(40).seed(1);
    let watched = games.clone().out(scratch.path("run")).cancel_on(Arc::clone(&cancel)).on_progress({
        let shown = Arc::clone(&shown);
        move |progress| {
            assert_eq!(
                (progress.planned_games(), progress.counts().unwrap().game_count()),
                (Some(40), progress.games())
            );
            cancel.store(shown.fetch_add(1, Ordering::Relaxed) == 4, Ordering::Relaxed);
        }
    });
    let stopped = watched.run().unwrap();
    assert_eq!(
        (stopped.status(), stopped.games(), shown.load(Ordering::Relaxed)),
        (Some(Status::Interrupted), 10, 5)
    );

    assert!(Resume::new(scratch.path("run")).run().unwrap_err().to_string().contains("Resume::player"));
    let resumed = Resume::new(scratch.path("run")).player(mine()).run().unwrap();
    let fixed =
        Match::new(Engine::custom("mine", || Nth(3)), builtin("random")).games(40).seed(1).run().unwrap();
    assert_eq!(resumed.fingerprint(), fixed.fingerprint());
    assert!(games.resign_adjudication(0, 1, false).run().is_err());
}
