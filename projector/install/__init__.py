"""Registering with a client, and checking the set-up."""
