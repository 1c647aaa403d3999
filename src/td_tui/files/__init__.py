"""Reading, checking and writing what users store."""
