//! Figures from games already played, here or by other tools.
//!
//! Each input becomes a [`source::Source`]. A [`Pool`] joins them, and its games are counted by
//! the [`Tally`] that counts a live run.

mod breakdown;
mod builder;
mod comments;
mod conditions;
mod csv_export;
mod csv_feed;
mod csv_header;
mod csv_source;
mod ending;
mod export;
mod overlap;
mod pairing;
mod pgn_game;
mod pgn_source;
mod pool;
mod result_cells;
mod score_side;
mod source;
mod split_draws;
pub(crate) mod training_data;

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use arrayvec::ArrayVec;
use serde::Serialize;

pub(crate) use breakdown::By;
use breakdown::{Breakdown, Table, Unit};
pub use builder::Analysis;
use export::Target;
use overlap::Overlap;
use pool::Pool;

use crate::base::{ClusterNotice, Error, FrontEnd, setting};
use crate::model::diagnosis::Diagnosis;
use crate::model::{Row, SprtOutcome, Summary, Tally, place_anchors};
use crate::output::report::{Report, StoredGames};
use crate::stats::{Counts, Sprt, StopRule};

/// The summary, and what only an analysis adds to it.
#[derive(Serialize)]
pub(crate) struct AnalysisSummary {
    #[serde(flatten)]
    pub(crate) summary: Summary,
    unfinished_games: u64,
    half_pairs: u64,
    unpaired_games: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tables: Vec<Table>,
    #[serde(skip)]
    pub(crate) diagnosis: Option<Diagnosis>,
}

impl Display for AnalysisSummary {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.summary)?;
        self.tables.iter().try_for_each(|table| write!(out, "\n{table}"))
    }
}

/// Reads the inputs, writes the files asked for, and returns the figures.
pub(crate) fn analyze(request: &Analysis) -> Result<AnalysisSummary, Error> {
    let mut pool = Pool::read(request)?;
    if pool.names.len() == 1 && !request.tables.is_empty() {
        return Err(Error::input(
            "--by compares a candidate with its opponents, and self-play has none; leave it out",
        ));
    }
    let (csv, page) = targets(request, &pool)?;
    // Runs that were anchored stay so, where their anchors still apply.
    let stored = pool.members.iter().filter_map(|member| member.source.run.as_ref());
    let stored = stored.map(|run| run.settings.kind.anchors()).find(|anchors| !anchors.is_empty());
    let anchors = match stored.and_then(|anchors| place_anchors(anchors, &pool.names).ok()) {
        Some(anchors) if request.anchors.is_empty() => anchors,
        _ => place_anchors(&request.anchors, &pool.names)?,
    };
    let test = choose_test(request, &mut pool)?;
    let mut diagnosis = (request.in_words || page.is_some())
        .then(|| Diagnosis::new(pool.names.clone(), test).under(pool.conditions()));
    let mut breakdowns: Vec<_> = request.tables.iter().map(|&by| Breakdown::new(by)).collect();
    let is_ordered = pool.members.iter().all(|member| !member.source.is_unordered);
    if test.is_some() && !is_ordered {
        pool.warnings.push("with no game or pair numbers the order of play is unknown, so the verdict is that of all games together".into());
    }
    let mut tally = Tally::new(pool.names.clone());
    if let (None, Some(settings)) = (request.test, pool.only_run()) {
        tally.duplicates = settings.duplicates();
    }
    let rule = test.filter(|_| is_ordered).map(StopRule::new);
    let stop = count(&pool, &mut tally, rule, diagnosis.as_mut(), &mut breakdowns);

    let mut summary = Summary::of_tally(&tally, test);
    summary.side_is_a_guess = pool.side_is_a_guess;
    summary.warnings = std::mem::take(&mut pool.warnings);
    summary.warnings.extend(figure_warnings(&pool, &tally, request.front_end));
    let about_ratings = summary.rate(&tally, &anchors);
    summary.warnings.extend(about_ratings.iter().map(|warning| warning.text(request.front_end)));
    if let Some(outcome) = &mut summary.sprt {
        let (counts, planned) = (tally.tested_counts(), pool.only_run().and_then(|settings| settings.games));
        summary.warnings.extend(match stop {
            Some(stop) => stop_early(outcome, &stop, &counts),
            None if planned.is_some_and(|games| games <= tally.games) => {
                outcome.widen(&counts).map(|notice| notice.text(request.front_end))
            }
            None => None,
        });
    }
    for worker in pool.members.iter().flat_map(|member| &member.source.disputed) {
        summary.withhold_verdict(worker);
        summary.warnings.push(ClusterNotice::Disputed(worker.clone()).to_string());
    }
    if let [only] = &pool.members[..] {
        summary.seed = pool.only_run().map(|settings| settings.seed);
        summary.record = pool.only_run().map(|settings| settings.record.shown(only.source.path.parent()));
        summary.self_play = only.source.data_counts.as_ref().map(|data_counts| data_counts.figures(None));
    }
    if let Some(target) = csv {
        target.write(|out| csv_export::write(&pool, out))?;
    }
    if let (Some(target), Some(diagnosis)) = (page, &diagnosis) {
        let replays = export::replays(&pool, &diagnosis.notable_games(), &mut summary.warnings);
        target
            .write(|out| out.write_all(Report::new(summary.clone(), diagnosis).page(&replays).as_bytes()))?;
    }
    summary.findings = diagnosis.as_ref().map(Diagnosis::lines).unwrap_or_default();
    for member in pool.members.iter().filter(|member| member.games_before > 0) {
        let text = format!("game 1 of {} is game {} here", member.source.name(), member.games_before + 1);
        summary.findings.push(("Numbering", text));
    }
    Ok(AnalysisSummary {
        summary,
        unfinished_games: pool.members.iter().map(|member| member.source.unfinished.count).sum(),
        half_pairs: pool.half_pairs,
        unpaired_games: pool.unpaired_games,
        tables: breakdowns.into_iter().map(|breakdown| breakdown.into_table(&pool)).collect(),
        diagnosis,
    })
}

