"""A lesson's words on the screen."""
