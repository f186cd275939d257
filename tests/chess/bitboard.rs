//! Bitboards and their tables, against definitions in plain coordinates and against cozy-chess.

use std::collections::BTreeMap;

use chess_runner::chess::{Bitboard, Color, Direction, File, Rank, Square, attacks};

fn coordinates(square: Square) -> (i32, i32) {
    (square.index() as i32 % 8, square.index() as i32 / 8)
}

fn squares_where(test: impl Fn(i32, i32) -> bool) -> Bitboard {
    Square::ALL.into_iter().filter(|&square| test(coordinates(square).0, coordinates(square).1)).collect()
}

/// The squares whose file and rank, less those of `origin`, pass the test.
fn around(origin: Square, test: impl Fn(i32, i32) -> bool) -> Bitboard {
    let (file, rank) = coordinates(origin);
    squares_where(|x, y| test(x - file, y - rank))
}

#[test]
fn regions() {
    assert_eq!(Bitboard::LIGHT_SQUARES, squares_where(|x, y| (x + y) % 2 == 1));
    assert_eq!(Bitboard::DARK_SQUARES, squares_where(|x, y| (x + y) % 2 == 0));
    assert_eq!(Bitboard::PAWN_SQUARES, squares_where(|_, y| y % 7 != 0));
    assert_eq!(Bitboard::PROMOTION_RANKS, squares_where(|_, y| y % 7 == 0));
    assert_eq!(Bitboard::CORNERS, squares_where(|x, y| x % 7 == 0 && y % 7 == 0));
    assert_eq!(Bitboard::QUEEN_SIDE, squares_where(|x, _| x < 4));
    assert_eq!(Bitboard::KING_SIDE, squares_where(|x, _| x >= 4));
    assert_eq!(Bitboard::CENTER, Square::D4 | Square::E4 | Square::D5 | Square::E5);
    assert_eq!(Bitboard::CENTER_FILES, squares_where(|x, _| (2..6).contains(&x)));
    for n in 0..8 {
        assert_eq!(Bitboard::file(File::ALL[n]), squares_where(|x, _| x == n as i32));
        assert_eq!(Bitboard::rank(Rank::ALL[n]), squares_where(|_, y| y == n as i32));
    }
    for color in Color::ALL {
        let ranks = |numbers: &[i32]| squares_where(|_, y| numbers.contains(&[y + 1, 8 - y][color.index()]));
        assert_eq!(Bitboard::half(color), ranks(&[1, 2, 3, 4]));
        assert_eq!(Bitboard::first_rank(color), ranks(&[1]));
        assert_eq!(Bitboard::third_rank(color), ranks(&[3]));
        assert_eq!(Bitboard::seventh_rank(color), ranks(&[7]));
        assert_eq!(Bitboard::promotion_rank(color), ranks(&[8]));
        assert_eq!(Bitboard::sixth_and_seventh_ranks(color), ranks(&[6, 7]));
        assert_eq!(Bitboard::seventh_and_eighth_ranks(color), ranks(&[7, 8]));
    }
}

#[test]
fn shifts_never_wrap() {
    let steps = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];
    for square in Square::ALL {
        for (direction, step) in Direction::ALL.into_iter().zip(steps) {
            assert_eq!(Bitboard::from(square).shift(direction), around(square, |x, y| (x, y) == step));
        }
    }
}

#[test]
fn set_operations() {
    let mut set = Bitboard::from(0b110);
    set.set(Square::H8);
    set.clear(Square::B1);
    assert_eq!(set, Square::C1 | Square::H8);
    assert_eq!(set.reverse_bits(), Square::F8 | Square::A1);
    assert_eq!(set.flip_ranks(), Square::C8 | Square::H1);
    assert_eq!((set & Square::C1, set ^ Square::C1), (Square::C1.into(), Square::H8.into()));
    assert_eq!((set << 1, set >> 3, set << 64), (Square::D1.into(), Square::E8.into(), 0.into()));
    assert_eq!(((!set).count(), (!Square::A1).count()), (62, 63));
    assert_eq!((set.lowest(), set.highest()), (Some(Square::C1), Some(Square::H8)));
    assert_eq!([(); 3].map(|()| set.pop_lowest()), [Some(Square::C1), Some(Square::H8), None]);
}

