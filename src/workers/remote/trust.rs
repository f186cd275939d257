//! Whether to trust a worker: by how faults fall on engines and workers, and by whether others repeat its games.

use std::collections::HashMap;

use crate::model::{GameSettings, Played, Row};
use crate::stats::binomial_tail;

/// Fewer faults than this bar no worker, and show nothing by their number alone.
const FEWEST_FAULTS: u64 = 3;
/// The chance of such a record on any of the run's machines, if all are sound, below which it bars its worker.
const PROOF: f64 = 0.0001;
/// As `PROOF`, for the faults of a worker that is suspect already.
const PROOF_FOR_SUSPECT: f64 = 0.01;
/// Lost votes in a row that bar a worker, if no other has lost any.
pub(crate) const LONE_LOSSES: u64 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Standing {
    #[default]
    Trusted,
    /// Engines fail only on this worker, so its failures do not count.
    Suspect,
    /// None of its games counts any more, for this reason.
    Barred(&'static str),
}

impl Standing {
    pub(crate) const SIGNATURE_DIFFERS: &str =
        "an engine on this worker no longer gives its search signature";
    pub(crate) const GAMES_DIFFER: &str = "this worker's games differ from those that two others agree on";
}

#[derive(Clone, Copy, Default)]
struct Counts {
    /// Not games, since a machine that kills engines plays many short ones.
    plies: u64,
    /// Crashes, stalls and illegal moves.
    failures: u64,
    /// Failures, and losses on time.
    forfeits: u64,
}

#[derive(Default)]
struct Record {
    jobs: u64,
    by_program: HashMap<usize, Counts>,
    /// The worker's differences with another worker that a third has settled, and those that it lost.
    votes: u64,
    lost_votes: u64,
    /// Since another worker last agreed with it.
    lost_in_a_row: u64,
    standing: Standing,
}

pub(crate) struct Trust {
    /// For each engine, the first that is the same command. Two copies of one bug are not two engines.
    programs: Vec<usize>,
    /// One engine's faults are its own, even if they are all on one machine.
    pub(crate) is_strict: bool,
    records: HashMap<u64, Record>,
}

impl Trust {
    pub(crate) fn new(setup: &GameSettings, is_strict: bool) -> Self {
        let engines = &setup.engines;
        let first = |place: usize| {
            engines.iter().position(|other| other.is_same_as(&engines[place])).unwrap_or(place)
        };
        Self { programs: (0..engines.len()).map(first).collect(), is_strict, records: HashMap::new() }
    }

    pub(crate) fn failed_programs(&self, played: &Played) -> Vec<usize> {
        played.failed_engines().map(|engine| self.programs[engine]).collect()
    }

    pub(crate) fn add_job(&mut self, worker: u64, rows: &[Row]) {
        let Record { jobs, by_program, .. } = self.records.entry(worker).or_default();
        *jobs += 1;
        for row in rows {
            for engine in row.engines {
                let plies = row.plies.unwrap_or(0).saturating_sub(row.book_plies);
                by_program.entry(self.programs[engine]).or_default().plies += u64::from(plies) + 1;
            }
            if let Some(side) = row.at_fault {
                let counts = by_program.entry(self.programs[row.engine(side)]).or_default();
                counts.forfeits += 1;
                counts.failures += u64::from(row.is_failure());
            }
        }
    }

    /// Two workers played a job differently, and a third repeated the winner's games. Returns how many votes
    /// the loser has lost.
    pub(crate) fn add_vote(&mut self, winner: u64, loser: u64) -> u64 {
        self.records.entry(winner).or_default().votes += 1;
        let loser = self.records.entry(loser).or_default();
        (loser.votes, loser.lost_votes) = (loser.votes + 1, loser.lost_votes + 1);
        loser.lost_in_a_row += 1;
        loser.lost_votes
    }

    pub(crate) fn add_agreement(&mut self, worker: u64) {
        self.records.entry(worker).or_default().lost_in_a_row = 0;
    }

    /// For what its faults and votes here do not show.
    pub(crate) fn bar(&mut self, worker: u64, why: &'static str) {
        self.records.entry(worker).or_default().standing = Standing::Barred(why);
    }

    pub(crate) fn jobs(&self, worker: u64) -> u64 {
        self.records.get(&worker).map_or(0, |record| record.jobs)
    }

    /// As of the last [`Self::review`].
    pub(crate) fn standing(&self, worker: u64) -> Standing {
        self.records.get(&worker).map_or(Standing::Trusted, |record| record.standing)
    }

    pub(crate) fn is_barred(&self, worker: u64) -> bool {
        matches!(self.standing(worker), Standing::Barred(_))
    }

    /// Weighs all that is known of a worker. A bar is never lifted.
    pub(crate) fn review(&mut self, worker: u64) -> Standing {
        let Some(record) = self.records.get(&worker).filter(|_| !self.is_barred(worker)) else {
            return self.standing(worker);
        };
        let proof = PROOF / self.records.len() as f64;
        let (chance, are_only_here) = self.chance_of_faults(worker, |counts| counts.failures);
        let standing = if chance < proof || (are_only_here && chance < PROOF_FOR_SUSPECT) {
            Standing::Barred("engines fail on this worker that play soundly on others")
        } else if self.chance_of_faults(worker, |counts| counts.forfeits).0 < proof {
            Standing::Barred("engines forfeit far more games on this worker than on others")
        // An engine that does not repeat itself makes either worker lose a vote equally often.
        } else if binomial_tail(record.lost_votes, record.votes, 0.5) < proof || self.is_lone_loser(worker) {
            Standing::Barred(Standing::GAMES_DIFFER)
        } else if are_only_here {
            Standing::Suspect
        } else {
            Standing::Trusted
        };
        self.records.entry(worker).or_default().standing = standing;
        standing
    }

    /// Whether the engines repeat themselves everywhere but here.
    fn is_lone_loser(&self, worker: u64) -> bool {
        let has_lost =
            |(&id, other): (&u64, &Record)| id != worker && other.lost_votes > 0 && !self.is_barred(id);
        self.records[&worker].lost_in_a_row >= LONE_LOSSES && !self.records.iter().any(has_lost)
    }

    /// The chance of so many faults on a sound machine, and whether several engines have them here and
    /// nowhere else.
    fn chance_of_faults(&self, worker: u64, faults: fn(&Counts) -> u64) -> (f64, bool) {
        let (mut own, mut all, mut expected, mut programs, mut are_only_here) = (0, 0, 0.0, 0, true);
        for (program, here) in self.records[&worker].by_program.iter().filter(|(_, here)| faults(here) > 0) {
            let others = self.records.iter().filter(|&(&id, _)| id != worker && !self.is_barred(id));
            let (plies_there, faults_there) = others
                .filter_map(|(_, other)| other.by_program.get(program))
                .fold((0, 0), |(plies, count), there| (plies + there.plies, count + faults(there)));
            (own, all, programs) = (own + faults(here), all + faults(here) + faults_there, programs + 1);
            let share = here.plies as f64 / (here.plies + plies_there) as f64;
            expected += (faults(here) + faults_there) as f64 * share;
            are_only_here &= faults_there == 0 && 2 * plies_there >= here.plies;
        }
        let is_telling = own >= FEWEST_FAULTS && (programs > 1 || !self.is_strict);
        let chance = if is_telling { binomial_tail(own, all, (expected / all as f64).min(1.0)) } else { 1.0 };
        (chance, programs > 1 && are_only_here)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each worker and each of two programs, the plies and the forfeits. The answer is for the first
    /// worker: whether it is blamed, and barred.
    fn judge(workers: &[[(u64, u64); 2]], is_strict: bool, are_on_time: bool) -> (bool, bool) {
        let counts =
            |(plies, forfeits)| Counts { plies, failures: if are_on_time { 0 } else { forfeits }, forfeits };
        let record = |programs: &[(u64, u64); 2]| Record {
            by_program: programs.iter().copied().map(counts).enumerate().collect(),
            ..Record::default()
        };
        let records = (0..).zip(workers.iter().map(record)).collect();
        let mut trust = Trust { programs: vec![0, 1], is_strict, records };
        (trust.review(0) != Standing::Trusted, trust.is_barred(0))
    }

    #[test]
    fn faults_are_the_engines_unless_they_are_shown_to_be_the_machines() {
        let sound = [(9000, 0); 2];
        for (case, workers, expected) in [
            ("one engine, by chance on one worker", [[(9000, 3), (9000, 0)], sound], (false, false)),
            ("one engine on several", [[(9000, 9), (9000, 0)], [(9000, 4), (9000, 0)]], (false, false)),
            ("both everywhere", [[(9000, 5); 2], [(9000, 2); 2]], (false, false)),
            ("nothing to compare with", [[(9000, 5); 2], [(0, 0); 2]], (false, false)),
            ("both on one", [[(9000, 1); 2], sound], (true, false)),
            ("both on one, often", [[(9000, 4); 2], sound], (true, true)),
            ("both on one, and one seldom elsewhere", [[(90, 5); 2], [(9000, 1), (9000, 0)]], (true, true)),
        ] {
            assert_eq!(
                [false, true].map(|is_strict| judge(&workers, is_strict, false)),
                [expected; 2],
                "{case}"
            );
        }
        let one_always = |is_strict| judge(&[[(50, 5), (50, 0)], sound], is_strict, false);
        assert_eq!([one_always(false), one_always(true)], [(true, true), (false, false)]);
        let on_time = |losses| judge(&[[(9000, losses); 2], sound], true, true);
        assert_eq!([on_time(4), on_time(10)], [(false, false), (true, true)]);
    }

    #[test]
    fn an_engine_that_differs_now_and_then_bars_nobody() {
        let mut trust = Trust { programs: vec![0], is_strict: true, records: HashMap::new() };
        for _ in 0..10 {
            trust.add_vote(1, 0);
            assert_eq!(trust.review(0), Standing::Trusted);
            trust.add_agreement(0);
        }
    }

    #[test]
    fn only_a_worker_that_loses_far_more_votes_than_it_wins_is_barred() {
        for (lost, won, is_barred) in
            [(4, 0, false), (5, 0, true), (10, 1, false), (20, 1, true), (60, 40, false)]
        {
            let mut trust = Trust { programs: vec![0], is_strict: true, records: HashMap::new() };
            (0..lost).for_each(|_| _ = trust.add_vote(1, 0));
            (0..won).for_each(|_| _ = trust.add_vote(0, 1));
            assert_eq!(
                (trust.review(0) != Standing::Trusted, trust.review(1)),
                (is_barred, Standing::Trusted)
            );
        }
    }
}
