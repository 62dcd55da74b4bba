"""The interface for Python programs. `import trodden` has its public names."""
