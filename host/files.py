"""Writing a file without ever leaving half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bellrook.hdl.errors import ChipError


def is_special(path: Path) -> bool:
    """A device or a pipe, which cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def replacing(output: Path) -> Iterator[TextIO]:
    """A draft beside ``output``, which takes its place only when whole."""
    if os.path.isdir(output):
        raise ChipError(f"{output} is a folder; give --output a file's name")
    special, target = is_special(output), Path(os.path.realpath(output))
    draft = output if special else target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("w") as file:
            yield file
        if not special:
            draft.replace(target)
    except OSError as error:
        raise ChipError(f"cannot write {output} ({error.strerror}); choose another path") from None
    finally:
        if not special and os.path.exists(draft):
            draft.unlink()
