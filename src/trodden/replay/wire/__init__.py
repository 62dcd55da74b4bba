"""Requests and answers as they travel. Nothing here knows of routes."""
