"""Temporal-difference learning, step by step. `td_tui.api` is the way in from Python."""
