"""``bellrook train``: its positions, its arithmetic and its fit."""

import chess
import numpy as np
import pytest

from bellrook.hdl.progress import silent
from bellrook.host import ChipError, open_device
from bellrook.host.batch.executor import Alone
from bellrook.host.formats.weight_files import find_weights
from bellrook.host.training import labellers
from bellrook.host.training.fit import LABEL_UNIT_CP
from bellrook.host.training.games import Labeller
from bellrook.host.training.nnue.data import FORMAT, rounds
from bellrook.host.training.nnue.trainer import HELD_OUT_EVERY, Trainer
from bellrook.host.training.position_file import cached_path, open_positions
from bellrook.sim.reference.evaluation import evaluate
from bellrook.sim.testbench.scoreboard import reference_of
from bellrook.sim.twin import playout, search
from commands import bellrook

pytestmark = pytest.mark.xdist_group("train")

POSITIONS = 120_000
"""Enough for several games to be held out, as the loss on a single one is a matter of luck."""


def judged(board):
    """For the mover: material, and a liking for bishops in pairs, which no square's value holds."""

    def value(side):
        counts = [board.pieces_mask(kind, side).bit_count() for kind in range(1, 6)]
        return np.dot(counts, [100, 300, 300, 500, 900]) + 150 * (counts[2] > 1)

    return int(value(board.turn) - value(not board.turn))


class Judge(Labeller):
    """Each line is one move, with the exact score of the position that it reaches."""

    name, depth = "judge", 1

    def __init__(self, patience=10**9):
        self.patience = patience

    def new_game(self):
        self.patience -= 1
        if self.patience < 0:
            raise KeyboardInterrupt

    def close(self):
        pass

    def judge(self, board):
        raise AssertionError("`train` asks for lines")

    def lines(self, board, count):
        assert board.is_valid()
        lines = []
        for move in list(board.legal_moves)[::3]:
            board.push(move)
            lines.append((-judged(board), [move.uci()]))
            board.pop()
        return lines


def board_of(sample):
    *pieces, own = sample["bitboards"].tolist()
    board = chess.Board(None)
    board.turn = not sample["black"]
    for kind, bitboard in enumerate(pieces, 1):
        for square in chess.SquareSet(bitboard):
            board.set_piece_at(square, chess.Piece(kind, board.turn == own >> square & 1))
    return board


def opened(path):
    return open_positions(path, FORMAT, FORMAT.header(Judge(), 1), silent)


def filled(path, wanted, labeller):
    with opened(path) as file:
        file.fill(
            wanted,
            lambda first: rounds(labeller.name, Alone(labeller), find_weights("network"), 1, first),
            lambda count: None,
        )
        return file.read(0, wanted)


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    path = tmp_path_factory.mktemp("train") / "positions"
    return path, filled(path, POSITIONS, Judge())


def trained(path, epochs, stop_after=None):
    with opened(path) as file:
        trainer, done = Trainer(file, POSITIONS, epochs, 1), []
        for epoch in trainer.run(silent):
            done.append(epoch)
            if epoch.number == stop_after:
                break
        return trainer.weights(), done


def test_each_position_is_legal_out_of_check_and_has_its_own_score(kept):
    for sample in kept[1][::20]:
        board = board_of(sample)
        assert board.is_valid() and not board.is_check(), board.fen()
        assert sample["score"] == judged(board), board.fen()


