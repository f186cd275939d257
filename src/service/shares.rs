//! Which runs get the cores.

use std::time::Duration;

/// A run that wants to play.
pub(super) struct Claim {
    pub(super) id: u64,
    pub(super) priority: i64,
    /// It is building, or has not yet had a whole turn.
    pub(super) keeps_its_place: bool,
    /// The turns that it has had, by which equals take turns if there are more of them than cores.
    pub(super) served: Duration,
}

/// The ids of those that play, each with its cores. The highest priority has them all, and equals share them.
pub(super) fn divide(mut claims: Vec<Claim>, cores: usize) -> Vec<(u64, usize)> {
    let highest = claims.iter().map(|claim| claim.priority).max();
    claims.retain(|claim| Some(claim.priority) == highest);
    claims.sort_by_key(|claim| (!claim.keeps_its_place, claim.served, claim.id));
    claims.truncate(cores);
    // By age, so that a spare core does not change hands.
    claims.sort_by_key(|claim| claim.id);
    let share = |place| cores / claims.len() + usize::from(place < cores % claims.len());
    claims.iter().enumerate().map(|(place, claim)| (claim.id, share(place))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_priority_has_the_cores_and_equals_share_or_take_turns() {
        let divided = |runs: &[(i64, bool, u64)], cores| {
            let claim = |(id, &(priority, keeps_its_place, served))| Claim {
                id,
                priority,
                keeps_its_place,
                served: Duration::from_secs(served),
            };
            divide((1..).zip(runs).map(claim).collect(), cores)
        };
        assert_eq!(divided(&[], 4), []);
        assert_eq!(divided(&[(0, true, 0), (1, false, 9)], 4), [(2, 4)]);
        assert_eq!(divided(&[(0, false, 9), (0, false, 0), (0, false, 5)], 8), [(1, 3), (2, 3), (3, 2)]);
        assert_eq!(divided(&[(0, false, 9), (0, false, 0), (0, false, 5)], 2), [(2, 1), (3, 1)]);
        assert_eq!(divided(&[(0, true, 9), (0, false, 0)], 1), [(1, 1)]);
    }
}
