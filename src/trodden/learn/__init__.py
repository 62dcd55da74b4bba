"""The ways to teach trodden a site: recordings, browser sessions, discovery and re-indexing."""
