"""For every sound position, the move generator block offers exactly the legal moves, each once.

One move is *watched*. It may be any move, legal or not, so what holds for it holds for all. The
block is always on its way from one *stop* to the next. Each has *facts* that are true
whenever the block is there. From each stop, assuming its facts, every way onward is followed, to
show that the block keeps its promises meanwhile, and that the next stop's facts are then true.
"""

from functools import cache

import pytest
from chess import KING, PAWN, SQUARES

import laws
from bellrook.hdl.blocks import MoveGeneratorBlock
from bellrook.hdl.blocks.sequencer import Step
from bellrook.hdl.movegen.castler import Castler
from bellrook.hdl.movegen.cell import Cell
from bellrook.hdl.movegen.generator import MoveGenerator
from bellrook.hdl.rules.encoding import PROMOTIONS
from circuit import Circuit, plant
from holding import bitboards, king_square, move_of, position_of, registers, same_position
from laws import CASTLINGS, EMPTY, belongs, is_a
from logic import (
    FALSE,
    TRUE,
    Disproved,
    Word,
    choose,
    every,
    exactly_one,
    possible,
    prove,
    some,
    unknown,
)

pytestmark = pytest.mark.long

STEPS = {name: 1 << field.offset for name, field in Step.as_shape()}
TRIES = "make test offer unmake", "make make_extra test offer unmake_extra unmake"
SCANS = "load find_attacks find_captures decide"
WAYS = {
    "idle": {"idle", "set_up"},
    "set_up": {"set_up", f"{SCANS} pick_victim", f"{SCANS} find_victims pick_victim"},
    "pick_victim": {"find_aggressors pick_aggressor", "find_victims pick_victim", "end idle"},
    "pick_aggressor": {"pick_victim"}
    | {
        f"{tried} {onward}"
        for tried in TRIES
        for onward in ("pick_aggressor", "find_aggressors pick_aggressor", "pick_victim")
    },
}
"""From each stop to the next. That each can be taken shows that the assumptions can be met."""

ARRAY, STEP = "generator.array", "sequencer.step"


