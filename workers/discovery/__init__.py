"""Discovery: an exploration and the indexing of its capture, for a caller who waits or as a job."""
