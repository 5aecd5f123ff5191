"""Transcript to store, for one session or many."""
