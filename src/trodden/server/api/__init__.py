"""The daemon: REST over the same functions as the command line, behind its guards."""
