"""Turns a component into RTLIL or Verilog."""

import gc
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from amaranth import ClockDomain, ClockSignal, Instance, Module, Value
from amaranth.back import rtlil
from amaranth.hdl import Const, Fragment
from amaranth.lib import wiring
from amaranth.lib.memory import Memory

from .tools import find_tool

TO_VERILOG = (
    "read_rtlil design.il; proc -norom; memory_collect; opt -purge; "
    "techmap -map widths.v; opt_clean -purge; splitnets -driver; opt_clean -purge; "
    "write_verilog -noattr -noparallelcase design.v"
)


def _ports(component: wiring.Component) -> Iterator[tuple[str, str, Value]]:
    for path, member, port in component.signature.flatten(component):
        if not isinstance(value := Value.cast(port), Const) and len(value):
            yield "o" if member.flow == wiring.Out else "i", "__".join(map(str, path)), value


def instance_of(module: str, component: wiring.Component) -> Instance:
    """Of a module that was exported with the ports of this component."""
    return Instance(module, ("i", "clk", ClockSignal()), *_ports(component))


@contextmanager
def _without_collection() -> Iterator[None]:
    """Amaranth makes millions of objects that all stay in use. Scanning them doubles its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collection()
def _convert(design: Module | Fragment, component: wiring.Component, name: str) -> str:
    fragment, domain = Fragment.get(design, None), ClockDomain("sync", reset_less=True)
    fragment.add_domains(domain)
    ports = [("clk", domain.clk, None), *((port, at, None) for _, port, at in _ports(component))]
    # Without source positions, the output does not depend on where the project is installed.
    return str(rtlil.convert(fragment, name=name, ports=ports, emit_src=False))


def to_rtlil(component: wiring.Component, name: str) -> str:
    """The ports are the component's, with ``__`` between the parts of a name, and ``clk``."""
    m = Module()
    m.submodules.dut = component
    return _convert(m, component, name)


class _Library:
    """A module for each component, with the ports that it declares. Equal ones share a module.

    Amaranth alone would write 64 different cells, with ports for whatever crosses their borders.
    """

    def __init__(self, top: str) -> None:
        self._top = top
        self.names: dict[str, str] = {}
        """By a module's RTLIL, in which it is still called ``NAMELESS``."""

    def add(self, fragment: Fragment, name: str | None = None) -> str:
        for at, (inner, label, source) in enumerate(fragment.subfragments):
            part = inner.origins and inner.origins[0]
            if isinstance(part, wiring.Component) and not isinstance(part, Memory):
                fragment.subfragments[at] = instance_of(self.add(inner), part), label, source
        component = fragment.origins[0]
        text = _convert(fragment, component, "NAMELESS")
        return self.names.setdefault(text, name or self._new_name(type(component).__name__))

    def _new_name(self, kind: str) -> str:
        stem = self._top + re.sub("(?=[A-Z])", "_", kind).lower()
        names = (f"{stem}{number or ''}" for number in range(len(self.names) + 1))
        return next(name for name in names if name not in self.names.values())

    def rtlil(self) -> str:
        return "".join(text.replace("NAMELESS", name) for text, name in self.names.items())


def to_verilog(component: wiring.Component, name: str) -> str:
    """Verilog-2005 that keeps the design's hierarchy and names."""
    library = _Library(name)
    library.add(Fragment.get(component, None), name)
    with tempfile.TemporaryDirectory(prefix="bellrook-") as scratch:
        folder = Path(scratch)
        (folder / "design.il").write_text(library.rtlil())
        shutil.copy(Path(__file__).with_name("widths.v"), folder)
        find_tool("yosys").run("-q", "-p", TO_VERILOG, folder=folder, log=folder / "yosys.log")
        return (folder / "design.v").read_text()
