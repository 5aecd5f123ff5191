"""Bytes to records, for any agent: framing, ijson, and the salvage of damaged or giant lines."""
