//! The report in a real browser.

use cozy_chess::util::parse_san_move;
use cozy_chess::{Board, Square};

use crate::common::Scratch;
use crate::common::audit::{PgnGame, read_pgn};
use crate::common::chromium::Chromium;

const NAMES: [&str; 2] = ["=1+1 <b>\"x\"", "</script><!--a_long_name_with_nowhere_to_break_the_line_at_all"];

/// The pieces that are drawn, by where they are drawn.
const DRAWN: &str = "[...document.querySelectorAll('#board use')].map(piece => {
    const [x, y] = ['x', 'y'].map(axis => piece.getAttribute(axis) / 40);
    const flipped = document.getElementById('top-player').textContent.endsWith('(White)');
    const square = flipped ? 'hgfedcba'[x] + (y + 1) : 'abcdefgh'[x] + (8 - y);
    return piece.getBBox().width > 0 && square + piece.classList[0][0] + piece.getAttribute('href').at(-1);
}).sort().join(' ')";

/// Whether a word in a table or beside a bar is spread over two lines.
const HAS_BROKEN_WORD: &str =
    "[...document.querySelectorAll('tbody th, .bars dt')].some(({firstChild: text}) =>
    [...(text?.data ?? '').matchAll(/\\w+/g)].some(word => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
    }))";

/// What [`DRAWN`] should give for each position of a game, and the position, from cozy-chess.
fn positions(game: &PgnGame) -> Vec<(String, Board)> {
    let describe = |board: &Board| {
        let piece = |at: Square| Some(format!("{at}{}{}", board.color_on(at)?, board.piece_on(at)?));
        let mut pieces: Vec<String> = Square::ALL.into_iter().filter_map(piece).collect();
        pieces.sort();
        (pieces.join(" "), board.clone())
    };
    let mut board = Board::from_fen(&game.tags["FEN"], false).unwrap();
    let mut positions = vec![describe(&board)];
    for san in &game.moves {
        board.play(parse_san_move(&board, san).unwrap());
        positions.push(describe(&board));
    }
    positions
}

fn check_board(browser: &mut Chromium, games: &[PgnGame], scratch: &Scratch) {
    let number = browser.eval("Number(document.getElementById('game').value)").as_u64().unwrap();
    let game = &games[number as usize - 1];
    let (positions, boards): (Vec<_>, Vec<_>) = positions(game).into_iter().unzip();
    let last = positions.len() - 1;
    let turn =
        browser.eval("Number(document.getElementById('game').selectedOptions[0].dataset.ply)").as_u64();
    assert_eq!(browser.eval(DRAWN), positions[turn.map_or(last, |ply| ply as usize)]);

    scratch.write("copied.pgn", browser.eval("document.getElementById('pgn').value").as_str().unwrap());
    let copied = &read_pgn(&scratch.path("copied.pgn"))[0];
    assert_eq!(copied.moves, game.moves);
    assert!(["White", "Result", "FEN"].iter().all(|&tag| copied.tags[tag] == game.tags[tag]));
    let points =
        "[...document.querySelectorAll('#graph .path')].reduce((sum, line) => sum + line.points.length, 0)";
    assert_eq!(browser.eval(points), last);

    browser.eval("document.getElementById('last').click(); document.getElementById('board').focus()");
    for (key, ply) in
        [("ArrowLeft", last - 1), ("Home", 0), ("ArrowLeft", 0), ("ArrowRight", 1), ("End", last)]
    {
        browser.press(key);
        assert_eq!(browser.eval(DRAWN), positions[ply], "game {number} after {key}");
        let fen = browser.eval("document.getElementById('fen').value");
        let shown = Board::from_fen(fen.as_str().unwrap(), false).unwrap();
        assert!(shown.same_position(&boards[ply]), "{fen}");
        assert_eq!(shown.halfmove_clock(), boards[ply].halfmove_clock());
    }
    for (button, ply) in
        [("#first", 0), ("#forward", 1), ("#flip", 1), ("#moves :nth-child(9)", 9), ("#back", 8)]
    {
        browser.eval(&format!("document.querySelector('{button}').click()"));
        assert_eq!(browser.eval(DRAWN), positions[ply], "game {number} after {button}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_works_offline_on_any_screen() {
    let scratch = Scratch::new();
    let [first, second] = NAMES;
    let engines = format!("--engine v2 'name={first}' --engine v1 'name={second}'");
    scratch.run(&format!("match {engines} --nodes 1000 --seed 1 --sprt 0,5 --games 120 --out run")).exits(3);
    let mut browser = Chromium::start();
    browser.open(&scratch.path("run/report.html"));

    assert_eq!(browser.eval("document.title"), format!("{first} vs {second}"));
    assert_eq!(browser.eval("document.querySelectorAll('b').length"), 0);
    let alert = "document.querySelector('#alert h2')";
    assert_eq!(
        browser.eval(&format!("{alert}.textContent")),
        format!("{second} throws wins away by repetition")
    );
    let cause = "document.querySelector('#why h3')";
    assert_eq!(browser.eval(&format!("{cause}.textContent.includes('draws that it does not detect')")), true);
    let mut backgrounds = Vec::new();
    for (screen @ [width, height], scheme) in [([360, 640], "dark"), ([1280, 720], "light")] {
        browser.emulate(screen, scheme);
        assert!(browser.eval("document.documentElement.scrollWidth").as_u64().unwrap() <= width.into());
        assert_eq!(browser.eval(&format!("{cause}.getBoundingClientRect().bottom < {height}")), true);
        assert_eq!(browser.eval(HAS_BROKEN_WORD), false);
        backgrounds.push(browser.eval("getComputedStyle(document.body).backgroundColor"));
    }
    assert_ne!(backgrounds[0], backgrounds[1]);

    let games = read_pgn(&scratch.path("run/games.pgn"));
    browser.eval("document.querySelector('#alert a').click()");
    let players = browser.eval("document.querySelector('.viewer').textContent");
    assert!(NAMES.iter().all(|name| players.as_str().unwrap().contains(name)));
    check_board(&mut browser, &games, &scratch);
    browser.eval("document.querySelector('#why a:last-of-type').click()");
    let linked = browser.eval("document.querySelector('#why a:last-of-type').dataset.game");
    let story = browser.eval("document.getElementById('story').textContent");
    assert!(
        story.as_str().unwrap().starts_with(&format!("Game {}: {second} loses", linked.as_str().unwrap()))
    );
    browser.eval("addEventListener('copy', () => window.copied = String(getSelection()))");
    browser.eval("Object.defineProperty(navigator, 'clipboard', { value: undefined })");
    browser.click("[data-copy=fen]");
    browser.await_true("window.copied == document.getElementById('fen').value");
    let listed = browser.eval("document.getElementById('game').length").as_u64().unwrap();
    assert!(listed > 3);
    for index in 0..listed {
        browser.eval(&format!(
            "{{ const list = document.getElementById('game'); list.selectedIndex = {index}; list.dispatchEvent(new Event('change')) }}"
        ));
        check_board(&mut browser, &games, &scratch);
    }

    assert_eq!(browser.requests(), [format!("file://{}", scratch.path("run/report.html").display())]);
    assert!(browser.complaints().is_empty(), "{:?}", browser.complaints());
}
