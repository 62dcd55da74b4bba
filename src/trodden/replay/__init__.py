"""Calling learned routes without the browser. `execute.execute` is the way in."""
