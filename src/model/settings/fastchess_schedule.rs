//! The schedule and the counting of a fastchess command line.

use crate::model::Pairing;

/// Each round, each pairing plays its games from an opening of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct FastchessSchedule {
    pub(crate) rounds: u64,
    /// Two games an encounter, or one.
    pub(crate) repeat: bool,
    /// In a gauntlet: how many first engines meet all the others.
    pub(crate) seeds: Option<usize>,
    /// Colours change with every game.
    pub(crate) swap: bool,
    pub(crate) reverse: bool,
    /// The statistics count pairs, where there are any.
    pub(crate) pentanomial: bool,
    /// The results that a continued match already has, by the two engines' places.
    pub(crate) earlier: Vec<([usize; 2], Pairing)>,
}

impl FastchessSchedule {
    pub(crate) fn games_a_job(&self) -> u64 {
        1 + u64::from(self.repeat)
    }

    pub(crate) fn earlier_jobs(&self) -> u64 {
        self.earlier.iter().flat_map(|(_, pairing)| pairing.games).sum::<u64>() / self.games_a_job()
    }

    pub(crate) fn counts_pairs(&self) -> bool {
        self.pentanomial && self.repeat && self.swap
    }

    pub(crate) fn pairings(&self, engines: usize) -> Vec<[usize; 2]> {
        let firsts = 0..self.seeds.unwrap_or(engines).min(engines);
        firsts.flat_map(|first| (first + 1..engines).map(move |second| [first, second])).collect()
    }
}
