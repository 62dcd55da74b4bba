"""What a process is told: its environment, a workspace's settings, and where its logs go."""
