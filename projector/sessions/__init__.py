"""Choose and find sessions, and gather what their views need."""
