"""The folder of bundles: where it is, what it holds, and its index."""
