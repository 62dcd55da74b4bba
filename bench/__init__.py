"""Measurements. `python -m bench CORPUS` takes those of speed, and docs/figures.md names the others."""
