"""``bellrook eval``"""

import chess

from bellrook.host.cli import options
from bellrook.host.cli.console import print_json, print_table, say


def _rank(board: chess.Board, values: dict[str, int], rank: int) -> list[str]:
    squares = (chess.square(file, rank) for file in range(8))
    return [
        f"{board.piece_at(at) or '.'}{values.get(chess.square_name(at), ''):>5}" for at in squares
    ]


def command(
    position: options.PositionWords = None,
    moves: options.MovesOption = "",
    chess960: options.Chess960Option = False,
    weights: options.WeightsOption = "default",
    evaluator: options.EvaluatorOption = None,
    neurons: options.NeuronsOption = None,
    device: options.DeviceOption = None,
    preset: options.PresetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show the chip's static score, term by term, in centipawns for the side to move."""
    board = options.board_from(position, moves, chess960)
    with options.engine_from(device, preset, weights, evaluator, neurons) as engine:
        evaluation = engine.evaluate(board)
    if as_json:
        print_json(score=evaluation.score, terms=evaluation.terms, men=evaluation.men)
    else:
        rows = [*evaluation.terms.items(), ("score", evaluation.score)]
        print_table([(name, f"{value:+}") for name, value in rows])
        if evaluation.men:
            say()
            say("The value of each piece to its side:")
            print_table([_rank(board, evaluation.men, rank) for rank in reversed(range(8))])
