"""`make bench`: compression, what survives, time and memory. docs/benchmarks.md gives the method."""
