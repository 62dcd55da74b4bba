"""Registries: reading what others published, keeping what they send, and pulling a site into a workspace."""
