"""What a match's results say about strength.

The two games of an opening are not independent, so the sample is the pair. A pair is a list of
one side's points, and has one entry if its other game was not played.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

Pairs = Sequence[Sequence[float]]

Z_95 = NormalDist().inv_cdf(0.975)

ELO_PER_LOGIT = 400 / math.log(10)

PRIOR_PAIRS = 2
"""Imagined pairs of the widest possible spread, so that a few like results prove little."""

SPRT_ERROR = 0.05
"""The chance of accepting either hypothesis when the other holds."""

SPRT_BOUND = math.log((1 - SPRT_ERROR) / SPRT_ERROR)


def _elo(score: float) -> float | None:
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def _score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def _mean(pairs: Pairs) -> float:
    return sum(map(sum, pairs)) / sum(map(len, pairs))


def _variance_of_mean(pairs: Pairs, widest: float) -> float:
    """``widest`` is the variance of a pair's score if pairs were only won 2-0 or lost 0-2."""
    mean, size = _mean(pairs), sum(map(len, pairs)) / len(pairs)
    squares = sum(((sum(pair) - mean * len(pair)) / size) ** 2 for pair in pairs)
    return (squares + PRIOR_PAIRS * widest) / (len(pairs) - 1 + PRIOR_PAIRS) / len(pairs)


@dataclass(frozen=True)
class Estimate:
    """An Elo difference and its 95% interval. None stands for a value without bound."""

    elo: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def error(self) -> float | None:
        return None if self.low is None or self.high is None else (self.high - self.low) / 2

    def figures(self) -> dict[str, float | None]:
        """By the keys of a JSON report."""
        return {
            "elo": self.elo,
            "elo_error": self.error,
            "elo_low": self.low,
            "elo_high": self.high,
        }

    def __str__(self) -> str:
        if self.elo is not None and self.low is not None and self.high is not None:
            return f"Elo {self.elo:+.0f} (95%: {self.low:+.0f} to {self.high:+.0f})"
        if self.low is not None:
            return f"Elo above {self.low:+.0f} (95%)"
        return "Elo unknown" if self.high is None else f"Elo below {self.high:+.0f} (95%)"


def estimate(pairs: Pairs) -> Estimate:
    """Wilson's interval, for as many coin tosses as would have the variance of these pairs."""
    if not pairs:
        return Estimate()
    mean = _mean(pairs)
    widest = mean * (1 - mean)
    tosses = widest / _variance_of_mean(pairs, widest) if widest else len(pairs)
    pull = Z_95**2 / tosses
    centre = (mean + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * widest + pull**2 / 4) / (1 + pull)
    low = _elo(centre - reach) if mean > 0 else None
    high = _elo(centre + reach) if mean < 1 else None
    return Estimate(_elo(mean), low, high)


@dataclass(frozen=True)
class Sprt:
    """A sequential test of H0, that the difference is ``elo0``, against H1, that it is ``elo1``."""

    elo0: float
    elo1: float

    def llr(self, pairs: Pairs) -> float:
        """The log-likelihood ratio of the whole pairs, whose mean is taken to be normal."""
        whole = [pair for pair in pairs if len(pair) == 2]
        if not whole:
            return 0.0
        score0, score1 = _score(self.elo0), _score(self.elo1)
        middle = (score0 + score1) / 2
        variance = _variance_of_mean(whole, middle * (1 - middle))
        return (score1 - score0) * (_mean(whole) - middle) / variance

    def accepted(self, pairs: Pairs) -> str | None:
        llr = self.llr(pairs)
        return None if abs(llr) < SPRT_BOUND else "H1" if llr > 0 else "H0"

    def verdict(self, pairs: Pairs) -> str:
        accepted = self.accepted(pairs)
        outcome = f"{accepted} accepted" if accepted else "undecided"
        return f"SPRT of H0 {self.elo0:+g} against H1 {self.elo1:+g}: {outcome}"

    def figures(self, pairs: Pairs) -> dict[str, Any]:
        return asdict(self) | {"llr": self.llr(pairs), "accepted": self.accepted(pairs)}
