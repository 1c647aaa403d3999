"""Episode files: text → rows → scripts to replay, and back."""
