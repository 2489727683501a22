"""Lines to a chip that misbehave as real ones do."""

import contextlib
import os
import random
import threading
from collections import Counter, deque
from dataclasses import replace

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.protocol.layouts import Kind, Result
from bellrook.hdl.protocol.packing import pack, unpack
from bellrook.hdl.protocol.wire import Frame, FrameReader
from bellrook.host.transport.port import SimPort
from bellrook.host.transport.pty_server import PtyServer
from bellrook.sim.simulator.compiled import CompiledChip

RESULT_FIELDS = (
    "status",
    "score",
    "nodes",
    "cycles",
    "move__origin",
    "move__target",
    "move__placed",
)


class VirtualPort(SimPort):
    """Each read takes a millisecond of made-up time, so timeouts are quick and repeatable."""

    def __init__(self, preset=DEFAULT, chip=None):
        super().__init__(chip or CompiledChip(preset))
        self.time_s = 0.0

    def now_s(self):
        return self.time_s

    def read(self):
        self.time_s += 0.001
        return super().read()


class NoisyPort(VirtualPort):
    """Drops, flips, repeats and delays bytes, each at ``rate``, in both directions."""

    def __init__(self, rate, seed, preset=DEFAULT):
        super().__init__(preset)
        self._rate, self._rng = rate, random.Random(seed)
        self._down, self._up = deque(), deque()
        self.faults = Counter()

    def _carry(self, data, line, direction):
        for byte in data:
            kinds = "drop", "flip", "repeat", "delay"
            faults = [kind for kind in kinds if self._rng.random() < self._rate]
            self.faults.update((direction, kind) for kind in faults)
            byte ^= ("flip" in faults) << self._rng.randrange(8)
            due_s = self.time_s + ("delay" in faults) * self._rng.uniform(0.001, 0.3)
            line.extend([(due_s, byte)] * (1 - ("drop" in faults) + ("repeat" in faults)))

    def _arrived(self, line):
        data = bytearray()
        while line and line[0][0] <= self.time_s:
            data.append(line.popleft()[1])
        return bytes(data)

    def write(self, data):
        self._carry(data, self._down, "down")

    def read(self):
        super().write(self._arrived(self._down))
        self._carry(super().read(), self._up, "up")
        return self._arrived(self._up)


class FakeBoard:
    """A chip, or whatever stands in for one, behind a pseudo-terminal and in a thread."""

    def __init__(self, chip=None, latency_s=0.0):
        self._server = PtyServer(chip or CompiledChip(DEFAULT), latency_s)
        self.path = self._server.path
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._server.serve, args=[self._stop], daemon=True)
        self._thread.start()

    def unplug(self):
        if not self._stop.is_set():
            self._stop.set()
            self._thread.join()
            self._server.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.unplug()


class Scripted:
    """Stands in for a ``CompiledChip``, and keeps what it ``heard``."""

    resting = True

    def __init__(self, answer=lambda sent: b""):
        self._answer, self.heard = answer, b""

    def exchange(self, sent=b""):
        self.heard += sent
        return self._answer(sent)


def write_to(path, data):
    with contextlib.closing(os.fdopen(os.open(path, os.O_WRONLY | os.O_NOCTTY), "wb")) as port:
        port.write(data)


class Relay:
    """Stands before a chip, and passes each result through ``rewrite(request, result)``.

    That gives a frame, or new values for fields of the result. The checksum is always good.
    """

    def __init__(self, chip=None):
        self._chip, self.rewrite = chip or CompiledChip(DEFAULT), lambda request, result: {}
        self._down, self._up, self._requests = FrameReader(), FrameReader(), {}
        self.cancelled = set()

    @property
    def resting(self):
        return self._chip.resting

    def exchange(self, sent=b""):
        for frame in self._down.feed(sent):
            if frame.kind == Kind.CANCEL.value:
                self.cancelled.add(frame.id)
            else:
                self._requests[frame.id] = frame
                self.cancelled.discard(frame.id)
        replies = self._up.feed(self._chip.exchange(sent))
        return b"".join(self._passed(frame).encode() for frame in replies)

    def _passed(self, frame):
        if frame.kind != Kind.RESULT.value:
            return frame
        bits = int.from_bytes(frame.body, "little")
        result = {name: unpack(Result, bits, name) for name in RESULT_FIELDS}
        change = self.rewrite(self._requests[frame.id], result)
        if isinstance(change, Frame):
            return change
        return replace(frame, body=pack(Result, **result | change).to_bytes(15, "little"))
