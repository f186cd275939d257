//! What differs between inputs in which engines have the same name.

use std::collections::{HashMap, HashSet};

use super::source::Source;
use crate::base::{FrontEnd, setting};
use crate::formats::excerpt;
use crate::model::{EngineSpec, Source as Origin};
use crate::referee::Adjudication;

const MOST_WARNINGS: usize = 10;
const SHOWN_HASH: usize = 12;

/// A warning for each way in which one of these engines differs from input to input.
pub(super) fn differences(sources: &[Source], names: &[String], front_end: FrontEnd) -> Vec<String> {
    let advice = front_end.advice(setting::BY_RUN, |flag| format!(", and {flag} shows each"));
    let names: HashSet<&str> = names.iter().map(String::as_str).collect();
    let (mut first_seen, mut told, mut warnings) = (HashMap::new(), HashSet::new(), Vec::new());
    for source in sources {
        for (name, what, value) in conditions(source).into_iter().filter(|(name, ..)| names.contains(name)) {
            let (first_value, first) =
                first_seen.entry((name, what)).or_insert_with(|| (value.clone(), source));
            if *first_value != value && warnings.len() < MOST_WARNINGS && told.insert((name, what)) {
                let shown = |value: &str| if value.is_empty() { "none".to_owned() } else { excerpt(value) };
                warnings.push(format!(
                    "{} differs in its {what}: {} in {}, but {} in {}; the figures add up both{advice}",
                    excerpt(name),
                    shown(first_value),
                    first.label(),
                    shown(&value),
                    source.label()
                ));
            }
        }
    }
    warnings
}

/// An engine's name, what is known of it, and the value.
fn conditions(source: &Source) -> Vec<(&str, &'static str, String)> {
    let Some(run) = &source.run else {
        let clocks = source.engines.list.iter().zip(0..);
        return clocks
            .filter_map(|(name, place)| {
                Some((&**name, "time control", source.time_controls.get(&place)?.clone()))
            })
            .collect();
    };
    let setup = &run.settings.setup;
    let mut conditions = Vec::new();
    for engine in &setup.engines {
        let [binary, files, arguments] = identity(engine);
        let mut options: Vec<String> =
            engine.options.iter().map(|(name, value)| format!("{}={value}", name.to_lowercase())).collect();
        options.sort();
        let values = [
            ("binary", binary),
            ("files", files),
            ("arguments", arguments),
            ("options", options.join(" ")),
            ("limits", engine.limits.to_string()),
        ];
        conditions.extend(values.map(|(what, value)| (engine.name.as_str(), what, value)));
    }
    let Adjudication { syzygy, draw, resign, max_moves, .. } = &setup.rules.adjudication;
    let rules = [
        draw.map(|rule| format!("draw {} {} {}", rule.move_number, rule.move_count, rule.score)),
        resign.map(|rule| {
            format!(
                "resign {} {}{}",
                rule.move_count,
                rule.score,
                if rule.two_sided { " two-sided" } else { "" }
            )
        }),
        max_moves.map(|moves| format!("{moves} moves at most")),
        syzygy.as_ref().map(|_| "tables".into()),
    ];
    // These are the same for every engine, so one stands for all.
    let name = setup.engines.iter().map(|engine| engine.name.as_str()).min().unwrap_or_default();
    conditions.push((
        name,
        "games' adjudication",
        rules.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ));
    conditions.push((name, "games' history", if setup.short_history { "short" } else { "whole" }.into()));
    conditions.push((name, "games' variant", format!("{:?}", setup.variant)));
    conditions
}

/// The engine's binary, files and arguments.
fn identity(engine: &EngineSpec) -> [String; 3] {
    match &engine.source {
        Origin::Builtin { version, signature } => {
            [format!("{version} with bench {signature}"), String::new(), String::new()]
        }
        Origin::Custom { id, .. } => [id.clone(), String::new(), String::new()],
        Origin::Uci(program) | Origin::Library { program, .. } => {
            let mut hashes = program.all_files().map(|file| format!("SHA-256 {:.SHOWN_HASH$}", file.sha256));
            [hashes.next().unwrap_or_default(), hashes.collect::<Vec<_>>().join(", "), program.args.join(" ")]
        }
    }
}
