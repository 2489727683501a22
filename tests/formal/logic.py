"""Formulas about bits whose values are unknown, and the SAT solver that decides them.

A formula is a graph of two-input ANDs with inverted edges. Equal ANDs are built once, and constants
are folded away. A *literal* is twice a node's number, and one more if it is inverted.
"""

import os
import shutil
import subprocess
from functools import reduce
from operator import and_, or_

import pytest

_operands = [None]
"""Of each node. An unknown has none, and nor has node 0, which is false."""

_built = {}


class Bit:
    """Python's own ``True`` and ``False`` mix with these."""

    __slots__ = ("literal",)

    def __init__(self, literal):
        self.literal = literal

    def __and__(self, other):
        return Bit(_and(self.literal, _literal(other)))

    def __invert__(self):
        return Bit(self.literal ^ 1)

    def __or__(self, other):
        return Bit(_and(self.literal ^ 1, _literal(other) ^ 1) ^ 1)

    def __xor__(self, other):
        return choose(other, ~self, self)

    def __eq__(self, other):
        return ~(self ^ other)

    def __bool__(self):
        raise TypeError("a formula is neither true nor false until it is solved")

    def implies(self, other):
        return ~self | other

    __rand__, __ror__, __ne__ = __and__, __or__, __xor__


FALSE, TRUE = Bit(0), Bit(1)


def _literal(value):
    return value.literal if type(value) is Bit else int(value)


def _and(one, other):
    low, high = pair = (one, other) if one < other else (other, one)
    if low == 0 or low ^ high == 1:
        return 0
    if low in (1, high):
        return high
    if pair not in _built:
        _built[pair] = 2 * len(_operands)
        _operands.append(pair)
    return _built[pair]


def unknown():
    _operands.append(None)
    return Bit(2 * len(_operands) - 2)


def every(bits):
    return reduce(and_, bits, TRUE)


def some(bits):
    return reduce(or_, bits, FALSE)


def at_most_one(bits):
    seen = twice = FALSE
    for bit in bits:
        seen, twice = seen | bit, twice | seen & bit
    return ~twice


def exactly_one(bits):
    return some(bits := list(bits)) & at_most_one(bits)


def choose(condition, yes, no):
    """Between two bits, or between a word and a word or number."""
    if isinstance(yes, Word):
        return Word(choose(condition, *pair) for pair in yes.beside(no))
    condition, yes, no = _literal(condition), _literal(yes), _literal(no)
    if yes == no:
        return Bit(yes)
    return Bit(_and(_and(condition, yes) ^ 1, _and(condition ^ 1, no) ^ 1) ^ 1)


class Word(tuple):
    """Bits, the lowest first, as an unsigned number that wraps."""

    @classmethod
    def unknown(cls, width):
        return cls(unknown() for _ in range(width))

    @classmethod
    def of(cls, number, width):
        return cls(Bit(number >> at & 1) for at in range(width))

    def beside(self, other):
        if isinstance(other, Bit):
            other = [other, *[FALSE] * (len(self) - 1)]
        elif isinstance(other, int):
            assert other < 1 << len(self)
            other = Word.of(other, len(self))
        return zip(self, other, strict=True)

    def __getitem__(self, at):
        found = super().__getitem__(at)
        return Word(found) if isinstance(at, slice) else found

    def __eq__(self, other):
        return every(ours == theirs for ours, theirs in self.beside(other))

    def __ne__(self, other):
        return ~(self == other)

    def __lt__(self, other):
        less = FALSE
        for ours, theirs in self.beside(other):
            less = choose(ours ^ theirs, theirs, less)
        return less

    def __add__(self, other):
        total, carry = [], FALSE
        for ours, theirs in self.beside(other):
            total.append(ours ^ theirs ^ carry)
            carry = choose(ours ^ theirs, carry, ours)
        return Word(total)

    def pick(self, choices):
        """The one of the ``choices`` that this word numbers."""
        choices = list(choices)
        for bit in self:
            pairs = (choices[at : at + 2] for at in range(0, len(choices), 2))
            choices = [choose(bit, pair[-1], pair[0]) for pair in pairs]
        return choices[0]


def _clauses(facts):
    """Tseitin's encoding of all that the ``facts`` depend on, and each node's number in it."""
    names, todo = {0: 1}, []

    def name(literal):
        if (node := literal >> 1) not in names:
            names[node] = len(names) + 1
            todo.append(node)
        return -names[node] if literal & 1 else names[node]

    clauses = ["-1", *(str(name(fact.literal)) for fact in facts)]
    while todo:
        if operands := _operands[node := todo.pop()]:
            both, (one, other) = names[node], map(name, operands)
            clauses += f"{-both} {one}", f"{-both} {other}", f"{both} {-one} {-other}"
    return clauses, names


def possible(*facts):
    """Whether they can all be true at once, by CaDiCaL."""
    if any(fact.literal == FALSE.literal for fact in facts):
        return False
    if not (shutil.which("cadical") or os.environ.get("CI")):
        pytest.skip("the proofs need the SAT solver CaDiCaL; run `apt install cadical`")
    clauses, names = _clauses(facts)
    problem = f"p cnf {len(names)} {len(clauses)}\n" + " 0\n".join([*clauses, ""])
    solved = subprocess.run(["cadical", "-q", "-n"], input=problem, capture_output=True, text=True)
    return {10: True, 20: False}[solved.returncode]


class Disproved(AssertionError):
    pass


def prove(assumptions, claims):
    """Proves the ``claims``, which are bits by name. Each may rest on those before it.

    Returns all that is then known.
    """
    known = list(assumptions)
    for name, claim in claims.items():
        if possible(*known, ~claim):
            raise Disproved(f"it need not be true that {name}")
        known.append(claim)
    return known
