"""The gradebook: the final board, with a row for each enrolled student."""
