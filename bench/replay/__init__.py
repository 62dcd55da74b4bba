"""Replay against live applications: `python -m bench.replay CORPUS [APP ...]`."""
