"""The view: plain values in, text out. Nothing here opens a file or runs a program."""
