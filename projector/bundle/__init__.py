"""The bundle: its records, its encoding, and how a new one joins a stored one."""
