"""The device of a UCI session. It is opened in the background, as a first build takes long."""

import gc
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from bellrook.hdl.errors import ChipError
from bellrook.host.engine import Engine

from .options import Options

log = logging.getLogger("bellrook")

POLL_S = 0.005

OPENING_S = 4.0
"""Enough to open a device that is compiled, and well within the ten seconds of python-chess."""


class Connection:
    """For one thread.

    ``opener`` makes an engine from a device's name, a number of threads, and whether it is for a
    historical machine.
    """

    def __init__(self, opener: Callable[[str, int, bool], Engine]) -> None:
        self._opener = opener
        self._chosen = "", 0, False
        self._opening: Future[Engine] | None = None
        self._opening_began_s = 0.0
        self._applied: Options | None = None

    def engine(self, options: Options, give_up: Callable[[], bool]) -> Engine | None:
        """The engine, set to ``options``; or None if it is still opening at ``give_up``.

        A device that no longer answers, such as a board that was replugged, is opened again. If it
        cannot be opened, this raises ``ChipError``, and the next call tries again.
        """
        self.choose(options)
        self._drop_if_lost()
        if self._opening is None:
            self._opening, self._opening_began_s = Future(), time.monotonic()
            arguments = *self._chosen, self._opening
            threading.Thread(target=self._open, args=arguments, daemon=True).start()
        while not self._opening.done():
            if give_up():
                return None
            wait([self._opening], POLL_S)
        if error := self._opening.exception():
            self._opening = None
            raise error
        if options.chess960:
            self._opening.result().info.require_chess960()
        self._apply(self._opening.result(), options)
        return self._opening.result()

    @property
    def is_overdue(self) -> bool:
        """Whether the device has had time to open. If it has not, it is probably being compiled."""
        return time.monotonic() - self._opening_began_s >= OPENING_S

    @property
    def in_use(self) -> Engine | None:
        """The engine that the last call gave, unless it has been closed since."""
        return self._opening.result() if self._opening and self._applied else None

    def _drop_if_lost(self) -> None:
        try:
            if self.in_use:
                self.in_use.ping()
        except ChipError as error:
            log.warning(f"opening the device again ({error})")
            self.close()

    def _apply(self, engine: Engine, options: Options) -> None:
        before, self._applied = self._applied, options
        if before is None or before.hash_mb != options.hash_mb:
            try:
                engine.set_hash(options.hash_mb)
            except ChipError as error:  # The game can go on with the table that it has.
                log.warning(error)
        if before is None or before.syzygy_path != options.syzygy_path:
            engine.set_tablebases(options.syzygy_path)

    def _open(self, name: str, threads: int, historical: bool, opening: Future[Engine]) -> None:
        try:
            engine = self._opener(name, threads, historical)
        except Exception as error:
            opening.set_exception(error)
        else:
            # Else a garbage collection would walk all of Numba and Amaranth while a clock runs.
            gc.freeze()
            opening.set_result(engine)

    def choose(self, options: Options) -> None:
        if self._chosen != (
            chosen := (options.device, options.threads_used(), options.is_historical)
        ):
            self.close()
            self._chosen = chosen

    def new_game(self) -> None:
        if self.in_use:
            self.in_use.new_game()

    def close(self) -> None:
        """Lets go of the device now, or as soon as it has opened."""
        if self._opening:
            self._opening.add_done_callback(_close_opened)
        self._opening = self._applied = None


def _close_opened(opening: Future[Engine]) -> None:
    if not opening.exception():
        opening.result().close()
