"""One module for each part of the dashboard. A page parses its request, calls one function and renders."""
