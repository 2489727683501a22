"""What devices share that do their jobs one at a time."""

import itertools
from typing import Generic, TypeVar

from .device import Device

Work = TypeVar("Work")


class QueuedDevice(Device, Generic[Work]):
    """Keeps the work for each ticket, in the order given, until it is retired."""

    def __init__(self) -> None:
        self._tickets = itertools.count()
        self._queue: dict[int, Work] = {}
        self._cancelled: set[int] = set()

    def cancel(self, ticket: int) -> None:
        if ticket in self._queue:
            self._cancelled.add(ticket)

    def outstanding(self) -> list[int]:
        return list(self._queue)

    def close(self) -> None:
        self._queue.clear()

    def _retire(self, ticket: int) -> None:
        del self._queue[ticket]
        self._cancelled.discard(ticket)
