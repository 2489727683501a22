"""The network evaluator: piece-square tables, refined by a neural network."""

from amaranth import Module, Mux
from amaranth.lib import wiring

from bellrook.hdl.evaluation.endings import Endings
from bellrook.hdl.evaluation.fast import FastEvaluator
from bellrook.hdl.evaluation.interface import Evaluator
from bellrook.hdl.primitives.feed import Wires

from .accumulator import Accumulator
from .output import OutputLayer
from .rows import RowWriter
from .steps import Steps


class NetworkEvaluator(Evaluator):
    """It is ``ready`` in ``decide`` after a move with one step, and otherwise a cycle later.

    An ending that is known by rule changes the fast score, and has no slow score.
    """

    def elaborate(self, platform: object) -> Module:
        wires, plies = Wires(self), self._preset.stack_plies
        feed, pass_on = wires.feed, wires.pass_on
        # The network has taken half of a core's block RAMs.
        fast = wires.add("fast", FastEvaluator(plies, self._weights, stack_in_logic=True))
        endings = wires.add("endings", Endings())
        writer, steps = wires.add("writer", RowWriter()), wires.add("steps", Steps())
        network = self._weights.network
        accumulator = wires.add(
            "accumulator", Accumulator(plies, network.input_rows() if network else [])
        )
        output = wires.add("output", OutputLayer(network.output_rows() if network else []))

        pass_on(self, fast, "state move last rook_file black pointer clear write phase")
        pass_on(self, endings, "state black king opponent_king phase")
        wires.join(wiring.flipped(self.board), endings.board)
        pass_on(self, writer, "write")
        pass_on(self, steps, "state move extra last rook_file black wanted")
        feed(accumulator, state=self.state, clear=self.clear, step=steps.step, row=writer.row)
        pass_on(accumulator, output, "values complete")
        feed(output, perspective_black=accumulator.black, black=self.black)
        feed(output, phase=self.phase, row=writer.row)

        with_network, with_ending = self.terms[:2]
        by_rule = Mux(endings.drawn, 0, fast.score + endings.bonus)
        feed(self, fast_score=Mux(with_ending, by_rule, fast.score), ready=~accumulator.busy)
        feed(output, muted=~with_network | endings.drawn | endings.mating)
        feed(self, slow_score=output.score)
        return wires.checked()
