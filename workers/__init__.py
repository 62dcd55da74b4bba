"""The job queue, and the jobs that run from it."""
