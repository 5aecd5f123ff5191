"""Shell commands, read with tree-sitter: how to shorten one, and what each of its parts does."""
