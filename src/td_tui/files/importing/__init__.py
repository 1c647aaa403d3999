"""Other tools' worlds as scenario documents, each with its own dynamics kept."""
