"""Store to reader: choosing a session, searching, and the remount view."""
