"""Scores each move of a game, and marks the mistakes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import chess
import chess.pgn

from bellrook.host.control.limits import Limits, deepest_search
from bellrook.host.control.results import Analysis, Score
from bellrook.host.engine import Engine
from bellrook.host.formats.pgn import Game, Ply, Variation

MARKS = (
    (0.15, chess.pgn.NAG_BLUNDER, "blunders"),
    (0.10, chess.pgn.NAG_MISTAKE, "mistakes"),
    (0.05, chess.pgn.NAG_DUBIOUS_MOVE, "inaccuracies"),
)
"""By how much of a point a move is expected to lose, so that a lost game is not all blunders."""

SUSPECT_LOSS = 0.025
"""A move that seems to lose so much is searched again, more deeply, before it is judged."""

CLEAR_LOSS = 0.09
"""If it then loses between those two, it is in doubt, and is searched more deeply still."""

EXTRA_PLIES, EXTRA_EFFORT = 3, 4
"""What such a search has beyond the last: plies, or a multiple of its time or nodes."""

CENTIPAWNS_FOR_ODDS = 245
"""A lead of so much makes a win e times as likely as a loss."""

LONGEST_BETTER_LINE = 8
MATE_PAWNS = 1000.0

EVAL = re.compile(r"\[%eval\s[^\]]*\]\s*")


@dataclass(frozen=True)
class Mistake:
    """``nag`` is its mark, and ``score`` the mover's after the ``better`` line."""

    nag: int
    kind: str
    better: Sequence[chess.Move]
    score: Score


@dataclass(frozen=True)
class Verdict:
    """On one move. ``score`` is that of the position after it, for ``side``."""

    score: Score
    side: chess.Color
    mistake: Mistake | None


@dataclass
class Findings:
    """``scores`` has White's pawns after each move, by the move's number."""

    scores: list[tuple[float, float]] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)


def _pawns(score: Score) -> float:
    if score.mate is None:
        return (score.cp or 0) / 100
    return MATE_PAWNS if score.mate > 0 else -MATE_PAWNS


def _expectation(score: Score) -> float:
    return 1 / (1 + math.exp(-100 * _pawns(score) / CENTIPAWNS_FOR_ODDS))


def _eval_command(score: Score, mover: chess.Color) -> str:
    """From White's side, as all readers expect."""
    sign = 1 if mover == chess.WHITE else -1
    if score.mate is None:
        return f"[%eval {sign * (score.cp or 0) / 100:.2f}]"
    return f"[%eval #{sign * score.mate}]"


def _deeper(limits: Limits, engine: Engine) -> Limits:
    return Limits(
        limits.depth and min(limits.depth + EXTRA_PLIES, deepest_search(engine.info)),
        limits.time_s and limits.time_s * EXTRA_EFFORT,
        limits.nodes and limits.nodes * EXTRA_EFFORT,
    )


def _is_suspect(move: chess.Move, before: Analysis, after: Analysis) -> bool:
    """A pass never is."""
    if not move or move == before.best_move or not before.pv or before.outcome:
        return False
    return _expectation(before.score) - (1 - _expectation(after.score)) >= SUSPECT_LOSS


def _compare(
    engine: Engine, board: chess.Board, move: chess.Move, limits: Limits
) -> tuple[Analysis, Analysis]:
    """The best move and the played one, from the same position and to the same depth."""
    best = engine.search(board, limits)
    if best.best_move == move:
        return best, best
    return best, engine.search(board, replace(limits, depth=best.depth or 1), root_moves=[move])


def _loss(best: Analysis, played: Analysis) -> float:
    return _expectation(best.score) - _expectation(played.score)


def _confirm(
    engine: Engine, board: chess.Board, move: chess.Move, limits: Limits
) -> tuple[Analysis, Analysis]:
    deeper = _deeper(limits, engine)
    verdict = _compare(engine, board, move, deeper)
    if SUSPECT_LOSS < _loss(*verdict) < CLEAR_LOSS:
        return _compare(engine, board, move, _deeper(deeper, engine))
    return verdict


def _mistake(best: Analysis, played: Analysis) -> Mistake | None:
    for least, nag, kind in MARKS:
        if _loss(best, played) >= least:
            return Mistake(nag, kind, best.pv[:LONGEST_BETTER_LINE], best.score)
    return None


def judge_moves(
    engine: Engine, start: chess.Board, moves: Sequence[chess.Move], limits: Limits
) -> list[Verdict]:
    """This is all the searching. It needs no variations, so none is sent to a worker."""
    if not moves:
        return []
    verdicts, board = [], start.copy()
    engine.new_game()
    before = engine.search(board, limits)
    for move in moves:
        board.push(move)
        if not move:
            board.clear_stack()  # The chip cannot replay a pass.
        after = engine.search(board, limits)
        score, side, mistake = after.score, board.turn, None
        if _is_suspect(move, before, after):
            position = board.copy()
            position.pop()
            best, played = _confirm(engine, position, move, limits)
            mistake = _mistake(best, played)
            if played.score.mate is None and score.mate is None:  # A mate counts from its own root.
                score, side = played.score, position.turn
        verdicts.append(Verdict(score, side, mistake))
        before = after
    return verdicts


def _mark(ply: Ply, mover: chess.Color, mistake: Mistake) -> None:
    if not any(1 <= known <= chess.pgn.NAG_DUBIOUS_MOVE for known in ply.nags):
        ply.nags.insert(0, mistake.nag)
    if all(line.plies[0].move != mistake.better[0] for line in ply.variations if line.plies):
        better = Variation([Ply(move) for move in mistake.better])
        better.plies[0].comments.append(_eval_command(mistake.score, mover))
        ply.variations.append(better)


def annotate_game(game: Game, verdicts: Sequence[Verdict]) -> Findings:
    """Changes the main line in place. An earlier ``[%eval]`` there makes way for the new one."""
    findings, first_ply = Findings(), game.start.ply()
    game.tags.setdefault("Annotator", "Bellrook")
    for count, (ply, verdict) in enumerate(zip(game.moves.plies, verdicts, strict=True), first_ply):
        if verdict.mistake:
            _mark(ply, chess.BLACK if count % 2 else chess.WHITE, verdict.mistake)
            findings.marks.append(verdict.mistake.kind)
        first, *rest = [EVAL.sub("", text) for text in ply.comments] or [""]
        command = _eval_command(verdict.score, verdict.side)
        ply.comments = [f"{command} {first}", *filter(None, rest)]
        sign = 1 if verdict.side == chess.WHITE else -1
        findings.scores.append((1 + count / 2, sign * _pawns(verdict.score)))
    return findings