def test_interrupted_games_go_on_to_the_same_positions(kept, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        filled(tmp_path / "positions", POSITIONS, Judge(patience=2))
    assert filled(tmp_path / "positions", 5000, Judge()).tobytes() == kept[1][:5000].tobytes()


def test_a_labeller_without_lines_is_named(tmp_path):
    mute = Judge()
    mute.lines = lambda board, count: [(0, ["a1a1"])]
    with pytest.raises(ChipError, match="'judge' gives no legal line"):
        filled(tmp_path / "positions", 1, mute)


def test_the_loss_falls_and_is_that_of_the_chips_own_arithmetic(kept, monkeypatch):
    weights, epochs = trained(kept[0], 60)
    assert epochs[-1].held_out_loss < epochs[0].held_out_loss / 3

    def chance(score):
        return 1 / (1 + np.exp(-score / LABEL_UNIT_CP))

    held = kept[1][kept[1]["game"] % HELD_OUT_EVERY == 0]
    positions = [reference_of(board_of(sample)) for sample in held]
    for rule in "is_drawn", "mating_bonus":  # The fit knows no ending by rule.
        monkeypatch.setattr(f"bellrook.sim.reference.network.{rule}", lambda _: 0)
    scores = np.array([sum(evaluate(at, weights).values()) for at in positions])
    loss = np.mean((chance(scores) - chance(held["score"])) ** 2)
    assert (len(held), loss) == (epochs[-1].held_out, pytest.approx(epochs[-1].held_out_loss, 0.1))


def test_held_out_games_do_not_shape_the_network(kept, tmp_path):
    path, samples = kept[0], kept[1].copy()
    samples["score"][samples["game"] % HELD_OUT_EVERY == 0] *= -1
    header = path.read_bytes().partition(b"\n")[0] + b"\n"
    (tmp_path / "spoilt").write_bytes(header + samples.tobytes())
    (honest, [fair]), (same, [unfair]) = trained(path, 1), trained(tmp_path / "spoilt", 1)
    assert honest == same and unfair.held_out_loss > fair.held_out_loss


def test_an_interrupted_fit_goes_on_to_the_same_network(kept):
    whole, _ = trained(kept[0], 3)
    trained(kept[0], 3, stop_after=2)
    resumed, epochs = trained(kept[0], 3)
    assert (resumed, [epoch.number for epoch in epochs]) == (whole, [3])


def test_a_fit_does_not_go_on_from_that_of_other_positions(kept, tmp_path):
    samples = kept[1].copy()
    samples["score"][-1] += 1 if samples["score"][-1] < 0 else -1
    (tmp_path / "other").write_bytes(FORMAT.header(Judge(), 1) + samples.tobytes())
    trained(kept[0], 2, stop_after=1)
    assert [epoch.number for epoch in trained(tmp_path / "other", 2)[1]] == [1, 2]
    assert [epoch.number for epoch in trained(kept[0], 2)[1]] == [2]


def test_positions_are_kept_by_the_weights_that_played_them_and_the_labeller_s_build(tmp_path):
    network, shannon = (
        FORMAT.header(Judge(), 1, find_weights(at)) for at in ("network", "shannon")
    )
    rebuilt = Judge()
    rebuilt.program = "another build"
    keys = (network, Judge()), (shannon, Judge()), (network, rebuilt)
    assert len({cached_path(*key) for key in keys}) == len(keys)
    (tmp_path / "data").write_bytes(network)
    with pytest.raises(ChipError, match="made with the weights"):
        with open_positions(tmp_path / "data", FORMAT, shannon, silent):
            pass


def test_the_command_writes_a_network_that_the_chip_loads(kept, tmp_path, monkeypatch):
    monkeypatch.setattr(labellers, "open_labeller", lambda *_: Judge(patience=0))
    output = tmp_path / "mine.json"
    train = "train", "--positions", POSITIONS, "--epochs", 2, "--data", kept[0], "--output", output
    report = bellrook(*train, "--json").json
    assert report["trained"] + report["held_out"] == POSITIONS and report["held_out_loss"] > 0
    with open_device("twin", weights=output) as engine:
        expected = evaluate(reference_of(chess.Board()), find_weights(output))
        assert engine.evaluate().terms == expected
    bellrook(*train).refused("exists", "--force")
    bellrook("tune", "--data", kept[0], "--output", tmp_path / "w").refused("`bellrook tune`")


def test_self_play_gives_lines_with_scores():
    labeller = labellers.open_labeller("twin", find_weights("network"), 2, silent)
    lines = labeller.lines(chess.Board("4k3/8/8/3q4/4P3/8/P7/4K3 w - - 0 1"), 3)
    labeller.close()
    assert [moves[0] == "e4d5" for _, moves in lines] == [True, False, False]
    assert lines[0][0] > 0 > lines[1][0]


def test_playouts_do_not_call_the_twins_entry_points():
    """Those may have come from the cache, and then cannot be compiled into other code."""
    called = {id(value) for value in vars(playout).values()}
    assert not called & {id(search.advance), id(search.prepare)}
