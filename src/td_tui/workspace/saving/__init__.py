"""Walkthroughs, bookmarks, and the places that are kept as the user works."""
