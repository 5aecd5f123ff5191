"""The bundle: its records and their encoding."""
