//! Engines that wait between searches get more games at once than there are cores.
#![cfg(target_os = "linux")]

use crate::common::Scratch;

/// Plays two engines that sleep and do not search. Returns the fingerprint, and how many of them were started.
fn play(scratch: &Scratch, prelude: &str, flags: &str) -> (String, usize) {
    scratch.write("starts", "");
    scratch.write_engine("dev", &format!("echo >> starts\n{prelude}\nset -- --sleep 10 $fault"));
    let games = 24 * cores();
    let summary = scratch.json(&format!(
        "match --engine ./dev --engine random --max-moves 8 --games {games} --seed 1 {flags}"
    ));
    assert!(summary["games"] == games && summary["terminations"]["crash"].is_null(), "{summary}");
    (summary["fingerprint"].to_string(), scratch.read("starts").len())
}

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

#[test]
#[ignore = "needs idle cores"]
fn idle_cores_get_more_games_unless_there_is_a_clock_or_a_concurrency() {
    let scratch = Scratch::exclusive();
    let (fixed, usual) = play(&scratch, "", &format!("--nodes 1 --concurrency {}", cores()));
    let (grown, starts) = play(&scratch, "", "--nodes 1");
    assert!(grown == fixed && starts >= usual + cores(), "{starts} against {usual}");
    assert!(play(&scratch, "", "--tc 10+1").1 <= usual);
    // As when a GPU has no room for one more, at its start or at its first search.
    for failure in ["exit 1", "fault='--fault crash --after 1'"] {
        let prelude = format!("[ $(wc -l < starts) -le {usual} ] || {failure}");
        let (refused, starts) = play(&scratch, &prelude, "--nodes 1");
        assert!(refused == fixed && starts > usual, "{failure}");
    }
}
