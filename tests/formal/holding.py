"""How the gateware's ports and registers hold the positions and moves of the laws."""

from chess import KING, PIECE_TYPES, SQUARES

from laws import EMPTY, Move, Position, belongs, is_a, piece
from logic import Word, choose, every, some


def position_of(bits):
    """From the 278 bits of a block's port."""
    board = [bits[at : at + 4] for at in range(0, 256, 4)]
    files = [bits[at : at + 3] for at in range(266, 278, 3)]
    return Position(board, bits[256], bits[257:261], bits[261], bits[262:265], bits[265], files)


def move_of(bits):
    return Move(bits[:6], bits[6:12], bits[12:15])


def same_position(one, other):
    board = every(ours == theirs for ours, theirs in zip(one.board, other.board, strict=True))
    file = one.double_step.implies(one.double_step_file == other.double_step_file)
    rules = (one.rights == other.rights) & (one.double_step == other.double_step) & file
    return board & (one.black_to_move == other.black_to_move) & rules


def king_square(board, black):
    kings = [held == piece(KING, black) for held in board]
    return Word(some(kings[at] for at in SQUARES if at >> bit & 1) for bit in range(6))


def bitboards(board, black, array):
    """What the registers of the ``array`` hold, by name."""
    pieces = {f"pieces__{kind - 1}": [is_a(held, kind) for held in board] for kind in PIECE_TYPES}
    pieces["occupied"] = [held != EMPTY for held in board]
    pieces["own"] = [belongs(held, black) for held in board]
    return {f"{array}.board__{name}": Word(bits) for name, bits in pieces.items()}


def registers(position, array):
    """Those of the ``array``, and those of a ``Position`` that is called ``keeper``."""
    board, black = position.board, position.black_to_move
    standard = Word.of(0o0707, 12)
    files = choose(position.chess960, Word(sum(position.rook_files, ())), standard)
    return bitboards(board, black, array) | {
        "keeper.black": black,
        "keeper.king": king_square(board, black),
        "keeper.opponent_king": king_square(board, ~black),
        "keeper.frame.rules.rights": position.rights,
        "keeper.frame.rules.passant": position.double_step,
        "keeper.frame.rules.passant_file": position.double_step_file,
        "keeper.variant": Word([position.chess960, *files]),
    }
