"""Builds a design and runs a file of cocotb tests on it."""

import sys
import tempfile
from os import PathLike
from pathlib import Path
from unittest import mock

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def simulate(
    tests: str | PathLike[str], *sources: str | PathLike[str], top: str, simulator: str = "icarus"
) -> None:
    """Runs the Python file ``tests`` on the module ``top``, and exits with 1 unless all pass.

    ``simulator`` is a name that cocotb knows, such as ``"verilator"``, of one that is on ``PATH``.
    """
    runner, module = get_runner(simulator), Path(tests).resolve()
    with (
        tempfile.TemporaryDirectory(prefix="bellrook-") as folder,
        mock.patch.object(sys, "path", [str(module.parent), *sys.path]),  # cocotb hands it on.
    ):
        files = [Path(source).resolve() for source in sources]
        runner.build(sources=files, hdl_toplevel=top, build_dir=folder, timescale=("1ns", "1ps"))
        executed, failed = get_results(runner.test(test_module=module.stem, hdl_toplevel=top))
    if failed or not executed:
        sys.exit(1)
