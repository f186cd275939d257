//! The kinds of game in which an engine can drop points.

use super::{Material, Phase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setback {
    /// A loss whose turning point was there.
    Phase(Phase),
    Material(Material),
    KingAttack,
    /// A loss after its own score said that it was winning.
    WonPosition,
    /// A draw by rule while its last score was still decisive.
    UnseenDraw,
    OnTime,
    /// A loss by a crash, a stall or an illegal move.
    Failure,
}

impl Setback {
    pub(crate) const PHASES: [Self; 3] =
        [Self::Phase(Phase::Opening), Self::Phase(Phase::Middlegame), Self::Phase(Phase::Ending)];
    pub(crate) const MATERIAL: [Self; 7] = [
        Self::Material(Material::Queens),
        Self::Material(Material::NoQueens),
        Self::Material(Material::QueenEnding),
        Self::Material(Material::RookAndMinorEnding),
        Self::Material(Material::RookEnding),
        Self::Material(Material::MinorEnding),
        Self::Material(Material::PawnEnding),
    ];
    pub(super) const COUNT: usize = Self::Failure.index() + 1;

    pub(super) const fn index(self) -> usize {
        const OTHERS: usize = Setback::PHASES.len() + Setback::MATERIAL.len();
        match self {
            Self::Phase(phase) => phase as usize,
            Self::Material(material) => Self::PHASES.len() + material as usize,
            Self::KingAttack => OTHERS,
            Self::WonPosition => OTHERS + 1,
            Self::UnseenDraw => OTHERS + 2,
            Self::OnTime => OTHERS + 3,
            Self::Failure => OTHERS + 4,
        }
    }

    /// The setback's label in a table, and its words after "loses".
    pub(crate) fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Phase(Phase::Opening) => ("Opening", "in the opening"),
            Self::Phase(Phase::Middlegame) => ("Middlegame", "in the middlegame"),
            Self::Phase(Phase::Ending) => ("Ending", "in the ending"),
            Self::Material(Material::Queens) => {
                ("Queens, before the ending", "with queens, before the ending")
            }
            Self::Material(Material::NoQueens) => ("Queenless middlegame", "in queenless middlegames"),
            Self::Material(Material::QueenEnding) => ("Ending with queens", "in endings with queens"),
            Self::Material(Material::RookAndMinorEnding) => {
                ("Rook and minor ending", "in endings of rooks and minor pieces")
            }
            Self::Material(Material::RookEnding) => ("Rook ending", "in rook endings"),
            Self::Material(Material::MinorEnding) => ("Minor-piece ending", "in minor-piece endings"),
            Self::Material(Material::PawnEnding) => ("Pawn ending", "in pawn endings"),
            Self::KingAttack => ("Attack on the king", "to attacks on its king"),
            Self::WonPosition => ("From a won position", "from positions that it scores as won"),
            Self::UnseenDraw => ("Unseen draw", "half points to draws that it does not detect"),
            Self::OnTime => ("On time", "on time"),
            Self::Failure => ("Other forfeits", "by crashes, stalls or illegal moves"),
        }
    }
}
