"""The evaluators that a chip may have, as the gateware, the twin and the host all see them."""

from dataclasses import dataclass, replace

from .network import NetworkRegister
from .pages import PAGE_REGISTERS, Page
from .terms import PHASES, TERMS


@dataclass(frozen=True)
class EvaluatorSpec:
    """
    kind
        Names the gateware that scores.
    layout
        The version of its registers, which a chip states in the handshake.
    terms
        What it adds to the fast score. It ignores the weights of any other terms.
    default_weights
        The name of the set that was tuned for it.
    lazy_margin
        Centipawns. The slow score is skipped if the fast score is further than this from the
        window. With None, it never is.
    """

    kind: str
    layout: int
    terms: tuple[str, ...]
    default_weights: str
    lazy_margin: int | None = 280

    @property
    def refines(self) -> bool:
        """Whether it has a slow score to add to its fast one."""
        return bool(self.terms)

    @property
    def pages(self) -> dict[Page, int]:
        """How many registers it has in each page."""
        tables = dict.fromkeys((Page.PIECE_ENDGAME, Page.PIECE_SLOPE), PAGE_REGISTERS)
        if self == NETWORK:
            return tables | {Page.NETWORK: len(NetworkRegister)}
        return tables | {Page.TERMS: PHASES * len(self.terms)}


CLASSIC = EvaluatorSpec("classic", layout=1, terms=TERMS, default_weights="default")
PIECES_ONLY = replace(CLASSIC, terms=(), default_weights="pieces")
NETWORK = EvaluatorSpec(
    "network", layout=3, terms=("network", "ending"), default_weights="network", lazy_margin=None
)

EVALUATORS = CLASSIC, PIECES_ONLY, NETWORK
"""All that a host can drive."""

WHOLE_EVALUATORS = {spec.kind: spec for spec in (NETWORK, CLASSIC)}
"""Those between which a user may choose."""
