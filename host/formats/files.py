"""The one way in which commands write users' files. docs/commands.md states the rules."""

import errno
import itertools
import logging
import os
import shlex
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bellrook.hdl.errors import ChipError

log = logging.getLogger("bellrook")

NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def is_stream(path: Path) -> bool:
    """A device, a pipe or a name such as /dev/stdout, which is written to and never replaced."""
    if os.path.dirname(os.path.abspath(path)) in ("/dev", "/dev/fd", "/proc/self/fd"):
        return os.path.exists(path)
    return os.path.exists(path) and not os.path.isfile(path)


def is_stored(path: Path) -> bool:
    return os.path.isfile(path) and not is_stream(path)


def same_file(one: Path, other: Path) -> bool:
    """By any link or spelling, and whether or not it exists yet."""
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other) and os.path.isfile(one)
    return os.path.realpath(one) == os.path.realpath(other)


def command_files(command: str) -> list[str | None]:
    """What in a command line, such as an opponent's, may name a file."""
    words = [command]
    with suppress(ValueError):  # Its quotes are checked when it is run.
        words += shlex.split(command)
    return [*words, *map(shutil.which, words)]


def write_whole(descriptor: int, content: bytes) -> None:
    """Writes all of ``content``, or takes back from a file's end the part that found room."""
    written = 0
    try:
        while written < len(content):
            written += os.write(descriptor, content[written:])
    except OSError:
        with suppress(OSError):  # A pipe or a device gives nothing back.
            if written and os.lseek(descriptor, 0, os.SEEK_CUR) == os.fstat(descriptor).st_size:
                os.ftruncate(descriptor, os.lseek(descriptor, -written, os.SEEK_CUR))
        raise


def _create_first_free(names: Iterator[Path]) -> BinaryIO:
    """The system decides what is free, so no other process can come between."""
    while True:
        with suppress(FileExistsError):
            return next(names).open("xb", buffering=0)


def _inherit(draft: BinaryIO, target: Path) -> None:
    """Gives a draft, while it is empty, the mode and owner of the file that it is to replace."""
    with suppress(FileNotFoundError, PermissionError):
        old = target.stat()
        os.chmod(draft.name, stat.S_IMODE(old.st_mode))
        if hasattr(os, "chown"):
            os.chown(draft.name, -1, old.st_gid)
            os.chown(draft.name, old.st_uid, -1)


