"""B*, after Berliner and McConnell's on HiTech: it works only where the choice is in doubt.

A probe search gives a move its real value. Another, in which its side moves twice, gives its
optimistic value. The player first follows its own optimism, to *select* a move. The opponent then
follows its own, to *verify* that the move cannot be brought below the second best.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from bellrook.hdl.rules.encoding import INFINITY
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove

from .best_first import moves_at, publish, start_probe
from .context import Context
from .deepening import Deepening

HOST_PLIES = 3
"""The probes search so many plies less than the depth."""

CHECK_HOPE_CP = 100
"""Added to the real value of a check, after which the opponent cannot pass."""

LEAST_CHANCE = 0.1
"""A move that is less likely to reach its target is not worth the work."""


@dataclass(slots=True)
class Node:
    """``real`` and ``hope`` are for the side that made the ``move``."""

    move: PackedMove
    real: int = 0
    hope: int = 0
    children: list["Node"] = field(default_factory=list)
    is_final: bool = False

    def best_child(self) -> "Node":
        return max(self.children, key=lambda child: child.real)

    def likeliest_child(self, target: float) -> "Node":
        return max(self.children, key=lambda child: child.chance(target))

    def chance(self, target: float) -> float:
        """That its side can reach the ``target``, whichever reply comes."""
        if not self.children:
            return _chance(self.real, self.real if self.is_final else self.hope, target)
        return math.prod(self._chance_after(reply, target) for reply in self.children)

    def _chance_after(self, reply: "Node", target: float) -> float:
        if reply.children:
            return max(answer.chance(target) for answer in reply.children)
        return _chance(-reply.real, -reply.real if reply.is_final else self.hope, target)

    def result(self) -> Result:
        node, line = self, [self.move]
        while node.children:
            node = node.best_child()
            line.append(node.move)
        return self.real, tuple(line)


def _chance(real: int, hope: int, target: float) -> float:
    """It falls evenly from the real value to the optimistic one."""
    return 1.0 if target <= real else max(hope - target, 0) / max(hope - real, 1)


class BStar(Deepening):
    """Each depth grows a new tree, with deeper probes and more effort."""

    def steps(self, context: Context) -> Iterator[None]:
        for depth in itertools.count(1):
            tree = _Tree(context, max(depth - HOST_PLIES, 0))
            tree.expand([tree.top])
            for phase in (tree.select, tree.verify) * (len(tree.top.children) > 1):
                for _ in range(depth - 1):
                    if not phase():
                        break
            publish(context, [child.result() for child in tree.ranked()], depth, tree.probe_depth)
            yield


class _Tree:
    def __init__(self, context: Context, probe_depth: int) -> None:
        self._context, self.probe_depth, self.top = context, probe_depth, Node(NO_MOVE)

    def ranked(self) -> list[Node]:
        return sorted(self.top.children, key=lambda child: -child.real)

    def select(self) -> bool:
        """Takes one step, unless no rival can hope to pass the best move."""
        best, *rivals = self.ranked()
        most = max(rival.hope for rival in rivals)
        return most > best.real and self._pursue([self.top], (most + best.real) / 2)

    def verify(self) -> bool:
        """Takes one step, unless the opponent cannot hope to refute the best move."""
        best, second, *_ = self.ranked()
        if not best.children and not best.is_final:
            self.expand([self.top, best])
            return True
        return self._pursue([self.top, best], 1 - second.real)

    def _pursue(self, line: list[Node], target: float) -> bool:
        """The mover follows its best chance of the ``target``, and the other its best move."""
        if max((at.chance(target) for at in line[-1].children), default=0) < LEAST_CHANCE:
            return False
        for is_hopeful in itertools.cycle((True, False)):
            if not (node := line[-1]).children:
                break
            line.append(node.likeliest_child(target) if is_hopeful else node.best_child())
        if line[-1].is_final:
            return False
        self.expand(line)
        return True

    def expand(self, line: list[Node]) -> None:
        context, leaf = self._context, line[-1]
        for node in line[1:]:
            context.path.push(node.move)
        leaf.children = [Node(move) for move in moves_at(context)]
        leaf.is_final = not leaf.children
        for child in leaf.children:
            self._start_probes(child)
        context.scheduler.wait()
        context.path.rewind()
        for node in reversed(line):
            if node.children:
                node.real = -node.best_child().real

    def _start_probes(self, node: Node) -> None:
        context, path = self._context, self._context.path
        context.scheduler.count_move()
        path.push(node.move)
        gives_check, node.hope = path.board.is_check(), -INFINITY

        def on_reply(result: Result) -> None:
            node.real = -result[0]
            node.hope = max(node.hope, node.real + CHECK_HOPE_CP * gives_check)

        def on_second_move(result: Result) -> None:
            node.hope = max(node.hope, result[0])

        start_probe(context, self.probe_depth, on_reply)
        if not gives_check:
            path.push(NO_MOVE)
            start_probe(context, self.probe_depth, on_second_move)
            path.pop()
        path.pop()
