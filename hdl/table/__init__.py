"""The transposition table: a small one in each core, and one store that all cores share."""
