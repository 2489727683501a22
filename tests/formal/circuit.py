"""Runs gateware on unknown bits, so that one run stands for every input. Yosys gives the gates."""

import inspect
import json
import tempfile
import textwrap
from pathlib import Path

from bellrook.hdl.toolchain.export import to_rtlil
from bellrook.hdl.toolchain.tools import find_tool
from logic import FALSE, TRUE, Bit, Word, choose, unknown

TO_GATES = (
    "read_rtlil design.il; proc -norom; flatten; setattr -set keep 1 w:* w:$* %d; "
    "memory_collect; memory_map; simplemap; techmap; dffunmap; opt_clean; write_json design.json"
)

GATES = {
    "$_NOT_": ("A", lambda a: ~a),
    "$_AND_": ("AB", lambda a, b: a & b),
    "$_OR_": ("AB", lambda a, b: a | b),
    "$_XOR_": ("AB", lambda a, b: a ^ b),
    "$_MUX_": ("SBA", choose),
}


class Circuit:
    """A component's gates and flip-flops, by the number of the net that each drives.

    A signal is named by its path, as in ``queue.busy``, and a memory's row as in ``queue.jobs[3]``.
    """

    def __init__(self, component):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "design.il").write_text(to_rtlil(component, "top"))
            find_tool("yosys").run("-q", "-p", TO_GATES, folder=folder, log=folder / "yosys.log")
            top = json.loads((folder / "design.json").read_text())["modules"]["top"]
        self.gates, self.flip_flops, self.signals, self.first_values = {}, {}, {}, {}
        for cell in top["cells"].values():
            pins = {pin: net for pin, [net] in cell["connections"].items()}
            if cell["type"] == "$_DFF_P_":
                self.flip_flops[pins["Q"]] = pins["D"]
            elif cell["type"] != "$scopeinfo":
                inputs, function = GATES[cell["type"]]
                self.gates[pins["Y"]] = function, [pins[name] for name in inputs]
        for name, wire in top["netnames"].items():
            self.signals[name.removeprefix("dut.")] = wire["bits"]
            first = zip(wire["bits"], reversed(wire["attributes"].get("init", "")), strict=False)
            self.first_values |= {net: Bit(int(value)) for net, value in first if value != "x"}

    def power_up(self, inputs=None):
        return Cycle(self, None, inputs, self.first_values)

    def any_cycle(self, given=None):
        """The ``given`` registers and inputs have those values. The rest may have any."""
        return Cycle(self, None, given)


class Cycle:
    """The value of every signal in one clock cycle."""

    def __init__(self, circuit, previous, given=None, values=None):
        self._circuit, self._previous = circuit, previous
        self._values = {"0": FALSE, "1": TRUE, **(values or {})}
        for name, value in (given or {}).items():
            for net, bit in Word(circuit.signals[name]).beside(value):
                if net in circuit.gates or net in self._values:
                    raise ValueError(f"{name} is not free to be given a value")
                self._values[net] = bit

    def then(self, inputs=None):
        """The next cycle."""
        return Cycle(self._circuit, self, inputs)

    def __getitem__(self, name):
        bits = self.word(name)
        return bits[0] if len(bits) == 1 else bits

    def word(self, name):
        return Word(map(self._value, self._circuit.signals[name]))

    def rows(self, memory, count):
        return [self.word(f"{memory}[{row}]") for row in range(count)]

    def registers(self):
        return Word(map(self._value, self._circuit.flip_flops))

    def _value(self, net):
        if net == "x":
            return unknown()
        if net not in self._values:
            if gate := self._circuit.gates.get(net):
                self._values[net] = gate[0](*[self._value(each) for each in gate[1]])
            elif self._previous and net in self._circuit.flip_flops:
                self._values[net] = self._previous._value(self._circuit.flip_flops[net])
            else:
                self._values[net] = unknown()
        return self._values[net]


def plant(monkeypatch, method, sound, faulty):
    """Plants a bug: the ``method``'s source reads ``faulty`` where it had ``sound``."""
    source, names = textwrap.dedent(inspect.getsource(method)), dict(method.__globals__)
    assert source.count(sound) == 1
    exec(source.replace(sound, faulty), names)
    monkeypatch.setattr(f"{method.__module__}.{method.__qualname__}", names[method.__name__])
