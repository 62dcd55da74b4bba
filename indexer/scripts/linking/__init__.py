"""From the findings of all scripts, and the calls that were seen, to routes. No parser is imported here."""
