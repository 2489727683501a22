"""The worth of many changes from one run.

In each pair of games, one side has a random half of the changes and the other side has the rest. A
logistic regression then shares the results out among the changes. Every game tells of each change.
"""

from collections.abc import Collection, Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bellrook.hdl.errors import ChipError
from bellrook.host.batch.elo import ELO_PER_LOGIT, PRIOR_PAIRS, Z_95, Estimate

from .experiment import Experiment
from .settings import Settings, find_switches, listed, read_assignment, spelled

PRIOR_ELO = 1000
"""The spread of worths that is expected beforehand. It keeps a fit to a few games finite."""

NEWTON_STEPS = 25


class Factor(NamedTuple):
    """A switch, which is on or off; or a constant, which has this ``value`` or its usual one."""

    name: str
    value: int | None = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{spelled(self.name)}={self.value}"

    def applied(self, settings: Settings, is_on: bool) -> Settings:
        if self.value is None:
            return settings.with_switch(self.name, is_on)
        return settings.with_constants({self.name: self.value}) if is_on else settings


def read_factors(texts: Iterable[str], working: Collection[str]) -> list[Factor]:
    """Each entry is one of the ``working`` switches, or ``all``, or a constant's ``NAME=VALUE``."""
    factors: dict[str, Factor] = {}
    for text in listed(texts):
        if "=" not in text:
            factors |= {name: Factor(name) for name in find_switches(text, working)}
            continue
        factor = Factor(*read_assignment(text))
        if factors.setdefault(factor.name, factor) != factor:
            raise ChipError(
                f"a study tries one value of {spelled(factor.name)}; for more, --tune it"
            )
    return list(factors.values())


class Study(Experiment):
    def __init__(self, base: Settings, factors: Sequence[Factor], seed: int) -> None:
        super().__init__(base)
        self._factors, self._seed = factors, seed

    def design(self) -> dict[str, Any]:
        return {"study": list(map(str, self._factors))}

    def _ours_has(self, number: int) -> list[bool]:
        random = Random(f"half {self._seed} {number}")
        return [random.random() < 0.5 for _ in self._factors]

    def sides(self, number: int) -> tuple[Settings, Settings]:
        ours = theirs = self.base
        for factor, is_ours in zip(self._factors, self._ours_has(number), strict=True):
            ours, theirs = factor.applied(ours, is_ours), factor.applied(theirs, not is_ours)
        return ours, theirs

    def worths(self) -> dict[str, Estimate]:
        """The Elo by which each factor makes a side stronger, on average over the other factors."""
        names = list(map(str, self._factors))
        if not self.pairs:
            return dict.fromkeys(names, Estimate())
        signs = np.where([self._ours_has(number) for number in range(len(self.pairs))], 1.0, -1.0)
        scores = np.mean(self.pairs, axis=1)
        prior = np.eye(len(names)) * (ELO_PER_LOGIT / PRIOR_ELO) ** 2

        logits = np.zeros(len(names))
        for _ in range(NEWTON_STEPS):
            expected = (1 + np.tanh(signs @ logits / 2)) / 2
            widest = expected * (1 - expected)
            covariance = np.linalg.inv(signs.T * widest @ signs + prior)
            logits += covariance @ (signs.T @ (scores - expected) - prior @ logits)

        # The regression takes a pair for one toss of a coin, and its score varies less than that.
        freedom = max(len(scores) - len(names), 0)
        spread = np.sum((scores - expected) ** 2) / np.mean(widest)
        dispersion = (spread + PRIOR_PAIRS) / (freedom + PRIOR_PAIRS)
        elos = (ELO_PER_LOGIT * logits).tolist()
        errors = (Z_95 * ELO_PER_LOGIT * np.sqrt(dispersion * np.diag(covariance))).tolist()
        return {
            name: Estimate(elo, elo - error, elo + error)
            for name, elo, error in zip(names, elos, errors, strict=True)
        }

    def __str__(self) -> str:
        return ", ".join(f"{name} {worth.elo or 0:+.0f}" for name, worth in self.worths().items())

    def conclusion(self) -> list[str]:
        worths = self.worths()
        width = max(map(len, worths))
        return [f"{name:{width}}  {worth}" for name, worth in worths.items()]

    def figures(self) -> dict[str, Any]:
        study = {name: worth.figures() for name, worth in self.worths().items()}
        return super().figures() | {"study": study}
