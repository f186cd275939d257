//! The schedule and the counting of a fastchess command line.

use crate::seconds::Seconds;

/// Where engines are handled as fastchess handles them. With these, an option that an engine
/// would not take is only warned of, and a bound serves as a score if there is no other.
#[derive(Clone, Debug)]
pub(crate) struct Habits {
    /// After each game.
    pub(crate) pause: Seconds,
    pub(crate) new_game_timeout: Seconds,
    /// Keep each search's remarks, with the lines that match these patterns.
    pub(crate) remarks: Option<Vec<String>>,
}

/// Each round, each pairing plays its games from an opening of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounds {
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
}

impl Rounds {
    pub(crate) fn games_a_job(&self) -> u64 {
        1 + u64::from(self.repeat)
    }

    pub(crate) fn counts_pairs(&self) -> bool {
        self.pentanomial && self.repeat && self.swap
    }

    pub(crate) fn pairings(&self, engines: usize) -> Vec<[usize; 2]> {
        let firsts = 0..self.seeds.unwrap_or(engines).min(engines);
        firsts.flat_map(|first| (first + 1..engines).map(move |second| [first, second])).collect()
    }

    /// White and Black in the game with this place in the whole schedule, from 0.
    pub(crate) fn seating(&self, [first, second]: [usize; 2], game: u64) -> [usize; 2] {
        if (self.swap && game % 2 == 1) != self.reverse { [second, first] } else { [first, second] }
    }
}
