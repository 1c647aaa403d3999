"""The commands. Each imports only what it needs, when it runs."""
