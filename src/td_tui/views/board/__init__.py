"""The world beside its tables."""
