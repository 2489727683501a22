"""A game between a person at the terminal and the engine."""

import os
from pathlib import Path

import chess

from bellrook.hdl.errors import ChipError
from bellrook.host.control.limits import Limits
from bellrook.host.control.options import FULL_STRENGTH, SearchOptions
from bellrook.host.engine import Engine
from bellrook.host.formats.files import Outputs
from bellrook.host.formats.games import UNFINISHED, Ending, PgnFile, ending_by_rule, to_pgn, win_for
from bellrook.host.formats.notation import SIDES, read_typed_move

from .console import draw, say

HELP = (
    "Type a move, in SAN (Nf3) or UCI (g1f3), or one of these:",
    "  moves      list the legal moves",
    "  board      show the board and its FEN",
    "  undo       take back your last move",
    "  resign     give up",
    "  save FILE  add the game to a PGN file",
    "  quit       leave",
)


class TerminalGame:
    """``color`` is the person's. A game that is over goes to ``record`` at once."""

    def __init__(
        self,
        engine: Engine,
        limits: Limits,
        board: chess.Board,
        color: chess.Color,
        record: PgnFile | None,
        options: SearchOptions = FULL_STRENGTH,
    ) -> None:
        self._engine, self._limits, self._record = engine, limits, record
        self._board, self._color, self._options = board, color, options
        self._given_plies = len(board.move_stack)
        self._resigned = False
        self._saved: set[tuple[str, str]] = set()

    @property
    def _ending(self) -> Ending | None:
        if self._resigned:
            return Ending(win_for(not self._color), f"{SIDES[self._color]} resigns")
        return ending_by_rule(self._board)

    def run(self) -> None:
        """Until ``quit`` or the end of the input. However it ends, the game is recorded."""
        try:
            say(f"You play {SIDES[self._color]}. Type a move, or help.")
            self._advance()
            while (line := self._ask()).lower() not in ("quit", "exit"):
                try:
                    moved = self._obey(line)
                except ChipError as error:
                    say(str(error))
                else:
                    if moved:
                        self._advance()
        finally:
            self._keep()

    def _ask(self) -> str:
        dots = "." if self._board.turn == chess.WHITE else "..."
        try:
            return input("> " if self._ending else f"{self._board.fullmove_number}{dots} ").strip()
        except EOFError:
            say()
            return "quit"

    def _advance(self) -> None:
        """Plays the engine's move, if it has one, and shows how things stand."""
        board = self._board
        if not self._ending and board.turn != self._color:
            analysis = self._engine.search(board, self._limits, options=self._options)
            assert analysis.best_move
            written = board.variation_san([analysis.best_move])
            board.push(analysis.best_move)
            say(f"Bellrook plays {written} ({analysis.score}, depth {analysis.depth})")
        draw(board, self._color)
        if self._ending:
            say(f"Game over: {self._ending}. You can still undo, save FILE or quit.")
            self._keep()

    def _obey(self, line: str) -> bool:
        """Returns whether the game has changed."""
        word, rest = [*line.split(None, 1), "", ""][:2]
        match word.lower():
            case "":
                pass
            case "help" | "?":
                for help_line in HELP:
                    say(help_line)
            case "moves":
                say(" ".join(sorted(map(self._board.san, self._board.legal_moves))))
            case "board":
                draw(self._board, self._color)
                say(self._board.fen())
            case "save":
                if not rest:
                    raise ChipError("name a file, as in: save game.pgn")
                path = Path(os.path.expanduser(rest.strip("\"'")))
                self._save(PgnFile(Outputs(force=False).appended(path)))
            case "undo":
                self._undo()
                return True
            case _ if self._ending:
                raise ChipError("the game is over; undo, save FILE or quit")
            case "resign":
                self._resigned = True
                return True
            case _:
                self._board.push(read_typed_move(self._board, line, cure="type moves, or help"))
                return True
        return False

    def _undo(self) -> None:
        plies = 0 if self._resigned else 2 if self._board.turn == self._color else 1
        if len(self._board.move_stack) - plies < self._given_plies:
            raise ChipError("you have made no move to take back")
        self._resigned = False
        for _ in range(plies):
            self._board.pop()

    def _pgn(self) -> str:
        machine = self._options.machine
        opponent = f"Bellrook as {machine.name}" if machine else "Bellrook"
        names = {SIDES[self._color]: "Human", SIDES[not self._color]: opponent}
        return to_pgn(self._board, self._ending or UNFINISHED, (), Event="Casual game", **names)

    def _save(self, file: PgnFile) -> None:
        entry = os.path.realpath(file.output.path), self._pgn()
        if entry not in self._saved:
            file.add(entry[1])
            self._saved.add(entry)
            say(f"added the game to {file.output.path}")

    def _keep(self) -> None:
        """If the file has become unwritable, the game goes to the terminal instead."""
        if self._record and (self._board.move_stack or self._resigned):
            record, self._record = self._record, None
            try:
                self._save(record)
            except ChipError:
                for line in self._pgn().strip().splitlines():
                    say(line)
                raise
            self._record = record
