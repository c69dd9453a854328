"""What the signals may know of a board, as arrays: on the night itself, or in a rehearsal."""
