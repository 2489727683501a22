"""Seeded positions that are rich in castling, en passant, promotions, pins and checks."""

import random

import chess

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
STARTS = [
    chess.STARTING_FEN,
    KIWIPETE,
    "r3k2r/1P4P1/2n2b2/1p1p1p1p/P1P1P1P1/2B2N2/1p4p1/R3K2R w KQkq - 0 1",
    "r3k2r/pppppppp/8/1P1P1P1P/p1p1p3/8/1P1P1P2/R3K2R b KQkq - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "8/2p1p3/8/KP1P3r/1R2pp1k/8/3P2P1/8 w - - 0 1",
    "r3k2r/1b4bq/8/8/8/8/1B4BQ/R3K2R w KQkq - 0 1",
]
AWKWARD = [
    "7k/8/8/K2pP2r/8/8/8/8 w - d6 0 2",
    "7k/2b5/8/3pP3/8/6K1/8/8 w - d6 0 2",
    "8/8/8/4k3/3Pp3/8/8/K7 b - d3 0 1",
    "B6b/8/8/8/2K5/5k2/8/b6B b - - 0 1",
    "4k3/8/8/8/8/5n2/8/r3K2R w K - 0 1",  # double check
    "r3k2r/8/8/8/8/8/8/1R2K1R1 b kq - 0 1",  # b8 may be attacked, and g8 may not
    "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1",  # a rook takes a rook at home
    "r6K/1P4pP/8/8/8/8/8/k7 w - - 0 1",  # promotions that block and that take the checker
    "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",  # stalemate
    "R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1",  # mate
]
AWKWARD_CHESS960 = [
    "r5kr/8/8/8/8/8/8/R5KR w HAha - 0 1",  # the king stays put
    "1rk4r/8/8/8/8/8/8/1RK4R b HBhb - 0 1",
    "3rkr2/3p1p2/8/8/8/8/3P1P2/3RKR2 w FDfd - 0 1",  # the rooks stay put
    "5kr1/8/8/8/8/8/8/2RK4 w Cg - 0 1",  # king and rook change places
    "r4k1r/8/8/8/8/8/8/R4K1R b HAha - 0 1",  # the king can also step to where it castles
    "4k3/8/8/8/8/8/8/qRK3R1 w GB - 0 1",  # a rook shields its king, which would stay put
    "4k3/8/8/8/8/8/8/rR2K3 w B - 0 1",  # a rook shields its king's target
    "4k3/8/8/8/8/8/8/RK1n3R w HA - 0 1",  # the rook's target is taken
    "rk4rr/1p4p1/8/8/8/8/1P4P1/RR2K1RR w GBga - 0 1",  # the inner rooks have the rights
    "8/8/8/4k3/4P3/8/8/RK5R w HA - 0 1",  # a pawn stands before the other king
    "3r1k2/8/8/8/8/8/8/RK5R w HA - 0 1",  # the rook's path may be attacked, and the king's not
]


def _appeal(board: chess.Board, move: chess.Move) -> float:
    """Favours moves that set special moves up, and spares the castling rights."""
    piece = board.piece_type_at(move.from_square)
    if piece == chess.PAWN and abs(move.to_square - move.from_square) == 16:
        board.push(move)
        invites = board.has_pseudo_legal_en_passant()
        board.pop()
        return 30 if invites else 2
    if board.castling_rights and piece in (chess.KING, chess.ROOK):
        return 1 if board.is_castling(move) else 0.15
    return 4 if board.gives_check(move) else 1


def _played_on(board: chess.Board, rng: random.Random) -> chess.Board:
    for _ in range(rng.choice([1, 2, 3, 5, 8, 13, 25, 60])):
        if moves := sorted(board.legal_moves, key=chess.Move.uci):
            board.push(rng.choices(moves, [_appeal(board, move) for move in moves])[0])
    return board


def rich_boards(count: int, seed: int = 1) -> list[chess.Board]:
    """First some awkward ones, and then random games. Each has its moves as its history."""
    rng = random.Random(seed)
    boards = [chess.Board(fen) for fen in AWKWARD]
    while len(boards) < count:
        boards.append(_played_on(chess.Board(rng.choice(STARTS)), rng))
    return boards[:count]


def chess960_boards(count: int, seed: int = 1) -> list[chess.Board]:
    """Random games, from starts that have lost some pieces so that castling comes soon."""
    rng = random.Random(seed)
    boards = [chess.Board(fen, chess960=True) for fen in AWKWARD_CHESS960]
    while len(boards) < count:
        board = chess.Board.from_chess960_pos(rng.randrange(960))
        for square in chess.SquareSet(board.occupied & ~board.kings & ~board.rooks):
            if rng.random() < (0.3 if board.pawns >> square & 1 else 0.8):
                board.remove_piece_at(square)
        if board.is_valid():
            boards.append(_played_on(board, rng))
    return boards[:count]
