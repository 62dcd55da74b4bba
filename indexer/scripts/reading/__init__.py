"""From one script to its findings."""
