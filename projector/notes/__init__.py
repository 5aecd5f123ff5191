"""The notes: what only a transcript can tell of its session, as one plain value."""
