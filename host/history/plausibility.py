"""How the early programs chose which moves to look at."""

import math
from collections.abc import Callable

import chess

VALUE = 0, 1, 3, 3.5, 5, 10, 1000
"""In pawns, by piece type, as Turing had it."""

CENTRE = chess.BB_CENTER
MINOR_PIECES = chess.KNIGHT, chess.BISHOP


def _value_on(board: chess.Board, square: chess.Square) -> float:
    return VALUE[board.piece_type_at(square) or 0]


def _risk(board: chess.Board, square: chess.Square, value: float, leaving: chess.Square) -> float:
    """What the mover would lose with a piece of that ``value`` there, in one exchange."""
    pieces = board.occupied & ~chess.BB_SQUARES[leaving]
    opponents = chess.SquareSet(board.attackers_mask(not board.turn, square, pieces))
    if not opponents:
        return 0
    defended = board.attackers_mask(board.turn, square, pieces) & pieces
    return max(
        value - bool(defended) * min(_value_on(board, opponent) for opponent in opponents), 0
    )


def _gain(board: chess.Board, move: chess.Move) -> float:
    """In material: what the move takes or saves, less what it puts at risk."""
    origin, value = move.from_square, _value_on(board, move.from_square)
    if board.piece_type_at(origin) == chess.KING:
        return 0 if board.is_castling(move) else _value_on(board, move.to_square)
    taken = (
        _value_on(board, move.to_square) + board.is_en_passant(move) + VALUE[move.promotion or 0]
    )
    saved = _risk(board, origin, value, origin)
    return taken + saved - _risk(board, move.to_square, value, origin)


def _centrality(square: chess.Square) -> float:
    return -abs(chess.square_file(square) - 3.5) - abs(chess.square_rank(square) - 3.5)


def _develops(board: chess.Board, move: chess.Move) -> bool:
    at_home = chess.BB_BACKRANKS >> move.from_square & 1
    return bool(at_home) and board.piece_type_at(move.from_square) in MINOR_PIECES


def _promise(board: chess.Board, move: chess.Move) -> float:
    nearer = _centrality(move.to_square) - _centrality(move.from_square)
    if board.piece_type_at(move.from_square) in (chess.QUEEN, chess.KING):
        nearer = -1 if board.piece_type_at(move.from_square) == chess.KING else nearer / 4
    extras = _develops(board, move) + 5 * board.is_castling(move) + 2 * board.gives_check(move)
    return 10 * _gain(board, move) + nearer + extras + (CENTRE >> move.to_square & 1)


def _best_first(
    board: chess.Board, priority: Callable[[chess.Move], tuple[float, ...]]
) -> list[chess.Move]:
    """Ties fall to the squares, as python-chess's order could change with a new release."""
    return sorted(board.legal_moves, key=lambda move: (priority(move), move.uci()), reverse=True)


def by_victim(board: chess.Board) -> list[chess.Move]:
    """For a program that tries every move, where the order only saves time."""
    return _best_first(
        board, lambda at: (_value_on(board, at.to_square), _centrality(at.to_square))
    )


def by_promise(board: chess.Board) -> list[chess.Move]:
    """Material first, and then checks, castling, development and the centre."""
    return _best_first(board, lambda move: (_promise(board, move),))


def by_goals(board: chess.Board) -> list[chess.Move]:
    """Only moves that serve a goal: material, the centre, development. Failing those, any."""
    moves = by_promise(board)

    def serves(move: chess.Move) -> bool:
        is_pawn = board.piece_type_at(move.from_square) == chess.PAWN
        central = is_pawn and chess.square_file(move.to_square) in (3, 4)
        return (
            _gain(board, move) > 0 or central or _develops(board, move) or board.is_castling(move)
        )

    return moves if board.is_check() else [*filter(serves, moves)] or moves


def by_questions(board: chess.Board) -> list[chess.Move]:
    """Bernstein's questions, in his order. That of check is answered by the legal moves."""
    own_pawns = board.pieces_mask(chess.PAWN, board.turn)

    def answers(move: chess.Move) -> tuple[float, ...]:
        piece, target = board.piece_type_at(move.from_square), move.to_square
        file, origin = chess.BB_FILES[chess.square_file(target)], chess.BB_SQUARES[move.from_square]
        neighbours = sum(chess.BB_PAWN_ATTACKS[color][target] for color in chess.COLORS)
        return (
            _gain(board, move),
            board.is_castling(move),
            _develops(board, move),
            piece == chess.ROOK and not file & (board.pawns | origin),
            piece == chess.PAWN and bool(neighbours & own_pawns & ~origin & ~chess.BB_BACKRANKS),
            piece == chess.PAWN,
            _centrality(target),
        )

    return _best_first(board, answers)


def considerable(board: chess.Board) -> list[chess.Move]:
    """Turing's: a recapture, the capture of a piece that is loose or worth more, and mate."""
    after = board.copy(stack=1)
    last = after.pop() if after.move_stack else None
    contested = last.to_square if last and after.is_capture(last) else None

    def counts(move: chess.Move) -> bool:
        board.push(move)
        mates, defended = board.is_checkmate(), board.is_attacked_by(board.turn, move.to_square)
        board.pop()
        richer = _value_on(board, move.to_square) > _value_on(board, move.from_square)
        takes = board.is_capture(move) and (move.to_square == contested or richer or not defended)
        return mates or takes

    return [move for move in by_victim(board) if counts(move)]


def _freedom(board: chess.Board, moves: list[chess.Move]) -> float:
    """The root of the moves, of which a capture counts as two, to a tenth."""
    return round(math.sqrt(sum(1 + board.is_capture(move) for move in moves)), 1)


def position_play(board: chess.Board) -> float:
    """Turing's value of the mover's position, but for checks and for what it has just done."""
    own, moves = board.occupied_co[board.turn], list(board.legal_moves)
    value = board.has_castling_rights(board.turn) + any(map(board.is_castling, moves))
    total = float(value)
    for square in chess.SquareSet(own):
        piece, guards = board.piece_type_at(square), board.attackers_mask(board.turn, square)
        if piece == chess.PAWN:
            rank = chess.square_rank(square if board.turn else chess.square_mirror(square))
            total += 0.2 * (rank - 1) + 0.3 * bool(guards & ~board.pawns)
            continue
        steps = [at for at in moves if at.from_square == square and not board.is_castling(at)]
        total += _freedom(board, steps)
        if piece == chess.KING:  # It is as exposed as a queen in its place would be free.
            queen = board.copy(stack=False)
            queen.set_piece_at(square, chess.Piece(chess.QUEEN, board.turn))
            reach = queen.attacks_mask(square) & ~own
            total -= round(math.sqrt(reach.bit_count() + (reach & board.occupied).bit_count()), 1)
        elif piece != chess.QUEEN and guards:
            total += 1 if guards.bit_count() == 1 else 1.5
    return total


def by_position_play(board: chess.Board) -> list[chess.Move]:
    def value(move: chess.Move) -> tuple[float]:
        after = board.copy(stack=False)
        after.push(move)
        # Having castled is worth the two points that it forgoes, and one more.
        extras = 0.5 * after.is_check() + 3 * board.is_castling(move)
        after.push(chess.Move.null())
        return (round(position_play(after) + extras, 1),)

    return _best_first(board, value)
