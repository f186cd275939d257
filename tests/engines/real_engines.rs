//! Matches with the engines that Debian ships. `.ci/run` installs what these need.

use crate::common::audit::audit;
use crate::common::{Scratch, figures, python};

fn replay_with_python_chess(scratch: &Scratch, games: usize) {
    assert_eq!(python("replay_pgn.py", &scratch.path("run/games.pgn")), format!("{games} games\n"));
}

#[test]
#[ignore = "needs Debian's six engines and python-chess"]
fn each_engine_finishes_a_clocked_match() {
    // Glaurung answers `(none)` if a busy machine stops it for a quarter of its clock, so it gets a long one.
    let glaurung = "glaurung tc=600+1 depth=5 option.Threads=1";
    for engine in ["stockfish", "ethereal-chess", "toga2", glaurung, "fairy-stockfish", "gnuchess args=--uci"]
    {
        let scratch = Scratch::new();
        // The margin keeps a busy machine from deciding games.
        let limits = "--tc 0.5+0.01 --each timemargin=10000";
        scratch.json(&format!("match --engine {engine} --engine v3 {limits} --games 2 --seed 1 --out run"));
        let summary = audit(&scratch.path("run"));
        assert!(scratch.rows("run").iter().all(|row| row["at_fault"].is_empty()), "{engine}: {summary}");
        replay_with_python_chess(&scratch, 2);
        scratch.await_no_processes();
    }
}

#[test]
#[ignore = "needs Stockfish and python-chess"]
fn stockfish_repeats_itself_at_any_concurrency() {
    for variant in ["standard", "chess960"] {
        let [alone, together] = [1, 3].map(|threads| {
            let scratch = Scratch::new();
            scratch.json(&format!(
                "match --engine stockfish nodes=300 --engine stockfish nodes=600 --variant {variant} \
                 --games 6 --seed 1 --concurrency {threads} --out run"
            ));
            replay_with_python_chess(&scratch, 6);
            figures(audit(&scratch.path("run")))
        });
        assert_eq!(alone, together);
    }
}
