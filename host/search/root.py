"""The moves at the root: which may be played, in what order, and the best lines so far."""

from collections.abc import Callable, Iterable

import chess

from bellrook.hdl.rules.encoding import MAX_STATIC
from bellrook.host.control.results import Line, Score
from bellrook.host.formats.games import ending_by_rule
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.ordering import FIRST, Ordering
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove, packed, unpacked
from bellrook.host.tables.tablebases import DECISIVE, Tablebases, Verdict


class Root:
    """``lines`` holds up to ``wanted`` results, best first, each with another first move.

    ``allowed`` narrows the moves, unless none of it is legal.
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
        legal = [move for move, _ in ordering.moves(board, 0, NO_MOVE)]
        chosen = {packed(move) for move in allowed or ()}
        self.moves = [move for move in legal if move in chosen] or legal
        self._narrowed = self.moves != legal
        self.wanted = min(max(multipv, 1), len(self.moves))
        self.lines: list[Result] = [(0, (self._first_move(),))] if legal else []

    def _first_move(self) -> PackedMove:
        """A mate, which spares the search of the others: among many queens that has no bound."""
        for move in self.moves:
            self._board.push(unpacked(move))
            mates = self._board.is_checkmate()
            self._board.pop()
            if mates:
                return move
        return self.moves[0]

    @property
    def is_plain(self) -> bool:
        """Whether the chip, which knows only the best of all moves, could search it alone."""
        drawn = self.outcome or self._board.is_insufficient_material()
        return self.wanted == 1 and not (self._narrowed or self._verdicts or drawn)

    def consult(self, tablebases: Tablebases, must_stop: Callable[[], bool]) -> bool:
        """Ranks the moves by the tables. Returns whether that alone is sure to make progress."""
        if not tablebases.covers(self._board):
            return False
        verdicts, steered = tablebases.judge(self._board, map(unpacked, self.moves), must_stop)
        self._verdicts = {packed(move): verdict for move, verdict in verdicts.items()}
        self.lines = [(0, (self.candidates(0)[0][0],))]
        return steered

    def candidates(self, rank: int) -> list[tuple[PackedMove, int]]:
        """The moves for line ``rank``: those that no better line has, and that the tables allow."""
        firsts = [line[0] for _, line in self.lines]
        free = set(self.moves) - set(firsts[:rank])
        if self._verdicts:
            best = max(self._verdicts[move] for move in free)
            free = {move for move in free if self._verdicts[move] == best}
        rest = self._ordering.root_moves(self._board)
        ordered = [(move, FIRST) for move in firsts] + [at for at in rest if at[0] not in firsts]
        return [at for at in ordered if at[0] in free]

    def adopt(self, rank: int, result: Result) -> None:
        """Makes ``result`` line ``rank``, and moves the others down."""
        score, line = result
        if rank < len(self.lines):
            old_score, old_line = self.lines[rank]
            if old_score >= MAX_STATIC and old_score > score:
                return  # A mate that has been shown stands, even if a later depth prunes it away.
            if max(abs(score), abs(old_score)) < DECISIVE and old_line[: len(line)] == line:
                result = score, old_line
        others = [at for at in self.lines[rank:] if at[1][0] != result[1][0]]
        self.lines[rank:] = [result, *others]

    def settle(self, count: int) -> None:
        """Sorts the first ``count`` lines, as a later one may have come out better."""

        def merit(result: Result) -> tuple[Verdict, int]:
            return self._verdicts.get(result[1][0], Verdict(0)), result[0]

        self.lines[:count] = sorted(self.lines[:count], key=merit, reverse=True)

    def report(self) -> tuple[Line, ...]:
        lines = []
        for score, line in self.lines[: self.wanted]:
            verdict = self._verdicts.get(line[0])
            if self.outcome:
                score = 0
            elif verdict and (abs(score) < MAX_STATIC or not verdict.score):
                score = verdict.score
            # Copies, as a caller may change a move.
            pv = tuple(chess.Move.from_uci(unpacked(move).uci()) for move in line)
            lines.append(Line(Score.from_chip(score), pv))
        return tuple(lines)
