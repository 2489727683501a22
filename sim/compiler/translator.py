"""Turns a netlist into C++ that does only the work which each cycle needs.

Most of a core's logic matters in only a few of the controller's states. So the clock cycle is
written out once for each *case*, a set of registers with given values. Those values are folded
through the gates, and what then reaches no register is dropped. Whatever feeds only one side of a
multiplexer is computed only when that side is chosen.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from .gates import evaluate
from .netlist import Netlist, Nets
from .words import WIDEST, WORD_BITS, Bits, Guard, Words, constant, literal, operand, type_for

Case = Mapping[str, int]
"""Values for some registers or inputs, by name."""

Values = Mapping[int, int]
"""The same, wire by wire."""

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

    def call(self, name: str) -> None:
        """It runs after this function has read all that it needs, and before it writes."""
        self._statements.insert(0, f"{name}(s);")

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


@dataclass(frozen=True)
class Cycle:
    """What a clock cycle does to a ``Design``.

    ``leaves`` has the registers' wires whose next value is sure. ``stored`` has the members that
    its writes to memory read, and ``sources`` those that each member's next value reads.
    """

    leaves: Values
    stored: frozenset[str]
    sources: Mapping[str, frozenset[str]]

    def reads(self, needed: Iterable[str]) -> frozenset[str]:
        return self.stored.union(*(self.sources.get(member, ()) for member in needed))


class Translator:
    """Writes a struct ``Design``, and functions on one. Its inputs are members of the same name."""

    def __init__(self, netlist: Netlist) -> None:
        self._netlist, self._words = netlist, Words()
        self._evaluate = cache(self._evaluate_gate)
        self._members = {name: netlist.names[name] for name in netlist.inputs}
        self._next: dict[str, Nets] = {}
        self._apart: dict[str, frozenset[str]] = {}
        self._inits: dict[str, str] = {}
        for number, register in enumerate(netlist.registers):
            inits = _literals(register.init, len(register.output))
            parts = zip(_parts(register.output), _parts(register.next), inits, strict=True)
            for at, (output, following, init) in enumerate(parts):
                name = f"r{number}_{at}"
                self._members[name], self._next[name], self._inits[name] = output, following, init
        self._held = {0: 0, 1: 1}
        self._sources: list[frozenset[str]] = [frozenset()]  # The members behind each word.
        for name, wires in self._members.items():
            self._held.update(zip(wires, self._words.compute(f"s.{name}", len(wires)), strict=True))
            self._sources.append(frozenset([name]))

    def _evaluate_gate(self, number: int, inputs: tuple[Bits, ...]) -> Bits:
        return evaluate(self._words, self._netlist.gates[number], inputs)

    def values(self, case: Case) -> Values:
        given: dict[int, int] = {}
        for name, value in case.items():
            wires = self._netlist.names[name]
            assert all(wire in self._held for wire in wires), f"{name} is no register or input"
            given.update(zip(wires, constant(value, len(wires)), strict=True))
        return given

    def power_on(self) -> Values:
        return {
            wire: register.init >> at & 1
            for register in self._netlist.registers
            for at, wire in enumerate(register.output)
        }

    def holders(self, wires: Collection[int]) -> set[str]:
        """The members that have any of these wires."""
        return {name for name, own in self._members.items() if any(at in wires for at in own)}

    def _settle(self, given: Values) -> dict[int, int]:
        """The bit on each wire. One that nothing drives is left out."""
        bits = {**self._held, **given}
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

    def _behind(self, bits: Mapping[int, int], wires: Iterable[int]) -> frozenset[str]:
        for word in self._words.all[len(self._sources) :]:
            self._sources.append(frozenset().union(*(self._sources[at] for at, _ in word.uses)))
        words = {bits.get(wire, 0) // WIDEST for wire in wires}
        return frozenset().union(*(self._sources[word] for word in words))

    def sources(self, wires: Iterable[int]) -> frozenset[str]:
        """The members on which these wires depend."""
        return self._behind(self._settle({}), wires)

    def cycle(self, given: Values) -> Cycle:
        bits = self._settle(given)
        leaves = {
            wire: bits.get(following, 0)
            for register in self._netlist.registers
            for wire, following in zip(register.output, register.next, strict=True)
            if bits.get(following, 0) <= 1
        }
        stored = [
            wire
            for memory in self._netlist.memories
            for write in memory.writes
            if any(bits.get(wire, 0) for wire in write.enable)
            for wire in (*write.address, *write.data, *write.enable)
        ]
        sources = {member: self._behind(bits, wires) for member, wires in self._next.items()}
        return Cycle(leaves, self._behind(bits, stored), sources)

    def set_apart(self, name: str, members: Collection[str]) -> str:
        """A function that writes these ``members``, which each later ``tick`` calls for them.

        That spares each case its own copy of logic which is large, and which it cannot simplify.
        """
        bits, function = self._settle({}), _Function(self._words)
        for member in sorted(members):
            function.add(f"s.{member} = {{}};", tuple(bits.get(at, 0) for at in self._next[member]))
        self._apart[name] = frozenset(members)
        return function.text(f"__attribute__((noinline)) static void {name}(Design &s)")

    def tick(
        self,
        name: str,
        given: Values,
        needed: Collection[str] | None = None,
        kept: Case | None = None,
    ) -> str:
        """A function for one clock cycle, which is right only if the ``given`` values hold.

        It writes the ``needed`` members, or all, and returns whether ``kept``, a part of what is
        given, still holds.
        """
        bits, function = self._settle(given), _Function(self._words)

        def on(wires: Nets) -> Bits:
            return tuple(bits.get(wire, 0) for wire in wires)

        changed: set[int] = set()
        moving = {at for at, wires in self._next.items() if on(wires) != on(self._members[at])}
        moving &= moving if needed is None else set(needed)
        for apart, members in self._apart.items():
            if moving & members:
                function.call(apart)
        for member in filter(moving.difference(*self._apart.values()).__contains__, self._next):
            function.add(f"s.{member} = {{}};", on(self._next[member]))
            changed.update(self._members[member])
        for number, memory in enumerate(self._netlist.memories):
            for write in memory.writes:
                lanes = zip(_parts(on(write.data)), _parts(on(write.enable)), strict=True)
                for at, (data, enable) in enumerate(lanes):
                    entry = f"s.m{number}[{{0}}][{at}]"
                    for bit in sorted(set(enable) - {0}):
                        mask = literal(sum((each == bit) << at for at, each in enumerate(enable)))
                        store = f"{entry} = ({entry} & ~{mask}) | ({{1}} & {mask});"
                        function.add(store, on(write.address), data, when=bit)
        doubtful = {wire: bit for wire, bit in self.values(kept or {}).items() if wire in changed}
        function.add(f"return {self._test(doubtful)};")
        return function.text(f"static bool {name}(Design &s)")

    def _test(self, given: Values) -> str:
        faults = ["0"]
        for member, wires in self._members.items():
            if mask := sum((wire in given) << at for at, wire in enumerate(wires)):
                value = sum(given.get(wire, 0) << at for at, wire in enumerate(wires))
                faults.append(f"((s.{member} & {literal(mask)}) ^ {literal(value)})")
        return f"!({' | '.join(faults)})"

    def fits(self, name: str, case: Case) -> str:
        """A function that tells whether the design fits the ``case``."""
        test = self._test(self.values(case))
        return f"static bool {name}(const Design &s) {{ return {test}; }}\n"

    def probe(self, name: str, signals: Iterable[Nets]) -> str:
        """A function that puts each signal, of 64 bits at most, in the next word of ``out``."""
        bits, function = self._settle({}), _Function(self._words)
        for at, wires in enumerate(signals):
            function.add(f"out[{at}] = {{}};", tuple(bits.get(wire, 0) for wire in wires))
        return function.text(f"static void {name}(const Design &s, Word *out)")
