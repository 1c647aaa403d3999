"""Why TD works, and how it compares."""
