"""Unmake undoes make: the board, the rules' state, the key, and all that the stacks hold below.

It is proved for a move with nothing between its make and its unmake but what leaves all that as it
found it. Other states are shown to do so. So, by induction on their depth, do the moves beneath.
"""

from functools import cache

import pytest
from amaranth.lib import wiring
from amaranth.lib.wiring import In
from chess import KING

import laws
from bellrook.hdl.movegen.array import Array
from bellrook.hdl.movegen.generator import NULL_MOVE
from bellrook.hdl.movegen.position import Position
from bellrook.hdl.primitives.feed import Wires
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.encoding import Move
from bellrook.hdl.rules.zobrist import KEY_BITS
from bellrook.hdl.search.repetition import Repetition
from bellrook.hdl.spec.sizes import HISTORY_PLIES, MAX_PLIES
from circuit import Circuit, plant
from holding import move_of, position_of, registers
from logic import Disproved, Word, choose, every, possible, prove, some, unknown

pytestmark = pytest.mark.long

STATES = {name: 1 << field.offset for name, field in State.as_shape()}
MOVING = "make", "make_extra", "unmake", "unmake_extra"
SETTLED = {"repetition.made": 0, "repetition.made_extra": 0, "repetition.arriving": 0}
"""The last move's words are all in the key, as they are from ``decide`` on."""


class Keepers(wiring.Component):
    """The parts of a core that hold the position, wired as there."""

    state: In(State)
    move: In(Move)
    castles: In(1)
    legal: In(1)

    def elaborate(self, platform):
        wires = Wires(self)
        keeper, array = (
            wires.add("keeper", Position(MAX_PLIES)),
            wires.add("array", Array(tiled=False)),
        )
        repetition = wires.add("repetition", Repetition(KEY_BITS))
        wires.pass_on(self, keeper, "state move castles legal")
        wires.pass_on(self, repetition, "state move")
        wires.pass_on(keeper, array, "edit black")
        wires.pass_on(keeper, repetition, "black rook_file")
        wires.pass_on(keeper.frame, repetition, "last reversible_plies")
        wires.feed(repetition, ply=keeper.pointer.ply)
        wires.tie_off(keeper, "clear load rules given_variant rebase mark_unique")
        wires.tie_off(repetition, "clear forget")
        wires.tie_off(array, "scan focus passant castling barred saved_pending saved_danger")
        return wires.checked()


@cache
def keepers():
    return Circuit(Keepers())


def any_position():
    return position_of(Word.unknown(278))


NAMES = [
    *(name for name in registers(any_position(), "array") if ".frame." not in name),
    *(f"keeper.frame.{name}" for name in ("last", "extra", "rules", "reversible_plies", "expired")),
    *("keeper.ply", "repetition.length", "repetition.visit.key"),
]
"""All but ``frame.unique``, which is meant to note that en passant has proved legal."""


def saved(now, plies_back):
    """What the two stacks hold of an earlier position."""
    minus = Word(~bit for bit in Word([*plies_back, *Word.of(0, 2)])) + 1
    frame = (now["keeper.ply"] + minus[:6]).pick(now.rows("keeper.stack.frames", MAX_PLIES))
    visit = (now["repetition.length"] + minus).pick(now.rows("repetition.history", HISTORY_PLIES))
    return Word([*frame, *visit])


def has_read(now):
    """The stacks show the parent, as an unmake needs."""
    return Word([*now["keeper.parent"], *now["repetition.look__data"]]) == saved(now, Word.of(1, 6))


def is_settled(now):
    return every(now[name] == value for name, value in SETTLED.items())


def unchanged(before, now, plies_back):
    """``plies_back`` may be any number, and so stands for every ply down to the root."""
    held = (plies_back != 0) & ~(before["keeper.ply"] < plies_back)
    return {f"{name} is as it was": now[name] == before[name] for name in NAMES} | {
        "the stacks are as they were": held.implies(
            saved(now, plies_back) == saved(before, plies_back)
        ),
        "the key is settled": is_settled(now),
    }


def encoded(position, move):
    """The generator's ``Move``, and whether it is a Chess960 castling."""
    meant = [(way, way.is_meant(position, move)) for way in laws.CASTLINGS]
    castles, target = some(bit for _, bit in meant), move.target
    for way, bit in meant:
        target = choose(~bit, target, way.king_to)
    piece, captured = (square.pick(position.board)[:3] for square in (move.origin, target))
    placed = choose(move.promotion == 0, piece, move.promotion)
    bits = Word([*move.origin, *target, *piece, *choose(~castles, captured, 0), *placed])
    return bits, castles & position.chess960


def run(now, states):
    for state in states:
        now = now.then({"state": STATES[state]})
    return now


def there_and_back(circuit, *, extra):
    position, move, null = any_position(), move_of(Word.unknown(15)), unknown()
    bits, castles = encoded(position, move)
    given = {"move": choose(~null, bits, NULL_MOVE.as_bits()), "castles": castles & ~null}
    given |= registers(position, "array") | SETTLED | {"state": STATES["make"]}
    start, back = circuit.any_cycle(given), Word.unknown(6)
    made = run(start, ["make_extra"] * extra + ["find_attacks", "find_captures", "decide"])

    # Anything may have happened since, if it left these as they were.
    states = ["unmake_extra"] * extra + ["unmake"]
    later = circuit.any_cycle({name: made[name] for name in NAMES} | {"state": STATES[states[0]]})
    known = [
        laws.is_sound(position),
        null | laws.is_pseudo_legal(position, move),
        (start["keeper.extra"] == extra) & (start["keeper.ply"] != MAX_PLIES - 1),
        is_settled(later) & has_read(later),
    ]
    for plies in Word.of(1, 6), back + 1:
        known.append(unchanged(made, later, plies)["the stacks are as they were"])
    assert possible(*known, ~null, laws.moves_a(position, move, KING))

    end = run(later, states[1:]).then()
    claims = {
        "the key settles": is_settled(made),
        "the extra step is due": made["keeper.frame.extra"] == extra,
    }
    prove(known, claims | unchanged(start, end, back) | {"the parent is shown": has_read(end)})


@pytest.mark.parametrize("extra", [False, True], ids=["two squares", "more"])
def test_unmake_undoes_make(extra):
    there_and_back(keepers(), extra=extra)


def test_no_other_state_changes_the_position():
    now = keepers().any_cycle(SETTLED | {f"state.{name}": 0 for name in MOVING})
    shown = (~now["state.find_repetition"]).implies(has_read(then := now.then()))
    prove([], unchanged(now, then, Word.unknown(6)) | {"the parent is shown": shown})


@pytest.mark.parametrize(
    ("method", "sound", "faulty", "extra", "claim"),
    [
        (Position._edit, "write.target.own.eq(1)", "write.target.own.eq(0)", True, "board__own"),
        (Repetition.elaborate, ", visit.eq(earlier)]", "]", False, "visit.key"),
    ],
    ids=["en passant puts back the wrong side's pawn", "the key stays"],
)
def test_a_planted_bug_is_caught(monkeypatch, method, sound, faulty, extra, claim):
    plant(monkeypatch, method, sound, faulty)
    with pytest.raises(Disproved, match=claim):
        there_and_back(Circuit(Keepers()), extra=extra)
