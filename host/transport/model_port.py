"""The line to a modelled board, and the virtual time in which the host then lives."""

import time
from collections.abc import Callable

from bellrook.sim.link_model.board import BoardModel

from .port import Port
from .serial_port import READ_WAIT_S

SYSTEM_CALL_S = 20e-6
"""Charged for each read and write, in place of pyserial and the driver."""


class VirtualTime:
    """It runs with this thread's CPU time outside the models, and with each wait.

    It is brought up to date at each read and write, since asking for CPU time is itself slow.
    A made-up ``cpu_time_s`` makes a run the same on every machine.
    """

    def __init__(self, cpu_time_s: Callable[[], float] = time.thread_time) -> None:
        self._cpu_time_s = cpu_time_s
        self.now_s, self._left_s = 0.0, cpu_time_s()

    def resume(self) -> None:
        self._left_s = self._cpu_time_s()

    def __enter__(self) -> None:
        """The models are about to work, and the host is not charged for that."""
        self.now_s += self._cpu_time_s() - self._left_s + SYSTEM_CALL_S

    def __exit__(self, *_: object) -> None:
        self.resume()


class ModelPort(Port):
    """The ports of several boards have a ``shared`` time."""

    projected = True

    def __init__(
        self,
        board: BoardModel,
        cpu_time_s: Callable[[], float] = time.thread_time,
        name: str = "model",
        shared: VirtualTime | None = None,
    ) -> None:
        self._board, self.baud, self.name = board, board.baud, name
        self._time = shared or VirtualTime(cpu_time_s)

    def now_s(self) -> float:
        return self._time.now_s

    def resume(self) -> None:
        self._time.resume()

    def write(self, data: bytes) -> None:
        with self._time:
            self._board.write(data, self._time.now_s)

    def read(self) -> bytes:
        with self._time:
            data, self._time.now_s = self._board.read(self._time.now_s, READ_WAIT_S)
        return data

    def close(self) -> None:
        """A model holds nothing."""
