"""Scores what trodden reads from pages against the application's own API."""
