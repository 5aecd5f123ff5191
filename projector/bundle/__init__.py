"""The bundle: its records, their encoding, and its vocabulary of tools and paths."""
