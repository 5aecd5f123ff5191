"""A whole conversation, for a person to read."""
