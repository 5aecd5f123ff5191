"""The sessions in a terminal: look through them, and carry on with one."""
