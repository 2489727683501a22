"""Another UCI engine, for a caller that does one thing at a time and does it often."""

import asyncio
import contextlib
import os
import re
import select
import time

import chess

from .client import QUIT_S, Forfeit, Player, Program, Reply, position_of

KEPT_BYTES = 1 << 16
"""Of an engine's thoughts. Only the last of them count."""

_BEST_SCORE = re.compile(r"\s*info(?! string|.* multipv (?!1\b)).* score ")


class BlockingPlayer:
    """A ``Player`` that is ready for a game.

    A search goes over the bare pipes, while the event loop rests. Through that loop, the host would
    take longer than a labeller's search does.
    """

    def __init__(self, program: Program) -> None:
        self._player = Player(program)
        self._loop = asyncio.new_event_loop()
        try:
            self.new_game()
        except BaseException:
            self.close()
            raise
        self.name = self._player.name

    def new_game(self) -> None:
        self._loop.run_until_complete(self._player.get_ready())
        transport = self._player.client.transport
        assert transport
        pipes = (transport.get_pipe_transport(number) for number in range(3))
        self._stdin, self._stdout, self._stderr = (
            pipe.get_extra_info("pipe").fileno() for pipe in pipes if pipe
        )

    def move(self, board: chess.Board, limits: str, wait_s: float, position: str = "") -> Reply:
        """A legal move, or else a ``Forfeit``. ``position`` is the board in UCI's words."""
        client, asked_s = self._player.client, time.monotonic()
        commands = f"position {position or position_of(board)}\ngo {limits}\n"
        thoughts, _, answer = self._ask(commands, asked_s + wait_s).partition("\nbestmove")
        client.figures, lines = {}, thoughts.splitlines()
        scored = (at for at in reversed(range(len(lines))) if _BEST_SCORE.match(lines[at]))
        for line in lines[next(scored, 0) :]:
            client.line_received(line)
        answer = "bestmove" + answer.partition("\n")[0]
        return self._player.reply(board, answer, time.monotonic() - asked_s)

    def _ask(self, commands: str, deadline_s: float) -> str:
        """Listens to the end of the line that starts with ``bestmove``."""
        with contextlib.suppress(BrokenPipeError):
            os.write(self._stdin, commands.encode())
        heard, sources = b"\n", [self._stdout, self._stderr]
        while (at := heard.find(b"\nbestmove")) < 0 or heard.find(b"\n", at + 1) < 0:
            left_s = deadline_s - time.monotonic()
            if left_s <= 0 or not (ready := select.select(sources, [], [], left_s)[0]):
                raise Forfeit("hang", "gave no move")
            more = os.read(ready[-1], KEPT_BYTES)
            if ready[-1] == self._stderr:
                self._player.client.pipe_data_received(2, more)
                sources = sources if more else [self._stdout]
            elif more:
                heard = heard[-KEPT_BYTES:] + more
            else:
                raise self._crash()
        return heard.decode(errors="replace")

    def _crash(self) -> Forfeit:
        client = self._player.client
        ended, _ = self._loop.run_until_complete(asyncio.wait([client.returncode], timeout=QUIT_S))
        return Forfeit("crash", client.epitaph() if ended else "closed its output")

    def close(self) -> None:
        with contextlib.closing(self._loop):
            for interrupted in asyncio.all_tasks(self._loop):
                interrupted.cancel()
            self._loop.run_until_complete(self._player.close())
