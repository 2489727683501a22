"""``bellrook verilog``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from bellrook.boards.catalog import find_preset
from bellrook.host.cli import options
from bellrook.host.cli.console import print_json, say, spinner
from bellrook.host.formats.files import is_special, replacing


def command(
    output: Annotated[Path, Option("--output", metavar="FILE", help="The file to write.")],
    preset: options.PresetOption = None,
    evaluator: options.EvaluatorOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Write the chip as Verilog, with the top module bellrook."""
    from bellrook.hdl.chip import Chip  # Kept off the start-up path of the other commands.
    from bellrook.hdl.toolchain.export import to_verilog

    size = find_preset(preset, evaluator)
    with replacing(output) as file, spinner() as progress:
        progress("translating the chip to Verilog")
        file.write(to_verilog(Chip(size.self_contained()), "bellrook"))
    if as_json:
        print_json(output=str(output), preset=size.name)
    elif not is_special(output):
        say(f"wrote {output}")
