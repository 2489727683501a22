"""A UCI engine that plays its first legal move, or misbehaves as its option ``Fault`` says.

It adds each line, once obeyed, to the file that its argument names, if there is one. Its work takes
made-up time: the size of the file ``Clock`` grows by so many milliseconds.
"""

import os
import sys
import time

import chess

DECLARATIONS = """id name Mock "engine" \\ \x1b[2J
id author nobody

option name Threads type spin default 8 min 1 max 8
option name OwnBook type check default true
option name Fault type string default none
option name Moves type string default none
option name Clock type string default none
option name Score type spin default 0 min -900 max 900
uciok"""

THINKING_MS, SLOW_MS, GETTING_READY_MS = 250, 700_000, 5000


def spend(options, milliseconds):
    if "Clock" in options:
        os.truncate(options["Clock"], os.path.getsize(options["Clock"]) + milliseconds)


def move(board, options):
    fault = options["Fault"]
    if fault == "crash":
        sys.exit("out of cheese")
    if fault == "hang":
        time.sleep(600)
    spend(options, SLOW_MS if fault == "slow" else THINKING_MS)
    legal = sorted(move.uci() for move in board.legal_moves)
    liked = [move for move in options["Moves"].split() if move in legal]
    best, score = [*liked, *legal][0], options["Score"]
    print("info string a remark before each search")
    print(f"info depth 1 multipv 1 score cp {score} nodes 1 time {THINKING_MS} pv {best}")
    print("bestmove", fault.removeprefix("say ") if "say " in fault else best)


def main():
    sys.stdout.reconfigure(line_buffering=True)
    print("A banner, which is no part of the protocol")
    options, board = {"Fault": "none", "Moves": "", "Score": 0}, chess.Board()
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                print(DECLARATIONS)
            case ["isready"]:
                spend(options, GETTING_READY_MS)
                print("readyok")
            case ["setoption", "name", name, "value", *value]:
                options[name] = " ".join(value)
            case ["position", *_]:
                start, _, moves = line.partition("moves")
                board = chess.Board(start.partition("fen")[2].strip() or chess.STARTING_FEN)
                for word in moves.split():
                    board.push_uci(word)
            case ["go", *_]:
                move(board, options)
        for log in sys.argv[1:]:
            with open(log, "a") as file:
                file.write(line)
        if line == "quit\n":
            return


if __name__ == "__main__":
    main()
