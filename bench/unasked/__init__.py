"""That nothing changes unasked on live applications: `python -m bench.unasked CORPUS [APP ...]`."""
