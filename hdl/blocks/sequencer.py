"""The move generator block's own controller: it lists the moves, where the chip's searches them."""

from amaranth import Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.generator import Progress
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import union


class Step(data.Struct):
    """One-hot. Those without a comment are the chip's states of the same name."""

    idle: 1  # Keep the board empty, and wait for a position.
    set_up: 1  # Drop its pieces, one a cycle.
    load: 1  # Take its rights and its en passant square, and let it go.
    find_attacks: 1
    find_captures: 1
    decide: 1
    find_victims: 1
    pick_victim: 1
    find_aggressors: 1
    pick_aggressor: 1
    make: 1
    make_extra: 1
    test: 1  # Scan the opponent's captures, to learn whether the move is legal.
    offer: 1  # If it is, wait until it is taken.
    unmake_extra: 1
    unmake: 1
    end: 1  # Wait until the end of the moves is taken.


ALWAYS_NEXT = {
    "load": "find_attacks",
    "find_attacks": "find_captures",
    "find_captures": "decide",
    "find_victims": "pick_victim",
    "find_aggressors": "pick_aggressor",
    "make_extra": "test",
    "test": "offer",
    "unmake_extra": "unmake",
}


class Sequencer(wiring.Component):
    """Turns each ``step`` into the ``state`` that the chip's parts act on.

    waiting
        A position is on offer.
    dropping
        The setter has a piece to drop.
    taken
        The block's output is ready.
    checked, exposed, found, progress, parent
        From ``MoveGenerator``.
    extra, had_extra
        From ``Position``: the next move changes a third square, and the last move did.
    """

    waiting: In(1)
    dropping: In(1)
    taken: In(1)
    checked: In(1)
    exposed: In(1)
    found: In(1)
    progress: In(Progress)
    parent: In(Progress)
    extra: In(1)
    had_extra: In(1)
    step: Out(Step, init={"idle": 1})
    state: Out(State)
    in_check: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step, state = self.step, self.state
        ways: dict[str, list[Value]] = {name: [] for name, _ in Step.as_shape()}

        def go(now: str, *choices: tuple[Value, str], otherwise: str) -> None:
            """To the first choice whose condition holds."""
            open_ = step[now]
            for condition, then in choices:
                ways[then].append(open_ & condition)
                open_ &= ~condition
            ways[otherwise].append(open_)

        for now, then in ALWAYS_NEXT.items():
            go(now, otherwise=then)
        go("idle", (self.waiting, "set_up"), otherwise="idle")
        go("set_up", (self.dropping, "set_up"), otherwise="load")
        go("decide", (self.in_check, "find_victims"), otherwise="pick_victim")
        more, quiet = self.found, self.progress.quiet
        go("pick_victim", (more, "find_aggressors"), (~quiet, "find_victims"), otherwise="end")
        go("pick_aggressor", (self.found, "make"), otherwise="pick_victim")
        go("make", (self.extra, "make_extra"), otherwise="test")
        held = ~self.exposed & ~self.taken
        go("offer", (held, "offer"), (self.had_extra, "unmake_extra"), otherwise="unmake")
        resumed = (self.parent.aggressor, "pick_aggressor"), (self.parent.victim, "find_aggressors")
        go("unmake", *resumed, otherwise="pick_victim")
        go("end", (self.taken, "idle"), otherwise="end")
        m.d.sync += [step[name].eq(union(arrivals)) for name, arrivals in ways.items()]

        dropped = Signal()
        m.d.sync += dropped.eq(step.set_up & self.dropping)
        shared = (name for name, _ in State.as_shape() if name in ways)
        m.d.comb += [state[name].eq(step[name]) for name in shared]
        m.d.comb += [
            state.make.eq(step.make | dropped),
            state.find_captures.eq(step.find_captures | step.test),
        ]
        with m.If(step.find_captures):
            m.d.sync += self.in_check.eq(self.checked)
        return m
