//! The top and the foot of the page.

use super::html::{self, figures, section};
use super::{ratings, self_play};
use crate::records::{GateReason, SprtOutcome, Status, Summary};
use crate::stats::Verdict;
use crate::wording::{count, grouped};

const MOST_WARNINGS: usize = 20;

/// A class, which gives the badge its shape and colour.
const PASSED: &str = "passed";
const FAILED: &str = "failed";
const OPEN: &str = "open";

struct Headline {
    tone: &'static str,
    badge: &'static str,
    sentence: String,
}

pub(super) fn title(summary: &Summary) -> String {
    match &summary.engines[..] {
        [first, second] => format!("{} vs {}", html::name(first), html::name(second)),
        [only] => html::name(only),
        engines => count(engines.len() as u64, "engine"),
    }
}

pub(super) fn header(summary: &Summary) -> String {
    let Headline { tone, badge, sentence } = headline(summary);
    let status = match summary.status {
        Some(Status::Interrupted) => {
            "<p>The run was interrupted; <code>runner resume</code> continues it.</p>"
        }
        Some(Status::OutOfTime) => {
            "<p>The run reached its time limit; <code>runner resume</code> continues it.</p>"
        }
        Some(Status::OutOfOpenings) => "<p>The run ran out of openings that give new games.</p>",
        Some(Status::Failed) => "<p>The run failed before its end.</p>",
        Some(Status::Finished) | None => "",
    };
    format!(
        "<header>\n<p class=\"title\"><span class=\"badge {tone}\">{badge}</span> {}</p>\n<h1>{sentence}</h1>\n{status}{}\n</header>",
        title(summary),
        key_figures(summary)
    )
}

fn headline(summary: &Summary) -> Headline {
    let games = count(summary.counted_games, "game");
    let open = |badge, sentence| Headline { tone: OPEN, badge, sentence };
    if summary.games == 0 {
        return open("No games", "No game was finished, so there is no verdict.".into());
    }
    if let Some(figures) = &summary.self_play {
        let positions = count(figures.positions, "position");
        return open("Self-play", format!("{} made {positions} in {games}.", title(summary)));
    }
    let [first, second] = &summary.engines[..] else {
        let played = || format!("{} played {}.", title(summary), count(summary.games, "game"));
        return open("Tournament", ratings::lead(summary, &games).unwrap_or_else(played));
    };
    let (first, second) = (html::name(first), html::name(second));
    if let Some(gate) = &summary.gate {
        let (tone, badge, verb) = match (gate.passed, gate.reason) {
            (true, _) => (PASSED, "Gate passed", "passed"),
            (false, GateReason::Inconclusive) => (OPEN, "Gate undecided", "has not passed"),
            (false, _) => (FAILED, "Gate failed", "failed"),
        };
        let why = html::text(gate.cause.trim_end_matches('.'));
        return Headline {
            tone,
            badge,
            sentence: format!("{first} {verb} the gate against {second}: {why}."),
        };
    }
    if let Some(sprt) = &summary.sprt {
        return test_headline(sprt, &first, &second, &games);
    }
    let ahead = |tone, badge, leader, trailer, elo: f64| Headline {
        tone,
        badge,
        sentence: format!("{leader} is stronger than {trailer}, by about {elo:.0} Elo over {games}."),
    };
    match (summary.elo(), summary.counts.elo_interval(), summary.counts.score()) {
        (Some(elo), Some((low, _)), _) if low > 0.0 => ahead(PASSED, "Stronger", &first, &second, elo),
        (Some(elo), Some((_, high)), _) if high < 0.0 => ahead(FAILED, "Weaker", &second, &first, -elo),
        (_, Some(_), _) => {
            open("Too close", format!("After {games}, neither {first} nor {second} is clearly stronger."))
        }
        (_, None, Some(score)) => open(
            "No interval",
            format!(
                "{first} scored {:.1}% against {second} in {games}; the results are too few or too alike for an Elo interval.",
                100.0 * score
            ),
        ),
        (_, None, None) => open("No games", "No game could be counted, so there is no verdict.".into()),
    }
}

