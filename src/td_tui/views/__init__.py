"""Pure functions from a place in a run to lines of styled text."""
