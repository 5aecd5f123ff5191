"""What the operating system provides: per-user folders, safe writes, locks and git."""
