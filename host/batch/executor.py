"""Does independent pieces of work, in this process or on a cluster, with the same results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Generic, Protocol, Self, TypeVar

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress, silent

MOST_WORKERS = 256

INSTALL = 'pip install "bellrook[cluster]"'


class Closable(Protocol):
    def close(self) -> None: ...


Tool = TypeVar("Tool", bound=Closable)
Opened = TypeVar("Opened", bound=Closable, covariant=True)
Piece = TypeVar("Piece")
Result = TypeVar("Result")


class Supply(Protocol[Opened]):
    """Makes the tool that each worker keeps from piece to piece, such as an engine."""

    def for_workers(self, count: int) -> list[Self]:
        """One for each of so many workers on this machine."""

    def open(self, progress: Progress = ...) -> Opened: ...


class Executor(ABC, Generic[Tool]):
    @abstractmethod
    def map(
        self, work: Callable[[Tool, Piece], Result], pieces: Iterable[Piece]
    ) -> Iterator[Result]:
        """In the order of the pieces, of which it takes only a few ahead. They may be endless."""

    def ask(self, question: Callable[[Tool], Result]) -> Result:
        """Of any one worker's tool."""
        return next(self.map(_answer, [question]))


def _answer(tool: Tool, question: Callable[[Tool], Result]) -> Result:
    return question(tool)


class Alone(Executor[Tool]):
    def __init__(self, tool: Tool) -> None:
        self._tool = tool

    def map(
        self, work: Callable[[Tool, Piece], Result], pieces: Iterable[Piece]
    ) -> Iterator[Result]:
        return (work(self._tool, piece) for piece in pieces)


@dataclass(frozen=True)
class Place:
    """Where work is done: on so many new ``workers``, on a ``cluster``, or else here."""

    workers: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.workers and self.cluster is not None:
            raise ChipError("--workers starts a cluster and --cluster joins one; give one of them")
        if not self.is_here and not find_spec("distributed"):
            raise ChipError(f"that needs Dask, which is missing; {INSTALL}")
        if self.workers and not find_spec("cryptography"):
            raise ChipError(f"--workers needs the package cryptography for its keys; {INSTALL}")

    @property
    def is_here(self) -> bool:
        return self.workers is None and self.cluster is None

    @contextmanager
    def executor(
        self, supply: Supply[Tool], progress: Progress = silent
    ) -> Iterator[Executor[Tool]]:
        if self.is_here:
            with closing(supply.open(progress)) as tool:
                yield Alone(tool)
        else:
            from .cluster import on_cluster  # Dask takes a second to import.

            with on_cluster(supply, self.workers, self.cluster, progress) as executor:
                yield executor