class Proof:
    """A position, the watched move, and what the laws say of them."""

    def __init__(self, block, chess960):
        self.block, self.watched = block, Word.unknown(15)
        self.payload = Word([*Word.unknown(265), chess960, *Word.unknown(12)])
        self.position = position = position_of(self.payload)
        self.move = move = move_of(self.watched)
        self.board, self.black = board, black = position.board, position.black_to_move
        self.pseudo_legal = laws.is_pseudo_legal(position, move)
        self.legal, self.after = laws.is_legal(position, move), laws.after(position, move)
        self.checked = laws.in_check(board, black)
        self.danger = Word(laws.attacked(board, at, ~black) for at in SQUARES)
        self.opponent_king = king_square(board, ~black)

        # A Chess960 castling has the opposing king for its victim, and the rook for its aggressor.
        by_rook = belongs(move.target.pick(board), black)
        self.victim = choose(by_rook, self.opponent_king, move.target)
        self.aggressor = choose(by_rook, move.target, move.origin)
        captures = belongs(move.target.pick(board), ~black) | laws.is_en_passant(position, move)
        self.quiet = ~(captures | laws.promotes(position, move))

    def settled(self, stop):
        """The registers whose values follow from the position, by name."""
        if stop == "set_up":
            return {}
        if stop == "idle":
            return {"sequencer.dropped": 0}
        return registers(self.position, ARRAY) | {
            "sequencer.dropped": 0,
            "sequencer.in_check": self.checked,
            f"{ARRAY}.board__danger": self.danger,
        }

    def facts(self, stop, now, seen):
        """``seen`` says that the watched move has been given."""
        if stop in ("pick_victim", "pick_aggressor"):
            return self._facts_of_listing(now, seen, aimed=stop == "pick_aggressor")
        return {"nothing is given yet": ~seen} | (self._set_so_far(now) if stop == "set_up" else {})

    def _set_so_far(self, now):
        """A piece reaches the board a cycle after the setter has placed it."""
        placed, black, soon = now["setter.placed"], now["setter.black"], now.then()
        board = [choose(placed[at], self.board[at], EMPTY) for at in SQUARES]
        kings = [
            some(held == laws.piece(KING, side) for held in board).implies(
                soon[f"keeper.{name}"] == king_square(self.board, side)
            )
            for name, side in (("king", black), ("opponent_king", ~black))
        ]
        held = (soon[name] == value for name, value in bitboards(board, black, ARRAY).items())
        return {
            "the pieces placed are on the board": every(held) & (soon["keeper.black"] == black),
            "the kings placed are known": every(kings),
        }

    def _facts_of_listing(self, now, seen, *, aimed):
        board, pending = self.board, now[f"{ARRAY}.board__pending"]
        quiet, target = now["generator.progress.quiet"], now["generator.move.target"]
        picked, promotion = now["generator.arbiter.square"], now["generator.progress.promotion"]
        own = [belongs(held, self.black) for held in board]
        facts = {
            "check leaves one stage": self.checked.implies(quiet),
            "each victim belongs to the stage": every(
                (pending[at] & ~own[at]).implies(self._may_be_victim(at, quiet)) for at in SQUARES
            ),
        }
        aggressors = Word(pending[at] & own[at] for at in SQUARES)
        if aimed:
            taken = target.pick(board)
            last_rank = (target[3:] == 0) | (target[3:] == 7)
            promoting = some(aggressors) & is_a(picked.pick(board), PAWN) & last_rank
            facts |= {
                "the victim is known": now["generator.move.captured"]
                == choose(~is_a(taken, KING), taken[:3], EMPTY),
                "the victim is pending no more": ~target.pick(pending) & ~target.pick(own),
                "only a pawn is part-way through promoting": (promotion == 0) | promoting,
                "each aggressor can take the victim": every(
                    aggressors[at].implies(self._can_take(at, target)) for at in SQUARES
                ),
            }
        else:
            facts["no aggressor is left"] = ~some(aggressors) & (promotion == 0)

        order = [self.move.promotion == piece.value for piece in PROMOTIONS]
        skipped = (picked == self.aggressor) & promotion.pick(some(order[:n]) for n in range(4))
        under_way = (target == self.victim) & self.aggressor.pick(pending) & ~skipped & aimed
        in_stage = self.victim.pick(pending) & (self.checked | (self.quiet == quiet))
        fates = seen, under_way, in_stage, self.quiet & ~quiet
        facts["a legal move is either given or to come"] = self.legal.implies(exactly_one(fates))
        return facts

    def _may_be_victim(self, square, quiet):
        held, only_quiet = self.board[square], quiet & ~self.checked
        return choose(
            is_a(held, KING), self.position.chess960 & only_quiet, ~only_quiet | (held == EMPTY)
        )

    def _can_take(self, origin, victim):
        position, steps = self.position, is_a(self.board[origin], KING)
        goes = (laws.may_go(position, origin, at) & ~(steps & self.danger[at]) for at in SQUARES)
        castles = some(
            way.is_open(position)
            & choose(
                position.chess960,
                (victim == self.opponent_king) & (origin == way.rook),
                (victim == way.king_to) & (origin == way.king),
            )
            for way in CASTLINGS
            if origin in (way.king, way.rook)
        )
        return victim.pick(goes) & (victim != self.opponent_king) | castles

    def work_left(self, stop, now):
        """A number that falls from each stop to the next, so that the end must come."""
        own = [belongs(held, self.black) for held in self.board]
        if stop == "set_up":
            passes = now["setter.drop__valid"] & ~some(now["setter.ours"])
            return Word([*Word.of(0, 67), passes, *now["setter.left"], TRUE])
        pending = now[f"{ARRAY}.board__pending"]
        return Word(
            [
                *(~bit for bit in now["generator.progress.promotion"]),
                *(pending[at] & own[at] for at in SQUARES),
                TRUE & (stop == "pick_aggressor"),
                *(pending[at] & ~own[at] for at in SQUARES),
                ~now["generator.progress.quiet"],
                FALSE,
            ]
        )

    def promises(self, now, seen):
        """What the block's user is promised in every cycle."""
        valid, end = now["move__valid"], now["move__payload.end"]
        offered = valid & ~end & (now["move__payload"][:15] == self.watched)
        made = same_position(position_of(now["after"]), self.after)
        return offered, {
            "a move offered is pseudo-legal": offered.implies(self.pseudo_legal),
            "it is made as the laws say": offered.implies(made),
            "it is legal": offered.implies(self.legal),
            "it is new": offered.implies(~seen),
            "the end comes after every legal move": (valid & end & self.legal).implies(seen),
            "a check is reported": valid.implies(now["in_check"] == self.checked),
        }

    def given(self, step):
        """The position must be held only until it is taken."""
        held = {"position__payload": self.payload} if step in ("idle", "set_up", "load") else {}
        return {STEP: STEPS[step], "reset": 0, **held}

    def go_from(self, stop):
        """Proves all the ways onward. Returns the steps of each that can be taken."""
        now, seen = self.block.any_cycle(self.given(stop) | self.settled(stop)), unknown()
        known = [laws.is_sound(self.position), *self.facts(stop, now, seen).values()]
        return set(self._follow((stop,), now, now, seen, known))

    def _follow(self, way, start, now, seen, known):
        offered, promises = self.promises(now, seen)
        known, seen = prove(known, promises), seen | offered & now["move__ready"]
        steps = now.then()[STEP]
        ways = {name: steps == code for name, code in STEPS.items()}
        known = prove(known, {"one step follows": some(ways.values())})
        for step, taken in ways.items():
            if not possible(*known, taken):
                continue
            then, here = now.then(self.given(step)), [*known, taken]
            if step == way[-1] and step in ("offer", "end"):
                prove(here, {"waiting changes nothing": then.registers() == now.registers()})
            elif step in WAYS:
                prove(here, self._arrival(way[0], start, step, then, seen))
                yield " ".join((*way[1:], step))
            else:
                yield from self._follow((*way, step), start, then, seen, here)

    def _arrival(self, left, start, stop, now, seen):
        claims = {f"{name} is right": now[name] == due for name, due in self.settled(stop).items()}
        claims |= self.facts(stop, now, FALSE if stop == "idle" else seen)
        if "idle" not in (left, stop):
            claims["less work is left"] = self.work_left(stop, now) < self.work_left(left, start)
        return claims


