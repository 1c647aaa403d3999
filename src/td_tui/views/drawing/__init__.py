"""Styled text, plots and colour scales. Nothing here knows about learning."""
