"""A preset that the gateware or the twin has no room for is refused."""

from dataclasses import replace

import pytest

from bellrook.hdl.presets import DEFAULT
from bellrook.hdl.spec.evaluators import CLASSIC
from bellrook.hdl.spec.techniques import PLAIN
from bellrook.host import ChipError


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ("name", "x" * 16, ["", "x" * 17, "échecs", "a\n", None]),
        ("cores", 255, [0, 256, "2", 1.5]),
        ("stack_plies", 32, [1, 4, 48, 128]),
        ("slots", 2, [0, 1, 12, 512]),
        ("table_bits", 14, [0, 15]),
        ("check_bits", 0, [-1, 33]),
        ("shared_bits", 29, [8, 30]),
        ("evaluator", CLASSIC, ["classic", None]),
        ("techniques", PLAIN, ["pvs", None]),
        ("chess960", False, ["no"]),
    ],
)
def test_each_field_has_its_limits(field, good, bad):
    assert getattr(replace(DEFAULT, **{field: good}), field) == good
    for value in bad:
        with pytest.raises(ChipError, match=f"{field}.* must"):
            replace(DEFAULT, **{field: value})
