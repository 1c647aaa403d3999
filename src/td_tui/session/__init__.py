"""A run as something to move about in, and to repeat."""
