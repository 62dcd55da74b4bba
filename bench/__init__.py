"""Measurements. Run each from the project's root, as in `python -m bench.replay CORPUS`."""
