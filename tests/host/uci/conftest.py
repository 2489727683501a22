import re

import pytest

from gui import Gui


@pytest.fixture(scope="session")
def shared_gui():
    """One process serves most tests, as each start costs a second."""
    with Gui("--device", "twin") as gui:
        gui.send("uci")
        declared = re.findall(
            r"option name (.*) type \w+ default (\S+)", "\n".join(gui.until("uciok"))
        )
        yield gui, [f"setoption name {name} value {value}" for name, value in declared]


@pytest.fixture
def gui(shared_gui):
    gui, defaults = shared_gui
    gui.ready("stop", *defaults, "ucinewgame", "position startpos")
    return gui
