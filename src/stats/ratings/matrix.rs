//! The little linear algebra that a joint fit needs.

pub(super) type Matrix = Vec<Vec<f64>>;

pub(super) fn zeros(size: usize) -> Matrix {
    vec![vec![0.0; size]; size]
}

/// Gauss-Jordan elimination. The matrix must be positive definite, so no pivoting is needed.
pub(super) fn invert(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let scale = 1.0 / std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        let pivot_row: Vec<f64> = matrix[pivot].iter().map(|cell| cell * scale).collect();
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&pivot_row).for_each(|(cell, pivot_cell)| *cell -= factor * pivot_cell);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}

pub(super) fn apply(matrix: &Matrix, vector: &[f64]) -> Vec<f64> {
    matrix.iter().map(|row| row.iter().zip(vector).map(|(cell, value)| cell * value).sum()).collect()
}

/// `outer` x `inner` x `outer`, for symmetric matrices.
pub(super) fn sandwich(outer: &Matrix, inner: &Matrix) -> Matrix {
    outer.iter().map(|row| apply(outer, &apply(inner, row))).collect()
}
