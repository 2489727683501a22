"""The weights that come with Bellrook."""

import json
from dataclasses import replace
from pathlib import Path

from bellrook.hdl.errors import ChipError
from bellrook.hdl.rules.encoding import PIECES, Piece
from bellrook.hdl.spec.evaluators import EvaluatorSpec
from bellrook.hdl.spec.network import NARROW

from .weights import Pair, Weights

FOLDER = Path(__file__).parent


def _tuned(name: str) -> Weights:
    """Written by ``bellrook tune`` or ``train``; the manual has the commands."""
    return Weights.from_document(json.loads((FOLDER / f"{name}.json").read_text()))


def _flat(*values: int) -> dict[Piece, Pair]:
    return {piece: (value, value) for piece, value in zip(PIECES[:-1], values, strict=True)}


CLASSIC_WEIGHTS = _tuned("default")

NETWORKS = {
    int(path.stem.removeprefix("network-")): _tuned(path.stem)
    for path in FOLDER.glob("network-*.json")
}
"""By their widths."""

NAMED_WEIGHTS = {
    "default": CLASSIC_WEIGHTS,
    "network": replace(NETWORKS[max(NETWORKS)], any_width=True),
    "pieces": _tuned("pieces"),
    "material": Weights(_flat(100, 300, 300, 500, 900)),
    # Claude Shannon, "Programming a Computer for Playing Chess", 1950.
    "shannon": Weights(
        _flat(100, 300, 300, 500, 900),
        terms={
            "mobility": (10, 10),
            **dict.fromkeys(("doubled", "backward", "isolated"), (-50, -50)),
        },
    ),
}


def named_weights(name: str) -> Weights:
    if name not in NAMED_WEIGHTS:
        raise ChipError(f"there are no weights {name!r}; use one of {', '.join(NAMED_WEIGHTS)}")
    return NAMED_WEIGHTS[name]


def weights_on(evaluator: EvaluatorSpec, neurons: int, chosen: Weights | None = None) -> Weights:
    """What such a chip is to hold: the ``chosen`` weights, or else those that were made for it."""
    weights = chosen or NAMED_WEIGHTS[evaluator.default_weights]
    if weights.any_width:
        weights = NETWORKS[max((at for at in NETWORKS if at <= neurons), default=NARROW)]
    return weights.limited_to(evaluator.terms, neurons)
