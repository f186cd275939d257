use std::io::Cursor;

use super::*;
use crate::base::Rng;

const SICILIAN: &str = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -";
const RETI: &str = "rnbqkbnr/ppp1pppp/8/3p4/8/5N2/PPPPPPPP/RNBQKB1R w KQkq -";
const STALEMATE: &str = "7k/5Q2/6K1/8/8/8/8/8 b - -";
const STRICT: BookOptions =
    BookOptions { variant: Variant::Standard, plies: None, skip_bad: false, drops_stale_rights: true };
const LENIENT: BookOptions = BookOptions { skip_bad: true, ..STRICT };

fn load(text: &str, options: BookOptions) -> Result<Book, String> {
    Lines::from_reader("book", Cursor::new(text.to_owned()))
        .and_then(|lines| loader::load(lines, &options))
        .map_err(|error| error.to_string())
}

fn end_positions(book: &Book) -> Vec<String> {
    (0..book.len()).map(|index| book.get(index).end().fen()).collect()
}

fn numbers(book: &Book) -> Vec<u64> {
    (0..book.len()).map(|index| book.get(index).number).collect()
}

#[track_caller]
fn assert_refused(text: &str, parts: &[&str]) {
    let message = load(text, STRICT).expect_err(text);
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn clocks_come_from_fields_or_operations() {
    for (tail, clocks) in [
        ("", "0 1"),
        (" 3", "3 1"),
        ("\t3  7 ", "3 7"),
        ("\u{a0}3 7,,", "3 7"),
        (" 3 7; id \"x\";", "3 7"),
        (" 3 7 ;D1 30 ;D2 652", "3 7"),
        (" 3 7 # a note; hmvc 9", "3 7"),
        (" bm Nf3", "0 1"),
        (" c0 \"a; hmvc 9;\"; fmvn 7; hmvc 3;", "3 7"),
    ] {
        let book = load(&format!("{SICILIAN}{tail}"), STRICT).unwrap();
        assert_eq!(end_positions(&book), [format!("{SICILIAN} {clocks}")], "{tail}");
    }
}

#[test]
fn an_epd_line_is_never_cut_short() {
    let second = [format!(" 0 1 {RETI}"), format!(" id \"x\"; {RETI}")];
    let tails = [" x 1", " -1 1", " 0 1 2", " 0 1 moves g1f3", " 0 1 Nf3 d6", " hmvc x;", " hmvc 3 fmvn 7"];
    for tail in tails.into_iter().chain(second.iter().map(String::as_str)) {
        assert_refused(&format!("{RETI}\n{SICILIAN}{tail}"), &["book, line 2: ", "--skip-bad-openings"]);
    }
}

#[test]
fn titles_are_skipped_in_both_formats() {
    let titles = [
        "fen",
        "# 1. e4",
        "My openings, 8/8/2025\n\nSecond edition",
        "[Sharp lines]",
        "2025 e4 openings",
        "From https://example.org/a/b/c/d/e",
    ];
    for title in titles {
        for body in [&format!("{SICILIAN} 0 2"), "[Event \"?\"]\n1. e4 c5 *", "1.e4 c5", "e4 c5"] {
            let book = load(&format!("{title}\n{body}\n"), STRICT).expect(title);
            assert_eq!(end_positions(&book), [format!("{SICILIAN} 0 2")]);
            assert_eq!((numbers(&book), book.skipped), (vec![1], 0));
        }
    }
    assert_refused(&format!("{RETI}\nA late title\n{SICILIAN}"), &["line 2"]);
}

#[test]
fn a_damaged_first_opening_is_never_a_title() {
    let mut damaged = vec![SICILIAN.replace('/', ""), SICILIAN.replace(' ', ","), format!("1 {SICILIAN}")];
    damaged.extend((8..SICILIAN.len() - 1).map(|end| SICILIAN[..end].to_owned()));
    damaged.extend((0..SICILIAN.len()).map(|at| format!("{}x{}", &SICILIAN[..at], &SICILIAN[at + 1..])));
    for first in damaged {
        assert_refused(&format!("{first}\n{RETI}"), &["line 1: "]);
    }
    for first in ["1. e9 *", "1. x", "e4 c9 Nf3", "[FEN 8/8/8]"] {
        assert_refused(&format!("{first}\n1. d4 *"), &["line 1: "]);
    }
}

#[test]
fn skipped_openings_keep_their_numbers() {
    let text = format!("{SICILIAN}\n8/8 w - -\n\n{STALEMATE}\n{RETI} 100 80\n{RETI}");
    assert_refused(&text, &["line 2: "]);
    let book = load(&text, LENIENT).unwrap();
    assert_eq!((numbers(&book), book.skipped), (vec![1, 5], 3));
    assert_eq!(&book.warnings[0].text(Default::default()), "book: skipped 1 bad opening");
    assert_eq!(
        &book.warnings[2].text(Default::default()),
        "book: skipped 2 openings whose game is already over (lines 4, 5)"
    );
    let many = load(&text.replace("8/8 w - -\n", &"x\n".repeat(500)), LENIENT).unwrap();
    assert_eq!((many.skipped, many.warnings.len()), (502, 7));
    assert!(load(&format!("{text}\n{RETI} 0\0 9"), LENIENT).unwrap_err().contains("line 7: binary data"));
}

#[test]
fn plies_shorten_lines_but_all_moves_are_checked() {
    let two = BookOptions { plies: Some(2), ..STRICT };
    let text = "1. e4 c5 2. Nf3 *\n1. Nf3 d5 2. Ng1 Nd7 3. Nf3 Nb8 4. Ng1 Nd7 5. Nf3 Nb8 6. d4 *";
    let book = load(text, two).unwrap();
    assert_eq!(end_positions(&book), [format!("{SICILIAN} 0 2"), format!("{RETI} 0 2")]);
    // In full, the second line passes through a threefold repetition.
    assert_eq!(numbers(&load(text, STRICT).unwrap()), [1]);
    let message = load("1. e4 c5\n2. Nf3 Qa4 *", two).unwrap_err();
    assert!(message.starts_with("book, line 2: ") && message.contains("Qa4"), "{message}");
}

#[test]
fn pgn_lines_and_bare_fen_tags_mix() {
    let text = format!("[FEN \"{RETI}\"]\n*\n1. e4 c5 *\n[FEN \"{RETI}\"]\n*\n1. d4 *\n[FEN \"{SICILIAN}\"]");
    let book = load(&text, STRICT).unwrap();
    let plies: Vec<_> = (0..book.len()).map(|index| book.get(index).moves.len()).collect();
    assert_eq!((plies, book.duplicates()), (vec![0, 2, 0, 1, 0], 2));
    assert_refused("[Event \"?\"]\n[FEN \"8/8 w - -\"]\n*", &["line 2: "]);
    assert_refused("[SetUp \"1\"]\n1. e4 *", &["no FEN tag"]);
}

#[test]
fn transpositions_are_duplicates() {
    let book = load("1. d4 d5 2. Nf3 *\n1. Nf3 d5 2. d4 *\n1. d4 d5 *", STRICT).unwrap();
    assert_eq!((book.len(), book.duplicates()), (3, 1));
}

#[test]
fn a_chess960_book_needs_its_variant() {
    let board = "nrbkqbrn/pppppppp/8/8/8/8/PPPPPPPP/NRBKQBRN";
    let both = format!("{board} w KQkq -\n{board} w GBgb -");
    let chess960 = BookOptions { variant: Variant::Chess960, ..STRICT };
    assert_eq!(load(&both, chess960).unwrap().duplicates(), 1);
    for text in [&both, "[Variant \"Fischerandom\"]\n1. e4 *"] {
        assert!(load(text, chess960).is_ok());
        for options in [STRICT, LENIENT] {
            assert!(load(text, options).unwrap_err().contains("--variant chess960"));
        }
    }
    assert_refused("[Variant \"Atomic\"]\n1. e4 *", &["`Atomic`"]);
}

#[test]
fn a_book_with_nothing_usable_is_refused() {
    assert_refused("", &["no openings"]);
    assert_refused("A title\n# and a comment", &["no openings"]);
    assert_refused(STALEMATE, &["already over"]);
}

#[test]
fn damaged_books_never_yield_an_illegal_opening() {
    let books = [
        format!("{SICILIAN} hmvc 1; c0 \"é\";\n{RETI} 0 2\n"),
        format!("[FEN \"{RETI}\"]\n\n2. g3 {{a}} (2. c4) e5 3. Bg2 e4 4. O-O *\n\n1. e4 *\n"),
    ];
    let letters: Vec<char> = "é \n/\"[]{}();-.0189KkOabew".chars().collect();
    let mut rng = Rng::new(1);
    let mut openings = 0;
    for round in 0..3000 {
        let mut text: Vec<char> = books[round % 2].chars().collect();
        for _ in 0..3 {
            let at = rng.below(text.len() as u64) as usize;
            text[at] = letters[rng.below(letters.len() as u64) as usize];
        }
        let Ok(book) = load(&String::from_iter(text), LENIENT) else { continue };
        for opening in (0..book.len()).map(|index| book.get(index)) {
            let mut game = crate::chess::Game::new(opening.start);
            assert!(opening.moves.iter().all(|&mv| game.play(mv).is_ok()));
            assert_eq!(game.ending(), None);
            openings += 1;
        }
    }
    assert!(openings > 1000, "{openings}");
}

#[test]
fn the_default_suite_is_large_and_clean() {
    let book = Book::embedded(&STRICT);
    assert_eq!((book.len(), book.skipped, book.duplicates()), (100_000, 0, 0));
    let checked = loader::load(Lines::from_reader("suite", embedded::PACKED).unwrap(), &STRICT).unwrap();
    assert_eq!((numbers(&book), &book.sha256), (numbers(&checked), &checked.sha256));
    assert!((0..book.len()).all(|index| book.get(index).start == checked.get(index).start));
    let chess960 = Book::embedded(&BookOptions { variant: Variant::Chess960, ..STRICT });
    assert_eq!(chess960.get(0).start.variant(), Variant::Chess960);
    assert!(include_str!("../../../openings/README.md").contains(&book.sha256));
}
