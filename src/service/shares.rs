//! Which runs get the cores.

/// Takes each run's id and priority, and returns the ids of those that play, each with its cores. The highest
/// priority has them all. Equals share them, and if there are too few, the oldest play.
pub(super) fn divide(mut runs: Vec<(u64, i64)>, cores: usize) -> Vec<(u64, usize)> {
    let highest = runs.iter().map(|&(_, priority)| priority).max();
    runs.retain(|&(_, priority)| Some(priority) == highest);
    runs.sort_unstable();
    runs.truncate(cores);
    let share = |place| cores / runs.len() + usize::from(place < cores % runs.len());
    runs.iter().enumerate().map(|(place, &(id, _))| (id, share(place))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_priority_has_the_cores_and_the_oldest_equals_share_them() {
        assert_eq!(divide(vec![], 4), []);
        assert_eq!(divide(vec![(1, 0), (2, 1)], 4), [(2, 4)]);
        assert_eq!(divide(vec![(3, 0), (1, 0), (2, 0)], 8), [(1, 3), (2, 3), (3, 2)]);
        assert_eq!(divide(vec![(3, 0), (1, 0), (2, 0)], 2), [(1, 1), (2, 1)]);
    }
}
