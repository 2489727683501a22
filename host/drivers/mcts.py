"""Monte Carlo tree search, with short searches on the chip in place of random games."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from bellrook.hdl.rules.encoding import MAX_STATIC
from bellrook.host.scheduling.worker import Result
from bellrook.host.tables.packed_move import NO_MOVE, PackedMove

from .best_first import moves_at, publish, start_probe
from .context import Context
from .deepening import Deepening
from .root_search import search_for_fallback

LEAF_DEPTH = 4
"""Of each leaf's search. Less would leave the chip waiting for the host."""

FIRST_PLAYOUTS, GROWTH = 8, 1.7
"""Those of depth 1. Each further depth takes so many times as long, much as with alpha-beta."""

EXPLORATION = 0.15
CENTIPAWNS_FOR_ODDS = 245

MOST_NODES = 1_000_000
"""Beyond so many the tree grows no more, so that its memory is bounded."""


@dataclass(slots=True)
class Node:
    """Its figures are for the side that made the ``move``.

    points, visits
        A visit counts at once, as a loss, until its score comes. So the others go elsewhere.
    mate
        Its score, once that is known to be a mate.
    reply
        The best that its own search found, which is tried first.
    """

    move: PackedMove
    points: float = 0.0
    visits: int = 0
    mate: int | None = None
    reply: PackedMove = NO_MOVE
    children: list["Node"] = field(default_factory=list)
    untried: list[PackedMove] | None = None

    def appeal(self, parents_visits: int) -> float:
        """UCB1: its mean, and more the less is known of it."""
        if self.mate is not None:
            return self.mate
        return self.points / self.visits + EXPLORATION * math.sqrt(
            math.log(parents_visits) / self.visits
        )

    def may_widen(self) -> bool:
        """A mean over all replies would count on blunders, so they are let in slowly."""
        all_are_mated = all(child.mate for child in self.children)
        return all_are_mated or (len(self.children) + 1) ** 2 <= self.visits

    def rank_key(self) -> tuple[int, int, float]:
        return self.mate or 0, self.visits, self.points

    def result(self) -> Result:
        node, line = self, [self.move]
        while node.children and self.mate is None:
            node = max(node.children, key=Node.rank_key)
            line.append(node.move)
        share = min(max(self.points / self.visits, 1e-4), 1 - 1e-4)
        return self.mate or round(CENTIPAWNS_FOR_ODDS * math.log(share / (1 - share))), tuple(line)


class Mcts(Deepening):
    """Playouts are started as cores come free, so none waits for a batch to end."""

    def steps(self, context: Context) -> Iterator[None]:
        search_for_fallback(context)
        tree = _Tree(context)
        least = len(context.root.candidates(0))
        for depth in itertools.count(1):
            is_open = tree.top.mate is None
            wanted = least + is_open * round(FIRST_PLAYOUTS * GROWTH ** (depth - 1))
            for _ in range(wanted - tree.top.visits):
                tree.play_out()
            context.scheduler.wait()
            best_first = sorted(tree.top.children, key=Node.rank_key, reverse=True)
            if any(child.points > child.visits / 2 for child in best_first):
                # A stalemate is scored at once, and so gains visits while better moves wait.
                best_first.sort(key=lambda child: child.move in context.root.stalemates)
            publish(context, [child.result() for child in best_first], depth, LEAF_DEPTH)
            yield


class _Tree:
    def __init__(self, context: Context) -> None:
        self._context, self.top, self._size = context, Node(NO_MOVE), 0

    def play_out(self) -> None:
        context, path, line = self._context, self._context.path, [self.top]
        while (node := line[-1]) is self.top or (node.visits and node.mate is None):
            if node.untried is None and self._size < MOST_NODES:
                node.untried = moves_at(context, node.reply)[::-1]
            if node.untried and (node is self.top or node.may_widen()):
                self._size += 1
                node.children.append(child := Node(node.untried.pop()))
            elif node.children:
                child = max(node.children, key=lambda each: each.appeal(node.visits))
            else:
                break
            context.scheduler.count_move()
            path.push(child.move)
            line.append(child)
        for each in line:
            each.visits += 1
        if node.mate:
            _back_up(line, node.mate)
        else:
            start_probe(context, LEAF_DEPTH, partial(_score_leaf, line))
        path.rewind()


def _score_leaf(line: list[Node], result: Result) -> None:
    score, replies = result
    line[-1].reply = replies[0] if replies else NO_MOVE
    _back_up(line, -score)


def _back_up(line: list[Node], score: int) -> None:
    """One mating reply decides a node, and so does a mate after every reply."""
    if abs(score) >= MAX_STATIC:
        line[-1].mate = score
    points = (1 + math.tanh(score / CENTIPAWNS_FOR_ODDS / 2)) / 2
    for node in reversed(line):
        node.points, points = node.points + points, 1 - points
        if node.children:
            best = max(child.mate or 0 for child in node.children)
            if best > 0 or (best < 0 and not node.untried):
                node.mate = -best
