//! The search's and the evaluation's constants. The newest version has an option for each.

use super::version::SpinOption;

macro_rules! constants {
    ($($field:ident: $name:literal = $default:literal in $min:literal, $max:literal;)+) => {
        pub(super) struct Constants {
            $(pub(super) $field: i32),+
        }

        impl Constants {
            pub(super) const DEFAULT: Self = Self { $($field: $default),+ };
            pub(super) const OPTIONS: &[SpinOption] =
                &[$(SpinOption { name: $name, default: $default, min: $min, max: $max }),+];

            pub(super) fn set(&mut self, option: &str, value: i32) {
                match option {
                    $($name => self.$field = value,)+
                    _ => unreachable!("option `{option}` is declared but has no setting"),
                }
            }
        }
    };
}

constants! {
    // The search. Margins are in centipawns, and `lmr_divisor` in hundredths.
    reverse_futility_margin: "ReverseFutilityMargin" = 70 in 0, 250;
    reverse_futility_depth: "ReverseFutilityDepth" = 6 in 0, 12;
    futility_base: "FutilityBase" = 60 in 0, 300;
    futility_margin: "FutilityMargin" = 90 in 0, 300;
    futility_depth: "FutilityDepth" = 4 in 0, 10;
    late_move_pruning_base: "LateMovePruningBase" = 4 in 0, 16;
    null_move_base: "NullMoveBase" = 3 in 1, 6;
    null_move_divisor: "NullMoveDivisor" = 4 in 1, 12;
    lmr_first_move: "LmrFirstMove" = 2 in 1, 8;
    lmr_divisor: "LmrDivisor" = 300 in 100, 800;
    capture_margin: "CaptureMargin" = 150 in 0, 500;
    history_bonus: "HistoryBonus" = 32 in 1, 100;
    // The evaluation, in centipawns. A rook on an open file is on a half-open one too.
    tempo: "Tempo" = 10 in 0, 50;
    king_pressure_limit: "KingPressureLimit" = 400 in 0, 800;
    doubled_mg: "DoubledMg" = -8 in -60, 20;
    doubled_eg: "DoubledEg" = -18 in -60, 20;
    isolated_mg: "IsolatedMg" = -10 in -60, 20;
    isolated_eg: "IsolatedEg" = -10 in -60, 20;
    supported_mg: "SupportedMg" = 7 in -20, 40;
    supported_eg: "SupportedEg" = 6 in -20, 40;
    bishop_pair_mg: "BishopPairMg" = 25 in 0, 120;
    bishop_pair_eg: "BishopPairEg" = 45 in 0, 120;
    rook_half_open_mg: "RookHalfOpenMg" = 12 in -20, 60;
    rook_half_open_eg: "RookHalfOpenEg" = 6 in -20, 60;
    rook_open_mg: "RookOpenMg" = 14 in -20, 60;
    rook_open_eg: "RookOpenEg" = 2 in -20, 60;
    shield_pawn_mg: "ShieldPawnMg" = 9 in -20, 40;
    shield_pawn_eg: "ShieldPawnEg" = 0 in -20, 40;
    pawn_threat_mg: "PawnThreatMg" = 35 in 0, 120;
    pawn_threat_eg: "PawnThreatEg" = 25 in 0, 120;
    knight_mobility_mg: "KnightMobilityMg" = 4 in -5, 20;
    knight_mobility_eg: "KnightMobilityEg" = 4 in -5, 20;
    bishop_mobility_mg: "BishopMobilityMg" = 5 in -5, 20;
    bishop_mobility_eg: "BishopMobilityEg" = 4 in -5, 20;
    rook_mobility_mg: "RookMobilityMg" = 2 in -5, 20;
    rook_mobility_eg: "RookMobilityEg" = 4 in -5, 20;
    queen_mobility_mg: "QueenMobilityMg" = 1 in -5, 20;
    queen_mobility_eg: "QueenMobilityEg" = 3 in -5, 20;
}
