"""Sessions and passages, found from memory."""
