"""Runs ``bellrook``, in this process or as the real program."""

import json
import resource
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from bellrook.host.cli import console, main

console.PROGRESS_INTERVAL_S = 3600
"""So that what a command prints does not depend on the machine's speed."""

PROGRAM = str(Path(sys.executable).with_name("bellrook"))


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words, status=2):
        """Checks that it failed with a short message that holds the ``words``."""
        message = self.err[self.err.index("error: ") :]
        assert (self.status, self.out) == (status, ""), self.err
        assert message.count("\n") <= 2, message
        for word in words:
            assert word in message, message


def bellrook(*arguments):
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = main.run([str(argument) for argument in arguments])
    return Run(status, out.getvalue(), err.getvalue())


@contextmanager
def started(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, *map(str, arguments)], **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def room_for(size):
    """As on a full disk, a write is cut short and the next one fails."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def script(path, body):
    """An executable that stands in for a tool."""
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path