/// Where the CSV and the report go.
fn targets(request: &Analysis, pool: &Pool) -> Result<(Option<Target>, Option<Target>), Error> {
    let sources = pool.members.iter().map(|member| &member.source);
    let mut taken: Vec<&Path> =
        sources.flat_map(|source| [Some(&*source.path), source.folder_pgn.as_deref()]).flatten().collect();
    let csv = request.csv.as_deref().map(|path| Target::new(path, &taken)).transpose()?;
    taken.extend(request.csv.as_deref());
    Ok((csv, request.report.as_deref().map(|path| Target::new(path, &taken)).transpose()?))
}

fn choose_test(request: &Analysis, pool: &mut Pool) -> Result<Option<Sprt>, Error> {
    let &Analysis { test: given, stopping, front_end, .. } = request;
    let stored = pool.members.iter().filter_map(|member| member.source.run.as_ref()?.settings.sprt);
    let mut stored = stored.map(|test| test.with_stopping(stopping.unwrap_or(test.stopping())));
    let Some(test) = given.or_else(|| stored.next()) else {
        return match stopping {
            Some(_) => Err(Error::input(
                "--stopping says when a test stops, and these games store none; add --sprt ELO0,ELO1",
            )),
            None => Ok(None),
        };
    };
    let obstacle = if pool.names.len() == 1 {
        "an SPRT needs two engines, and self-play has one".into()
    } else if pool.names.len() > 2 {
        let [candidate, opponent] = [setting::CANDIDATE, setting::OPPONENT].map(|side| front_end.name(side));
        format!("an SPRT needs two engines; choose them with {candidate} and {opponent}")
    } else if given.is_none() && stored.any(|other| other != test) {
        format!(
            "the runs had different tests, so none is replayed; choose one with {}",
            front_end.name(setting::REPLAYED_SPRT)
        )
    } else {
        return Ok(Some(test));
    };
    pool.warnings.push(obstacle);
    Ok(None)
}

