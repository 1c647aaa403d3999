"""The loop that every method runs in: its arrays, its draws, and compiling it."""
