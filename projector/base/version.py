"""The release number. Raising it has every stored session read again, so corrections reach it."""

__version__ = "0.4.0"