/// Counts every game. Returns the counts at which the LLR first left its bounds.
fn count(
    pool: &Pool,
    tally: &mut Tally,
    rule: Option<StopRule>,
    mut diagnosis: Option<&mut Diagnosis>,
    breakdowns: &mut [Breakdown],
) -> Option<Counts> {
    let (is_paired, mut overlap, mut stop) = (pool.unpaired_games == 0, Overlap::find(pool), None);
    let so_far = |tally: &Tally, counts: Counts| {
        if is_paired { counts } else { Counts::games(tally.head_to_head().games) }
    };
    for (input, member) in pool.members.iter().enumerate() {
        let is_compared = diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.comparison.is_some());
        let ponders = member.source.run.as_ref().is_some_and(|run| run.settings.setup.has_pondering());
        let mut stored = if is_compared || ponders { member.stored_games() } else { StoredGames::default() };
        for games in member.source.units() {
            let mut rows: ArrayVec<Row, 2> = games.iter().map(|game| member.row(game)).collect();
            for (row, game) in rows.iter_mut().zip(games) {
                stored.complete(row, game.game);
            }
            let (opening, is_copy) = (overlap.opening(input, &games[0]), overlap.is_copy(input, &games[0]));
            let is_half = rows.len() == 1 && rows[0].pair.is_some();
            let is_distinct = match &rows[..] {
                [first, second] if is_copy => {
                    tally.add_copy([first, second]);
                    false
                }
                [first, second] => tally.add_pair(opening, first, second),
                _ if is_half => {
                    tally.add_uncounted(&rows[0]);
                    false
                }
                _ => {
                    tally.add_single(&rows[0]);
                    true
                }
            };
            let unit = Unit { input, rows: &rows, opening, is_distinct, is_copy, is_paired };
            breakdowns.iter_mut().filter(|_| !is_half).for_each(|breakdown| breakdown.add(&unit));
            if let Some(diagnosis) = &mut diagnosis {
                diagnosis.add(&rows, is_distinct);
                if is_distinct {
                    diagnosis.path.step(|| so_far(tally, tally.head_to_head().counts()));
                }
            }
            if let Some(rule) = rule.filter(|_| !is_half && stop.is_none()) {
                let counts = so_far(tally, tally.tested_counts());
                stop = rule.decide(&counts).is_final().then_some(counts);
            }
        }
    }
    stop
}

/// A test ends where it first leaves its bounds, so later games cannot change its verdict.
/// Returns a warning if they point another way.
fn stop_early(outcome: &mut SprtOutcome, stop: &Counts, all: &Counts) -> Option<String> {
    if stop == all {
        return None;
    }
    let verdict_of_all = outcome.verdict;
    outcome.stop_at(stop);
    // A bounded test's bounds have moved since.
    let change = if outcome.test.stopping().is_classic() {
        "is no longer past that bound"
    } else {
        "would not give that verdict"
    };
    (verdict_of_all != outcome.verdict).then(|| {
        format!(
            "the test would have stopped after {} games, but the LLR of all {} {change}",
            stop.game_count(),
            all.game_count()
        )
    })
}

fn figure_warnings(pool: &Pool, tally: &Tally, front_end: FrontEnd) -> Vec<String> {
    let mut warnings = Vec::new();
    if let duplicates @ 1.. = tally.duplicate_pairs {
        warnings.push(format!(
            "{duplicates} pairs are duplicates of an earlier pair, move for move, and add no evidence; \
             give each run once, and play with a larger book (`runner book generate` makes one)"
        ));
    }
    warnings.extend(tally.small_book().map(|notice| notice.text(front_end)));
    let (unpaired, paired) = (pool.unpaired_games, tally.games - pool.unpaired_games - pool.half_pairs);
    if unpaired > 0 && paired > 0 {
        warnings.push(format!(
            "{paired} games are paired and {unpaired} unpaired, so the figures treat each game as independent; \
             analyze the paired ones alone for a pentanomial"
        ));
    }
    warnings
}
