"""Work for a cluster's workers, which must be able to import it."""

import asyncio
import os
import signal

from bellrook.hdl.errors import WrongAnswerError


class Nothing:
    """Both a supply and its tool."""

    def open(self, progress=None):
        return self

    def close(self):
        pass


class WithOwnLoop(Nothing):
    """It closes as an opponent's process is closed, and then leaves a mark."""

    def __init__(self, mark):
        self._mark = mark

    def close(self):
        asyncio.run(asyncio.to_thread(self._mark.touch))


def square(tool, number):
    return number**2


def refuse(tool, number):
    raise WrongAnswerError(f"piece {number}")


def time_out(tool, number):
    raise TimeoutError(f"piece {number}")


def die_once(tool, piece):
    number, mark = piece
    if number == 5 and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def end_worker_at_3(tool, number):
    if number == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return number