fn test_headline(sprt: &SprtOutcome, first: &str, second: &str, games: &str) -> Headline {
    let (elo0, elo1, model) = (sprt.test.elo0(), sprt.test.elo1(), sprt.test.model());
    let decided = |verb, chosen, other| {
        let games = sprt
            .stopped
            .map_or_else(|| games.to_owned(), |stop| format!("the first {}", count(stop.games, "game")));
        format!(
            "{first} {verb} the test against {second}: {games} favour a lead of {chosen} {model} Elo over one of {other}."
        )
    };
    let (tone, badge, sentence) = match sprt.verdict {
        Verdict::H1 => (PASSED, "H1 accepted", decided("passed", elo1, elo0)),
        Verdict::H0 => (FAILED, "H0 accepted", decided("failed", elo0, elo1)),
        Verdict::Inconclusive => (
            OPEN,
            "Inconclusive",
            format!("The test of {first} against {second} is undecided after {games}."),
        ),
    };
    Headline { tone, badge, sentence }
}

fn key_figures(summary: &Summary) -> String {
    if let Some(figures) = &summary.self_play {
        return self_play::key_figures(figures);
    }
    if summary.engines.len() != 2 || summary.counted_games == 0 {
        return String::new();
    }
    let with_error = |value: f64, error: Option<f64>| {
        format!(
            "{value:+.1}{}",
            error.map(|error| format!(" <small>± {error:.1}</small>")).unwrap_or_default()
        )
    };
    let counts = summary.counts;
    let results = [summary.wins(), summary.draws(), summary.losses()].map(grouped).join(" / ");
    let stop =
        summary.sprt.and_then(|sprt| sprt.stopped).map(|stop| format!(" at game {}", grouped(stop.games)));
    let corrected_label = format!("Corrected for the stop{}", stop.unwrap_or_default());
    let shown = [
        ("Elo (logistic, 95%)", counts.elo().map(|elo| with_error(elo, counts.elo_error()))),
        (
            &corrected_label,
            (summary.sprt.and_then(|sprt| sprt.corrected)).map(|corrected| {
                format!(
                    "{:+.1} <small>{:+.1} to {:+.1}</small>",
                    corrected.elo(),
                    corrected.low(),
                    corrected.high()
                )
            }),
        ),
        ("Normalized Elo", counts.normalized_elo().map(|elo| with_error(elo, counts.normalized_elo_error()))),
        ("Won / drawn / lost", summary.wins.map(|_| results)),
        ("LOS", counts.los().map(|los| format!("{:.1}%", 100.0 * los))),
        (
            "Speed against the base",
            summary.gate.as_ref().and_then(|gate| gate.speed_ratio).map(|ratio| format!("{ratio:.3}×")),
        ),
    ];
    figures(&shown.into_iter().filter_map(|(label, figure)| Some((label, figure?))).collect::<Vec<_>>())
}

pub(super) fn warnings(summary: &Summary) -> Option<String> {
    let listed = summary.warnings.iter().take(MOST_WARNINGS);
    let items: String = listed.map(|warning| format!("<li>{}</li>", html::text(warning))).collect();
    let note = match summary.warnings.len().saturating_sub(MOST_WARNINGS) {
        0 => String::new(),
        more => format!("And {more} more."),
    };
    (!items.is_empty()).then(|| section("warnings", "Warnings", &format!("<ul>{items}</ul>"), &note))
}

pub(super) fn footer(summary: &Summary) -> String {
    let parts = [
        Some(count(summary.games, "game")),
        (summary.duplicate_pairs > 0).then(|| count(summary.duplicate_pairs, "duplicate pair") + " left out"),
        summary.seed.map(|seed| format!("seed {seed}")),
        summary.fingerprint.as_ref().map(|fingerprint| format!("fingerprint {}", html::text(fingerprint))),
        Some(format!("runner {}", env!("CARGO_PKG_VERSION"))),
    ];
    format!("<footer>{}</footer>", parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}
