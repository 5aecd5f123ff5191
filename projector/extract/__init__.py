"""Events to a session: the triage grid, and the taking of notes."""
