//! Bracketed, bounded root finders.

/// Bisection alone exhausts a double well before this.
const MAX_STEPS: usize = 200;

/// Finds where `function` falls through zero between `low` (not negative) and `high` (not
/// positive), by secant steps from `start` that give way to bisection when they stray or stall.
///
/// The first step assumes a slope of -1. The function may return exactly zero to say that it is
/// close enough. The point returned is the last one evaluated.
pub(super) fn falling_root(
    (mut low, mut high): (f64, f64),
    start: f64,
    mut function: impl FnMut(f64) -> f64,
) -> f64 {
    let mut point = start.clamp(low, high);
    let mut value = function(point);
    let mut step = value;
    let mut earlier_steps = [f64::INFINITY; 2];
    for _ in 0..MAX_STEPS {
        if value > 0.0 {
            low = point;
        } else {
            high = point;
        }
        if value == 0.0 || high - low <= 1e-14 * point.abs() {
            break;
        }
        let mut next = point + step;
        if !(low < next && next < high && step.abs() < earlier_steps[0] / 2.0) {
            next = low.midpoint(high);
        }
        let next_value = function(next);
        earlier_steps = [earlier_steps[1], (next - point).abs()];
        step = next_value * (next - point) / (value - next_value);
        (point, value) = (next, next_value);
    }
    point
}

/// Bisects for the point, from 0 to `last`, from which `holds` is true.
pub(super) fn first_point(last: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (0.0, last);
    for _ in 0..64 {
        let middle = f64::midpoint(low, high);
        if holds(middle) { high = middle } else { low = middle }
    }
    high
}
