"""The search's decisions: which state follows which."""

from collections import defaultdict

from amaranth import Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from bellrook.hdl.movegen.generator import Progress
from bellrook.hdl.movegen.position import PositionFrame
from bellrook.hdl.primitives.states import State
from bellrook.hdl.rules.bitboards import union
from bellrook.hdl.spec.constants import DEFAULTS
from bellrook.hdl.spec.stages import Stage

from .node import NodeFrame
from .stages import StageFrame

ALWAYS_NEXT = {
    "fetch": "make",
    "make_extra": "find_attacks",
    "find_attacks": "find_captures",
    "find_captures": "decide",
    "add_slow_score": "prune",
    "null_move": "make",
    "table_or_killer": "find_aggressors",
    "focus_king": "find_checks",
    "find_checks": "find_victims",
    "rank_victims": "pick_victim",
    "find_aggressors": "pick_aggressor",
    "unmake_extra": "unmake",
}
"""The states that always lead to the same next state."""


class Facts(data.Struct):
    """What the rest of the core reports. Each part's docstring says when its facts are valid."""

    # From the job
    perft: 1  # The job counts leaves.
    evaluate: 1  # The job wants the static score alone.
    cancel: 1
    spent: 1  # The job's budget of nodes is used up.
    # From the switches
    prunes: 1  # A technique that needs the state ``prune`` is on.
    staged: 1  # ``StageFilter`` bars some aggressors, so a scan may find none.
    limits_captures: 1  # Quiescence tries no more than ``quiescence_moves``.
    ranks: 1  # The safe moves' targets are ranked by their history.
    quiescence_table: 1
    # From ``Position``
    at_root: 1
    at_stack_end: 1
    extra: 1
    # From ``MoveGenerator``
    checked: 1
    exposed: 1
    found: 1
    victims_left: 1
    # From ``StageFilter``
    risky: 1
    is_due: 1
    passes_over: 1
    # From ``Repetition``
    may_repeat: 1
    repetition_done: 1
    repeated: 1
    # From the ``Evaluator``
    evaluated: 1  # The slow score is ready.
    updating: 1
    # From ``Window``
    within_lazy_margin: 1
    fails_high: 1
    cutoff: 1
    # From ``Pruner``
    wants_static: 1
    insufficient_material: 1
    try_null: 1
    pruned: 1  # There is a table cutoff, or reverse futility applies.
    reverse_futile: 1  # It is reverse futility, so the position fails high.
    # From ``TableClient`` and ``SharedTable``
    table_cutoff: 1
    has_table_move: 1
    wants_probe: 1
    probe_done: 1


class Frames(data.Struct):
    """One ply's share of the stack, as far as decisions depend on it."""

    node: NodeFrame
    position: PositionFrame
    progress: Progress
    stages: StageFrame
    unfinished: 1  # From ``TableClient``.


