"""Hold a self-play folder's data.txt against its games.pgn, and print the number of positions."""

import sys
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

POINTS = {"1-0": "1.0", "1/2-1/2": "0.5", "0-1": "0.0"}


def expected_lines(game: chess.pgn.Game) -> Iterator[str]:
    board = game.board()
    for node in game.mainline():
        score, has_score, _ = "".join(node.comments).partition("/")
        is_quiet = not (
            board.is_check() or board.is_capture(node.move) or node.move.promotion
        )
        if has_score and "M" not in score and is_quiet:
            if not board.is_valid():
                sys.exit(f"not legal: {board.fen()}")
            centipawns = round(float(score) * 100) * (
                1 if board.turn == chess.WHITE else -1
            )
            fen = board.fen(shredder=board.chess960)
            yield f"{fen} | {centipawns} | {POINTS[game.headers['Result']]}"
        board.push(node.move)


def main() -> None:
    folder = Path(sys.argv[1])
    expected = []
    with open(folder / "games.pgn", encoding="utf-8") as file:
        while (game := chess.pgn.read_game(file)) is not None:
            expected.extend(expected_lines(game))
    lines = (folder / "data.txt").read_text(encoding="utf-8").splitlines()
    for number, (line, wanted) in enumerate(zip(lines, expected, strict=True), 1):
        if line != wanted:
            sys.exit(f"line {number} is {line}, not {wanted}")
    print(f"{len(lines)} positions")


if __name__ == "__main__":
    main()
