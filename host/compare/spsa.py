"""Tunes constants by SPSA: simultaneous perturbation stochastic approximation.

In each pair of games, one side has every constant moved a step up or down at random, and the other
side has the opposite steps. The constants then move a little towards the side that won.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellrook.hdl.spec.constants import TUNABLE

from .experiment import Experiment
from .settings import Settings, spelled

STEPS_IN_RANGE = 8
"""A step is this part of its constant's range, and at least 1."""

FIRST_GAIN, GAIN_PAIRS, GAIN_DECAY = 0.05, 300, 0.602
"""A net win moves a constant by so many steps at first. The gain falls by Spall's usual power.

It does not depend on the length of the run, so a finished run can be given more games.
"""

ROUND_PAIRS = 32
"""So many pairs step from the same values, and so can be played at once."""


class Tuning(Experiment):
    """The ``names`` are fields of ``Constants``, which start from their values in ``base``."""

    def __init__(self, base: Settings, names: Sequence[str], seed: int) -> None:
        super().__init__(base)
        self._names, self._seed = names, seed
        self._lowest = np.array([TUNABLE[name].lowest for name in names])
        self._highest = np.array([TUNABLE[name].highest for name in names])
        self._steps = np.maximum((self._highest - self._lowest) / STEPS_IN_RANGE, 1)
        # At the start, and after each pair.
        self._values = [np.array([getattr(base.constants, name) for name in names], float)]

    def design(self) -> dict[str, Any]:
        return {"tune": self._names}

    def _perturbation(self, number: int) -> NDArray[Any]:
        random = Random(f"perturbation {self._seed} {number}")
        return np.array([step * random.choice((-1, 1)) for step in self._steps])

    def sides(self, number: int) -> tuple[Settings, Settings]:
        """A value between two whole numbers is rounded at random, so that no fraction is lost."""
        random = Random(f"rounding {self._seed} {number}")
        centre = self._values[number - number % ROUND_PAIRS] + [
            random.random() for _ in self._names
        ]
        perturbation = self._perturbation(number)
        ours, theirs = (self._whole(np.floor(centre + sign * perturbation)) for sign in (1, -1))
        return self.base.with_constants(ours), self.base.with_constants(theirs)

    def _whole(self, values: NDArray[Any]) -> dict[str, int]:
        within = np.clip(values, self._lowest, self._highest).round().astype(int)
        return dict(zip(self._names, within.tolist(), strict=True))

    def planned(self, wanted: int) -> int:
        return min(wanted, (len(self.pairs) // ROUND_PAIRS + 1) * ROUND_PAIRS)

    def add(self, points: list[float]) -> None:
        number, net_wins = len(self.pairs), 2 * sum(points) - len(points)
        gain = FIRST_GAIN / (1 + number / GAIN_PAIRS) ** GAIN_DECAY
        moved = self._values[-1] + gain * net_wins * self._perturbation(number)
        self._values.append(np.clip(moved, self._lowest, self._highest))
        super().add(points)

    def tuned(self) -> dict[str, int]:
        """The mean over the later half of the run, which wanders less than the last values do."""
        return self._whole(np.mean(self._values[len(self._values) // 2 :], axis=0))

    def __str__(self) -> str:
        return ",".join(f"{spelled(name)}={value}" for name, value in self.tuned().items())

    def conclusion(self) -> list[str]:
        return [f"tuned: {self}", "Check what these values gain with --set and another --seed."]

    def figures(self) -> dict[str, Any]:
        tuned = {spelled(name): value for name, value in self.tuned().items()}
        return super().figures() | {"tuned": tuned}
