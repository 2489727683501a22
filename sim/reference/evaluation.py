"""The static evaluation, counted piece by piece as docs/evaluation.md defines it."""

from dataclasses import replace

from bellrook.hdl.rules.bitboards import SQUARE_NAMES
from bellrook.hdl.rules.encoding import Piece
from bellrook.hdl.weights.weights import Weights

from .network import network_score, network_terms
from .position import EMPTY, Position

UNITS = {"N": 1, "B": 1, "R": 3, "Q": 6}

Place = tuple[int, int]
"""A file, and a rank counted from the side's own end, both from 0."""


def place(square: int, white: bool) -> Place:
    return square % 8, square // 8 if white else 7 - square // 8


def counts(position: Position, white: bool) -> dict[str, int]:
    """What one side counts for each term."""

    def find(kind: str, friend: bool = True) -> list[Place]:
        wanted = kind if friend == white else kind.lower()
        return [place(at, white) for at, letter in enumerate(position.squares) if letter == wanted]

    pawns, opponent_pawns = find("P"), find("P", friend=False)
    pawn_files, opponent_files = [file for file, _ in pawns], [file for file, _ in opponent_pawns]
    attacked = {place(square, white) for square in position.attacked_by(white)}
    friends = {place(square, white) for square in position.pieces_of(white)}
    [(king_file, king_rank)], [(opponent_file, opponent_rank)] = find("K"), find("K", friend=False)

    def neighbours(file: int) -> list[int]:
        return [rank for other, rank in pawns if abs(other - file) == 1]

    def backward(file: int, rank: int) -> bool:
        left_behind = bool(neighbours(file)) and min(neighbours(file)) > rank
        return left_behind and any((file + side, rank + 2) in opponent_pawns for side in (-1, 1))

    def passed(file: int, rank: int) -> bool:
        blocked = any(other == file and ahead > rank for other, ahead in pawns)
        opposed = any(abs(other - file) <= 1 and ahead > rank for other, ahead in opponent_pawns)
        return not blocked and not opposed

    def steps(king: Place, rank: int) -> int:
        """To the nearest square in front of a passed pawn of that rank."""
        stops = [file for file in range(8) if (file, rank) in pawns and passed(file, rank)]
        distances = [max(abs(file - king[0]), abs(rank + 1 - king[1])) for file in stops]
        return max(1, min([4, *distances]))

    def force(friend: bool) -> int:
        colours = {(file + rank) % 2 for file, rank in find("B", friend)}
        return 3 * (len(colours) + bool(find("N", friend))) + 5 * bool(find("R", friend))

    defended = {place(square, white) for square in position.attacked_by(not white)}
    opponents = {place(square, white) for square in position.pieces_of(not white)}
    prey = opponents - (defended & set(opponent_pawns))
    surplus = force(True) - force(False)
    rook_files = {file for file, _ in find("R") if file not in pawn_files}
    shelter = {file for file, rank in pawns if abs(file - king_file) <= 1 and rank <= 2}
    return {
        "mobility": len(attacked - friends),
        "control": sum(2 <= file <= 5 and 2 <= rank <= 5 for file, rank in attacked),
        "doubled": sum(pawn_files.count(file) > 1 for file in range(8)),
        "isolated": len({file for file in pawn_files if not neighbours(file)}),
        "backward": len({file for file, rank in pawns if backward(file, rank)}),
        "passed": sum(passed(*pawn) for pawn in pawns),
        "passed_advance": sum(
            (0, 0, 0, 0, 1, 2, 4)[rank] for file, rank in pawns if passed(file, rank)
        ),
        "open_file": sum(file not in opponent_files for file in rook_files),
        "half_open_file": sum(file in opponent_files for file in rook_files),
        "bishop_pair": len({(file + rank) % 2 for file, rank in find("B")}) == 2,
        "king_shelter": len(shelter) if king_rank <= 1 else 0,
        "king_attack": sum(
            max(abs(file - opponent_file), abs(rank - opponent_rank)) == 1
            for file, rank in attacked
        ),
        "tempo": white == position.white,
        "threats": len({file for file, _ in attacked & prey}),
        "passed_escort": sum(
            factor
            * (steps((opponent_file, opponent_rank), rank) - steps((king_file, king_rank), rank))
            for rank, factor in ((4, 1), (5, 2), (6, 4))
        ),
        "drawish": surplus if not pawns and 1 <= surplus <= 3 else 0,
    }


def phase_of(position: Position) -> int:
    return min(15, sum(UNITS.get(letter.upper(), 0) for letter in position.squares) // 2)


def evaluate(position: Position, weights: Weights, *, slow: bool = True) -> dict[str, int]:
    """Each term's share of the score, for the side to move."""
    phase = phase_of(position)

    def tapered(middlegame: int, endgame: int) -> int:
        return endgame + (middlegame - endgame) * phase // 16

    middlegame = endgame = 0
    for square, letter in enumerate(position.squares):
        if letter != EMPTY:
            file, rank = place(square, letter.isupper())
            pair = weights.value(
                Piece(".PNBRQK".index(letter.upper())), 4 * rank + min(file, 7 - file)
            )
            sign = 1 if letter.isupper() == position.white else -1
            middlegame, endgame = middlegame + sign * pair[0], endgame + sign * pair[1]
    terms = {"pieces": tapered(middlegame, endgame)}
    if weights.network:
        terms |= network_terms(position, weights.network, phase, terms["pieces"])
    elif slow:
        ours, theirs = counts(position, position.white), counts(position, not position.white)
        for term in ours:
            terms[term] = (ours[term] - theirs[term]) * tapered(*weights.terms.get(term, (0, 0)))
    return terms


def piece_values(fen: str, weights: Weights) -> dict[str, int]:
    """How far a network's score would fall, for each piece's side, without that piece."""
    if not weights.network:
        return {}
    position, values = Position.from_fen(fen), {}

    def score(seen: Position) -> int:
        assert weights.network
        pieces = evaluate(seen, replace(weights, network=None), slow=False)["pieces"]
        return pieces + network_score(seen, weights.network, phase_of(seen))

    whole = score(position)
    for square, letter in enumerate(position.squares):
        if letter not in (EMPTY, "K", "k"):
            squares = position.squares[:square] + EMPTY + position.squares[square + 1 :]
            lost = whole - score(replace(position, squares=squares))
            values[SQUARE_NAMES[square]] = lost if letter.isupper() == position.white else -lost
    return values
