//! `runner list --csv`.

use serde::Serialize;

use crate::base::Error;
use crate::model::{RunRecord, Summary};
use crate::output::games_csv::as_text;
use crate::service::{ListedRun, RunAnswer};

/// A figure that a run lacks is an empty cell.
#[derive(Default, Serialize)]
struct Row {
    run: String,
    kind: String,
    state: String,
    started: String,
    ended: String,
    note: String,
    candidate: String,
    base: String,
    candidate_commit: String,
    base_commit: String,
    uncommitted: bool,
    limit: String,
    book: String,
    games: u64,
    wins: Option<u64>,
    draws: Option<u64>,
    losses: Option<u64>,
    elo: Option<f64>,
    elo_error: Option<f64>,
    elo0: Option<f64>,
    elo1: Option<f64>,
    llr: Option<f64>,
    seed: Option<u64>,
    fingerprint: String,
    machine: String,
    command: String,
}

pub(super) fn rows(runs: &[ListedRun]) -> Result<String, Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // The heading comes with the first row, so an empty one stands in where there are none.
    let rows = runs.iter().map(row).chain(runs.is_empty().then(Row::default));
    rows.into_iter().try_for_each(|row| writer.serialize(row)).map_err(Error::aborted)?;
    let text = String::from_utf8_lossy(&writer.into_inner().map_err(Error::aborted)?).into_owned();
    Ok(if runs.is_empty() { text.split_inclusive('\n').take(1).collect() } else { text })
}

fn row(ListedRun { answer: RunAnswer { record: run, summary }, record, .. }: &ListedRun) -> Row {
    let (figures, unknown) = (&run.figures, RunRecord::default());
    let (record, text) = (record.as_ref().unwrap_or(&unknown), |cell: &str| as_text(cell).into_owned());
    let optional = |cell: &Option<String>| text(cell.as_deref().unwrap_or_default());
    let side = |place: usize| figures.engines.get(place).filter(|_| figures.engines.len() <= 2);
    let [candidate, base] =
        [0, 1].map(|place| side(place).map(|engine| text(&record.label(engine))).unwrap_or_default());
    let [candidate_commit, base_commit] = [0, 1].map(|place| {
        side(place)
            .and_then(|engine| record.revision_of(engine))
            .map(|it| text(&it.commit))
            .unwrap_or_default()
    });
    let count = |of: fn(&Summary) -> Option<u64>| summary.as_ref().and_then(of);
    Row {
        run: text(&run.folder),
        kind: text(&run.kind),
        state: run.outcome().map_or_else(|| run.state.to_string(), Into::into),
        started: text(&record.started),
        ended: optional(&record.ended),
        note: text(&run.note),
        candidate,
        base,
        candidate_commit,
        base_commit,
        uncommitted: record.revisions.iter().any(|revision| revision.uncommitted),
        limit: text(&figures.limit),
        book: text(&record.book),
        games: figures.games,
        wins: count(|summary| summary.wins),
        draws: count(|summary| summary.draws),
        losses: count(|summary| summary.losses),
        elo: figures.elo,
        elo_error: figures.elo_error,
        elo0: figures.test.map(|test| test.elo0),
        elo1: figures.test.map(|test| test.elo1),
        llr: figures.test.map(|test| test.llr),
        seed: figures.seed,
        fingerprint: optional(&summary.as_ref().and_then(|summary| summary.fingerprint.clone())),
        machine: optional(&record.machine),
        command: optional(&record.command),
    }
}