class Controller(wiring.Component):
    """Alpha-beta with quiescence, as a state machine.

    ``State`` says what each state does, and docs/chip-search.md draws which state follows which. A
    leaf takes six cycles from ``pick_aggressor`` to ``unmake``, and seven with a new victim.

    begin
        A new job has come.
    play
        In ``idle``: make a move of the job's path.
    start
        In ``idle``: search from here, and then return to the root.
    here, parent
        This position's frames and its parent's.
    may_stand_pat
        In ``find_captures``: the mover may stand pat.
    start_is_final
        The score from which the position starts will not change.
    legal
        After ``decide``: the last move was legal.
    again
        In ``re_search``: the position is to be searched again, with more depth or a wider window.
    second_pass
        In ``re_search``: the position is to be searched again as it was, for its deferred moves.
    counted
        A node was visited one cycle ago.
    unwinding
        The job is over, and the moves that are left on the stack are being taken back.
    stopped
        The job was cancelled, or ran out of nodes.
    """

    begin: In(1)
    play: In(1)
    start: In(1)
    facts: In(Facts)
    here: In(Frames)
    parent: In(Frames)
    state: Out(State, init={"idle": 1})
    may_stand_pat: Out(1)
    start_is_final: Out(1)
    legal: Out(1)
    again: Out(1)
    second_pass: Out(1)
    counted: Out(1)
    unwinding: Out(1)
    stopped: Out(1)

    def __init__(self, *, refines: bool) -> None:
        super().__init__()
        self._refines = refines
        self._ways: dict[str, list[Value]] = defaultdict(list)  # Into each state.
        self._searching = Signal(name="searching")
        self._horizon = Signal(name="horizon")
        self._uses_static = Signal(name="uses_static")
        self._revisit = Signal(name="revisit")
        self._after_stand_pat = Signal(name="after_stand_pat")
        self._goes_on = Signal(name="goes_on")

    def _go(self, m: Module, state: str) -> None:
        self._ways[state].append(way := Signal())
        m.d.comb += way.eq(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        state, facts = self.state, self.facts
        m.d.sync += [self.counted.eq(0), self._after_stand_pat.eq(0)]
        with m.If(self.begin):
            m.d.sync += [self.stopped.eq(0), self._revisit.eq(0)]

        # The window acts on these in the same cycle.
        horizon = facts.at_stack_end | facts.evaluate
        needs_slow_score = self._uses_static & (facts.within_lazy_margin | facts.evaluate)
        deciding = state.decide | state.decide_again
        m.d.comb += [
            self.may_stand_pat.eq(horizon | ~self.here.node.depth.is_left & ~facts.checked),
            self.start_is_final.eq(deciding & ~needs_slow_score | self._after_stand_pat),
        ]

        for now, then in ALWAYS_NEXT.items():
            with m.If(state[now]):
                self._go(m, then)
        with m.If(state.idle):
            self._idle(m)
        with m.If(state.make & facts.extra):
            self._go(m, "make_extra")
        with m.If(state.make & ~facts.extra):
            self._go(m, "find_attacks")
        with m.If(state.find_captures):
            self._find_captures(m, horizon)
        with m.If(state.decide):
            self._decide(m)
        with m.If(state.find_repetition):
            self._find_repetition(m)
        with m.If(self._goes_on | state.decide_again):
            self._use_fast_score(m, needs_slow_score)
        with m.If(state.evaluate):
            self._evaluate(m)
        with m.If(state.stand_pat):
            self._stand_pat(m)
        with m.If(state.prune):
            self._prune(m)
        with m.If(state.probe_shared & facts.probe_done):
            self._go(m, "prune")
        with m.If(state.probe_shared & ~facts.probe_done):
            self._go(m, "probe_shared")
        with m.If(state.pick_victim):
            self._pick_victim(m)
        with m.If(state.find_victims):
            self._find_victims(m)
        with m.If(state.drawn):
            self._leave(m, self.here)
        with m.If(state.re_search):
            self._re_search(m)
        with m.If(state.unmake):
            self._unmake(m)
        with m.If(state.finish):
            self._finish(m)
        with m.If(state.exchange):
            self._exchange(m)
        with m.If(state.pick_aggressor):
            self._pick_aggressor(m)
        m.d.sync += [state[name].eq(union(ways)) for name, ways in self._ways.items()]
        return m

    def _idle(self, m: Module) -> None:
        m.d.sync += [self._searching.eq(self.start), self.unwinding.eq(0)]
        with m.If(self.play):
            self._go(m, "fetch")
        with m.Elif(self.start):
            self._go(m, "find_attacks")
        with m.Else():
            self._go(m, "idle")

    def _find_captures(self, m: Module, horizon: Value) -> None:
        """Notes whether no move may be searched here, and whether the static score is needed."""
        facts = self.facts
        m.d.sync += self._horizon.eq(horizon | facts.perft & ~self.here.node.depth.is_left)
        static = self.may_stand_pat | facts.wants_static
        m.d.sync += self._uses_static.eq(static & ~facts.perft & self._refines)

    def _decide(self, m: Module) -> None:
        """Goes on only if the position is legal, is within the job's budget, and is not a draw."""
        facts, node = self.facts, self.here.node
        m.d.sync += [self.legal.eq(~facts.exposed), self._revisit.eq(0)]
        counts = ~node.top & ~self._revisit & ~(facts.perft & node.depth.is_left)
        draws = ~facts.perft & ~facts.evaluate
        # Mate outranks the fifty-move rule, so in check a legal move must be found first.
        expired = draws & self.here.position.expired & ~node.in_check
        with m.If(~self._searching):
            self._go(m, "idle")
        with m.Elif(facts.exposed):
            self._leave(m, self.here, final=1)
        with m.Elif(facts.cancel | counts & facts.spent):
            m.d.sync += self.stopped.eq(1)
            self._go(m, "finish")
        with m.Else():
            m.d.sync += self.counted.eq(counts)
            with m.If(expired | facts.insufficient_material):
                self._go(m, "drawn")
            with m.Elif(draws & facts.may_repeat):
                self._go(m, "find_repetition")
            with m.Else():
                m.d.comb += self._goes_on.eq(1)

    def _find_repetition(self, m: Module) -> None:
        with m.If(self.facts.repeated):
            self._go(m, "drawn")
        with m.Elif(self.facts.repetition_done):
            self._go(m, "decide_again")
        with m.Else():
            self._go(m, "find_repetition")

    def _use_fast_score(self, m: Module, needs_slow_score: Value) -> None:
        """Asks for the slow score, leaves the position, or turns to its first move."""
        facts, node = self.facts, self.here.node
        with m.If(needs_slow_score | facts.updating):
            self._evaluate(m)
        with m.Elif(self._horizon | facts.fails_high & ~facts.perft):
            self._leave(m, self.here, final=~self._horizon)
        with m.Elif(node.depth.is_left & facts.prunes):
            self._go(m, "prune")
        with m.Elif(node.in_check | ~facts.found & node.depth.is_left):
            self._go(m, "find_victims")
        with m.Elif(facts.found):
            self._go(m, "find_aggressors")
        with m.Else():
            self._leave(m, self.here)

    def _evaluate(self, m: Module) -> None:
        with m.If(self.state.evaluate & self._table_cuts_off()):
            self._go(m, "prune")
        with m.Elif(~self.facts.evaluated):
            self._go(m, "evaluate")
        with m.Elif(~self._uses_static):
            self._go(m, "decide_again")
        with m.Elif(self.here.node.depth.is_left & ~self._horizon):
            self._go(m, "add_slow_score")
        with m.Else():
            self._go(m, "stand_pat")

    def _table_cuts_off(self) -> Value:
        """The local table's answer comes while the position waits for its slow score."""
        facts = self.facts
        may_use_table = self.here.node.depth.is_left | facts.quiescence_table
        return facts.table_cutoff & may_use_table & self._uses_static & ~self._horizon

    def _stand_pat(self, m: Module) -> None:
        """The sum comes too late to be compared with beta, so ``pick_aggressor`` does that."""
        with m.If(self._table_cuts_off()):
            self._go(m, "prune")
        with m.Elif(self.facts.victims_left & ~self._horizon):
            m.d.sync += self._after_stand_pat.eq(1)
            self._go(m, "pick_aggressor")
        with m.Else():
            self._leave(m, self.here)

    def _prune(self, m: Module) -> None:
        facts = self.facts
        with m.If(facts.pruned):
            self._leave(m, self.here, final=facts.reverse_futile)
        with m.Elif(facts.wants_probe):
            self._go(m, "probe_shared")
        with m.Elif(self.here.node.in_check):
            self._go(m, "find_victims")
        with m.Elif(facts.try_null):
            self._go(m, "null_move")
        with m.Elif(facts.has_table_move):
            self._go(m, "table_or_killer")
        with m.Elif(facts.found):
            self._go(m, "find_aggressors")
        with m.Else():
            self._go(m, "pick_victim")

    def _pick_victim(self, m: Module) -> None:
        with m.If(self.here.stages.table_due):
            self._go(m, "table_or_killer")
        with m.Elif(self.facts.found):
            self._go(m, "find_aggressors")
        with m.Else():
            self._next_stage(m, self.here, self.here.node.moved)

    def _find_victims(self, m: Module) -> None:
        with m.If(self.facts.ranks & (self.here.stages.upcoming == Stage.SAFE)):
            self._go(m, "rank_victims")
        with m.Else():
            self._go(m, "pick_victim")

    def _pick_aggressor(self, m: Module) -> None:
        facts = self.facts
        with m.If(self._after_stand_pat & facts.fails_high):
            self._leave(m, self.here, final=1)
        with m.Elif(~facts.staged | facts.found):
            with m.If(facts.risky):
                self._go(m, "exchange")
            with m.Else():
                self._go(m, "make")
        with m.Elif(facts.victims_left):
            self._go(m, "pick_victim")
        with m.Else():
            self._next_stage(m, self.here, self.here.node.moved)

    def _exchange(self, m: Module) -> None:
        facts = self.facts
        with m.If(facts.is_due):
            self._go(m, "make")
        with m.Elif(facts.passes_over):
            self._go(m, "pick_aggressor")
        with m.Elif(facts.victims_left):
            self._go(m, "find_aggressors")
        with m.Else():
            self._next_stage(m, self.here, self.here.node.moved)

    def _re_search(self, m: Module) -> None:
        """A move that beat alpha gets its full depth, and if it does so again, its full window."""
        facts, unfinished = self.facts, self.here.unfinished
        with m.If(unfinished | ~facts.fails_high & (self.here.node.depth.reduced | ~facts.cutoff)):
            m.d.comb += [self.again.eq(~unfinished), self.second_pass.eq(unfinished)]
            m.d.sync += self._revisit.eq(1)
            self._go(m, "find_attacks")
        with m.Else():
            self._take_back(m, self.here)

    def _unmake(self, m: Module) -> None:
        """With the child's score known, goes on to the parent's next move, or leaves the parent."""
        facts, parent = self.facts, self.parent
        capturing = facts.limits_captures & ~parent.node.depth.is_left & ~parent.node.in_check
        with m.If(self.unwinding):
            self._go(m, "finish")
        with m.Elif(self.legal & ~facts.perft & parent.position.expired):
            self._go(m, "drawn")
        with m.Elif(facts.cutoff & ~facts.perft):
            self._leave(m, parent, final=1)
        with m.Elif(capturing & self.legal & (parent.node.tried == DEFAULTS.quiescence_moves - 1)):
            self._leave(m, parent)
        with m.Elif(parent.stages.table_due):
            self._go(m, "table_or_killer")
        with m.Elif(parent.stages.cut_short):
            self._go(m, "focus_king")
        with m.Elif(parent.progress.aggressor):
            self._go(m, "pick_aggressor")
        with m.Elif(parent.progress.victim):
            self._go(m, "find_aggressors")
        with m.Else():
            was_null = self.here.position.last.is_null()
            self._next_stage(m, parent, parent.node.moved | self.legal & ~was_null)
        # The parent was legal, or it would have had no children.
        m.d.sync += self.legal.eq(1)

    def _finish(self, m: Module) -> None:
        m.d.sync += self.unwinding.eq(1)
        with m.If(self.facts.at_root):
            self._go(m, "idle")
        with m.Else():
            self._take_back(m, self.here)

    def _next_stage(self, m: Module, frames: Frames, moved: Value) -> None:
        """No victim is pending. Starts the next stage, scores a stalemate, or leaves."""
        upcoming, node = frames.stages.upcoming, frames.node
        with m.If(upcoming < Stage.SAFE):
            self._go(m, "table_or_killer")
        with m.Elif(upcoming == Stage.CHECKS):
            self._go(m, "focus_king")
        with m.Elif(upcoming != Stage.DONE):
            self._go(m, "find_victims")
        with m.Elif(
            node.depth.is_left & ~node.in_check & ~moved & (frames.stages.stage != Stage.CHECKS)
        ):
            self._go(m, "drawn")
        with m.Else():
            self._leave(m, frames)

    def _leave(self, m: Module, frames: Frames, final: Value | int = 0) -> None:
        """``final`` says that the last move has not beaten alpha, and so needs no re-search."""
        node = frames.node
        with m.If((node.depth.reduced | node.scout | frames.unfinished) & (final == 0)):
            self._go(m, "re_search")
        with m.Elif(node.top):
            self._go(m, "finish")
        with m.Else():
            self._take_back(m, frames)

    def _take_back(self, m: Module, frames: Frames) -> None:
        with m.If(frames.position.extra):
            self._go(m, "unmake_extra")
        with m.Else():
            self._go(m, "unmake")
