//! `runner analyze` on a self-play run's folder.

use std::fs;

use serde_json::json;

use crate::common::Scratch;
use crate::common::samples::PLAY;

#[test]
fn the_report_and_analyze_describe_the_data() {
    let scratch = Scratch::new();
    let summary = scratch.json(&format!("{PLAY} --games 4 --out run"));
    let analysis = scratch.json("analyze run --report page.html");
    for field in ["games", "positions", "results", "piece_distribution", "fingerprint", "warnings"] {
        assert_eq!(analysis[field], summary[field], "{field}");
    }
    for page in ["run/report.html", "page.html"].map(|name| scratch.read(name)) {
        assert!(page.contains("positions in 4 games.") && !page.contains("Elo"));
        assert!(["balance", "scores", "material"].iter().all(|id| page.contains(&format!("id=\"{id}\""))));
    }
    scratch.run("analyze run run").exits(2).says("by itself");
    scratch.run("analyze run --by colour").exits(2).says("leave it out");
}

#[test]
fn games_after_the_last_checkpoint_draw_a_warning() {
    const WARNING: &str =
        "run: the data's figures are those of the last checkpoint, before the last games; resume the run";
    let scratch = Scratch::new();
    let early = scratch.json(&format!("{PLAY} --games 4 --out run"));
    let checkpoint = scratch.read("run/checkpoint.json");
    let whole = scratch.json("resume run --games 6");
    assert_ne!(early["positions"], whole["positions"]);
    // What a kill between two checkpoints leaves. A real one could fall just after a checkpoint.
    scratch.write("run/checkpoint.json", checkpoint);
    fs::remove_file(scratch.path("run/summary.json")).unwrap();

    let killed = scratch.run("analyze run --json").exits(0).says(WARNING).json();
    assert_eq!((&killed["games"], &killed["warnings"]), (&json!(6), &json!([WARNING])));
    for field in ["positions", "results", "score_distribution", "piece_distribution"] {
        assert_eq!(killed[field], early[field], "{field}");
    }

    scratch.json("resume run");
    let resumed = scratch.json("analyze run");
    assert_eq!((&resumed["positions"], &resumed["warnings"]), (&whole["positions"], &json!([])));
}
