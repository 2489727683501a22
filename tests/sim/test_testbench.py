"""The public testbench finds a design's faults, and says what they are."""

import re
import subprocess
import sys

import chess
import pytest

from bellrook.sim.testbench import MismatchError, check_moves, check_score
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
        else if (step == 0 ? position_valid : ADVANCE) step <= step == 4 ? 0 : step + 1;
    assign position_ready = step == 0, move_valid = step != 0, move_end = step == 4;
    assign move_origin = 0, move_promotion = 0, move_target = step == 1 ? 1 : step == 2 ? 8 : LAST;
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


@pytest.mark.parametrize(
    ("last", "advance", "status", "words"),
    [
        ("9", "move_ready", 0, ["PASS=1"]),
        ("18", "move_ready", 1, [CORNERED.fen(), "missing: a1b2", "extra: a1c3"]),
        ("9", "1", 1, [CORNERED.fen(), "withdrawn before it was taken"]),
    ],
    ids=["right", "a wrong move", "it does not wait"],
)
def test_the_manual_s_example_judges_another_design(tmp_path, icarus, last, advance, status, words):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/testbench.md").read_text(), re.S)[1]
    assert example.count("\n") <= 12
    (tmp_path / "mine.py").write_text(
        example.replace("rich_boards(100)", f"[{CORNERED.fen()!r}] * 9")
    )
    (tmp_path / "movegen.v").write_text(TOY.replace("LAST", last).replace("ADVANCE", advance))
    done = subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    assert [word for word in words if word not in done.stdout] == []
