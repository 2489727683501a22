"""The transposition table: a small local one in each core, and a large one that all cores share."""
