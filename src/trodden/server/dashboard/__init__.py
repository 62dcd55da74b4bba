"""The dashboard: pages rendered on the server, from the same functions as the other doors."""
