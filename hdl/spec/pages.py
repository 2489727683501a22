"""The pages of registers that a host can write."""

from bellrook.hdl.rules.enums import Enum

PAGE_REGISTERS = 256


class Page(Enum, shape=8):
    SETTINGS = 0
    PIECE_ENDGAME = 1
    PIECE_SLOPE = 2
    TERMS = 3
    NETWORK = 4
