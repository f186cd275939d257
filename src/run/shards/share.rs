//! Which of the jobs that a run lacks are one shard's.

use std::collections::VecDeque;
use std::str::FromStr;

use crate::model::MOST_SHARDS;
use crate::workers::remote::LONE_LOSSES;

/// A shard plays this many jobs of its own before each that it plays as a check.
const OWN_JOBS_A_CHECK: u64 = 4;
/// Twice as many gaps as one lost shard in twenty leaves are each played by two shards.
const WAITING_JOBS_A_DOUBLED_GAP: u64 = 10;

/// Shard `number` of `of`, from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub(crate) number: u32,
    pub(crate) of: u32,
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
        let share = numbers.map(|(number, of)| Self { number, of });
        share
            .filter(|&Self { number, of }| (1..=of).contains(&number) && of <= MOST_SHARDS)
            .ok_or_else(|| format!("give M/N, such as 3/20, with M from 1 to N and N up to {MOST_SHARDS}"))
    }
}

/// The first jobs of a wave that are played more than once. Games under a clock have none.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    /// By every shard, so that one whose games differ is outvoted.
    by_all: u64,
    /// By two shards, or another lost one would hold up all that waits for one more wave.
    by_two: u64,
}

impl Overlap {
    /// `gaps` are the missing jobs that come before one of those that are `waiting`.
    pub(super) fn for_repeatable_games(gaps: u64, waiting: u64) -> Self {
        Self { by_all: LONE_LOSSES, by_two: gaps.min(waiting.div_ceil(WAITING_JOBS_A_DOUBLED_GAP)) }
    }
}

impl Share {
    /// In the order in which to play them.
    pub(super) fn of_jobs<T>(
        self,
        missing: impl Iterator<Item = T>,
        wave: u32,
        overlap: Overlap,
    ) -> impl Iterator<Item = T> {
        let (own, shards) = (u64::from(self.number - 1), u64::from(self.of));
        let (mut missing, mut checks, mut since_check) = ((0..).zip(missing).fuse(), VecDeque::new(), 0);
        std::iter::from_fn(move || {
            if since_check < OWN_JOBS_A_CHECK || checks.is_empty() {
                for (place, job) in missing.by_ref() {
                    // Each deal and each wave begin one shard further on. Otherwise a shard might get only one of
                    // a tournament's pairings, and a broken one the last job every time.
                    let owner = (place + place / shards + u64::from(wave) - 1) % shards;
                    if owner == own || (place < overlap.by_two && (owner + shards / 2) % shards == own) {
                        since_check += 1;
                        return Some(job);
                    }
                    checks.extend((place < overlap.by_all).then_some(job));
                }
            }
            since_check = 0;
            checks.pop_front()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_job_is_played_as_often_as_the_overlap_says() {
        for of in [1, 2, 3, 7, 20, 200] {
            for overlap in [Overlap::default(), Overlap::for_repeatable_games(30, 120)] {
                let mut players = [0; 100];
                for number in 1..=of {
                    Share { number, of }.of_jobs(0..100, 2, overlap).for_each(|job| players[job] += 1);
                }
                let wanted = |job| match job {
                    _ if job < overlap.by_all => of,
                    _ if job < overlap.by_two => of.min(2),
                    _ => 1,
                };
                assert!(players.into_iter().eq((0..100).map(wanted)), "{of}: {players:?}");
            }
        }
    }

    #[test]
    fn a_shard_gets_each_pairing_and_begins_with_jobs_of_its_own() {
        let jobs = |overlap| Share { number: 3, of: 3 }.of_jobs(0..21, 1, overlap).collect::<Vec<_>>();
        assert_eq!(jobs(Overlap::default()), [2, 4, 6, 11, 13, 15, 20]);
        assert_eq!(jobs(Overlap::for_repeatable_games(0, 0)), [2, 4, 6, 11, 0, 13, 15, 20, 1, 3]);
    }
}
