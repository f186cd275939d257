//! Every game of a run so far: a list with filters, and a page for each.

use std::path::Path;

use axum::extract::{Path as Route, Query};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::access::User;
use super::cards::card;
use super::downloads::FAULTS;
use super::pages::render;
use super::{Page, Shared, blocking, find_run, not_found};
use crate::base::end_of;
use crate::chess::Color;
use crate::model::Row;
use crate::model::diagnosis::ending_text;
use crate::output::GAMES_PGN;
use crate::output::games_csv::rows_from;
use crate::output::report::replays_from_run;
use crate::referee::Termination;

const PAGE_GAMES: usize = 20;
/// A search gives up after these, and offers to go on, since a live page repeats it.
const MOST_SEARCHED: usize = 100_000;
const ANY_FAULT: &str = "fault";

/// Each is ignored if it is empty.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// The first engine's: `won`, `drawn` or `lost`. In self-play it is White's.
    result: String,
    /// A termination, or any fault.
    ending: String,
    /// The number of the first game to look at.
    from: String,
}

impl Filter {
    fn admits(&self, row: &Row) -> bool {
        let has_ending = |ending: Termination| {
            ending.as_str() == self.ending || (self.ending == ANY_FAULT && ending.is_fault())
        };
        let result = row.engines.contains(&0).then(|| ["lost", "drawn", "won"][row.half_points(0)]);
        (self.ending.is_empty() || row.termination.is_some_and(has_ending))
            && (self.result.is_empty() || result == Some(&self.result))
    }
}

fn describe(row: &Row, names: &[String]) -> Value {
    let [white, black] = Color::ALL.map(|side| &names[row.engine(side)]);
    context! {
        number => row.game,
        white,
        black,
        result => row.result.as_str(),
        ending => row.termination.map(ending_text),
        at_fault => row.at_fault.map(|side| &names[row.engine(side)]),
        moves => row.plies.map(|plies| plies.div_ceil(2)),
        opening => row.opening,
        worker => &*row.worker,
    }
}

/// What `every_game.html` takes.
pub(super) fn list(folder: &Path, names: &[String], filter: &Filter) -> Option<Value> {
    let first = filter.from.trim().parse().unwrap_or(1);
    let (mut games, mut next) = (Vec::new(), None);
    for (searched, row) in rows_from(folder, names, first)?.enumerate() {
        let is_admitted = filter.admits(&row);
        if searched == MOST_SEARCHED || (is_admitted && games.len() == PAGE_GAMES) {
            next = Some(row.game);
            break;
        }
        games.extend(is_admitted.then(|| describe(&row, names)));
    }
    let endings = Termination::all().map(|ending| (ending.as_str(), ending_text(ending)));
    Some(
        context! { games, first, next, filter => Serde(filter), endings => Value::from_iter(endings), page_games => PAGE_GAMES },
    )
}

#[derive(Deserialize)]
pub(super) struct Place {
    /// Where the board opens; by default at the end.
    ply: Option<u32>,
}

pub(super) async fn show(
    service: Shared,
    user: User,
    Route((id, game)): Route<(String, String)>,
    Query(Place { ply }): Query<Place>,
) -> Page {
    blocking(service, move |service| {
        let (run, number) = (find_run(service, &id)?, game.parse().map_err(|_| not_found("game"))?);
        let (folder, names) = (service.folder_of(&run), &run.figures.engines);
        let mut rows = rows_from(&folder, names, number).into_iter().flatten();
        let row = rows.next().filter(|row| row.game == number).ok_or_else(|| not_found("game"))?;
        let replays = replays_from_run(&folder.join(GAMES_PGN), &[number]);
        let may_read_log = user.0.is_some() && !folder.join(FAULTS.trim_end_matches('/')).is_symlink();
        let log = format!("{FAULTS}game-{number}.txt");
        let data = context! {
            run => card(&run),
            game => describe(&row, names),
            has_next => rows.next().is_some(),
            replay => Serde(replays.first()),
            replays_json => serde_json::to_string(&replays).expect("a replay has no maps"),
            log => may_read_log.then(|| end_of(&folder.join(&log))).flatten().map(|text| context! { name => &log, text }),
            ply,
        };
        Ok(render(service, "game.html", &user, data))
    })
    .await
}
