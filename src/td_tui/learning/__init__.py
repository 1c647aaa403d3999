"""Targets, step sizes, the update and the loop that applies them."""
