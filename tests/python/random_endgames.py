"""Prints `WDL FEN` for seeded random positions that a folder of Syzygy tables covers."""

import random
import sys
from pathlib import Path

import chess
import chess.syzygy

folder, count = Path(sys.argv[1]), int(sys.argv[2])
names = sorted(path.stem for path in folder.glob("*.rtbw"))
rng = random.Random(1)

with chess.syzygy.open_tablebase(str(folder)) as tables:
    while count:
        first, second = rng.sample(rng.choice(names).split("v"), 2)
        symbols = first + second.lower()
        board = chess.Board(None)
        for square, symbol in zip(rng.sample(chess.SQUARES, len(symbols)), symbols):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        board.turn = rng.choice(chess.COLORS)
        if not board.is_valid():
            continue
        # A pawn's double step now and then, so that en passant is covered too.
        for move in list(board.generate_legal_moves(board.pawns)):
            if abs(move.from_square - move.to_square) == 16:
                board.push(move)
                break
        if not board.is_game_over():
            print(tables.probe_wdl(board), board.fen())
            count -= 1