@cache
def block():
    return Circuit(MoveGeneratorBlock(tiled=False))


def test_the_block_is_idle_after_power_up_or_a_reset():
    for now in block().power_up(), block().any_cycle({"reset": 1}).then():
        prove([], {"it is idle": (now[STEP] == STEPS["idle"]) & ~now["sequencer.dropped"]})


@pytest.mark.parametrize("chess960", [FALSE, TRUE], ids=["standard", "chess960"])
@pytest.mark.parametrize("stop", WAYS)
def test_every_way_from_a_stop_keeps_the_promises(stop, chess960):
    assert Proof(block(), chess960).go_from(stop) == WAYS[stop]


@pytest.mark.parametrize(
    ("method", "sound", "faulty", "stop", "claim"),
    [
        (Castler.elaborate, " | walked & self._home(board.danger)", "", "pick_victim", "aggressor"),
        (Cell._receive, " | self.pawn_hit & self.passant", "", "set_up", "given or to come"),
        (
            MoveGenerator.elaborate,
            "(board.pending & kings).any()",
            "0",
            "pick_aggressor",
            "is legal",
        ),
    ],
    ids=["castling through check", "no en passant", "pins go unseen"],
)
def test_a_planted_bug_is_caught(monkeypatch, method, sound, faulty, stop, claim):
    plant(monkeypatch, method, sound, faulty)
    with pytest.raises(Disproved, match=claim):
        Proof(block.__wrapped__(), FALSE).go_from(stop)
