"""The public testbench finds a design's faults, and says what they are."""

import re
import subprocess
import sys
from pathlib import Path

import chess
import pytest

from bellrook.sim.testbench import MismatchError, check_moves, check_score, simulate
from simulate import ROOT

CORNERED = chess.Board("k7/8/8/8/8/8/8/K7 w - - 0 1")

# It knows one position, and has none of the optional ports.
TOY = """
module bellrook_movegen (
    input clk, reset, position_valid, position_black, position_passant, move_ready,
    input [255:0] position_squares, input [3:0] position_rights, input [2:0] position_passant_file,
    output position_ready, move_valid, move_end,
    output [5:0] move_origin, move_target, output [2:0] move_promotion
);
    reg [2:0] step;
    always @(posedge clk)
        if (reset) step <= 0;
        else if (step == 0 ? position_valid : move_ready) step <= step == 4 ? 0 : step + 1;
    assign position_ready = READY, move_valid = step != 0, move_end = step == 4;
    assign move_origin = 0, move_promotion = 0, move_target = step == 1 ? 1 : step == 2 ? 8 : 9;
endmodule
"""

SHELL = """
module shell (
    input clk, reset, position_valid, position_ready, move_valid, move_ready, move_end, in_check,
    input score_valid, score_ready, input [15:0] score,
    input [5:0] move_origin, move_target, input [2:0] move_promotion,
    input position_black, after_black, position_passant, after_passant,
    input position_chess960, after_chess960, input [11:0] position_rook_files, after_rook_files,
    input [255:0] position_squares, after_squares, input [3:0] position_rights, after_rights,
    input [2:0] position_passant_file, after_passant_file
);
endmodule
"""


@pytest.mark.parametrize(
    ("moves", "faults"),
    [
        ("a1a2 a1b1 a1c3", "missing: a1b2\nextra: a1c3"),
        ("a1a2 a1b1 a1b2 a1b1", "given twice: a1b1"),
        (
            "a1b1 a1a2 a1b2",
            "given in the order: a1b1 a1a2 a1b2\nbut due in the order: a1b2 a1a2 a1b1",
        ),
    ],
)
def test_the_scoreboard_gives_the_position_and_the_moves_at_fault(moves, faults):
    with pytest.raises(MismatchError) as caught:
        check_moves(CORNERED, moves.split(), ordered=True)
    assert str(caught.value) == f"in {CORNERED.fen()}\n{CORNERED}\n{faults}"


def test_a_wrong_score_is_given_with_the_right_one():
    with pytest.raises(MismatchError, match=r"the score is 499, not 500 \(pieces \+500\)"):
        check_score(chess.Board("k7/8/8/8/8/8/8/KR6 w - -"), 499, "material")


def test_each_faulty_design_is_caught_and_each_sound_one_passes(tmp_path, icarus):
    """They are modelled in Python, behind a module that has the ports alone."""
    (tmp_path / "shell.v").write_text(SHELL)
    simulate(Path(__file__).with_name("bench_testbench.py"), tmp_path / "shell.v", top="shell")


@pytest.mark.parametrize(
    ("ready", "status", "words"),
    [("step == 0", 0, ["PASS=1"]), ("1'bz", 1, [CORNERED.fen(), "position_ready is Z"])],
    ids=["right", "an output is not driven"],
)
def test_the_manual_s_example_judges_another_design(tmp_path, icarus, ready, status, words):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/testbench.md").read_text(), re.S)[1]
    assert example.count("\n") <= 12
    (tmp_path / "mine.py").write_text(
        example.replace("rich_boards(100)", f"[{CORNERED.fen()!r}] * 9")
    )
    (tmp_path / "movegen.v").write_text(TOY.replace("READY", ready))
    done = subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    assert [word for word in words if word not in done.stdout] == []
