"""Bytes to records: JSON Lines by ijson, and the salvage of damaged or giant lines."""
