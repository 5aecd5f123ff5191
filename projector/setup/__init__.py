"""What clients share in how a hook and a skill are registered with them, and checked."""
