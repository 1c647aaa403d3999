"""Records as words and equations, for the screen and the pipe."""
