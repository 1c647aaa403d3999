"""A student's own numbers: a table of values, or a list of updates."""
