"""Whole screens: a view, with the bars and the narration around it."""
