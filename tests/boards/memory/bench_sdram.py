"""The SDRAM controller's Verilog, from power-up, against a model that minds every rule."""

import cocotb
from cocotb.triggers import FallingEdge, Timer

from bellrook.boards.memory.sdram import ADDRESS_BITS
from bellrook.boards.memory.timing import WORD_BITS
from bellrook.hdl.table.port import MemoryPort
from benchlib import drive, setting, start
from designs import SDRAM_HZ
from memory_traffic import OUTPUTS, Traffic
from sdram_model import Sdram

REQUEST = MemoryPort(ADDRESS_BITS, WORD_BITS).create().request.payload.shape()


@cocotb.test(timeout_time=10, timeout_unit="ms")
async def every_read_gives_the_last_write_and_no_rule_is_broken(dut):
    sdram, traffic = Sdram(SDRAM_HZ), Traffic()
    await start(dut, "port__request__valid", "port__request__payload", "pins__sensed")
    while traffic.replies < 10 * int(setting("positions")):
        request = traffic.offer()
        payload = REQUEST.const(request or {}).as_bits()
        drive(dut, port__request__valid=request is not None, port__request__payload=payload)
        dut.pins__sensed.value = sdram.sensed
        await Timer(1, "ns")
        if request and dut.port__request__ready.value:
            traffic.taken(request)
        if dut.port__reply__valid.value:
            traffic.replied(int(dut.port__reply__payload.value))
        pins = {name: int(getattr(dut, f"pins__{name}").value) for name in OUTPUTS}
        sdram.cycle(**pins)
        await FallingEdge(dut.clk)
    assert sdram.refreshes > 30