class Output:
    """A file to write. Unless it ``replaces``, whatever is found at its path is left alone.

    The result then takes a free name beside it, and ``path`` changes to that name.
    """

    def __init__(self, path: Path, replaces: bool = False) -> None:
        self.path, self.replaces = path, replaces
        self._target = Path(os.path.realpath(path))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cure = "make room, or choose" if error.errno in NO_ROOM else "choose"
            raise ChipError(
                f"cannot write {self.path} ({error.strerror}); {cure} another path"
            ) from None

    def _create_draft(self) -> BinaryIO:
        names = (Path(f"{self._target}.{number}.part") for number in itertools.count(1))
        draft = _create_first_free(names)
        if self.replaces:
            _inherit(draft, self._target)
        return draft

    def _create(self) -> BinaryIO:
        target = self._target
        beside = (target.with_stem(f"{target.stem}.{number}") for number in itertools.count(1))
        file = _create_first_free(itertools.chain([target], beside))
        if (created := Path(file.name)) != target:
            log.warning(f"{self.path} appeared meanwhile and is kept; the result is in {created}")
            self.path = self._target = created
        return file

    def _put_in_place(self, draft: Path) -> None:
        try:
            if not self.replaces:
                self._create().close()
            draft.replace(self._target)
        except OSError as error:
            raise ChipError(f"cannot rename {draft} to {self.path} ({error.strerror})") from None

    def check_writable(self, appending: bool = False) -> None:
        """Leaves no trace."""
        with self._explained():
            if is_stream(self.path):
                return
            if appending and self._target.exists():
                self._target.open("ab").close()
                return
            with self._create_draft() as draft:
                pass
            os.unlink(draft.name)

    def _write_whole(self, content: bytes) -> None:
        with self._explained(), self._create_draft() as draft:
            try:
                write_whole(draft.fileno(), content)
            except BaseException:
                os.unlink(draft.name)
                raise
        self._put_in_place(Path(draft.name))

    def write(self, content: bytes) -> None:
        """The file appears whole, or not at all. If its folder fails, a temporary one serves."""
        if is_stream(self.path):
            return self.append(content)
        try:
            self._write_whole(content)
        except ChipError as error:
            with suppress(OSError, ChipError):
                rescued = Path(tempfile.mkdtemp(prefix="bellrook-"), self.path.name)
                Output(rescued)._write_whole(content)
                error = ChipError(f"{error}. The result is saved as {rescued}")
            raise error from None

    def append(self, content: bytes) -> None:
        """Adds all of ``content``, or nothing. If it ``replaces``, the first call starts afresh."""
        if self.replaces:
            self.write(content)
            self.replaces = False
            return
        with self._explained(), self.path.open("ab", buffering=0) as file:
            write_whole(file.fileno(), content)

    @contextmanager
    def growing(self) -> Iterator[Callable[[bytes], None]]:
        """Gives a function that adds a piece at once, and either whole or not at all.

        A file is replaced only at a normal end. Until then the pieces go to a draft beside it,
        which stays if the end is not normal.
        """
        with ExitStack() as stack:
            with self._explained():
                if is_stream(self.path):
                    file: BinaryIO = stack.enter_context(self.path.open("ab", buffering=0))
                else:
                    file = self._create_draft() if self.replaces else self._create()
                    stack.enter_context(file)

            def add(content: bytes) -> None:
                with self._explained():
                    write_whole(file.fileno(), content)

            try:
                yield add
            except BaseException:
                if os.path.isfile(file.name) and not is_stream(self.path):
                    self._leave_unfinished(Path(file.name))
                raise
        if self.replaces:
            self._put_in_place(Path(file.name))

    def _leave_unfinished(self, grown: Path) -> None:
        if not grown.stat().st_size:
            grown.unlink()
        elif self.replaces:
            log.warning(f"{self.path} is as it was, and what was finished is in {grown}")


class Outputs:
    """Gives a command its outputs. Ask for each before the work starts, as any may be refused.

    ``inputs`` are all that the command reads. A string among them may be a file's name or some
    other name, as with ``--weights``, so it counts only if there is such a file.
    """

    def __init__(self, force: bool, inputs: Iterable[Path | str | None] = ()) -> None:
        self._force = force
        self._outputs: list[Path] = []
        self._inputs = [
            Path(name)
            for name in inputs
            if name and (isinstance(name, Path) or os.path.isfile(name))
        ]

    def new(self, path: Path) -> Output:
        """For ``write`` or ``growing``. A file that exists needs ``force``."""
        self._claim(path)
        if is_stored(path) and not self._force:
            raise ChipError(f"{path} exists; give another name, or --force to replace it")
        output = Output(path, replaces=is_stored(path))
        output.check_writable()
        return output

    def appended(self, path: Path) -> Output:
        """For ``append``. A file that exists is added to, or with ``force`` replaced."""
        self._claim(path)
        output = Output(path, replaces=self._force and is_stored(path))
        output.check_writable(appending=not output.replaces)
        return output

    def _claim(self, path: Path) -> None:
        if os.path.isdir(path):
            raise ChipError(f"{path} is a folder; give a file's name")
        for role, others in ("input", self._inputs), ("output", self._outputs):
            for other in others:
                if same_file(path, other):
                    raise ChipError(
                        f"{path} is the same file as the {role} {other}; give it another name"
                    )
        self._outputs.append(path)
