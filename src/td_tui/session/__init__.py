"""Moving through a run, and experiments over many runs."""
