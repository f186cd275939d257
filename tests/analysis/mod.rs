//! `runner analyze`.

mod csv;
mod foreign;
mod pgn;
mod repeats;
mod runs;
mod selfplay;
mod sprt;
mod training_data;

use serde_json::Value;

use crate::common::Scratch;

const AWKWARD: &str = r#"=1+1 <b>"x""#;

const FIGURES: [&str; 8] =
    ["engines", "counted_games", "wins", "draws", "losses", "pentanomial", "elo", "elo_error"];

fn played(flags: &str) -> (Scratch, Value) {
    let scratch = Scratch::new();
    let line = format!(
        "match --engine v2 'name={AWKWARD}' --engine v1 --nodes 100 --seed 5 --out run --json {flags}"
    );
    let summary = scratch.run(&line).json();
    (scratch, summary)
}

#[track_caller]
fn assert_same_figures(found: &Value, due: &Value, what: &str) {
    assert!(due["elo"].is_number());
    for field in FIGURES {
        assert_eq!(found[field], due[field], "{field} of {what}");
    }
}
