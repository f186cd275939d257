//! `runner analyze` on a self-play run's folder.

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
