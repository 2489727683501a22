"""Turns a netlist into C++ that does only the work which each cycle needs.

Most of a core's logic matters in only a few of the controller's states. So the clock cycle is
written out once for each *case*, a set of registers with given values. Those values are folded
through the gates, and what then reaches no register is dropped. Whatever feeds only one side of a
multiplexer is computed only when that side is chosen. A cycle that fits no case runs the whole
design, so the cases affect the speed and nothing else.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby

from .gates import evaluate
from .netlist import Netlist, Nets
from .words import WIDEST, WORD_BITS, Bits, Guard, Words, constant, literal, operand, type_for

Case = Mapping[str, int]
"""Values for some registers or inputs, by name."""

LEAST_GUARDED = 12
"""Fewer words than this are computed anyway, as a branch would cost more."""

PRELUDE = "#include <cstdint>\nusing Word = uint64_t;\nusing Wide = unsigned __int128;\n"


def _parts(wires: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return (tuple(wires[at : at + WORD_BITS]) for at in range(0, len(wires), WORD_BITS))


def _literals(value: int, width: int) -> list[str]:
    return [literal((value >> at) % (1 << WORD_BITS)) for at in range(0, width, WORD_BITS)]


class _Function:
    """Statements that come after all the words which they need."""

    def __init__(self, words: Words) -> None:
        self._words = words.all
        self._statements: list[str] = []
        self._roots: list[tuple[int, Guard | None]] = []

    def add(self, template: str, *inputs: Bits, when: int = 1) -> None:
        operands = [operand(bits) for bits in inputs]
        statement = template.format(*(each.text for each in operands))
        guard = None if when == 1 else (when, True)
        if guard:
            statement = f"if ({operand((when,)).text}) {statement}"
            self._roots.append((when // WIDEST, None))
        self._statements.append(statement)
        self._roots += [(word, guard) for each in operands for word in sorted(each.words)]

    def _places(self) -> dict[int, int]:
        """Each word that is needed comes after those that it reads, and after its guards."""
        places: dict[int, int] = {}
        todo = [(word, False) for word, _ in reversed(self._roots)]
        while todo:
            word, ready = todo.pop()
            if ready:
                places[word] = len(places)
            elif word not in places:
                todo.append((word, True))
                todo += [(used, False) for used, _ in reversed(self._words[word].uses)]
        return places

    def _guards(self, order: Iterable[int]) -> dict[int, frozenset[Guard]]:
        """For each word, the guards that all its readers share. ``order`` has readers first."""
        guards: dict[int, frozenset[Guard]] = {}

        def need(uses: Iterable[tuple[int, Guard | None]], outer: frozenset[Guard]) -> None:
            for word, guard in uses:
                here = outer | {guard} if guard else outer
                guards[word] = guards.get(word, here) & here

        need(self._roots, frozenset())
        for word in order:
            need(self._words[word].uses, guards[word])
        return guards

    def text(self, heading: str) -> str:
        places = self._places()
        guards = self._guards(reversed(places))
        sizes = Counter(guard for each in guards.values() for guard in each)

        def condition(word: int) -> str:
            worthwhile = (guard for guard in guards[word] if sizes[guard] >= LEAST_GUARDED)
            outer_first = sorted(worthwhile, key=lambda guard: (places[guard[0] // WIDEST], guard))
            return " && ".join("!" * (not on) + operand((bit,)).text for bit, on in outer_first)

        lines = [f"{type_for(self._words[word].width)} w{word} = 0;" for word in places]
        for test, group in groupby(places, condition):
            steps = [f"w{word} = {self._words[word].text};" for word in group]
            lines += [f"if ({test}) {{", *steps, "}"] if test else steps
        return "\n".join([f"{heading} {{", *lines, *self._statements, "}\n"])


class Translator:
    """Writes a struct ``Design``, and functions on one. Its inputs are members of the same name."""

    def __init__(self, netlist: Netlist) -> None:
        self._netlist, self._words = netlist, Words()
        self._evaluate = cache(self._evaluate_gate)
        self._members = {name: netlist.names[name] for name in netlist.inputs}
        self._next: dict[str, Nets] = {}
        self._inits: dict[str, str] = {}
        for number, register in enumerate(netlist.registers):
            inits = _literals(register.init, len(register.output))
            parts = zip(_parts(register.output), _parts(register.next), inits, strict=True)
            for at, (output, following, init) in enumerate(parts):
                name = f"r{number}_{at}"
                self._members[name], self._next[name], self._inits[name] = output, following, init
        self._held = {0: 0, 1: 1}
        for name, wires in self._members.items():
            self._held.update(zip(wires, self._words.compute(f"s.{name}", len(wires)), strict=True))

    def _evaluate_gate(self, number: int, inputs: tuple[Bits, ...]) -> Bits:
        return evaluate(self._words, self._netlist.gates[number], inputs)

    def _given(self, case: Case) -> dict[int, int]:
        given: dict[int, int] = {}
        for name, value in case.items():
            wires = self._netlist.names[name]
            assert all(wire in self._held for wire in wires), f"{name} is no register or input"
            given.update(zip(wires, constant(value, len(wires)), strict=True))
        return given

    def _settle(self, case: Case) -> dict[int, int]:
        """The bit on each wire. One that nothing drives is left out."""
        bits = self._held | self._given(case)
        for number, gate in enumerate(self._netlist.gates):
            inputs = tuple(tuple([bits.get(wire, 0) for wire in nets]) for nets in gate.inputs)
            bits.update(zip(gate.output, self._evaluate(number, inputs), strict=True))
        return bits

    def design(self) -> str:
        """The struct, as at power-on."""
        lines = [f"Word {name} = {self._inits.get(name, 0)};" for name in self._members]
        for number, memory in enumerate(self._netlist.memories):
            rows = [_literals(value, memory.width) for value in memory.init]
            init = ", ".join(f"{{{', '.join(row)}}}" for row in rows) if any(memory.init) else ""
            lines.append(
                f"Word m{number}[{1 << memory.address_bits}][{len(rows[0])}] = {{{init}}};"
            )
        return "\n".join([PRELUDE, "struct Design {", *lines, "};\n"])

    def tick(self, name: str, case: Case) -> str:
        """A function for one clock cycle, which is right only if the design fits the ``case``."""
        bits, function = self._settle(case), _Function(self._words)

        def on(wires: Nets) -> Bits:
            return tuple(bits.get(wire, 0) for wire in wires)

        for member, following in self._next.items():
            if on(following) != on(self._members[member]):
                function.add(f"s.{member} = {{}};", on(following))
        for number, memory in enumerate(self._netlist.memories):
            for write in memory.writes:
                lanes = zip(_parts(on(write.data)), _parts(on(write.enable)), strict=True)
                for at, (data, enable) in enumerate(lanes):
                    entry = f"s.m{number}[{{0}}][{at}]"
                    for bit in sorted(set(enable) - {0}):
                        mask = literal(sum((each == bit) << at for at, each in enumerate(enable)))
                        store = f"{entry} = ({entry} & ~{mask}) | ({{1}} & {mask});"
                        function.add(store, on(write.address), data, when=bit)
        return function.text(f"static void {name}(Design &s)")

    def fits(self, name: str, case: Case) -> str:
        """A function that tells whether the design fits the ``case``."""
        given, faults = self._given(case), []
        for member, wires in self._members.items():
            if mask := sum((wire in given) << at for at, wire in enumerate(wires)):
                value = sum(given.get(wire, 0) << at for at, wire in enumerate(wires))
                faults.append(f"((s.{member} & {literal(mask)}) ^ {literal(value)})")
        return f"static bool {name}(const Design &s) {{ return !({' | '.join(faults)}); }}\n"

    def probe(self, name: str, signals: Iterable[Nets]) -> str:
        """A function that puts each signal, of 64 bits at most, in the next word of ``out``."""
        bits, function = self._settle({}), _Function(self._words)
        for at, wires in enumerate(signals):
            function.add(f"out[{at}] = {{}};", tuple(bits.get(wire, 0) for wire in wires))
        return function.text(f"static void {name}(const Design &s, Word *out)")
