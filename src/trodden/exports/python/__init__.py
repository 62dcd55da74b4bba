"""A site as one typed Python module. Captured text enters it only through `source.py`, as a literal or a name."""
