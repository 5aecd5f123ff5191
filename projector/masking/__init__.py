"""The gate that every string passes on its way out, and the rules behind it."""
