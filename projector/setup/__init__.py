"""Registering the hook and the skill with Claude Code, and checking them."""
