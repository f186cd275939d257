//! The gate's first look at a library user's players, which need not know a clock.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use chess_runner::{Engine, Gate, GateReason, Match, Player, PlayerError, Reply, Turn};
use serde_json::Value;

use crate::common::Scratch;

/// How many nodes a player searches, or `None` if it was not given the limit that it knows.
type Budget = fn(&Turn<'_>) -> Option<u64>;
type Amend = fn(Match) -> Match;

const BY_NODES: Budget = |turn| turn.limits().nodes();
const BY_DEPTH: Budget = |turn| turn.limits().depth().map(|depth| 2000 * u64::from(depth));
const FIXED: Budget = |_| Some(5000);

/// It reports nothing but its move, as the manual's first player does.
#[derive(Clone)]
struct Mine {
    budget: Budget,
    slowness: u64,
    /// Players of one style play the same moves.
    style: usize,
    /// It resigns every game.
    is_hopeless: bool,
    reads_clock: bool,
    lacked_its_limit: Arc<AtomicBool>,
}

impl Player for Mine {
    fn play(&mut self, turn: &Turn<'_>) -> Result<Reply, PlayerError> {
        let (began, position) = (Instant::now(), turn.position());
        let clock = turn.limits().clock(position.side_to_move()).filter(|_| self.reads_clock);
        let time = clock.map_or(Duration::MAX, |clock| clock.remaining() / 30);
        let Some(nodes) = (self.budget)(turn).or(clock.map(|_| u64::MAX)) else {
            self.lacked_its_limit.store(true, Ordering::Relaxed);
            return Err(PlayerError::new("no limit"));
        };
        for _ in (0..nodes / 100 * self.slowness).take_while(|_| began.elapsed() < time) {
            (0..10).for_each(|_| _ = black_box(black_box(position).legal_moves()));
        }
        let moves = position.legal_moves();
        Ok(if self.is_hopeless {
            Reply::resign()
        } else {
            Reply::new(moves[(position.key() as usize ^ self.style) % moves.len()])
        })
    }
}

fn mine(budget: Budget) -> Mine {
    Mine {
        budget,
        slowness: 1,
        style: 0,
        is_hopeless: false,
        reads_clock: false,
        lacked_its_limit: Arc::default(),
    }
}

/// The gate's reason and its method. Neither player may have been left without its limit.
fn gate(candidate: Mine, base: Mine, settings: Amend) -> (GateReason, String) {
    let lacked = [&candidate, &base].map(|player| Arc::clone(&player.lacked_its_limit));
    let [candidate, base] = [("new", candidate), ("old", base)]
        .map(|(name, player)| Engine::custom(name, move || player.clone()));
    let games = settings(Match::new(candidate, base).max_moves(20));
    let summary = Gate::from(games).identical_pairs(20).run().unwrap();
    assert!(!lacked.iter().any(|lacked| lacked.load(Ordering::Relaxed)), "{summary}");
    let json: Value = serde_json::from_str(&summary.to_json()).unwrap();
    (summary.gate().unwrap().reason(), json["gate"]["method"].as_str().unwrap().to_owned())
}

#[test]
fn players_that_know_no_clock_are_ranked_under_a_node_limit() {
    let _machine = Scratch::new();
    for budget in [BY_NODES, FIXED] {
        let hopeless = || Mine { is_hopeless: true, ..mine(budget) };
        let method = "equal node limits, as a clock is not obeyed by new or old".to_owned();
        assert_eq!(gate(mine(budget), hopeless(), |games| games), (GateReason::H1, method.clone()));
        assert_eq!(gate(hopeless(), mine(budget), |games| games), (GateReason::H0, method));
    }
}

#[test]
fn players_that_are_held_to_a_programs_rules_must_know_a_clock() {
    let _machine = Scratch::new();
    let [new, old] = [("new", 1), ("old", 0)]
        .map(|(name, style)| Engine::custom(name, move || Mine { style, ..mine(FIXED) }));
    let summary = Gate::from(Match::new(new, old).games(2).max_moves(4)).first_look().run().unwrap();
    let json: Value = serde_json::from_str(&summary.to_json()).unwrap();
    assert!(json["gate"]["method"].as_str().unwrap().starts_with("a clock, as "), "{summary}");
}

#[test]
#[ignore = "measures speed, so it has the machine to itself"]
fn the_same_moves_without_a_clock_pass_unless_they_are_slower() {
    let _machine = Scratch::exclusive();
    let cases: [(Budget, Amend); 4] = [
        (BY_NODES, |games| games),
        (BY_NODES, |games| games.nodes(2000)),
        (FIXED, |games| games),
        (BY_DEPTH, |games| games.depth(4)),
    ];
    for (budget, settings) in cases {
        assert_eq!(gate(mine(budget), mine(budget), settings).0, GateReason::Identical);
        assert_eq!(
            gate(Mine { slowness: 12, ..mine(budget) }, mine(budget), settings).0,
            GateReason::Slowdown
        );
    }
}

#[test]
#[ignore = "measures the use of a clock, so it has the machine to itself"]
fn players_that_know_a_clock_are_tested_under_one() {
    let _machine = Scratch::exclusive();
    // Slow enough, on any machine, for the largest node limit to give a long search.
    let base = Mine { reads_clock: true, slowness: 8, ..mine(BY_NODES) };
    let (_, method) = gate(Mine { style: 1, ..base.clone() }, base, |games| games.games(2).max_moves(4));
    assert!(method.starts_with("a clock, as the play differs"), "{method}");
}
