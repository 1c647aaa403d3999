"""Drawing a world."""
