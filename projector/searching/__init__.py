"""Find a session from memory, by its words, a file or a commit."""
