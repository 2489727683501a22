"""How to open an engine, in a form that can be sent to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bellrook.hdl.errors import ChipError
from bellrook.hdl.progress import Progress, silent
from bellrook.hdl.spec.evaluators import CLASSIC
from bellrook.hdl.weights.weights import Weights
from bellrook.host.devices.connect import IN_SOFTWARE, MODEL, device_names
from bellrook.host.engine import Engine, chosen_weights, open_with


@dataclass(frozen=True)
class Recipe:
    """The arguments of ``open_device``.

    With no ``devices``, each process uses its own ``BELLROOK_DEVICE``, or else ``default_device``.
    """

    devices: Sequence[str] = ()
    preset: str | None = None
    weights: Weights | None = None
    evaluator: str | None = None
    neurons: int | None = None
    threads: int = 1
    syzygy: str = ""
    default_device: str = "sim"

    @classmethod
    def of(
        cls,
        devices: Sequence[str] | None,
        preset: str | None,
        weights: str = "default",
        evaluator: str | None = None,
        neurons: int | None = None,
        threads: int = 1,
        syzygy: str = "",
        historical: bool = False,
        default_device: str = "sim",
    ) -> "Recipe":
        """A file of ``weights`` is read now, so that no other computer need have it.

        For the ``historical`` machines it has the classic evaluator, if there is a choice, as their
        terms are its.
        """
        chosen = chosen_weights(weights)
        recipe = cls(
            devices or (), preset, chosen, evaluator, neurons, threads, syzygy, default_device
        )
        if historical and not (evaluator or neurons) and all(map(_is_virtual, recipe.names())):
            return replace(recipe, weights=None, evaluator=CLASSIC.kind)
        return recipe

    def names(self) -> list[str]:
        """The devices that this process would open."""
        return device_names(self.devices, self.default_device)

    def for_workers(self, count: int) -> list["Recipe"]:
        """On one machine. A board can serve only one process."""
        names = self.names()
        if all(map(_is_virtual, names)):
            return [self] * count
        if len(names) != count:
            raise ChipError(f"{count} workers need a board each; give --device {count} times")
        return [replace(self, devices=[name]) for name in names]

    def open(self, progress: Progress = silent) -> Engine:
        chip = self.preset, self.weights, self.evaluator, self.neurons
        engine = open_with(self.names(), *chip, self.threads, progress)
        try:
            engine.set_tablebases(self.syzygy)
        except BaseException:
            engine.close()
            raise
        return engine


def _is_virtual(name: str) -> bool:
    return name in IN_SOFTWARE or name.startswith(MODEL)
