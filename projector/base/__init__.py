"""Text, words, times, errors, settings, files, git and token counts."""
