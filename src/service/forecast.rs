//! What a run will cost, and when those that wait will start.

use std::collections::HashMap;

use super::record::Record;
use super::shares::divide;
use crate::model::Settings;
use crate::run::request::{Kind, Request};
use crate::stats::{Forecast, Population};

const USUAL_GAMES: u64 = 1000;

/// With the truth at a bound, and midway between them, which costs the most. `None` if time alone ends it, or if its
/// kind has another measure.
pub(super) fn expected_games(request: &Request) -> Option<[u64; 2]> {
    let (test, most) = (request.sprt().ok()?, request.extent.games);
    if request.kind != Kind::Match || request.test.is_fit() || test.is_none() {
        let has_usual = request.kind == Kind::Match && request.extent.max_time.is_none();
        return most.or(has_usual.then_some(USUAL_GAMES)).map(|games| [games; 2]);
    }
    test.map(|test| {
        let games = |elo| Forecast::new(&test, &Population::TYPICAL, elo).expected_games as u64;
        [test.elo1(), test.elo0().midpoint(test.elo1())].map(|elo| games(elo).min(most.unwrap_or(u64::MAX)))
    })
}

/// `None` unless clocks alone decide it.
fn core_seconds_a_game(request: &Request) -> Option<f64> {
    let side = |place: usize| {
        let own = request.engine.get(place).map_or(&[][..], Vec::as_slice);
        let mut engine = request.shared_draft().ok()?.with(own).ok()?.stand_in("").ok()?;
        engine.limits = engine.limits.or(request.limits.engine_limits());
        Some(engine)
    };
    let setup = Settings::new(vec![side(0)?, side(1)?]).setup;
    let seconds: Option<f64> = setup.engines.iter().map(|engine| engine.limits.usual_seconds()).sum();
    Some(seconds? * setup.cores_a_game() as f64)
}

/// Of these games, or of its time limit on these cores if that is less.
pub(super) fn core_seconds(request: &Request, games: Option<u64>, cores: usize) -> Option<f64> {
    let by_games = games.and_then(|games| Some(core_seconds_a_game(request)? * games as f64));
    let by_limit =
        request.extent.max_time.filter(|_| cores > 0).map(|limit| limit.get().as_secs_f64() * cores as f64);
    by_games.into_iter().chain(by_limit).reduce(f64::min)
}

/// The seconds until each of these runs has cores, for as long as those ahead have estimates. At most `places` play at
/// once, on these `cores`.
pub(super) fn starts(runs: &[Record], places: usize, cores: usize) -> HashMap<u64, f64> {
    let wanting = runs.iter().filter(|run| run.is_waiting_or_playing());
    let mut left: HashMap<_, _> =
        wanting.map(|run| (run.id, (run.priority, run.figures.core_seconds_left))).collect();
    let (mut starts, mut now) = (HashMap::new(), 0.0);
    while !left.is_empty() && cores > 0 {
        let playing = divide(left.iter().map(|(&id, &(priority, _))| (id, priority)).collect(), places);
        for &(id, _) in &playing {
            starts.entry(id).or_insert(now);
        }
        let rate = |share: usize| (share * cores) as f64 / places as f64;
        let ends: Option<Vec<_>> =
            playing.iter().map(|&(id, share)| Some((left[&id].1? / rate(share), id))).collect();
        let Some((seconds, first)) =
            ends.into_iter().flatten().min_by(|one, other| one.0.total_cmp(&other.0))
        else {
            break;
        };
        for (id, share) in playing {
            left.entry(id).and_modify(|(_, cost)| *cost = cost.map(|cost| cost - seconds * rate(share)));
        }
        left.remove(&first);
        now += seconds;
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_follows_the_engines_clocks_and_threads_and_ends_at_the_time_limit() {
        let cost = |flags: &str| {
            let words: Vec<String> = format!("match {flags}").split(' ').map(Into::into).collect();
            core_seconds(&Request::parse(&words).unwrap(), Some(10), 2).map(f64::round)
        };
        assert_eq!(
            [cost("--tc 0+1"), cost("--each tc=0+1"), cost("--nodes 5")],
            [Some(1400.0), Some(1400.0), None]
        );
        assert_eq!(cost("--tc 0+1 --each option.Threads=4"), Some(5600.0));
        assert_eq!(cost("--tc 0+1 --max-time 60"), Some(120.0));
    }

    #[test]
    fn a_run_starts_when_those_ahead_have_had_their_cores() {
        let costs = [(1, Some(200.0)), (0, Some(100.0)), (0, Some(300.0)), (0, None), (0, Some(1.0))];
        let runs = Vec::from_iter((1..).zip(costs).map(|(id, (priority, cost))| {
            let mut run = Record { id, priority, ..Record::default() };
            run.figures.core_seconds_left = cost;
            run
        }));
        assert_eq!(starts(&runs, 2, 2), [(1, 0.0), (2, 100.0), (3, 100.0), (4, 200.0)].into());
        assert!(starts(&runs, 2, 0).is_empty());
    }
}
