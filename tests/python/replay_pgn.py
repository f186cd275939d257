"""Replay a PGN file with python-chess, check each ending, and print the number of games."""

import sys

import chess
import chess.pgn

RULES = {
    "checkmate": chess.Board.is_checkmate,
    "stalemate": chess.Board.is_stalemate,
    "insufficient_material": chess.Board.is_insufficient_material,
    "threefold": chess.Board.is_repetition,
    "fifty_move": chess.Board.is_fifty_moves,
}


def ending(board: chess.Board) -> str | None:
    return next((name for name, holds in RULES.items() if holds(board)), None)


def flaw(game: chess.pgn.Game) -> str | None:
    if game.errors:
        return str(game.errors[0])
    board = game.board()
    for move in game.mainline_moves():
        if rule := ending(board):
            return f"it went on after {rule}"
        board.push(move)
    stated = game.headers["Ending"]
    if ending(board) != (stated if stated in RULES else None):
        return f"it states {stated}, but the board shows {ending(board)}"
    if stated in RULES and game.headers["Result"] != board.result(claim_draw=True):
        return "its result is not the board's"
    return None


def main() -> None:
    games = 0
    with open(sys.argv[1], encoding="utf-8") as file:
        while (game := chess.pgn.read_game(file)) is not None:
            games += 1
            if problem := flaw(game):
                sys.exit(f"game {games}: {problem}")
    print(f"{games} games")


if __name__ == "__main__":
    main()
