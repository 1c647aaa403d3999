"""All that the user has open, and the commands that change it."""
