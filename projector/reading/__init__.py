"""Bytes to lines, lines to records, records to typed events."""
