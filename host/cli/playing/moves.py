"""``bellrook moves``"""

from bellrook.host.cli import options
from bellrook.host.cli.console import print_json, say


def command(
    position: options.PositionWords = None,
    played: options.MovesOption = "",
    chess960: options.Chess960Option = False,
    device: options.DeviceOption = None,
    preset: options.PresetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List the legal moves, in the order in which the chip finds them."""
    board = options.board_from(position, played, chess960)
    with options.engine_from(device, preset) as engine:
        found = engine.legal_moves(board)
    if as_json:
        print_json(moves=[move.uci() for move in found])
        return
    for move in found:
        say(f"{move.uci():<6} {board.san(move)}")
    if not found:
        say(f"no move: {'checkmate' if board.is_check() else 'stalemate'}")
