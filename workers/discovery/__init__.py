"""Discovery: a crawl and the indexing of its capture, for a caller who waits or as a job."""
