"""The single hook that Claude Code runs."""
