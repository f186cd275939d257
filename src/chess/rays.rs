//! Slider attacks found by walking the board: the slow definition behind the tables.
//!
//! The build script and the magic finder include this file, so it uses nothing else of the crate.

/// The four directions of a slider, as (file, rank) steps.
pub type Steps = [(i32, i32); 4];

pub const BISHOP_STEPS: Steps = [(1, 1), (-1, 1), (1, -1), (-1, -1)];
pub const ROOK_STEPS: Steps = [(1, 0), (-1, 0), (0, 1), (0, -1)];

/// The squares reached from `square`, up to and including the first blocker in each direction.
pub fn walk(square: usize, steps: Steps, occupied: u64) -> u64 {
    let mut reached = 0;
    for (file_step, rank_step) in steps {
        let (mut file, mut rank) = (square as i32 % 8 + file_step, square as i32 / 8 + rank_step);
        while (0..8).contains(&file) && (0..8).contains(&rank) {
            let bit = 1 << (rank * 8 + file);
            reached |= bit;
            if occupied & bit != 0 {
                break;
            }
            file += file_step;
            rank += rank_step;
        }
    }
    reached
}

/// The squares on which a piece would hide another from the slider.
pub fn blocker_mask(square: usize, steps: Steps) -> u64 {
    let open = walk(square, steps, 0);
    (0..64).map(|blocker| 1 << blocker).filter(|&blocker| walk(square, steps, blocker) != open).sum()
}

/// Every arrangement of blockers, with the attacks that it leaves.
pub fn cases(square: usize, steps: Steps) -> Vec<(u64, u64)> {
    let mask = blocker_mask(square, steps);
    std::iter::successors(Some(mask), |&set| set.checked_sub(1).map(|below| below & mask))
        .map(|blockers| (blockers, walk(square, steps, blockers)))
        .collect()
}
