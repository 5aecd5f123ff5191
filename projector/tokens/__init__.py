"""Token counts, and the vocabulary that makes them exact."""