#[test]
fn text_and_maps() {
    let set = Square::B1 | Square::H8;
    let text = format!("01{}1", "0".repeat(61));
    assert_eq!(set.to_bit_string(), text);
    assert_eq!(text.parse(), Ok(set));
    for bad in [&text[1..], &text.replace("01", "+1"), &format!("{text}0")] {
        assert!(bad.parse::<Bitboard>().is_err(), "{bad}");
    }
    let map: BTreeMap<Square, bool> = set.to_map();
    assert_eq!((map.len(), Bitboard::from_iter(map)), (64, set));
    let drawing = set.to_string();
    let lines: Vec<_> = drawing.lines().collect();
    assert_eq!(lines[0], "8 . . . . . . . X");
    assert_eq!(lines[7..], ["1 . X . . . . . .", "  a b c d e f g h"]);
}

#[test]
fn tables_by_square() {
    for square in Square::ALL {
        let around = |test: &dyn Fn(i32, i32) -> bool| around(square, test);
        assert_eq!(attacks::knight(square), around(&|x, y| (x * y).abs() == 2));
        assert_eq!(attacks::king(square), around(&|x, y| x.abs().max(y.abs()) == 1));
        assert_eq!(attacks::rook_rays(square), around(&|x, y| (x == 0) != (y == 0)));
        assert_eq!(attacks::bishop_rays(square), around(&|x, y| x != 0 && x.abs() == y.abs()));
        assert_eq!(attacks::queen_rays(square), attacks::queen(square, Bitboard::EMPTY));
        for n in 0..10 {
            let ring = attacks::distance_ring(square, n);
            assert_eq!(ring, around(&|x, y| x.abs().max(y.abs()) == n as i32));
            assert!(ring.into_iter().all(|other| square.distance(other) == n));
        }
        let (file, rank) = coordinates(square);
        let block =
            squares_where(|x, y| (x - file.clamp(1, 6)).abs() < 2 && (y - rank.clamp(1, 6)).abs() < 2);
        assert_eq!(attacks::king_ring(square), block & !square);
        for (color, up) in [(Color::White, 1), (Color::Black, -1)] {
            assert_eq!(attacks::pawn(color, square), around(&|x, y| x.abs() == 1 && y == up));
            assert_eq!(attacks::pawns(color, square.into()), attacks::pawn(color, square));
            assert_eq!(attacks::forward_ranks(color, square), around(&|_, y| y * up > 0));
            let span = around(&|x, y| x.abs() == 1 && y * up > 0);
            assert_eq!(attacks::pawn_attack_span(color, square), span);
            let mask = around(&|x, y| x.abs() <= 1 && y * up > 0);
            assert_eq!(attacks::passed_pawn_mask(color, square), mask);
        }
    }
}

fn theirs(square: Square) -> cozy_chess::Square {
    cozy_chess::Square::index(square.index())
}

#[test]
fn tables_by_pair() {
    for a in Square::ALL {
        for b in Square::ALL {
            let between = cozy_chess::get_between_rays(theirs(a), theirs(b));
            assert_eq!(attacks::between(a, b).bits(), between.0, "{a} {b}");
            let line = cozy_chess::get_line_rays(theirs(a), theirs(b));
            assert_eq!(attacks::line(a, b).bits(), line.0, "{a} {b}");
        }
    }
}

#[test]
fn sliders_with_every_arrangement_of_blockers() {
    for square in Square::ALL {
        for rays in [attacks::rook_rays(square), attacks::bishop_rays(square)] {
            for blockers in cozy_chess::BitBoard(rays.bits()).iter_subsets() {
                let rook = cozy_chess::get_rook_moves(theirs(square), blockers);
                assert_eq!(attacks::rook(square, blockers.0.into()).bits(), rook.0);
                let bishop = cozy_chess::get_bishop_moves(theirs(square), blockers);
                assert_eq!(attacks::bishop(square, blockers.0.into()).bits(), bishop.0);
            }
        }
    }
}
