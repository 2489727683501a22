"""The moves at the root: which may be played, in what order, and the best lines so far."""

from collections.abc import Callable, Iterable

import chess

from bellrook.hdl.rules.encoding import MAX_STATIC
from bellrook.host.control.results import Line, Score
from bellrook.host.formats.games import ending_by_rule
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.ordering import Ordering, Stage, StagedMove
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove, packed, unpacked
from bellrook.host.tables.tablebases import DECISIVE, Tablebases, Verdict


class Root:
    """``lines`` holds the best results so far, each with another first move.

    moves
        Those that may be played. ``allowed`` narrows them, unless none of it is legal.
    mates, stalemates
        The moves that end the game so.
    wanted
        How many lines are to be reported.
    """

    def __init__(
        self,
        board: chess.Board,
        ordering: Ordering,
        multipv: int,
        allowed: Iterable[chess.Move] | None,
    ) -> None:
        self._board, self._ordering = board, ordering
        self._verdicts: dict[PackedMove, Verdict] = {}
        ending = ending_by_rule(board, by_material=False)
        self.outcome = ending.reason if ending else None
        legal = [at.move for at in ordering.moves(board, 0, NO_MOVE)]
        chosen = {packed(move) for move in allowed or ()}
        self.moves = [move for move in legal if move in chosen] or legal
        self._narrowed = self.moves != legal
        self.wanted = min(max(multipv, 1), len(self.moves))
        self.mates: list[PackedMove] = []
        self.stalemates: list[PackedMove] = []
        for move in self.moves:
            board.push(unpacked(move))
            if not any(board.generate_legal_moves()):
                (self.mates if board.is_check() else self.stalemates).append(move)
            board.pop()
        # A mate comes first, as that spares the search of the other moves.
        self.lines: list[Result] = [(0, (move,)) for move in (self.mates or self.moves)[:1]]
        self._depths: dict[PackedMove, int] = {}  # Of each line, by its first move.
        self.finished: tuple[Line, ...] = ()  # The lines of the last depth that has them all.

    @property
    def is_plain(self) -> bool:
        """Whether the chip could search it alone.

        The chip knows only the best of all moves, and sees no stalemate at its horizon.
        """
        drawn = self.outcome or self._board.is_insufficient_material()
        special = self._narrowed or self._verdicts or self.stalemates or drawn
        return self.wanted == 1 and not special

    def probe(self, tablebases: Tablebases, must_stop: Callable[[], bool]) -> bool:
        """Ranks the moves by the tables. Returns whether that alone is sure to make progress."""
        if not tablebases.covers(self._board):
            return False
        verdicts, steered = tablebases.judge(self._board, map(unpacked, self.moves), must_stop)
        self._verdicts = {packed(move): verdict for move, verdict in verdicts.items()}
        self.lines = [(0, (self.candidates(0)[0][0],))]
        return steered

    def candidates(self, rank: int) -> list[StagedMove]:
        """The moves for line ``rank``: those that no better line has, and that the tables allow."""
        firsts = [line[0] for _, line in self.lines]
        free = set(self.moves) - set(firsts[:rank])
        if self._verdicts:
            best = max(self._verdicts[move] for move in free)
            free = {move for move in free if self._verdicts[move] == best}
        ordered = [StagedMove(move, Stage.TABLE_MOVE) for move in firsts]
        ordered += [at for at in self._ordering.root_moves(self._board) if at.move not in firsts]
        return [at for at in ordered if at.move in free]

    def adopt(self, rank: int, result: Result, depth: int) -> None:
        """Makes ``result`` line ``rank``, and moves the others down."""
        score, line = result
        if rank < len(self.lines):
            old_score, old_line = self.lines[rank]
            if old_score >= MAX_STATIC and old_score > score:
                return  # A mate that has been shown stands, even if a later depth prunes it away.
            if max(abs(score), abs(old_score)) < DECISIVE and old_line[: len(line)] == line:
                result = score, old_line
        others = [at for at in self.lines[rank:] if at[1][0] != line[0]]
        self.lines[rank:] = [result, *others]
        self._depths[line[0]] = depth

    def settle(self, count: int) -> None:
        """Sorts the first ``count`` lines, as a later one may have come out better."""
        self.lines[:count] = sorted(self.lines[:count], key=self._rank_key, reverse=True)
        if count >= self.wanted:
            self.finished = tuple(map(self._reported, self.lines[: self.wanted]))

    def replace(self, lines: list[Result], depth: int) -> None:
        """Takes all the lines of a finished depth at once."""
        self.lines = lines
        self._depths |= {line[0]: depth for _, line in lines}
        self.settle(self.wanted)

    def drop_better_lines(self) -> None:
        """The first line is to be played although it is not the best."""
        first = self._rank_key(self.lines[0])
        self.lines = [result for result in self.lines if self._rank_key(result) <= first]

    def report(self) -> tuple[Line, ...]:
        """The lines that are wanted, best first.

        A limit may leave lines of two depths. If their scores are out of order they cannot be
        compared, and the last finished depth is reported instead.
        """
        lines = self.lines[: self.wanted]
        ranked = sorted(lines, key=self._rank_key, reverse=True)
        if lines != ranked and self.finished:
            return self.finished
        return tuple(map(self._reported, ranked))

    def _known_score(self, result: Result) -> int:
        """The rules and the tablebases outrank the search, unless it has found a mate."""
        score, line = result
        verdict = self._verdicts.get(line[0])
        if self.outcome:
            return 0
        if verdict and (abs(score) < MAX_STATIC or not verdict.score):
            return verdict.score
        return score

    def _rank_key(self, result: Result) -> tuple[int, Verdict, int]:
        score, line = result
        return self._known_score(result), self._verdicts.get(line[0], Verdict(0)), score

    def _reported(self, result: Result) -> Line:
        line = result[1]
        # Copies, as a caller may change a move.
        pv = tuple(chess.Move.from_uci(unpacked(move).uci()) for move in line)
        return Line(Score.from_chip(self._known_score(result)), pv, self._depths.get(line[0], 0))
