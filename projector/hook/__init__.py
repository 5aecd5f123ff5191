"""The single hook that the clients run."""
