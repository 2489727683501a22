"""What every modelled board has: a line, and events in virtual time."""

import heapq
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from bellrook.hdl.protocol.wire import Frame, FrameReader

from .line import Line, Traffic


class BoardModel(ABC):
    """The host tells it the time, which must never run backwards. It is for one host's use."""

    def __init__(self, clock_hz: int, line: Line) -> None:
        self._clock_hz, self.baud, self._traffic = clock_hz, line.baud, Traffic(line)
        self._reader = FrameReader()
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._now_s = 0.0
        self._delivered = bytearray()

    def write(self, data: bytes, now_s: float) -> None:
        self._at(self._traffic.to_board(len(data), now_s), partial(self._receive, data))

    def read(self, now_s: float, wait_s: float) -> tuple[bytes, float]:
        """What has come by the end of the wait at the latest, and the time then."""
        end_s = now_s + wait_s
        while self._work_until_event(end_s):
            self._next_event()
            if self._delivered:
                end_s = max(now_s, self._now_s)
        data = bytes(self._delivered)
        self._delivered.clear()
        return data, end_s

    @abstractmethod
    def _receive(self, data: bytes) -> None: ...

    @abstractmethod
    def _work_until_event(self, end_s: float) -> bool:
        """Runs the chip up to the next event, and returns whether that is due by ``end_s``."""

    def _next_event(self) -> None:
        self._now_s, _, event = heapq.heappop(self._events)
        event()

    def _at(self, time_s: float, event: Callable[[], None]) -> None:
        heapq.heappush(self._events, (time_s, next(self._order), event))

    def _send(self, frame: Frame) -> None:
        data = frame.encode()
        arrival_s = self._traffic.to_host(len(data), self._now_s)
        self._at(arrival_s, partial(self._delivered.extend, data))
