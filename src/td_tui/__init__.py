"""Temporal-difference learning, step by step."""
