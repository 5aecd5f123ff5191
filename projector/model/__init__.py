"""A session, the records of bundles and notes, their encoding and their merges."""
