"""Which project a session belongs to, and the sessions of a project."""
