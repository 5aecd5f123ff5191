"""`make bench`: compression, what survives, time and memory, as docs/benchmarks.md explains."""
