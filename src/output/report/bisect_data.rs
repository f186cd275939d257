//! What `bisect.html` and `history.html` take.

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::chart::Chart;
use super::{short_name, short_text};
use crate::model::Summary;
use crate::model::bisect::{BisectOutcome, Bisection, Gap, Suspect, percent};

pub(super) fn bisection(summary: &Summary) -> Option<Value> {
    let bisection = summary.bisect.as_ref()?;
    let (state, badge) = match bisection.outcome {
        BisectOutcome::Found => ("failed", "Found"),
        BisectOutcome::Unbuilt => ("open", "Narrowed"),
        BisectOutcome::NoLoss | BisectOutcome::SameEngine => ("open", "No loss"),
        BisectOutcome::Spread => ("open", "Spread"),
        BisectOutcome::Undecided => ("open", "Undecided"),
    };
    let chance = |label: String, fill, probability: f64| {
        context! { label, fill, thousandths => (1000.0 * probability) as u64, text => percent(probability) }
    };
    let suspect = |suspect: &Suspect| chance(suspect.label(), "bad", suspect.probability);
    let others =
        [("No loss", bisection.no_loss_probability), ("Several commits", bisection.spread_probability)];
    let others = others.map(|(label, probability)| chance(label.into(), "even", probability));
    let mut matches = Vec::from_iter(&bisection.matches);
    matches.sort_by_key(|gap| std::cmp::Reverse(gap.games));
    let gap = |gap: &Gap| {
        let place = |commit: &String| bisection.commits.iter().position(|suspect| suspect.commit == *commit);
        let [older, newer] = [&gap.older, &gap.newer]
            .map(|commit| context! { hash => format!("{commit:.8}"), place => place(commit) });
        context! { older, newer, games => gap.games, score => gap.score, elo => gap.elo, elo_error => gap.elo_error }
    };
    Some(context! {
        state,
        badge,
        outcome => Serde(bisection.outcome),
        headline => bisection.verdict_text() + ".",
        advice => bisection.advice(),
        range => bisection.range_text(),
        commit => bisection.commit.as_deref().map(short_name),
        ends => bisection.ends.as_ref().map(gap),
        culprit => bisection.culprit.as_ref().map(gap),
        chances => Value::from_iter(bisection.likeliest().into_iter().map(suspect).chain(others)),
        chart => probability_chart(bisection),
        matches => Value::from_iter(matches.into_iter().map(gap)),
    })
}

/// In percent, by the commits' places. There is none if no commit is worth a look.
fn probability_chart(bisection: &Bisection) -> Option<Value> {
    let highest = 100.0 * bisection.likeliest().first()?.probability;
    let mut chart = Chart::new(bisection.commits.len() as f64 - 0.5, 0.0, 1.05 * highest.max(10.0));
    for (place, suspect) in bisection.commits.iter().enumerate() {
        let fill = if suspect.engine.is_some() { "decisive" } else { "drawn" };
        chart.column(fill, (place as f64 - 0.42, place as f64 + 0.42), (0.0, 100.0 * suspect.probability));
    }
    chart.values(&Vec::from_iter(bisection.commits.iter().enumerate()), |&(place, suspect)| {
        (place as f64, format!("{:.8}: {}", suspect.commit, percent(suspect.probability)))
    });
    Some(chart.data())
}

/// The ratings of a range's commits, the oldest first. There are none unless two can be compared.
pub(super) fn history(summary: &Summary) -> Option<Value> {
    let (record, standings) = (summary.record.as_ref()?, &summary.ratings.as_ref()?.0);
    let rated = record.history.iter().enumerate().filter_map(|(place, engine)| {
        let standing = standings.iter().find(|standing| standing.name == *engine)?;
        Some((place, standing, standing.elo?, standing.elo_error?))
    });
    let mut rated: Vec<_> = rated.collect();
    let group = rated.first()?.1.group;
    rated.retain(|(_, standing, ..)| standing.group == group);
    let &[_, .., (last, ..)] = &rated[..] else { return None };
    let edge =
        |sign: f64| rated.iter().map(move |&(place, _, elo, error)| (place as f64, elo + sign * error));
    let low = edge(-1.0).map(|point| point.1).fold(f64::MAX, f64::min);
    let high = edge(1.0).map(|point| point.1).fold(f64::MIN, f64::max);
    let margin = 0.08 * (high - low).max(1.0);
    let mut chart = Chart::new(last as f64, low - margin, high + margin);
    chart.line("band", edge(-1.0).chain(edge(1.0).rev()));
    chart.line("path", edge(0.0));
    chart.values(&rated, |&(place, standing, elo, error)| {
        (place as f64, format!("{}: {elo:+.1} ± {error:.1}", short_name(&standing.name)))
    });
    let commits = rated.iter().map(|&(place, standing, elo, elo_error)| {
        let revision = record.revisions.iter().find(|revision| revision.engine == standing.name);
        context! {
            place,
            name => short_name(&standing.name),
            subject => revision.map(|revision| short_text(&revision.subject)),
            elo,
            elo_error,
            is_sweep => standing.sweep,
        }
    });
    Some(
        context! { chart => chart.data(), commits => Value::from_iter(commits), left_out => record.history.len() - rated.len() },
    )
}
