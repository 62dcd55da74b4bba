"""What every other package shares: the typed values, the settings and the store."""
