"""Calling routes, with the standard library alone and no I/O. Replay runs it, and exported clients are made of it."""
