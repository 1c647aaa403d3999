"""Episode files: text → rows → moves to replay, and back."""
