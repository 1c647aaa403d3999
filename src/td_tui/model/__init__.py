"""Worlds, policies and their exact solutions."""
